#!/usr/bin/env bash
# install_test.sh STEP runs one of the functions below. CMakeLists.txt gives the environment.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
prefix="$WORK/moved install"
plugins="$prefix/$PLUGIN_DIR"
spare="$WORK/spare plugins"
read -ra flags <<< "$CXXFLAGS"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect_on DEVICE PROGRAM
expect_on() {
  local output
  output=$("$2" 2>&1) || fail "$2: $output"
  [[ $output == "$1 1000000" ]] || fail "expected '$1 1000000', but $2 printed '$output'"
}

# expect_missing BACKEND
expect_missing() {
  local output status=0
  output=$(WEFT_BACKEND=$1 "$WORK/consumer" 2>&1) || status=$?
  [[ $status == 2 && $output == *"$1"* && $output == *"$plugins"* ]] ||
    fail "expected an error that names $1 and the plugin folder, but got $status: $output"
}

# build_project SOURCES FOLDER [OPTION...]
build_project() {
  rm -rf "$2"
  "$CMAKE" -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" "${@:3}"
  "$CMAKE" --build "$2"
}

# Installs, moves the install, keeps only the CPU plugin in it, and builds a program without CMake.
set_up() {
  rm -rf "$WORK"
  mkdir -p "$spare"
  "$CMAKE" --install "$BUILD" --prefix "$WORK/first" > /dev/null
  mv "$WORK/first" "$prefix"
  find "$plugins" -type f ! -name libweft_cpu.so -exec mv {} "$spare" \;
  "$CXX" -std=c++20 "${flags[@]}" "$here/consumer/main.cpp" -o "$WORK/consumer" \
    -I"$prefix/$INCLUDE_DIR" -L"$prefix/$LIB_DIR" -lweft_core -Wl,-rpath,"$prefix/$LIB_DIR"
}

core_alone() {
  local linked
  linked=$(ldd "$WORK/consumer" && ldd "$prefix/$BIN_DIR/weft")
  [[ $linked == *"$prefix/$LIB_DIR/libweft_core.so"* ]] || fail "another core is linked: $linked"
  if awk '{ print $1 }' <<< "$linked" | grep -iE '^lib(opencl|cuda|nvrtc|cusparse|amdhip|hip|ze_loader|mpi)'; then
    fail "a vendor's library or MPI is linked"
  fi
  expect_on cpu:0 "$WORK/consumer"
}

# expect_crash_survived PROGRAM: weft-probe came along, so a plugin that aborts does not end the program.
expect_crash_survived() {
  mkdir -p "$WORK/crashing"
  "$CC" -shared -fPIC -DFAULT_crashes -I"$prefix/$INCLUDE_DIR" "$here/../cli/faulty_plugin.c" \
    -o "$WORK/crashing/libweft_crashes.so"
  WEFT_PLUGIN_PATH=$WORK/crashing expect_on cpu:0 "$1"
}

opencl_dropped_in() {
  rm -f "$plugins/libweft_opencl.so"
  expect_missing opencl
  cp "$spare/libweft_opencl.so" "$plugins"
  trap 'rm "$plugins/libweft_opencl.so"' EXIT
  WEFT_BACKEND=opencl expect_on opencl:0 "$WORK/consumer"
}

find_package() {
  build_project "$here/consumer" "$WORK/consumer build"
  expect_crash_survived "$WORK/consumer build/consumer"
}

pkg_config() {
  local words
  # It escapes the space in the path, as a shell would.
  # shellcheck disable=SC2162
  read -a words <<< "$(PKG_CONFIG_PATH="$prefix/$LIB_DIR/pkgconfig" pkg-config --cflags --libs weft)"
  "$CXX" -std=c++20 "${flags[@]}" "$here/consumer/main.cpp" -o "$WORK/configured" "${words[@]}"
  LD_LIBRARY_PATH="$prefix/$LIB_DIR" expect_on cpu:0 "$WORK/configured"
}

# Core's archive works alone, and each other plugin comes with the archive of its name.
archives() {
  local folder="$WORK/unpacked archives" plugin name
  "$CPACK" --config "$BUILD/CPackConfig.cmake" -B "$folder"
  tar -C "$folder" -xzf "$folder"/weft-*-core.tar.gz
  prefix=$(echo "$folder"/weft-*/)
  [[ $(ls "$prefix/$PLUGIN_DIR") == libweft_cpu.so ]] || fail "core holds other plugins than the CPU's"
  "$prefix/$BIN_DIR/weft" solve poisson2d:9
  find_package
  for plugin in "$spare"/*; do
    [[ -e $plugin ]] || continue
    name=${plugin##*/libweft_}
    tar -C "$folder" -xzf "$folder"/weft-*-"${name%.so}".tar.gz
    cmp "$plugin" "$prefix/$PLUGIN_DIR/libweft_$name"
  done
}

# It builds the last commit.
fetch_content() {
  local sources
  sources=$(git -C "$here" rev-parse --show-toplevel) || { echo "skipped: this is no git checkout" && exit 77; }
  rm -rf "$WORK/fetching"
  "$CMAKE" -S "$here/fetching" -B "$WORK/fetching" -DWEFT_URL="file://$sources" \
    -DWEFT_COMMIT="$(git -C "$here" rev-parse HEAD)"
  "$CMAKE" --build "$WORK/fetching" --target consumer --parallel "$(nproc)"
  expect_crash_survived "$WORK/fetching/consumer"
}

# expect_working_plugin NAME: it runs when named, and does not become the default.
expect_working_plugin() {
  WEFT_BACKEND=$1 expect_on "$1:0" "$WORK/consumer"
  "$prefix/$BIN_DIR/weft" conformance --device "$1"
  expect_on cpu:0 "$WORK/consumer"
}

template() {
  rm -f "$plugins/libweft_example.so"
  expect_missing example
  build_project "$prefix/$DATA_DIR/weft/template" "$WORK/template build"
  "$CMAKE" --install "$WORK/template build"
  "$here/../sdk/check_plugin_file.sh" "$plugins/libweft_example.so"
  expect_working_plugin example
}

plain_c() {
  "$CC" -std=c11 -shared -fPIC -I"$prefix/$INCLUDE_DIR" "$here/../backend/minimal_plugin.c" \
    -o "$plugins/libweft_minimal.so"
  expect_working_plugin minimal
}

# The sources are copied, so that no relative path can reach the rest of the tree.
cli_rebuilt() {
  local weft="$WORK/cli build/weft" report
  rm -rf "$WORK/cli sources"
  cp -r "$here/../../tools/cli" "$WORK/cli sources"
  build_project "$WORK/cli sources" "$WORK/cli build" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
  [[ $(ldd "$weft") == *"$prefix/$LIB_DIR/libweft_core.so"* ]] || fail "another core is linked"
  "$weft" multiply poisson2d:3 poisson2d:3 -o "$WORK/square.mtx.gz"
  report=$("$weft" solve "$WORK/square.mtx.gz" --json)
  [[ $report == *'"converged": true'* ]] || fail "expected a solution: $report"
  "$weft" conformance --only memory.fill
}

# As a site would, for its own MPI: the install loses that part, and gets it back from core/mpi alone.
mpi_rebuilt() {
  local output status=0 launcher weft=$prefix/$BIN_DIR/weft
  read -ra launcher <<< "$MPIRUN"
  rm -f "$prefix/$LIB_DIR"/libweft_mpi.* "$prefix/$LIB_DIR"/cmake/weft/weft-mpi-*
  "$weft" solve poisson2d:9
  output=$("$weft" solve --mpi poisson2d:9 2>&1) || status=$?
  [[ $status == 2 && $output == *"--mpi needs Weft's MPI library"* ]] ||
    fail "expected --mpi to be refused, but got $status: $output"
  if "$CMAKE" -S "$here/mpi_consumer" -B "$WORK/no mpi" -DCMAKE_PREFIX_PATH="$prefix"; then
    fail "the component mpi was found, but is not there"
  fi

  build_project "$here/../../core/mpi" "$WORK/mpi build"
  "$CMAKE" --install "$WORK/mpi build" --prefix "$prefix"
  output=$("${launcher[@]}" -n 2 "$weft" solve --mpi poisson2d:10 --json)
  [[ $(grep -c '"rows": 50' <<< "$output") == 2 ]] || fail "expected two ranks of 50 rows: $output"
  build_project "$here/mpi_consumer" "$WORK/mpi consumer"
  output=$("${launcher[@]}" -n 3 "$WORK/mpi consumer/consumer")
  [[ $output == 6 ]] || fail "expected 1 + 2 + 3, but got '$output'"
}

"$1"
