#pragma once

#include "dense/operands.hpp"

namespace weft::detail {

/// Offers Y = alpha op(A) X + beta Y to the device's plugin, and says whether that took it.
template <class T>
bool plugin_gemm(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                 DenseView<const T> x, T beta, DenseView<T> y);

}  // namespace weft::detail
