if(NOT TARGET simulated_level_zero)
  get_property(missing GLOBAL PROPERTY weft_missing_simulated_level_zero)
  weft_skipped_test(level_zero "${missing}")
endif()
if(NOT TARGET weft_level_zero)
  return()
endif()

# A test passes where `weft backends` gives this reason.
function(level_zero_reason name reason)
  weft_test(level_zero.${name} COMMAND weft_cli backends ENVIRONMENT ${ARGN})
  set_tests_properties(level_zero.${name} PROPERTIES
                       PASS_REGULAR_EXPRESSION "level_zero +unavailable[^\n]*\n +${reason}")
endfunction()

set(here ${CMAKE_CURRENT_BINARY_DIR})
file(WRITE ${here}/nothing/libze_loader.so.1 "")
level_zero_reason(no_loader "[^\n]*libze_loader.so.1[^\n]*install the Level Zero loader"
                  LD_LIBRARY_PATH=${here}/nothing)
set(no_gpu "no Level Zero driver found a GPU .install Intel's GPU driver")
if(WEFT_LEVEL_ZERO_LOADER)
  level_zero_reason(no_card "${no_gpu}")
  set_tests_properties(level_zero.no_card PROPERTIES SKIP_REGULAR_EXPRESSION "level_zero +available")
else()
  weft_skipped_test(level_zero.no_card "the Level Zero loader was not found")
endif()
if(NOT TARGET simulated_level_zero)
  return()
endif()

get_property(driver GLOBAL PROPERTY weft_environment_simulated_level_zero)
list(REMOVE_ITEM driver WEFT_BACKEND=level_zero)
level_zero_reason(no_device "${no_gpu}" ${driver} WEFT_SIMULATED_FAULT=no_device)
level_zero_reason(old_driver "no usable Level Zero GPU. a driver is older than Level Zero 1.2"
                  ${driver} WEFT_SIMULATED_FAULT=old_driver)

function(level_zero_test name)
  weft_device_test(level_zero.${name} ${ARGN} ON simulated_level_zero)
endfunction()

weft_test_program(level_zero
  SOURCES clock.cpp existing.cpp failures.cpp interoperation.cpp large_arrays.cpp
          level_zero_test.cpp resources.cpp strictness.cpp
  LIBRARIES weft_core weft_simulator ${WEFT_LEVEL_ZERO_LOADER})
target_include_directories(test_level_zero SYSTEM PRIVATE ${WEFT_LEVEL_ZERO_INCLUDE_DIR})
target_include_directories(test_level_zero PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_compile_definitions(test_level_zero PRIVATE WEFT_PROGRAM="$<TARGET_FILE:weft_cli>")
add_dependencies(test_level_zero simulated_level_zero weft_cli weft_level_zero)

foreach(suite resources interoperation existing strictness)
  level_zero_test(${suite} COMMAND test_level_zero --test-suite=${suite})
endforeach()
# The validation layer of an older loader would refuse the flag for lists that run in order.
set(new_driver WEFT_SIMULATED_FAULT=new_card ZE_ENABLE_VALIDATION_LAYER=0)
level_zero_test(in_order COMMAND test_level_zero --test-suite=in_order ENVIRONMENT ${new_driver})
level_zero_test(new_loader COMMAND weft_cli conformance --only ordering. ENVIRONMENT ${new_driver}
                LD_LIBRARY_PATH=$<TARGET_FILE_DIR:simulated_new_loader>)
# A kernel from the disk would never reach the compiler that is to fail, and no file can go here.
level_zero_test(failures COMMAND test_level_zero --test-suite=failures
                ENVIRONMENT WEFT_CACHE_DIR=/dev/null/cache)

# It leaves the SPIR-V of the plugin's own kernels, for the compilers below.
weft_test(level_zero.clear_modules
          COMMAND sh -c [[rm -rf "$0" && mkdir -p "$0"]] ${here}/modules/large_arrays)
set_tests_properties(level_zero.clear_modules PROPERTIES FIXTURES_SETUP level_zero_no_modules)
level_zero_test(large_arrays COMMAND test_level_zero --test-suite=large_arrays
                ENVIRONMENT WEFT_SIMULATED_MODULES=${here}/modules/large_arrays)
set_tests_properties(level_zero.large_arrays.simulated_level_zero PROPERTIES
                     FIXTURES_REQUIRED level_zero_no_modules FIXTURES_SETUP level_zero_large_arrays)

level_zero_test(random COMMAND random_kernels 0 18)
level_zero_test(random.many COMMAND random_kernels 0 400 SLOW)

# Each run leaves its SPIR-V in a folder, for the compilers below.
function(level_zero_conformance name device unsupported)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "ONLY" "")
  level_zero_test(conformance.${name} ${arg_UNPARSED_ARGUMENTS}
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/conformance.sh $<TARGET_FILE:weft_cli>
                          level_zero:${device} ${here}/modules/${name} ${unsupported} ${arg_ONLY})
  set_tests_properties(level_zero.conformance.${name}.simulated_level_zero PROPERTIES
                       FIXTURES_SETUP level_zero_${name})
endfunction()
level_zero_conformance(width16 0 "[.]plugin_")
level_zero_conformance(width8_no_fp64 1 "[.]plugin_|double$")
level_zero_conformance(width32_collectives 2 "^$" ONLY collectives.)
level_zero_conformance(width32_no_atomic64 2 "[.]plugin_|^atomics..*(64|double)" SLOW)

function(level_zero_modules name compiler runs)
  cmake_parse_arguments(PARSE_ARGV 3 arg "SLOW" "" "")
  list(TRANSFORM runs PREPEND ${here}/modules/ OUTPUT_VARIABLE folders)
  list(TRANSFORM runs PREPEND level_zero_ OUTPUT_VARIABLE fixtures)
  if(arg_SLOW)
    set(slow SLOW)
  endif()
  weft_test(level_zero.${name} ${slow} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_modules.sh
            ${compiler} ${arg_UNPARSED_ARGUMENTS} ${folders})
  set_tests_properties(level_zero.${name} PROPERTIES FIXTURES_REQUIRED "${fixtures}")
endfunction()

find_program(WEFT_SPIRV_VAL spirv-val)
find_program(WEFT_OCLOC ocloc)
if(WEFT_SPIRV_VAL AND WEFT_OCLOC)
  level_zero_modules(spirv_val spirv-val "width16;width8_no_fp64;width32_collectives;large_arrays" 1)
  # pvc has no sub-groups of 8.
  level_zero_modules(ocloc.pvc pvc "width16;width32_collectives" 16)
  level_zero_modules(ocloc.dg2 dg2 "width16;width8_no_fp64" 24)
  level_zero_modules(ocloc.pvc.large_arrays pvc large_arrays 1)
  level_zero_modules(spirv_val.all spirv-val width32_no_atomic64 1 SLOW)
  level_zero_modules(ocloc.pvc.all pvc "width16;width32_no_atomic64" 1 SLOW)
  level_zero_modules(ocloc.dg2.all dg2 "width16;width8_no_fp64;width32_no_atomic64" 1 SLOW)
elseif(level_zero IN_LIST WEFT_REQUIRED_BACKENDS)
  message(FATAL_ERROR "The Level Zero tests need spirv-val and ocloc (install spirv-tools and "
                      "intel-opencl-icd)")
else()
  weft_skipped_test(level_zero.ocloc "spirv-val or ocloc is not installed")
endif()
