#pragma once

#include <algorithm>

#include "dense/operands.hpp"

namespace weft::detail {

/// Two blocks of one matrix may lie between each other's columns, and still share no element.
template <class T>
bool share_elements(DenseView<const T> a, DenseView<const T> b) {
  if (!views_overlap(a.values(), b.values())) return false;
  if (a.values().weft_address().offset > b.values().weft_address().offset) std::swap(a, b);
  const Address first = a.values().weft_address();
  const Address second = b.values().weft_address();
  const std::int64_t stride = std::max(a.leading_dimension(), b.leading_dimension());
  const auto keeps_stride = [&](const DenseView<const T>& block) {
    return block.cols() == 1 || block.leading_dimension() == stride;
  };
  if (first.allocation != second.allocation || !keeps_stride(a) || !keeps_stride(b)) return true;
  // B starts before A ends. It must start below a column of A, and end before the next one.
  const std::int64_t row = (second.offset - first.offset) / bytes_of<T>(1) % stride;
  return row < a.rows() || row + b.rows() > stride;
}

}  // namespace weft::detail
