#!/usr/bin/env bash
# commands_test.sh BLOCKS WORK TEST_BUILD: types the manual's commands as a new user would, in a clone
# of the last commit and an empty home. Simulated drivers stand in for the cards.
set -euo pipefail
blocks=$1 work=$2 test_build=$3
sources=$(git -C "$(dirname "$0")" rev-parse --show-toplevel) ||
  { echo "skipped: this is no git checkout" && exit 77; }

type_in() { bash -euxo pipefail "$blocks/$1"; }

rm -rf "$work"
git clone --quiet "$sources" "$work/clone"
cd "$work/clone"
export HOME=$work PATH=$work/weft/bin:$PATH

# Its other command is the one that runs this test.
grep -v '^tools/test ' "$blocks/README_1.sh" | bash -ex
type_in building_1.sh

mkdir "$work/program"
cp "$blocks/README_1.cpp" "$work/program/main.cpp"
cat - "$blocks/building_1.cmake" >"$work/program/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.22)
project(program CXX)
add_executable(my_program main.cpp)
END
cmake -S "$work/program" -B "$work/program/build" -DCMAKE_PREFIX_PATH="$HOME/weft"
cmake --build "$work/program/build"
[[ $(WEFT_BACKEND=cpu "$work/program/build/my_program") == "15 on cpu:0" ]]

mkdir "$work/tutorial"
(
  cd "$work/tutorial"
  cp "$blocks/tutorial_1.cmake" CMakeLists.txt
  export WEFT_BACKEND=cpu
  for program in tutorial_1.cpp tutorial_finished.cpp; do
    cp "$blocks/$program" main.cpp
    type_in tutorial_1.sh
  done
  "$sources/tests/docs/tutorial_test.sh" build/poisson
  type_in tutorial_2.sh
  WEFT_BACKEND=opencl "$sources/tests/docs/tutorial_test.sh" build/poisson
)

type_in plugins_1.sh
type_in mpi_2.sh
printf '%s\n' '%%MatrixMarket matrix coordinate real general' '2 2 2' '1 1 2' '2 2 4' >system.mtx
OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader WEFT_BACKEND=cpu type_in mpi_1.sh
[[ $(awk 'NR > 2 { printf "%.6f ", $1 }' x.mtx) == "1.000000 1.000000 " ]]

echo "Slurm's script is checked, and not run."
shellcheck --exclude=SC2154 "$blocks/mpi_3.sh"

ln -s "$test_build" build-test
simulated=$test_build/tests/simulated
type_in contributing-simulated-driver_1.sh
LD_LIBRARY_PATH=$simulated/hip/amdhip64:$simulated/hip/rocsparse type_in hip_1.sh
type_in contributing-testing_1.sh
ZE_ENABLE_ALT_DRIVERS=$simulated/level_zero/libsimulated_level_zero.so type_in level-zero_1.sh

# With no card, the report must say that its steps failed.
cmake --install build-test --prefix "$PWD/weft" >/dev/null
if CUDA_VISIBLE_DEVICES='' type_in cuda_1.sh; then exit 1; fi
grep -F '(conformance.log) | **failed**' report/report.md
