// A user's host matrix is checked on the host, which spares a device the compiling of kernels.

#include "sparse/host_csr.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dense/instantiate.hpp"
#include "sparse/shape.hpp"

namespace weft {
namespace detail {
namespace {

template <class T, class Index>
void check_host_offsets(const char* caller, const HostCsr<T, Index>& matrix) {
  const auto& [rows, cols, offsets, columns, values] = matrix;
  if (rows < 0 || cols < 0) refuse_call(caller, "a matrix cannot be " + shape_text(rows, cols));
  require_indices_fit<Index>(rows, cols, std::ssize(values));
  if (columns.size() != values.size()) {
    refuse_call(caller, fmt::format("the matrix has {} column indices but {} values",
                                    columns.size(), values.size()));
  }
  if (std::ssize(offsets) != rows + 1) {
    refuse_call(caller,
                fmt::format("{} rows need {} row offsets, not {}", rows, rows + 1, offsets.size()));
  }
  if (offsets.front() != 0 || offsets.back() != std::ssize(values) ||
      !std::ranges::is_sorted(offsets)) {
    refuse_call(caller, fmt::format("the row offsets must rise from 0 to the number of entries, {}",
                                    values.size()));
  }
}

}  // namespace

template <class T, class Index>
bool check_host_csr(const char* caller, const HostCsr<T, Index>& matrix) {
  check_host_offsets(caller, matrix);
  const auto& [rows, cols, offsets, columns, values] = matrix;
  if (const auto outside = find_column_outside(matrix); outside != columns.end()) {
    const auto row = std::ranges::upper_bound(offsets, outside - columns.begin()) - offsets.begin();
    refuse_call(caller,
                fmt::format("row {} has column {}, but the matrix has {} columns, counted from 0",
                            row - 1, *outside, cols));
  }
  return columns_ascend(matrix);
}

}  // namespace detail

template <class T, class Index>
Csr<T, Index> to_device(Place place, const HostCsr<T, Index>& matrix) {
  const bool ascends = detail::check_host_csr("to_device", matrix);
  auto offsets = weft::to_device(place, matrix.row_offsets);
  auto columns = weft::to_device(place, matrix.columns);
  auto values = weft::to_device(place, matrix.values);
  if (!ascends) {
    return {matrix.rows, matrix.cols, std::move(offsets), std::move(columns), std::move(values)};
  }
  return {detail::make_pattern(matrix.rows, matrix.cols, std::move(offsets), std::move(columns)),
          std::move(values)};
}

template <class T, class Index>
Csr<T, Index> to_device(Place place, HostCsr<T, Index>&& matrix) {
  const bool ascends = detail::check_host_csr("to_device", matrix);
  if (ascends) return detail::upload(place, std::exchange(matrix, {}));
  auto offsets = weft::to_device(place, std::exchange(matrix.row_offsets, {}));
  auto columns = weft::to_device(place, std::exchange(matrix.columns, {}));
  auto values = weft::to_device(place, std::exchange(matrix.values, {}));
  return {std::exchange(matrix.rows, 0), std::exchange(matrix.cols, 0), std::move(offsets),
          std::move(columns), std::move(values)};
}

#define INSTANTIATE(T, Index)                                                  \
  template bool detail::check_host_csr(const char*, const HostCsr<T, Index>&); \
  template Csr<T, Index> to_device(Place, const HostCsr<T, Index>&);           \
  template Csr<T, Index> to_device(Place, HostCsr<T, Index>&&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
