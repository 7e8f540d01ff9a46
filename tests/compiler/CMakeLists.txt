find_package(fmt REQUIRED)

weft_test_program(compiler_indices
  SOURCES index_kernels.cpp indices_test.cpp ../plugins/cpu/cpu_device.cpp
  LIBRARIES weft_base weft_interpreter fmt::fmt Threads::Threads)
target_compile_definitions(test_compiler_indices PRIVATE WEFT_CPU_PLUGIN="$<TARGET_FILE:weft_cpu>")
add_dependencies(test_compiler_indices weft_cpu)

weft_test_program(compiler SOURCES process_test.cpp results_test.cpp
                  LIBRARIES weft::core Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(test_compiler PRIVATE WEFT_CPU_PLUGIN="$<TARGET_FILE:weft_cpu>"
                                                 WEFT_PROGRAM="$<TARGET_FILE:weft_cli>")
add_dependencies(test_compiler weft_cli weft_cpu)

foreach(bits 128 256 512)
  weft_compiler_test(compiler.indices.${bits} ENVIRONMENT WEFT_CPU_VECTOR_BITS=${bits}
                     COMMAND test_compiler_indices "--test-case=a sample*")
  weft_compiler_test(compiler.indices.${bits}.many ENVIRONMENT WEFT_CPU_VECTOR_BITS=${bits} SLOW
                     COMMAND test_compiler_indices "--test-case=10*")
  set(forced WEFT_BACKEND=cpu WEFT_CPU_CODE=compiled WEFT_CPU_VECTOR_BITS=${bits})
  weft_compiler_test(compiler.results.${bits} COMMAND test_compiler --test-suite=results
                     ENVIRONMENT ${forced})
  weft_compiler_test(compiler.conformance.${bits} COMMAND test_conformance --test-suite=device
                     ENVIRONMENT ${forced} SLOW)
endforeach()
weft_compiler_test(compiler.conformance COMMAND test_conformance --test-suite=device
                   ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_CODE=compiled)
weft_compiler_test(compiler.process COMMAND test_compiler --test-suite=process
                   ENVIRONMENT WEFT_BACKEND=cpu)

get_property(missing GLOBAL PROPERTY weft_missing_opencl)
get_property(opencl GLOBAL PROPERTY weft_environment_opencl)
if(missing)
  weft_skipped_test(compiler.beside.opencl "${missing}")
else()
  weft_compiler_test(compiler.beside.opencl COMMAND test_compiler "--test-case=beside PoCL"
                     ENVIRONMENT ${opencl})
endif()
if(WEFT_REAL_HIPRTC)
  weft_compiler_test(compiler.beside.hip COMMAND test_compiler "--test-case=beside hipRTC"
                     ENVIRONMENT WEFT_BACKEND=cpu HIPRTC=${WEFT_REAL_HIPRTC})
else()
  weft_skipped_test(compiler.beside.hip "hipRTC is not installed")
endif()
