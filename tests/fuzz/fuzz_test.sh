#!/usr/bin/env bash
# fuzz_test.sh build WORK builds the fuzzers. fuzz_test.sh TARGET WORK runs one for ten minutes. Its
# corpus grows in WORK/TARGET from run to run, and a finding is saved beside that folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh
root=$PWD
target=$1
work=$2
programs=$work/build/bin

if [[ $target == build ]]; then
  require_packages clang-19 libclang-rt-19-dev llvm-19 spirv-headers
  require_python_tools
  cmake -S . -B "$work/build" -G Ninja -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DWEFT_ONLY_REQUIRED_BACKENDS=ON -DCMAKE_CXX_FLAGS_RELEASE="-O1 -g1 -D_GLIBCXX_ASSERTIONS" \
    -DCMAKE_CXX_FLAGS="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
  exec cmake --build "$work/build" --target fuzz_{matrix_file,ir,ir_seeds,cache_entry}
fi

mkdir -p "$work/$target"
cd "$work/$target"
case $target in
  matrix_file)
    for field in real integer complex pattern; do
      for symmetry in general symmetric skew-symmetric hermitian; do
        case $field in
          complex) value='1.5e0 -2' ;;
          pattern) value= ;;
          *) value=3 ;;
        esac
        banner="%%MatrixMarket matrix coordinate $field $symmetry"
        printf '%s\n' "$banner" '% comment' '3 3 2' "2 1 $value" "3 2 $value" >"$field-$symmetry"
        printf '%s\r\n' "${banner/coordinate/array}" '1 1' "$value" >"$field-$symmetry-array"
      done
    done
    printf '%s\n' '%%MatrixMarket vector coordinate real general' '3 1' '2 1D+2' >vector
    PYTHONPATH=$root/.cache/python python3 -B "$root/tests/fuzz/binary_seeds.py"
    length=2048
    ;;
  ir)
    "$programs/fuzz_ir_seeds"
    length=4096
    ;;
  cache_entry)
    # 3421780262 is the CRC-32 of these nine digits.
    printf 'weft-kernel 1 5 9 3421780262\na\nkey123456789' >intact
    length=256
    # Each entry is flushed to its disk, so one in memory is a hundred times faster.
    WEFT_CACHE_DIR=$(mktemp -d -p /dev/shm)
    export WEFT_CACHE_DIR
    trap 'rm -r "$WEFT_CACHE_DIR"' EXIT
    ;;
esac
"$programs/fuzz_$target" . -max_total_time=600 -max_len="$length" -timeout=20 -use_value_profile=1 \
  -artifact_prefix="$work/$target-" -verbosity=0 -print_final_stats=1
