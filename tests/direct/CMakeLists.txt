weft_test_program(direct SOURCES factorization_test.cpp fill_test.cpp host_test.cpp reference_test.cpp
                  LIBRARIES weft::core weft_cpu_parts)
add_dependencies(test_direct weft_cpu)

weft_device_test(direct.device COMMAND test_direct --test-suite=device)
weft_test(direct.host COMMAND test_direct --test-suite=host ENVIRONMENT WEFT_BACKEND=cpu)
weft_test(direct.reference COMMAND test_direct --test-suite=reference ENVIRONMENT WEFT_BACKEND=cpu)
weft_test(direct.no_memory COMMAND test_direct --test-suite=no_memory
          ENVIRONMENT WEFT_BACKEND=cpu WEFT_NUM_THREADS=1)
