#pragma once

#include <algorithm>
#include <utility>

#include "weft/sparse/host_csr.hpp"

namespace weft::detail {

/// The first column that lies outside the matrix, or the end of the columns.
template <class T, class Index>
auto find_column_outside(const HostCsr<T, Index>& matrix) {
  return std::ranges::find_if(
      matrix.columns, [cols = matrix.cols](Index column) { return column < 0 || column >= cols; });
}

/// In every row, given valid offsets. It has no loop for each row, whose end would be mispredicted.
template <class T, class Index>
bool columns_ascend(const HostCsr<T, Index>& matrix) {
  const auto& [rows, cols, offsets, columns, values] = matrix;
  const std::int64_t entries = std::ssize(columns);
  std::int64_t falls = 0;
  for (std::int64_t k = 1; k < entries; ++k) falls += columns[k] <= columns[k - 1];
  // A fall from one row to the next does not count.
  for (std::int64_t row = 1; row < rows; ++row) {
    const Index start = offsets[row];
    if (offsets[row - 1] < start && start < entries) falls -= columns[start] <= columns[start - 1];
  }
  return falls == 0;
}

/// Throws Error(invalid_argument), naming the caller, unless a user's matrix is valid. Says whether
/// the columns of every row also ascend, as those of a Csr must.
template <class T, class Index>
bool check_host_csr(const char* caller, const HostCsr<T, Index>& matrix);

/// `to_device` without its check, for a valid matrix whose columns ascend.
template <class T, class Index>
Csr<T, Index> upload(Place place, HostCsr<T, Index> matrix) {
  auto row_offsets = weft::to_device(place, std::exchange(matrix.row_offsets, {}));
  auto columns = weft::to_device(place, std::exchange(matrix.columns, {}));
  auto values = weft::to_device(place, std::exchange(matrix.values, {}));
  return {make_pattern(matrix.rows, matrix.cols, std::move(row_offsets), std::move(columns)),
          std::move(values)};
}

}  // namespace weft::detail
