#pragma once

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

/// Y = alpha op(A) X + beta Y, for operands that have been checked. Y has elements, and `place`
/// names a stream.
template <class T, class Index>
struct CsrProduct {
  /// The same with some of the columns.
  [[nodiscard]] CsrProduct part(std::int64_t first, std::int64_t most) const {
    const std::int64_t end = std::min(first + most, x.cols());
    CsrProduct result = *this;
    result.x = x.slice_columns(first, end);
    result.y = y.slice_columns(first, end);
    return result;
  }

  Place place;
  T alpha;
  const Pattern<Index>& pattern;
  View<const T> values;
  bool transposed;
  bool conjugate;
  DenseView<const T> x;
  T beta;
  DenseView<T> y;
};

/// What is known of the values of a product's matrix.
struct ValueUse {
  std::uint64_t version;  ///< As in weft_spmv.
  bool is_worth_a_copy;   ///< In a layout that multiplies faster.
};

}  // namespace weft::detail
