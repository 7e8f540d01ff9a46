#!/usr/bin/env bash
# nvrtc_choice.sh WEFT NVRTC: among copies of the stand-in that pose as several versions, one with a
# known fault gives way to a later one.
set -euo pipefail
[[ $2 == *.13 ]] || { echo "skipped: the toolkit is not CUDA 13" && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for minor in 1 2 3 4; do install -D "$2" "$scratch/posing-13.$minor/lib/$(basename "$2")"; done

# expect FIRST_FOUND TOOLKIT LINE
expect() {
  LD_LIBRARY_PATH=$scratch/posing-$1/lib:$LD_LIBRARY_PATH CUDA_HOME=$scratch/posing-$2 WEFT_LOG=info \
    "$weft" conformance --only memory.fill >"$scratch/log" 2>&1 || true
  grep -q "NVRTC $3" "$scratch/log" || { cat "$scratch/log" && echo "FAILED: expected $3" && exit 1; }
}
weft=$1
expect 13.1 13.3 '13.3$'
expect 13.1 13.2 '13.1, which may miscompile'
expect 13.3 13.4 '13.3$'
