set(minimal_folder ${CMAKE_CURRENT_BINARY_DIR}/plugins)

add_library(weft_minimal MODULE minimal_plugin.c)
set_target_properties(weft_minimal PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${minimal_folder}
                                              C_STANDARD 11 C_EXTENSIONS OFF)
target_include_directories(weft_minimal PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_compile_options(weft_minimal PRIVATE -Wno-unused-parameter)

weft_test_program(backend SOURCES abi_test.cpp cgroup_test.cpp local_rank_test.cpp short_table_test.cpp
                                  value_types_test.cpp
                  LIBRARIES weft_base)
target_compile_definitions(test_backend PRIVATE WEFT_MINIMAL_PLUGIN="$<TARGET_FILE:weft_minimal>")
add_dependencies(test_backend weft_minimal)

weft_test(backend.abi COMMAND test_backend --test-suite=abi)
weft_test(backend.cgroup COMMAND test_backend --test-suite=cgroup)
weft_test(backend.local_rank COMMAND test_backend --test-suite=local_rank)
weft_test(backend.short_table COMMAND test_backend --test-suite=short_table)
