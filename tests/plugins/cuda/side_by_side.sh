#!/usr/bin/env bash
# side_by_side.sh WEFT: on an empty cache, most kernels of a first solve are compiled ahead by other
# threads, and few that it does not need. With one thread they are compiled in turn.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for threads in 1 2; do
  WEFT_NUM_THREADS=$threads WEFT_CACHE_DIR=$scratch/cache-$threads WEFT_LOG=info \
    "$1" solve poisson2d:70 --method cg -o "$scratch/x-$threads.mtx" 2>"$scratch/log-$threads" >/dev/null
done
cmp "$scratch/x-1.mtx" "$scratch/x-2.mtx"

count() { grep -c "$2" "$scratch/log-$1" || true; }
needed=$(count 1 ': compiled for')
in_turn=$(count 2 ': compiled for')
ahead=$(count 2 ': compiled ahead for')
echo "$needed kernels are needed; $ahead were compiled ahead, and $in_turn by the solve's own thread"
# That thread takes its share of them whenever it gets to a kernel first.
(($(count 1 ': compiled ahead for') == 0 && needed > 40))
((2 * ahead >= needed && 10 * (ahead + in_turn) <= 11 * needed))
