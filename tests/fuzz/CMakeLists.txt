# The libFuzzer targets. The ordinary build only compiles them. fuzz_test.sh makes a build of its own
# with clang, in which each program takes just the sources that it tests.

find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)

set(core ${PROJECT_SOURCE_DIR}/core/src)
set(matrix_file_sources io/entry_source.cpp io/npy_array.cpp io/npz.cpp io/petsc.cpp
                        io/text_columns.cpp io/zip.cpp
                        io/host_matrix.cpp io/host_memory.cpp io/line_reader.cpp io/numbers.cpp
                        io/matrix_market_header.cpp io/matrix_market_parser.cpp
                        runtime/huge_pages.cpp)
set(cache_entry_sources runtime/disk_cache.cpp runtime/environment.cpp runtime/log.cpp
                        runtime/fork.cpp runtime/printable.cpp runtime/replace_file.cpp)

foreach(name matrix_file ir cache_entry)
  add_library(weft_fuzz_${name} OBJECT ${name}.cpp entry.cpp)
  target_include_directories(weft_fuzz_${name} PUBLIC ${core})
  target_link_libraries(weft_fuzz_${name} PUBLIC weft::sdk)

  if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    list(TRANSFORM ${name}_sources PREPEND ${core}/)
    add_executable(fuzz_${name} ${${name}_sources})
    target_compile_definitions(fuzz_${name} PRIVATE WEFT_VERSION="${PROJECT_VERSION}" WEFT_HAVE_MINIZIP)
    target_link_libraries(fuzz_${name} PRIVATE weft_fuzz_${name} fmt::fmt spdlog::spdlog ZLIB::ZLIB
                                               ${WEFT_MINIZIP_LIBRARY})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endif()

  weft_test(fuzz.${name} SLOW COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_test.sh ${name}
                                      ${CMAKE_CURRENT_BINARY_DIR}/work)
  set_tests_properties(fuzz.${name} PROPERTIES FIXTURES_REQUIRED fuzzers)
endforeach()

add_executable(fuzz_ir_seeds ir_seeds.cpp)
target_link_libraries(fuzz_ir_seeds PRIVATE weft_ir_samples)

weft_test(fuzz.build SLOW COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_test.sh build
                                  ${CMAKE_CURRENT_BINARY_DIR}/work)
set_tests_properties(fuzz.build PROPERTIES FIXTURES_SETUP fuzzers RUN_SERIAL ON)
