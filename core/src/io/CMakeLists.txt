find_package(ZLIB REQUIRED)

target_sources(weft_core PRIVATE
  byte_source.cpp host_matrix.cpp host_memory.cpp line_reader.cpp matrix_market_header.cpp
  matrix_market_parser.cpp matrix_market.cpp numbers.cpp output.cpp output_file.cpp poisson.cpp)
target_link_libraries(weft_core PRIVATE ZLIB::ZLIB)
