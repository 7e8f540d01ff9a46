#!/usr/bin/env bash
# code_report.sh WEFT NVCC: compiles the kernels of two solves for sm_90, with optimisation. None may
# spill, and those of an iteration may divide no 64-bit integers. It runs nothing on a card.
set -euo pipefail
weft=$1
nvcc=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Multigrid's transfers reach the other slices. Its coarse levels are too small for them.
export WEFT_DUMP=source
WEFT_SPARSE=generic "$weft" solve poisson2d:70 --method cg 2>"$scratch/dump" >/dev/null
"$weft" solve poisson2d:20 --method bicgstab --preconditioner jacobi 2>>"$scratch/dump" >/dev/null
# A kernel that breaks both rules shows that they can fail.
cat >>"$scratch/dump" <<'END'
// planted.cpp:1 on cuda:0
extern "C" __global__ void __launch_bounds__(1024, 2) weft_kernel(volatile long long* v) {
  long long kept[40];
  for (int k = 0; k < 40; ++k) kept[k] = v[k];
  for (int k = 0; k < 40; ++k) v[k] = kept[k] / kept[39];
}
END

# Each kernel gets a namespace, and the name of its file.
awk '/^\/\/ .* on cuda:0$/ {
       name = $2; sub(/[.].*/, "", name); name = name "_" ++count
       print (count > 1 ? "}" : ""), "namespace k" count " {"; next
     }
     { gsub(/weft_kernel/, name); print }
     END { print "}" }' "$scratch/dump" >"$scratch/kernels.cu"
"$nvcc" -w -arch=sm_90 -cubin --keep --keep-dir "$scratch" -Xptxas -v -o "$scratch/kernels.cubin" \
  "$scratch/kernels.cu" 2>"$scratch/report"

files='sliced_product generic_product conjugate_gradient bicgstab chebyshev vector_steps'
iteration="^(planted|${files// /|})_"
findings=$(
  awk '/Function properties for/ { name = $NF }
       /bytes spill stores/ && $5 + $9 > 0 { print name " spills" }' "$scratch/report"
  awk -v iteration="$iteration" '/\.entry / { name = $3; sub(/\(.*/, "", name) }
       /(div|rem)\.[su]64/ && name ~ iteration { print name " divides" }' "$scratch/kernels.ptx" | uniq
)
awk -v iteration="$iteration" '/Function properties for/ { name = $NF; ++count }
     /Used [0-9]+ registers/ && name ~ iteration { print name ": " $5 " registers" }
     END { print count " kernels" }' "$scratch/report"

for name in $files; do
  if ! grep -q "[.]entry ${name}_" "$scratch/kernels.ptx"; then
    echo "FAILED: the solves ran no kernel of $name"
    exit 1
  fi
done
if [[ $(sed -E 's/_[0-9]+//' <<<"$findings" | xargs) != "planted spills planted divides" ]]; then
  printf 'FAILED: expected the planted kernel alone, but found:\n%s\n' "$findings"
  exit 1
fi
