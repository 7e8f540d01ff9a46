#pragma once

#include "dense/operands.hpp"

namespace weft::detail {

inline constexpr std::int64_t shortest_dense_part = 1024;

/// A sum is cut into parts only while there are fewer groups than this, of at most 256 sums each.
inline std::int64_t dense_groups_wanted(const DeviceState& device) {
  return 8 * std::int64_t{device.info.compute_units};
}

/// A workspace that serves any product with a matrix of at most this shape.
template <class T>
Array<T> dense_product_workspace(Place place, std::int64_t rows, std::int64_t cols) {
  const std::int64_t longest = std::max(rows, cols);
  const std::int64_t most_parts = longest / shortest_dense_part + 1;
  return uninitialized<T>(
      place, std::min(most_parts * longest,
                      longest + 256 * dense_groups_wanted(place.weft_state()->device)));
}

/// Y = alpha op(A) X + beta Y, for operands that have been checked.
template <class T>
void dense_product(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                   DenseView<const T> x, T beta, DenseView<T> y, Array<T>& workspace);

}  // namespace weft::detail
