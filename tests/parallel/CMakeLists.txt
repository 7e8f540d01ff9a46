weft_test_program(parallel OPTIMISED SOURCES arrays.cpp reductions.cpp LIBRARIES weft::core)
weft_device_test(parallel COMMAND test_parallel --test-case-exclude=slow:*)
weft_device_test(parallel.huge COMMAND test_parallel --test-case=slow:* SLOW)

weft_test_program(lifetimes SOURCES lifetimes.cpp LIBRARIES weft::core)
weft_device_test(parallel.lifetimes COMMAND test_lifetimes ON cpu opencl)
weft_device_test(parallel.lifetimes COMMAND test_lifetimes --test-case=*owner* ON simulated_cuda)

weft_test_program(host_allocations OPTIMISED SOURCES host_allocations.cpp LIBRARIES weft::core)
weft_device_test(parallel.host_allocations COMMAND test_host_allocations ON cpu)
