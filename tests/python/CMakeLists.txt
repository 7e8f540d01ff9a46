if(NOT WEFT_PYTHON)
  weft_skipped_test(python.cpu "WEFT_PYTHON is off")
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
set(pytest ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider)
set(found PYTHONPATH=${PROJECT_BINARY_DIR}/python:$ENV{PYTHONPATH} WEFT_DOCS_BLOCKS=${WEFT_DOCS_BLOCKS})
weft_device_test(python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT ${found} ON cpu)
weft_device_test(python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_arrays.py
                 ENVIRONMENT ${found} ON opencl simulated_cuda)

weft_test(python.wheel SLOW COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheel_test.sh)
set_tests_properties(python.wheel PROPERTIES RUN_SERIAL ON)
