#pragma once

#include "solvers/operators/operator.hpp"

namespace weft::detail {

/// Y = A X.
template <class T>
using BlockProduct = std::function<void(DenseView<const T> x, DenseView<T> y)>;

/// Collective: estimates the largest eigenvalue of D⁻¹A for a Hermitian A, from below, by a few
/// steps of Lanczos's method. Rows whose inverse diagonal is 0 are left out. It stops early once it
/// has come near an upper `bound`.
template <class T>
double largest_scaled_eigenvalue(const BlockProduct<T>& product, const Blocks& rows,
                                 View<const T> inverse_diagonal, int steps,
                                 double bound = HUGE_VAL);

}  // namespace weft::detail
