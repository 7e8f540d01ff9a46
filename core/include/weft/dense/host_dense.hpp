#pragma once

#include <cstdint>
#include <vector>

#include "weft/dense/dense.hpp"

namespace weft {

/// A dense matrix in the host's memory, which needs no device. Element (i, j) is
/// `values[j * rows + i]`.
template <class T>
struct HostDense {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<T> values{};
};

/// A copy on a device.
template <class T>
Dense<T> to_device(Place place, const HostDense<T>& matrix) {
  return {matrix.rows, matrix.cols, weft::to_device(place, matrix.values)};
}

template <class T>
Dense<T> to_device(const HostDense<T>& matrix) {
  return weft::to_device(Place(), matrix);
}

/// A copy on the host, without any padding between the columns.
template <class T>
HostDense<T> to_host(const Dense<T>& matrix) {
  const std::int64_t rows = matrix.rows();
  HostDense<T> copy{rows, matrix.cols(), std::vector<T>(rows * matrix.cols())};
  if (matrix.leading_dimension() == rows) {
    weft::copy(matrix.values().slice(0, copy.values.size()), copy.values);
    return copy;
  }
  const std::vector<T> padded = weft::to_host(matrix.values());
  for (std::int64_t j = 0; j < copy.cols; ++j) {
    for (std::int64_t i = 0; i < rows; ++i) {
      copy.values[j * rows + i] = padded[j * matrix.leading_dimension() + i];
    }
  }
  return copy;
}

}  // namespace weft
