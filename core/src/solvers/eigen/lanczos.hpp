#pragma once

#include "solvers/eigen/transforms.hpp"

namespace weft::detail {

/// The pairs of the highest merit, with each repeated one as often as it occurs.
template <class T>
Subspace<T> lanczos(Pencil<T>& pencil, const Transform<T>& transform);

/// From a few products: a value near the smallest eigenvalue, and about how far it may be from
/// that.
template <class T>
std::pair<double, double> estimate_smallest(Pencil<T>& pencil);

}  // namespace weft::detail
