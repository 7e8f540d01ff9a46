#pragma once

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

/// In the place of A X, a product gives the residual B - A X. With a diagonal it gives a step of
/// Jacobi's method: X + alpha D (B - A X).
template <class T>
struct Relaxation {
  DenseView<const T> b;
  View<const T> diagonal;
};

/// Where a kernel puts a row's sum, with `store_sum`.
template <class T>
struct ProductTarget {
  T alpha;
  T beta;
  View<T> y;
  std::int64_t y_stride;
  // Of a relaxation.
  View<const T> b{};
  std::int64_t b_stride = 0;
  View<const T> x{};
  std::int64_t x_stride = 0;
  View<const T> diagonal{};
  WEFT_FIELDS(alpha, beta, y, y_stride, b, b_stride, x, x_stride, diagonal)
};

constexpr void store_sum(const auto& to, auto row, auto j, auto sum) {
  when(to.b.size() == 0, [&] {
    store_product(to.y, j * to.y_stride + row, to.alpha * sum, to.beta);
  }).otherwise([&] {
    auto value = to.b[j * to.b_stride + row] - sum;
    when(to.diagonal.size() > 0,
         [&] { value = to.x[j * to.x_stride + row] + to.alpha * to.diagonal[row] * value; });
    to.y[j * to.y_stride + row] = value;
  });
}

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
    if (result.relaxation) result.relaxation->b = result.relaxation->b.slice_columns(first, end);
    return result;
  }

  [[nodiscard]] ProductTarget<T> target() const {
    if (!relaxation) return {alpha, beta, y.values(), y.leading_dimension()};
    const auto& [b, diagonal] = *relaxation;
    return {alpha,      beta,
            y.values(), y.leading_dimension(),
            b.values(), b.leading_dimension(),
            x.values(), x.leading_dimension(),
            diagonal};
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
  std::optional<Relaxation<T>> relaxation{};  ///< Only Weft's own kernels take one.
};

/// What is known of the values of a product's matrix.
struct ValueUse {
  std::uint64_t version;  ///< As in weft_spmv.
  bool is_worth_a_copy;   ///< In a layout that multiplies faster.
};

}  // namespace weft::detail
