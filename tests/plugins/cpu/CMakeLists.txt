weft_test_backend(cpu BACKEND cpu)

weft_test_program(cpu_plugin OPTIMISED
  SOURCES cpu_device.cpp device_test.cpp host_pattern.cpp pool_test.cpp settings_test.cpp
          slicing_test.cpp spmm_test.cpp spmv_test.cpp
  LIBRARIES weft_cpu_parts)
target_compile_definitions(test_cpu_plugin PRIVATE WEFT_CPU_PLUGIN="$<TARGET_FILE:weft_cpu>")
add_dependencies(test_cpu_plugin weft_cpu)

weft_test(cpu.device COMMAND test_cpu_plugin --test-suite=device ENVIRONMENT WEFT_NUM_THREADS=3)
weft_test(cpu.spmv COMMAND test_cpu_plugin --test-suite=spmv ENVIRONMENT WEFT_NUM_THREADS=3)
weft_test(cpu.spmm COMMAND test_cpu_plugin --test-suite=spmm ENVIRONMENT WEFT_NUM_THREADS=3)
weft_test(cpu.spmv.no_memory COMMAND test_cpu_plugin "--test-case=without memory for slices*"
          ENVIRONMENT WEFT_NUM_THREADS=1)
weft_test(cpu.fork COMMAND test_cpu_plugin --test-suite=fork ENVIRONMENT WEFT_NUM_THREADS=3)

# With 2 threads most machines spin; with 9 they sleep, and wake each other over several levels.
foreach(threads 1 2 9)
  weft_test(cpu.pool.${threads} COMMAND test_cpu_plugin --test-suite=pool
            ENVIRONMENT WEFT_NUM_THREADS=${threads})
endforeach()

weft_test_program(cpu_wake SOURCES cpu_device.cpp wake_test.cpp LIBRARIES weft::sdk Threads::Threads)
target_compile_definitions(test_cpu_wake PRIVATE WEFT_CPU_PLUGIN="$<TARGET_FILE:weft_cpu>")
add_dependencies(test_cpu_wake weft_cpu)
foreach(threads 64 192)
  weft_test(cpu.wake.${threads} COMMAND test_cpu_wake ENVIRONMENT WEFT_NUM_THREADS=${threads})
endforeach()
