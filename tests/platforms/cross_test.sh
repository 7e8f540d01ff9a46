#!/usr/bin/env bash
# cross_test.sh windows|aarch64 WORK: cross-builds Weft, and runs it under Wine or qemu.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../.."
source tools/packages.sh
work=$2

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# The target sees these portable headers of the host's, and no others. dependencies/ uses them as
# libraries that are headers alone.
mkdir -p "$work/include"
for name in CL CLI amd_comgr.h eigen3 fast_float fmt hip hwy level_zero nlohmann rocsparse spdlog spirv toml++; do
  [[ ! -e /usr/include/$name ]] || ln -sfn "/usr/include/$name" "$work/include/$name"
done
cuda=${CUDA_HOME:-/usr/local/cuda}/include
[[ -e $cuda/cuda.h ]] || cuda=

if [[ $1 == windows ]]; then
  require_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine64 wine
  triple=x86_64-w64-mingw32
  target=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64)
  compiler=$triple-g++-posix
  runtime=$(dirname "$("$compiler" -print-file-name=libstdc++-6.dll)")
  export WINEPREFIX=$work/wine WINEDEBUG=-all WINEPATH="$runtime;/usr/$triple/lib"
  export OCL_ICD_VENDORS=$work/none # Wine would pass OpenCL on to the host's driver.
  runner=(wine)
  suffix=.exe
else
  require_packages g++-aarch64-linux-gnu qemu-user
  require_foreign_packages arm64 "$work/root" zlib1g zlib1g-dev
  triple=aarch64-linux-gnu
  target=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
    -DZLIB_INCLUDE_DIR="$work/root/usr/include"
    -DZLIB_LIBRARY="$(find "$work/root" -type f -name 'libz.so.*')")
  compiler=$triple-g++
  runner=(qemu-aarch64 -L "/usr/$triple")
  suffix=
fi

cmake -S . -B "$work/build" -G Ninja "${target[@]}" -DBUILD_TESTING=OFF -DWEFT_WERROR=ON \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_CXX_FLAGS="-isystem $work/include" \
  -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_C_COMPILER="${compiler/g++/gcc}" \
  -DCMAKE_FIND_ROOT_PATH="/usr/$triple;$work;$here" -DCMAKE_PREFIX_PATH="$here/dependencies;$work" \
  -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON \
  ${cuda:+"-DWEFT_CUDA_INCLUDE_DIR=$cuda"}
cmake --build "$work/build" --parallel "$(nproc)" -- -k 0

weft=("${runner[@]}" "$work/build/bin/weft$suffix")
listing=$("${weft[@]}" backends)
echo "$listing"
for plugin in "$work"/build/*/weft/plugins/*; do
  name=${plugin##*weft_}
  [[ $name == cpu.* ]] || grep -qE "^${name%.*} +unavailable" <<<"$listing" ||
    fail "$plugin does not report its missing driver"
done
checks=$("${weft[@]}" conformance --device cpu | tr -d '\r') || fail "$checks"
echo "$checks"
report=$(WEFT_LOG=debug "${weft[@]}" solve poisson3d:32 --device cpu 2>&1) || fail "$report"
[[ $report == *"entries is sliced"* ]] || fail "the vector path was not taken: $report"

# A user's program, which also needs the library's member templates.
example=$work/build/bin/finite_elements$suffix
"$compiler" -std=c++20 -O1 -Icore/include docs/examples/finite_elements.cpp -o "$example" \
  -L"$work/build/core" -L"$work/build/lib" -lweft_core -Wl,-rpath,"$work/build/lib" \
  -Wl,--allow-shlib-undefined
"${runner[@]}" "$example"
