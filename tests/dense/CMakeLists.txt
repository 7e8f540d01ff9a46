weft_test_program(dense SOURCES gram_schmidt.cpp host_eigen.cpp products.cpp
                                ${PROJECT_SOURCE_DIR}/core/src/dense/host_eigen.cpp
                  LIBRARIES weft::core)

set(kernels test_dense --test-suite-exclude=host,large,blas,alone)
set(one_type --test-case-exclude=*<float>,*<complex>)
weft_test(dense.host COMMAND test_dense --test-suite=host)
weft_device_test(dense COMMAND ${kernels} ON cpu)
weft_device_test(dense.gpu_shape COMMAND ${kernels} ON cpu ENVIRONMENT WEFT_ALGORITHMS=gpu)
foreach(shape cpu gpu)
  weft_device_test(dense.checked_${shape}_shape COMMAND ${kernels} ${one_type} ON cpu
                   ENVIRONMENT WEFT_ALGORITHMS=${shape} WEFT_CHECK=1)
endforeach()
weft_device_test(dense.no_fp64 COMMAND ${kernels} --test-case=*<float> ON cpu
                 ENVIRONMENT WEFT_CHECK=no-fp64)
# Each type has kernels of its own to compile.
weft_device_test(dense COMMAND ${kernels} ${one_type} ON opencl simulated_cuda)
weft_device_test(dense.every_type COMMAND ${kernels} ON opencl simulated_cuda SLOW)

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
target_sources(test_dense PRIVATE blas.cpp)
target_link_libraries(test_dense PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
weft_device_test(dense.without_blas COMMAND test_dense --test-suite=large ON cpu
                 ENVIRONMENT WEFT_BLAS=none)

find_library(WEFT_OPENBLAS libopenblas.so.0)
if(WEFT_OPENBLAS)
  weft_device_test(dense.blas COMMAND test_dense --test-suite=large,blas ON cpu
                   ENVIRONMENT WEFT_NUM_THREADS=3)
elseif("cpu" IN_LIST WEFT_REQUIRED_BACKENDS)
  message(FATAL_ERROR "The tests of the cpu backend need OpenBLAS: install libopenblas0-pthread")
else()
  weft_skipped_test(dense.blas.cpu "OpenBLAS is not installed")
endif()
