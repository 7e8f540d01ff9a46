#pragma once

#include "line_reader.hpp"
#include "weft/io/matrix_market_header.hpp"

namespace weft::detail {

/// Reads the banner, the comments and the size line.
MatrixMarketHeader read_header(LineReader& lines);

}  // namespace weft::detail
