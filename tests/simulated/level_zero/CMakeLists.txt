# A Level Zero driver for the real loader: see docs/contributing/testing.md.

find_library(WEFT_LEVEL_ZERO_LOADER ze_loader)
find_library(WEFT_INTEL_OPENCL intelocl HINTS ${PROJECT_SOURCE_DIR}/.cache/intel-opencl/lib
             DOC "Intel's OpenCL runtime for CPUs, on which the Level Zero test driver runs kernels")
if(NOT TARGET weft_level_zero)
  set(missing "the Level Zero plugin is not built")
elseif(NOT TARGET weft_simulator OR NOT WEFT_OPENCL_INCLUDE_DIR OR NOT WEFT_LEVEL_ZERO_LOADER)
  set(missing "the test driver needs a native build on Linux, CL/cl.h and the Level Zero loader")
elseif(NOT WEFT_INTEL_OPENCL)
  set(missing "Intel's OpenCL runtime for CPUs was not found (see docs/contributing/testing.md)")
endif()
if(missing AND level_zero IN_LIST WEFT_REQUIRED_BACKENDS)
  message(FATAL_ERROR "The tests must run on the Level Zero test driver, but ${missing}")
endif()

# Only the tests that name it run here, so it is not among weft_test_backends.
set_property(GLOBAL PROPERTY weft_missing_simulated_level_zero "${missing}")
if(missing)
  return()
endif()

# The loader wants a function for every table, also for those that a driver leaves empty.
set(stubs "")
foreach(api ze zes zet)
  file(STRINGS ${WEFT_LEVEL_ZERO_INCLUDE_DIR}/level_zero/${api}_ddi.h tables
       REGEX "^${api}Get[A-Za-z]+ProcAddrTable\\(")
  foreach(table IN LISTS tables)
    string(APPEND stubs "__attribute__((weak)) int ${table}void) { return 0; }\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT empty_tables.c CONTENT "${stubs}")

add_library(simulated_level_zero MODULE commands.cpp devices.cpp events.cpp memory.cpp modules.cpp
                                        runtime.cpp ${CMAKE_CURRENT_BINARY_DIR}/empty_tables.c)
target_include_directories(simulated_level_zero SYSTEM PRIVATE ${WEFT_LEVEL_ZERO_INCLUDE_DIR}
                           ${WEFT_OPENCL_INCLUDE_DIR} ${WEFT_SPIRV_INCLUDE_DIR})
target_link_libraries(simulated_level_zero PRIVATE weft_simulator ${WEFT_INTEL_OPENCL})
target_compile_options(simulated_level_zero PRIVATE -O0)
# The loader closes its drivers at exit, when the runtime's threads may still be running.
target_link_options(simulated_level_zero PRIVATE -Wl,-z,nodelete)
set_target_properties(simulated_level_zero PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The stand-in has the real loader's name. So it links an empty library that is named by the real
# loader's path.
file(CONFIGURE OUTPUT nothing.c CONTENT "int nothing;\n")
add_library(real_level_zero_loader SHARED ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
set_target_properties(real_level_zero_loader PROPERTIES NO_SONAME ON
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/new_loader)
target_link_options(real_level_zero_loader PRIVATE -Wl,-soname,${WEFT_LEVEL_ZERO_LOADER})
add_library(simulated_new_loader SHARED new_loader.cpp)
target_include_directories(simulated_new_loader SYSTEM PRIVATE ${WEFT_LEVEL_ZERO_INCLUDE_DIR})
target_link_libraries(simulated_new_loader PRIVATE weft_simulator -Wl,--no-as-needed
                                                   real_level_zero_loader ${CMAKE_DL_LIBS})
set_target_properties(simulated_new_loader PROPERTIES OUTPUT_NAME ze_loader SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/new_loader)

set_property(GLOBAL PROPERTY weft_environment_simulated_level_zero WEFT_BACKEND=level_zero
             ZE_ENABLE_ALT_DRIVERS=${CMAKE_CURRENT_BINARY_DIR}/libsimulated_level_zero.so
             ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1)
