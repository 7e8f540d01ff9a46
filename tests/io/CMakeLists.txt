weft_test_program(io SOURCES device_test.cpp host_test.cpp npy_test.cpp parser_test.cpp
                             reference_test.cpp
                  LIBRARIES weft::core)

weft_test(io.host COMMAND test_io --test-suite=host)
weft_test(io.reference COMMAND test_io --test-suite=reference)
weft_device_test(io.device COMMAND test_io --test-suite=device)
