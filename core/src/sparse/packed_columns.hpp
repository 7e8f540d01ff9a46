#pragma once

// How a product's kernels take several columns. In a column-major X, each element that a row
// gathers would cost a trip to memory of its own. So a few columns are first packed, with their
// elements of each row side by side. Neighbouring work items then take one row of the matrix and a
// column each: they share the loads of its entries, and gather from one cache line. A vector is
// already packed.

#include "sparse/csr_product.hpp"

namespace weft::detail {

/// More would not make a gather cheaper, and would take more memory.
inline constexpr std::int64_t most_packed_columns = 8;

/// Element (i, j) is at `(i << shift) + j`.
template <class T>
struct PackedColumns {
  View<const T> values;
  std::int32_t shift;
  std::int32_t count;
  WEFT_FIELDS(values, shift, count)
};

/// Work items are numbered as the elements of a packed block are. Some may have no column.
constexpr auto packed_row(auto x, auto item) { return item >> x.shift; }
constexpr auto packed_column(auto x, auto item) {
  return cast<std::int32_t>(item) & ((1 << x.shift) - 1);
}
constexpr auto packed_element(auto x, auto row, auto column) {
  return x.values[(cast<std::int64_t>(row) << x.shift) + column];
}

/// The first `size` elements of a scratch array, which only grows.
template <class T>
View<T> scratch_of(Place place, Array<T>& scratch, std::int64_t size) {
  if (scratch.size() < size) scratch = uninitialized<T>(place, size);
  return scratch.slice(0, size);
}

/// For up to `most_packed_columns`.
template <class T>
PackedColumns<T> pack_columns(Place place, DenseView<const T> x, Array<T>& scratch);

}  // namespace weft::detail
