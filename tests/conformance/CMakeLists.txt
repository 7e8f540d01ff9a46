find_package(nlohmann_json REQUIRED)

set(wrapper_folder ${CMAKE_CURRENT_BINARY_DIR}/plugins)
weft_add_plugin(wrapped SOURCES wrapped_plugin.cpp OUTPUT_DIRECTORY ${wrapper_folder})

weft_test_program(conformance
  SOURCES command_test.cpp coverage_test.cpp faults_test.cpp oclgrind_test.cpp suite_run.cpp
  LIBRARIES weft_base nlohmann_json::nlohmann_json)
target_compile_definitions(test_conformance PRIVATE WEFT_PROGRAM="$<TARGET_FILE:weft_cli>"
  WEFT_PLUGIN_FOLDER="${WEFT_PLUGIN_BUILD_DIR}" WEFT_WRAPPER_FOLDER="${wrapper_folder}")
add_dependencies(test_conformance weft_cli weft_cpu weft_wrapped)

weft_device_test(conformance COMMAND test_conformance --test-suite=device)
weft_device_test(conformance.faults COMMAND test_conformance
                 --test-suite=command,any_plugin,cpu_plugin ON cpu)
weft_device_test(conformance.faults COMMAND test_conformance
                 --test-suite=any_plugin,queueing_plugin ON simulated_cuda)
if(WEFT_OPENBLAS)
  weft_device_test(conformance.blas COMMAND test_conformance --test-suite=with_blas ON cpu)
else()
  weft_skipped_test(conformance.blas.cpu "OpenBLAS is not installed")
endif()

# This device has shuffles. After its own run, the kernels are in the cache.
weft_device_test(conformance.coverage COMMAND test_conformance --test-suite=coverage
                 ON simulated_cuda)
set_tests_properties(conformance.coverage.simulated_cuda PROPERTIES
                     DEPENDS conformance.simulated_cuda)

if(WEFT_OCLGRIND_DRIVER)
  weft_device_test(conformance.oclgrind COMMAND test_conformance --test-suite=oclgrind ON opencl
                   ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/tests/plugins/opencl/oclgrind)
else()
  weft_skipped_test(conformance.oclgrind.opencl "Oclgrind is not installed")
endif()
