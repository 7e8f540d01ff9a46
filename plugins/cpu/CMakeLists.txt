# Only the headers of Highway and Eigen are used, so the plugin needs no library at run time.
find_path(WEFT_HIGHWAY_INCLUDE_DIR hwy/highway.h DOC "The folder that holds Highway's hwy/")
if(NOT WEFT_HIGHWAY_INCLUDE_DIR)
  message(FATAL_ERROR "The CPU plugin needs Highway's headers: install libhwy-dev, "
                      "or set WEFT_HIGHWAY_INCLUDE_DIR")
endif()
find_path(WEFT_EIGEN_INCLUDE_DIR Eigen/SparseLU PATH_SUFFIXES eigen3
          DOC "The folder that holds Eigen's Eigen/")
if(NOT WEFT_EIGEN_INCLUDE_DIR)
  message(FATAL_ERROR "The CPU plugin needs Eigen's headers: install libeigen3-dev, "
                      "or set WEFT_EIGEN_INCLUDE_DIR")
endif()

# Apart from the plugin file, so that tests can choose the instruction set.
add_library(weft_cpu_parts STATIC
  affinity.cpp arena.cpp machine.cpp memory.cpp pages.cpp processor_share.cpp team.cpp
  thread_pool.cpp
  blas/blas.cpp blas/gemm.cpp blas/shared_calls.cpp isolation/private_libraries.cpp
  spmv/block_kernels.cpp spmv/block_schedule.cpp spmv/formats.cpp spmv/kernels.cpp spmv/packing.cpp
  spmv/panels.cpp spmv/plan.cpp spmv/sliced_pattern.cpp spmv/window.cpp)
target_include_directories(weft_cpu_parts PUBLIC . .. ${PROJECT_SOURCE_DIR}/core/src)
target_include_directories(weft_cpu_parts SYSTEM PRIVATE ${WEFT_HIGHWAY_INCLUDE_DIR}
                                                         ${WEFT_EIGEN_INCLUDE_DIR})
# By default Eigen puts several arrays of 128 kB on the caller's stack.
target_compile_definitions(weft_cpu_parts PRIVATE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG
                                                  EIGEN_STACK_ALLOCATION_LIMIT=8192)
target_link_libraries(weft_cpu_parts PUBLIC weft::sdk Threads::Threads)
set_source_files_properties(spmv/block_kernels.cpp spmv/kernels.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  # Highway's assertions call its library, and has_avx2() does not look for AES or F16C.
  COMPILE_DEFINITIONS "HWY_IS_DEBUG_BUILD=0;HWY_DISABLE_PCLMUL_AES;HWY_DISABLE_F16C"
  # Slices and CSR must round alike, and a NaN must be seen.
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang>:-fno-fast-math;-ffp-contract=off>")

# At -O2 g++ leaves the search for diagonals scalar, and passes over a dense matrix as slow as its LU.
target_compile_options(weft_cpu_parts PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>")

weft_bundled_plugin(cpu plugin.cpp)
target_link_libraries(weft_cpu PRIVATE weft_cpu_parts)
include(compiler/compiler.cmake)
include(direct/direct.cmake)
