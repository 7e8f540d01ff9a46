#pragma once

#include "solvers/eigen/pencil.hpp"

namespace weft::detail {

/// The vectors that LOBPCG iterates on. It needs three times as many dimensions.
inline std::int64_t lobpcg_width(std::int64_t count) {
  return count + std::max<std::int64_t>(2, count / 5);
}

/// Multigrid on K where that can be set up, and otherwise no operator.
template <class T>
LinearOperator<T> usual_preconditioner(const Pencil<T>& pencil, bool is_singular);

/// The smallest pairs. Where `may_give_up`, it ends as soon as it is slow.
template <class T>
Subspace<T> lobpcg(Pencil<T>& pencil, const LinearOperator<T>& preconditioner, bool may_give_up);

}  // namespace weft::detail
