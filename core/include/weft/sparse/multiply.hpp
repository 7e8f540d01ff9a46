#pragma once

// Products of a sparse matrix with a vector or a dense matrix. With a beta of 0, the result is
// never read; it may not overlap another operand.

#include "weft/dense/multiply.hpp"
#include "weft/sparse/csr.hpp"

namespace weft {
namespace detail {

template <class T, class Index>
WEFT_API void multiply_sparse(Place place, T alpha, const Csr<T, Index>& stored, bool by_columns,
                              DenseView<const T> x, T beta, DenseView<T> y,
                              const MultiplyOptions& options);

}  // namespace detail

/// Y = alpha op(A) X + beta Y, for a Csr, a Coo or a Csc. X and Y are each a Dense or a view of
/// one.
template <detail::SparseMatrix M>
void multiply(Place place, detail::ValueOf<M> alpha, const M& matrix,
              DenseView<const detail::ValueOf<M>> x, detail::ValueOf<M> beta,
              DenseView<detail::ValueOf<M>> y, const MultiplyOptions& options = {}) {
  detail::multiply_sparse(place, alpha, matrix.weft_stored(), M::weft_by_columns, x, beta, y,
                          options);
}
template <detail::SparseMatrix M>
void multiply(detail::ValueOf<M> alpha, const M& matrix, DenseView<const detail::ValueOf<M>> x,
              detail::ValueOf<M> beta, DenseView<detail::ValueOf<M>> y,
              const MultiplyOptions& options = {}) {
  weft::multiply(Place(), alpha, matrix, x, beta, y, options);
}

/// The same for vectors x and y.
template <detail::SparseMatrix M>
void multiply(Place place, detail::ValueOf<M> alpha, const M& matrix,
              View<const detail::ValueOf<M>> x, detail::ValueOf<M> beta, View<detail::ValueOf<M>> y,
              const MultiplyOptions& options = {}) {
  weft::multiply(place, alpha, matrix, DenseView(x), beta, DenseView(y), options);
}
template <detail::SparseMatrix M>
void multiply(detail::ValueOf<M> alpha, const M& matrix, View<const detail::ValueOf<M>> x,
              detail::ValueOf<M> beta, View<detail::ValueOf<M>> y,
              const MultiplyOptions& options = {}) {
  weft::multiply(Place(), alpha, matrix, x, beta, y, options);
}

}  // namespace weft
