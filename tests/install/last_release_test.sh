#!/usr/bin/env bash
# last_release_test.sh COMMIT WORK: what was written for the release at COMMIT works with this build.
# Its plugins are built with its own SDK, and its examples with this build's headers.
set -euo pipefail
commit=$1
work=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
read -ra flags <<< "$CXXFLAGS"

if ! git -C "$root" cat-file -e "$commit^{commit}" 2> /dev/null; then
  echo "skipped: the git history does not hold the release $commit"
  exit 77
fi
rm -rf "$work"
mkdir -p "$work/sources" "$work/plugins"
git -C "$root" archive "$commit" | tar -x -C "$work/sources"

# The template becomes one more plugin of that build, so that the old core need not be built.
echo 'weft_bundled_plugin(example ../sdk/template/plugin.cpp)' >> "$work/sources/plugins/CMakeLists.txt"
"$CMAKE" -S "$work/sources" -B "$work/build" -DBUILD_TESTING=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O0 \
  -DWEFT_REQUIRED_BACKENDS="cpu;opencl" -DWEFT_ONLY_REQUIRED_BACKENDS=ON
"$CMAKE" --build "$work/build" --target weft_example weft_opencl --parallel "$(nproc)"
cp "$work"/build/lib/weft/plugins/libweft_{example,opencl}.so "$work/plugins"

export WEFT_PLUGIN_PATH=$work/plugins WEFT_CACHE_DIR=$work/cache
listing=$("$BUILD/bin/weft" backends)
echo "$listing"
for plugin in example opencl; do
  grep -qE "^$plugin +available +$work/plugins/" <<< "$listing"
  "$BUILD/bin/weft" conformance --device "$plugin"
  WEFT_BACKEND=$plugin "$BUILD/tests/test_language"
done

# build_example NAME COMPILER OPTION...
build_example() {
  "$2" -std=c++20 "${flags[@]}" "$work/sources/docs/examples/$1.cpp" -o "$work/$1" "${@:3}" \
    -I"$root/core/include" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lweft_core -pthread
}

for example in vector_add heat transpose wedge two_backends finite_elements; do
  build_example "$example" "$CXX"
  for backend in cpu example opencl; do
    echo "$example on $backend"
    WEFT_BACKEND=$backend "$work/$example"
  done
done

if [[ $MPIRUN ]]; then
  read -ra launcher <<< "$MPIRUN"
  build_example distributed_elements "$MPICXX" -DOMPI_SKIP_MPICXX -I"$root/core/mpi/include" -lweft_mpi
  WEFT_BACKEND=cpu "${launcher[@]}" -n 2 "$work/distributed_elements"
else
  echo "distributed_elements is left out: MPI was not found"
fi
