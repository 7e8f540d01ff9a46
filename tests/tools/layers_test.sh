#!/usr/bin/env bash
# layers_test.sh CHECK: the check refuses a wrong include of each kind, and takes a right one.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect_line STATUS FILE LINE
expect_line() {
  local tree status=0
  tree=$(mktemp -d -p "$scratch")
  mkdir -p "$tree/$(dirname "$2")"
  echo "$3" >"$tree/$2"
  "$check" "$tree" || status=$?
  ((status == $1)) || { echo "FAILED: $3 in $2 gave the status $status" && exit 1; }
}

# expect STATUS FILE INCLUDE
expect() { expect_line "$1" "$2" "#include $3"; }

check=$1
expect 0 core/src/sparse/a.cpp '"weft/parallel/array.hpp"'
expect 1 core/src/sparse/a.cpp '"solvers/choice.hpp"'
expect 1 core/include/weft/ir/a.hpp '"weft/backend/abi.h"'
expect 1 core/src/io/a.cpp '<cuda.h>'
expect 1 core/include/weft/io/a.hpp '"sparse/shape.hpp"'
expect 1 plugins/hip/a.cpp '"weft/runtime/device.hpp"'
expect 1 plugins/hip/a.cpp '"cuda/driver.hpp"'
expect 1 tools/cli/a.cpp '"runtime/log.hpp"'
expect 1 tools/cli/a.cpp '"../../core/src/runtime/log.hpp"'
expect 0 tools/cli/a.cpp '"weft/io/output.hpp"'
expect_line 1 tools/cli/a.cpp 'weft::detail::allocate(place, 1, 1);'
expect_line 1 tools/cli/a.cpp 'array.weft_address();'
expect_line 0 tools/cli/a.cpp 'library.find("weft_mpi_world");'
expect 1 core/include/weft/io/a.hpp '<fmt/format.h>'
expect 1 docs/examples/a.cpp '"runtime/replace_file.hpp"'
