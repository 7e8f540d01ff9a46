#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "dense/shape.hpp"
#include "weft/error.hpp"

namespace weft::detail {

template <class Index>
void require_indices_fit(std::int64_t rows, std::int64_t cols, std::int64_t entries) {
  // One less for the rows, so that the number of row offsets fits too.
  constexpr std::int64_t limit = std::numeric_limits<Index>::max();
  if (rows < limit && cols <= limit && entries <= limit) return;
  throw Error(ErrorCode::overflow, "a " + shape_text(rows, cols) + " matrix with " +
                                       std::to_string(entries) + " entries overflows its " +
                                       std::to_string(8 * sizeof(Index)) +
                                       "-bit indices: the widest index type is std::int64_t");
}

}  // namespace weft::detail
