#!/usr/bin/env bash
# reference_test.sh WORK: tools/reference shows the public API with its comments, and no internals.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
front_page=$("$root/tools/reference" "$1")
[[ -s $front_page ]]
cd "$(dirname "$front_page")"
status=0

fault() {
  echo "FAILED: $*"
  status=1
}

# shows PAGE TEXT...
shows() {
  local page=$1 words text
  shift
  words=$(sed 's/<[^>]*>//g' "$page")
  for text; do grep -qF "$text" <<<"$words" || fault "$page lacks '$text'"; done
}

for name in Array View Device Stream Error Csr Dense Assembly Solver Factorization Partition; do
  grep -qF '#details">More' "classweft_1_1$name.html" || fault "weft::$name has no description"
done
for name in parallel_for parallel_reduce launch when sqrt sort multiply eigenpairs least_squares; do
  grep -qF "</span>$name()" namespaceweft.html || fault "weft::$name is missing"
done
shows classweft_1_1Csr.html 'compressed sparse row form' 'from_triplets' 'From entries in any order'
shows structweft_1_1SolveResult.html 'scaled_residual' 'recomputed from the final x'
shows namespaceweft.html 'The translations and rotations of a body'
shows namespaceweft_1_1mpi.html 'world'
shows c_8h.html 'weft_solver_solve' 'x holds the initial guess'
shows structweft__plugin.html 'build_kernel'

! compgen -G '*_1_1detail*' || fault "those pages are for a namespace detail"
! grep -lE '\bweft_(stored|state)\b' classweft_1_1*.html || fault "those pages show an internal member"
exit $status
