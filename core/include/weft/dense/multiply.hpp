#pragma once

// Products with a dense matrix. With a beta of 0, the result is never read; it may share no
// element with another operand.

#include "weft/dense/dense.hpp"

namespace weft {

/// Whether a product takes A, Aᵀ or Aᴴ.
enum class Operation { plain, transpose, conjugate_transpose };

/// New fields go at the end.
struct MultiplyOptions {
  /// The op of y = alpha op(A) x + beta y. For a transpose, a Csr or a Coo keeps a transposed copy.
  Operation operation = Operation::plain;
  /// Uses Weft's own kernels even where the plugin has a product.
  bool generic = false;
};

namespace detail {

template <class M>
using ValueOf = typename M::value_type;

template <class M>
concept DenseMatrix = std::is_convertible_v<const M&, DenseView<const ValueOf<M>>>;

template <class T>
WEFT_API void multiply_dense(Place place, T alpha, DenseView<const T> matrix, DenseView<const T> x,
                             T beta, DenseView<T> y, const MultiplyOptions& options);

}  // namespace detail

/// Y = alpha op(A) X + beta Y, where each is a Dense or a view of one.
template <detail::DenseMatrix M>
void multiply(Place place, detail::ValueOf<M> alpha, const M& matrix,
              DenseView<const detail::ValueOf<M>> x, detail::ValueOf<M> beta,
              DenseView<detail::ValueOf<M>> y, const MultiplyOptions& options = {}) {
  detail::multiply_dense<detail::ValueOf<M>>(place, alpha, matrix, x, beta, y, options);
}
template <detail::DenseMatrix M>
void multiply(detail::ValueOf<M> alpha, const M& matrix, DenseView<const detail::ValueOf<M>> x,
              detail::ValueOf<M> beta, DenseView<detail::ValueOf<M>> y,
              const MultiplyOptions& options = {}) {
  weft::multiply(Place(), alpha, matrix, x, beta, y, options);
}

/// The same for vectors x and y.
template <detail::DenseMatrix M>
void multiply(Place place, detail::ValueOf<M> alpha, const M& matrix,
              View<const detail::ValueOf<M>> x, detail::ValueOf<M> beta, View<detail::ValueOf<M>> y,
              const MultiplyOptions& options = {}) {
  weft::multiply(place, alpha, matrix, DenseView(x), beta, DenseView(y), options);
}
template <detail::DenseMatrix M>
void multiply(detail::ValueOf<M> alpha, const M& matrix, View<const detail::ValueOf<M>> x,
              detail::ValueOf<M> beta, View<detail::ValueOf<M>> y,
              const MultiplyOptions& options = {}) {
  weft::multiply(Place(), alpha, matrix, x, beta, y, options);
}

}  // namespace weft
