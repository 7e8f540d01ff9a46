# How tests are declared. A test exits with 77 to say that it was skipped.

add_library(weft_test_support STATIC support/main.cpp support/support.cpp)
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                    ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(weft_test_support PUBLIC doctest::doctest)
target_compile_definitions(weft_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                                    DOCTEST_CONFIG_USE_STD_HEADERS)

# The unoptimised programs share one precompiled header. It may hide a missing #include, which the
# lint then finds, since only g++ gets it: g++ can do without it where a program's options differ.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_executable(weft_test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_libraries(weft_test_headers PRIVATE weft_test_support)
  target_compile_options(weft_test_headers PRIVATE -O0)
  set_target_properties(weft_test_headers PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_precompile_headers(weft_test_headers PRIVATE
    <doctest/doctest.h> <algorithm> <atomic> <chrono> <complex> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <numeric> <optional> <random> <set> <span> <sstream> <thread> <vector>)
endif()

# weft_test_program(NAME [OPTIMISED] SOURCES file... [LIBRARIES target...]) builds the doctest program
# test_NAME. Most take longer to optimise than to run. OPTIMISED is for those that do heavy work
# themselves, or that test what the compiler makes of a kernel.
function(weft_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMISED" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  if(NOT arg_OPTIMISED)
    target_compile_options(test_${name} PRIVATE -O0)
    if(TARGET weft_test_headers)
      target_precompile_headers(test_${name} REUSE_FROM weft_test_headers)
      target_compile_options(test_${name} PRIVATE -Wno-error=invalid-pch)
    endif()
  endif()
  target_link_libraries(test_${name} PRIVATE weft_test_support ${arg_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# weft_test(NAME COMMAND word... [ENVIRONMENT NAME=value...] [SLOW]) runs a command apart from the
# user's own settings and caches. A slow test runs only under tools/test --full.
function(weft_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW" "" "COMMAND;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set(home ${PROJECT_BINARY_DIR}/tests/home)
  set(changes WEFT_BACKEND=unset: WEFT_PLUGIN_PATH=unset: WEFT_CACHE_DIR=unset: WEFT_LOG=unset:
              WEFT_CHECK=unset: WEFT_PROFILE=unset: WEFT_SPARSE=unset: WEFT_ALGORITHMS=unset:
              WEFT_DUMP=unset: WEFT_NUM_THREADS=unset: WEFT_MPI_GPU_AWARE=unset:
              WEFT_PROBE_TIMEOUT=unset: WEFT_BLAS=unset: WEFT_CPU_CODE=unset:
              WEFT_CPU_VECTOR_BITS=unset:
              OMPI_COMM_WORLD_LOCAL_RANK=unset: MV2_COMM_WORLD_LOCAL_RANK=unset:
              MPI_LOCALRANKID=unset: PALS_LOCAL_RANKID=unset: PMI_LOCAL_RANK=unset:
              SLURM_LOCALID=unset: SLURM_CPUS_ON_NODE=unset:
              XDG_CONFIG_HOME=set:${home}/config XDG_CACHE_HOME=set:${home}/cache
              WEFT_TEST_DATA=set:${WEFT_TEST_DATA})
  # PoCL compiles a kernel for any group size when it is saved, and again for each size that runs.
  # The first is enough for the quick tests, apart from those that judge the generated code.
  if(NOT arg_SLOW AND NOT name MATCHES "^(conformance|opencl|random)[.]")
    list(APPEND changes POCL_WORK_GROUP_SPECIALIZATION=set:0)
  endif()
  foreach(setting IN LISTS arg_ENVIRONMENT)
    string(REGEX REPLACE "^([^=]+)=(.*)$" "\\1=set:\\2" change "${setting}")
    list(APPEND changes "${change}")
  endforeach()
  # NVRTC opens its library of built-ins by a bare name, which only an installed toolkit provides.
  if(WEFT_REAL_NVRTC AND name MATCHES "simulated|nvrtc")
    get_filename_component(nvrtc_folder ${WEFT_REAL_NVRTC} DIRECTORY)
    list(APPEND changes LD_LIBRARY_PATH=path_list_append:${nvrtc_folder})
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION "${changes}"
                                          SKIP_RETURN_CODE 77 TIMEOUT 900)
  if(arg_SLOW)
    set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 7200)
  endif()
endfunction()

# weft_skipped_test(NAME REASON) stands in for a test that cannot run in this build.
function(weft_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped")
endfunction()

# weft_compiler_test(NAME ...) is a weft_test that needs the CPU's compiler.
function(weft_compiler_test name)
  if(TARGET weft_compiler)
    weft_test(${name} ${ARGN})
  else()
    weft_skipped_test(${name} "the CPU's compiler is not built")
  endif()
endfunction()

# weft_test_backend(LABEL BACKEND name [ENVIRONMENT NAME=value...] [MISSING reason]) adds a backend
# to the device tests. MISSING skips them, unless the backend is required.
function(weft_test_backend label)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BACKEND;MISSING" "ENVIRONMENT")
  if(arg_MISSING AND arg_BACKEND IN_LIST WEFT_REQUIRED_BACKENDS)
    message(FATAL_ERROR "The tests must run on ${label}, but ${arg_MISSING}")
  endif()
  set_property(GLOBAL APPEND PROPERTY weft_test_backends ${label})
  set_property(GLOBAL PROPERTY weft_missing_${label} "${arg_MISSING}")
  set_property(GLOBAL PROPERTY weft_environment_${label}
               WEFT_BACKEND=${arg_BACKEND} ${arg_ENVIRONMENT})
endfunction()

# weft_device_test(NAME COMMAND word... [ENVIRONMENT NAME=value...] [ON label...] [SLOW]) adds
# NAME.LABEL for each backend, with that backend as the default device.
function(weft_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW" "" "COMMAND;ENVIRONMENT;ON")
  if(arg_SLOW)
    set(slow SLOW)
  endif()
  if(NOT arg_ON)
    get_property(arg_ON GLOBAL PROPERTY weft_test_backends)
  endif()
  foreach(label IN LISTS arg_ON)
    get_property(missing GLOBAL PROPERTY weft_missing_${label})
    get_property(environment GLOBAL PROPERTY weft_environment_${label})
    if(missing)
      weft_skipped_test(${name}.${label} "${missing}")
    else()
      weft_test(${name}.${label} ${slow} COMMAND ${arg_COMMAND}
                ENVIRONMENT ${environment} ${arg_ENVIRONMENT})
    endif()
  endforeach()
endfunction()

# weft_oclgrind_test(NAME COMMAND word... [ENVIRONMENT NAME=value...]) adds NAME.oclgrind.opencl,
# under Oclgrind's checks for races and bounds. It reports a fault and still exits with 0.
function(weft_oclgrind_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  if(NOT WEFT_OCLGRIND_DRIVER)
    weft_skipped_test(${name}.oclgrind.opencl "Oclgrind is not installed")
    return()
  endif()
  weft_device_test(${name}.oclgrind COMMAND ${arg_COMMAND} ON opencl
                   ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/tests/plugins/opencl/oclgrind
                               OCLGRIND_DATA_RACES=1 ${arg_ENVIRONMENT})
  set_tests_properties(${name}.oclgrind.opencl PROPERTIES
                       FAIL_REGULAR_EXPRESSION "Kernel: weft_kernel")
endfunction()
