#pragma once

#include <cstdint>
#include <vector>

#include "dense/shape.hpp"

namespace weft::detail {

/// The arrays of a valid Csr, on the host.
template <class T, class Index>
struct HostMatrix {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<Index> row_offsets;
  std::vector<Index> columns;
  std::vector<T> values;
};

}  // namespace weft::detail
