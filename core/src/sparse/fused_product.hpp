#pragma once

// Products as the solvers take them.

#include "parallel/fusion.hpp"
#include "sparse/csr_product.hpp"
#include "weft/sparse/multiply.hpp"

namespace weft::detail {

/// Y = alpha op(A) X + beta Y on the default stream, for operands that have been checked. It is a
/// Fusion::Product: given a task it may run that too, and then returns true.
template <class T, class Index>
bool multiply_and_run(T alpha, const Csr<T, Index>& matrix, Operation operation,
                      DenseView<const T> x, T beta, DenseView<T> y, const RowTask* then);

/// The same as a step that a Sequence may fuse with those that follow. The matrix outlives that.
template <class T, class Index>
void multiply_in_sequence(T alpha, const Csr<T, Index>& matrix, Operation operation,
                          DenseView<const T> x, T beta, DenseView<T> y) {
  Fusion::product(matrix.device(), y.rows(), region_of(x.values()),
                  [=, &matrix](const RowTask* then) {
                    return multiply_and_run(alpha, matrix, operation, x, beta, y, then);
                  });
}

/// In one kernel, on the default stream of a device that is not native.
template <class T>
void multiply_and_relax(const Csr<T>& matrix, const Relaxation<T>& relaxation, T alpha,
                        DenseView<const T> x, DenseView<T> y);

/// Has the first product allocate all that later ones need. No other thread has the matrix yet.
template <class T, class Index>
void expect_many_products(const Csr<T, Index>& matrix);

}  // namespace weft::detail
