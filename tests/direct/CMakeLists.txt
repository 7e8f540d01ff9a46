weft_test_program(direct SOURCES factorization_test.cpp fill_test.cpp large_test.cpp reference_test.cpp
                  LIBRARIES weft::core weft_cpu_parts)
add_dependencies(test_direct weft_cpu)

set(on_cpu ENVIRONMENT WEFT_BACKEND=cpu)
weft_device_test(direct.device COMMAND test_direct --test-suite=device)
weft_test(direct.host COMMAND test_direct --test-suite=host ${on_cpu})
weft_test(direct.reference COMMAND test_direct --test-suite=reference ${on_cpu})
# Without a BLAS there is neither MUMPS nor LAPACK.
weft_test(direct.eigen_alone COMMAND test_direct --test-suite=device,host ${on_cpu} WEFT_BLAS=none)
weft_test(direct.reference_eigen_alone COMMAND test_direct --test-suite=reference ${on_cpu}
          WEFT_BLAS=none)

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
target_sources(test_direct PRIVATE process_test.cpp)
target_link_libraries(test_direct PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
weft_test(direct.no_memory COMMAND test_direct --test-suite=no_memory ${on_cpu} WEFT_NUM_THREADS=1
          WEFT_BLAS=none)

find_library(WEFT_OPENBLAS libopenblas.so.0)
if(TARGET weft_shim AND WEFT_OPENBLAS AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(test_direct PRIVATE WEFT_HAS_MUMPS)
  weft_test(direct.mumps COMMAND test_direct --test-suite=mumps ${on_cpu} WEFT_NUM_THREADS=3)
  weft_test(direct.process COMMAND test_direct --test-suite=process ${on_cpu})
elseif("cpu" IN_LIST WEFT_REQUIRED_BACKENDS AND NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "The tests of the cpu backend need MUMPS: install libmumps-headers-dev and "
                      "the libmumps-seq of the same version")
else()
  weft_skipped_test(direct.mumps "the CPU plugin is built without MUMPS")
  weft_skipped_test(direct.process "the CPU plugin is built without MUMPS")
endif()
