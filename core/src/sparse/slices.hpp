#pragma once

// Sliced ELLPACK for GPUs (Monakov, Lokhmotov and Avetisyan, 2010). A slice is 32 rows, stored in
// steps of one value from each, so that neighbouring work items read neighbouring memory. Gaps are
// padded with zeros.

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

inline constexpr int slice_shift = 5;
inline constexpr int slice_rows = 1 << slice_shift;

struct Slices {
  [[nodiscard]] bool by_diagonal() const { return !diagonals.empty(); }

  std::int64_t values = 0;  ///< With the padding.

  /// Either step k of every row has the column `row + diagonals[k]`,
  Array<std::int32_t> diagonals;
  /// or a column takes 16 bits, and counts from its slice's lowest.
  Array<std::int32_t> first_steps;  ///< Of each slice, and then their number. Each is even.
  Array<std::int32_t> lowest_columns;
};

/// Null where they would take more memory than the matrix, or leave the device idle. They are
/// chosen at the first call, which waits, and then kept with the pattern.
template <class Index>
const Slices* slices_of(Place place, const Pattern<Index>& pattern, int value_bytes);

}  // namespace weft::detail
