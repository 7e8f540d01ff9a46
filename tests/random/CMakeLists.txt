add_executable(random_kernels difference.cpp expressions.cpp generator.cpp item_executor.cpp main.cpp
                              program.cpp run.cpp)
target_include_directories(random_kernels PRIVATE .. ${PROJECT_SOURCE_DIR}/core/src
                                                  ${PROJECT_SOURCE_DIR}/sdk)
target_link_libraries(random_kernels PRIVATE weft::core weft_base)
# Walking the trees takes little of its time, and optimising that walk takes long.
target_compile_options(random_kernels PRIVATE -O0)
set_target_properties(random_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

set(here ${CMAKE_CURRENT_BINARY_DIR})
weft_add_plugin(interpreted SOURCES interpreted_plugin.cpp OUTPUT_DIRECTORY ${here})
target_link_libraries(weft_interpreted PRIVATE weft_interpreter)
weft_add_plugin(faulty SOURCES faulty_plugin.cpp OUTPUT_DIRECTORY ${here})
add_dependencies(random_kernels weft_cpu weft_interpreted weft_faulty)

get_property(compiling GLOBAL PROPERTY weft_test_backends)
list(REMOVE_ITEM compiling cpu)
weft_device_test(random COMMAND random_kernels 0 18 ON ${compiling})
weft_device_test(random.many COMMAND random_kernels ON ${compiling} SLOW)
set(interpreted WEFT_PLUGIN_PATH=${here} WEFT_BACKEND=interpreted)
weft_test(random.interpreter COMMAND random_kernels ENVIRONMENT ${interpreted})
weft_test(random.interpreter.many COMMAND random_kernels 0 10000 ENVIRONMENT ${interpreted} SLOW)
foreach(bits 128 256 512)
  set(compiled ${interpreted} WEFT_CPU_CODE=compiled WEFT_CPU_VECTOR_BITS=${bits})
  weft_compiler_test(random.compiled.${bits} COMMAND random_kernels ${bits} 18 ENVIRONMENT ${compiled})
  weft_compiler_test(random.compiled.${bits}.many COMMAND random_kernels 0 10000
                     ENVIRONMENT ${compiled} SLOW)
endforeach()
# Sound programs, so any report is a false alarm.
weft_device_test(random.checked COMMAND random_kernels 100 45 ENVIRONMENT WEFT_CHECK=1 ON cpu)

weft_oclgrind_test(random COMMAND random_kernels 0 27)

# Each fault must show as a difference, with its seed, within the usual number of programs.
function(weft_planted_fault plugin from to)
  set(name random.planted.${plugin}.${from})
  weft_test(${name} COMMAND random_kernels
            ENVIRONMENT WEFT_PLUGIN_PATH=${here} WEFT_BACKEND=faulty FAULTY_FROM=${from}
                        FAULTY_TO=${to} FAULTY_PLUGIN=$<TARGET_FILE:weft_${plugin}> ${ARGN})
  set_tests_properties(${name} PROPERTIES
                       PASS_REGULAR_EXPRESSION "seed [0-9]+, program [0-9]+ differs on faulty:0")
endfunction()
weft_planted_fault(interpreted less_equal less)
weft_planted_fault(interpreted round rint)
weft_planted_fault(interpreted remainder fmod)
weft_planted_fault(interpreted sinh asin)
weft_planted_fault(interpreted atomic_min atomic_max)
weft_planted_fault(interpreted countl_zero popcount)
if(WEFT_OCLGRIND_DRIVER AND TARGET weft_opencl)
  weft_planted_fault(opencl less_equal less
                     OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/tests/plugins/opencl/oclgrind)
else()
  weft_skipped_test(random.planted.opencl.less_equal "Oclgrind is not installed")
endif()
