find_package(ZLIB REQUIRED)
find_path(WEFT_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED
          DOC "The folder that holds fast_float/, from libfast-float-dev")
target_include_directories(weft_core SYSTEM PRIVATE ${WEFT_FAST_FLOAT_INCLUDE_DIR})

target_sources(weft_core PRIVATE
  byte_source.cpp entry_source.cpp host_matrix.cpp host_memory.cpp line_reader.cpp
  matrix_market_header.cpp matrix_market_parser.cpp matrix_market.cpp matrix_reader.cpp
  matrix_writer.cpp npy_array.cpp npy_reader.cpp npz.cpp numbers.cpp output.cpp output_file.cpp
  petsc.cpp poisson.cpp text_columns.cpp zip.cpp)
target_link_libraries(weft_core PRIVATE ZLIB::ZLIB)

find_path(WEFT_MINIZIP_INCLUDE_DIR minizip/unzip.h)
find_library(WEFT_MINIZIP_LIBRARY minizip)
if(WEFT_MINIZIP_INCLUDE_DIR AND WEFT_MINIZIP_LIBRARY)
  target_include_directories(weft_core SYSTEM PRIVATE ${WEFT_MINIZIP_INCLUDE_DIR})
  target_link_libraries(weft_core PRIVATE ${WEFT_MINIZIP_LIBRARY})
  set_source_files_properties(zip.cpp TARGET_DIRECTORY weft_core PROPERTIES
                              COMPILE_DEFINITIONS WEFT_HAVE_MINIZIP SKIP_UNITY_BUILD_INCLUSION ON)
else()
  message(STATUS "weft: .npz files will not work (minizip was not found)")
endif()
