find_package(fmt REQUIRED)

weft_test_program(compiler_indices
  SOURCES index_kernels.cpp indices_test.cpp ../plugins/cpu/cpu_device.cpp
  LIBRARIES weft_base weft_interpreter fmt::fmt Threads::Threads)
target_compile_definitions(test_compiler_indices PRIVATE WEFT_CPU_PLUGIN="$<TARGET_FILE:weft_cpu>")
add_dependencies(test_compiler_indices weft_cpu)

foreach(bits 128 256 512)
  weft_compiler_test(compiler.indices.${bits} VECTOR_BITS ${bits}
                     COMMAND test_compiler_indices "--test-case=a sample*")
  weft_compiler_test(compiler.indices.${bits}.many VECTOR_BITS ${bits} SLOW
                     COMMAND test_compiler_indices "--test-case=10*")
endforeach()
