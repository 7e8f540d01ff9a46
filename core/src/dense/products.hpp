#pragma once

// Dense products, for operands that have been checked. They only queue work, and allocate nothing
// once their workspace has served the same shapes, so a Sequence can record them.

#include "dense/operands.hpp"

namespace weft::detail {

/// A workspace that need not grow for a product of a vector with a matrix of at most this shape.
template <class T>
Array<T> dense_product_workspace(Place place, std::int64_t rows, std::int64_t cols);

/// Y = alpha op(A) X + beta Y. The plugin is offered it where X has several columns. With one, the
/// kernels run as fast as memory allows, so that a solve has no reason to load a BLAS.
template <class T>
void dense_product(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                   DenseView<const T> x, T beta, DenseView<T> y, Array<T>& workspace);

// The pieces from which Gram-Schmidt makes its own passes.

/// `sums` takes Aᴴ x and then xᴴ x.
template <class T>
void inner_products_and_square(Place place, DenseView<const T> matrix, View<const T> x,
                               View<T> sums, Array<T>& workspace);

/// The rows that one group of dense/combinations.hpp takes on this device.
std::int64_t combined_rows(const DeviceState& device);

/// Room for `count` matrices of Y's shape side by side, for which the workspace grows if need be.
template <class T>
DenseView<T> room_for_parts(Place place, DenseView<T> y, std::int64_t count, Array<T>& workspace) {
  const std::int64_t size = y.rows() * y.cols() * count;
  if (workspace.size() < size) workspace = uninitialized<T>(place, size);
  return {y.rows(), y.cols() * count, workspace.slice(0, size)};
}

/// Y = alpha (the sum of those matrices) + beta Y.
template <class T>
void sum_parts(Place place, T alpha, DenseView<const T> parts, T beta, DenseView<T> y);

}  // namespace weft::detail
