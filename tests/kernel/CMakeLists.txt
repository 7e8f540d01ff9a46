weft_test_program(kernel OPTIMISED SOURCES hazards.cpp meaning.cpp LIBRARIES weft::core)
weft_device_test(kernel COMMAND test_kernel)
weft_device_test(checked.kernel COMMAND test_kernel ENVIRONMENT WEFT_CHECK=1 ON cpu)

weft_test_program(language OPTIMISED SOURCES exits.cpp forms.cpp kit.cpp shapes.cpp
                  LIBRARIES weft::core)
weft_device_test(language COMMAND test_language)
weft_device_test(checked.language COMMAND test_language ENVIRONMENT WEFT_CHECK=1 ON cpu)
weft_compiler_test(compiler.language COMMAND test_language
                   ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_CODE=compiled)

weft_test_program(kernel_limits SOURCES local_arrays.cpp plain_variables.cpp LIBRARIES weft::core)
weft_device_test(kernel.limits COMMAND test_kernel_limits ON cpu opencl)

# Modules are built as a user's are, with every symbol visible.
weft_test_program(kernel_modules SOURCES modules_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
weft_device_test(kernel.modules COMMAND test_kernel_modules ON cpu opencl)
foreach(value 1 2)
  set(module kernel_module_${value})
  add_library(${module} MODULE module.cpp)
  set_target_properties(${module} PROPERTIES CXX_VISIBILITY_PRESET default
    VISIBILITY_INLINES_HIDDEN OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_definitions(${module} PRIVATE WEFT_TEST_VALUE=${value})
  target_compile_options(${module} PRIVATE -O0)
  target_link_libraries(${module} PRIVATE weft::core)
  target_compile_definitions(test_kernel_modules PRIVATE
                             WEFT_MODULE_${value}="$<TARGET_FILE:${module}>")
  add_dependencies(test_kernel_modules ${module})
endforeach()

find_program(WEFT_GXX g++)
find_program(WEFT_CLANGXX NAMES clang++-19 clang++)
foreach(compiler GXX CLANGXX)
  string(TOLOWER "kernel.misuse.${compiler}" name)
  if(WEFT_${compiler})
    weft_test(${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/misuse.sh ${WEFT_${compiler}}
                              ${PROJECT_SOURCE_DIR}/core/include)
  else()
    weft_skipped_test(${name} "the compiler was not found")
  endif()
endforeach()

if(WEFT_GXX AND CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL x86_64)
  weft_test(kernel.vectorised COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vectorised.sh ${WEFT_GXX}
                                      ${PROJECT_SOURCE_DIR}/core/include)
else()
  weft_skipped_test(kernel.vectorised "it reads what g++ makes for x86-64")
endif()

# Never built: this puts the files where clang-tidy finds them.
add_library(kernel_misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp streams.cpp)
target_link_libraries(kernel_misuse PRIVATE weft::core)
