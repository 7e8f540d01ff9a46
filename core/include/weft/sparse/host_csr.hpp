#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "weft/sparse/csr.hpp"

namespace weft {

/// A sparse matrix in the host's memory, which needs no device. Row i has the entries from
/// `row_offsets[i]` up to `row_offsets[i + 1]`, and indices start at 0.
///
/// In one that Weft makes, each row's columns ascend. In yours they may come in any order, and
/// repeats are summed. A call that takes one throws Error(invalid_argument) where it is not valid.
template <class T, class Index = std::int32_t>
struct HostCsr {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<Index> row_offsets = {0};
  std::vector<Index> columns{};
  std::vector<T> values{};
};

/// A copy on a device.
template <class T, class Index>
WEFT_API Csr<T, Index> to_device(Place place, const HostCsr<T, Index>& matrix);

/// The same, but it frees each host array once that is copied, so that the matrix is never held
/// twice.
template <class T, class Index>
WEFT_API Csr<T, Index> to_device(Place place, HostCsr<T, Index>&& matrix);

template <class T, class Index>
Csr<T, Index> to_device(const HostCsr<T, Index>& matrix) {
  return weft::to_device(Place(), matrix);
}

template <class T, class Index>
Csr<T, Index> to_device(HostCsr<T, Index>&& matrix) {
  return weft::to_device(Place(), std::move(matrix));
}

/// A copy on the host, once the work on the matrix is done.
template <class T, class Index>
HostCsr<T, Index> to_host(const Csr<T, Index>& matrix) {
  if (matrix.rows() == 0) return {.cols = matrix.cols()};
  return {matrix.rows(), matrix.cols(), weft::to_host(matrix.row_offsets()),
          weft::to_host(matrix.columns()), weft::to_host(matrix.values())};
}

}  // namespace weft
