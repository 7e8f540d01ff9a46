#pragma once

#include <utility>

#include "weft/sparse/host_csr.hpp"

namespace weft::detail {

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
