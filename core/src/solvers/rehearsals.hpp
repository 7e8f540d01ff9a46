#pragma once

// What a solver rehearses on the leading block of a sparse matrix, so that its kernels are compiled
// side by side. The arguments outlive the result.

#include "kernel/rehearsal.hpp"
#include "solvers/auto/roads.hpp"
#include "weft/solvers/linear_operator.hpp"

namespace weft::detail {

/// Weighing the equations, and choosing a road.
template <class T>
Rehearsal rehearse_choice(const LinearOperator<T>& matrix, const SolverOptions& options);

/// Setting a road up, and a few iterations on it.
template <class T>
Rehearsal rehearse_road(const LinearOperator<T>& matrix, const SolverOptions& options,
                        const Road& road);

}  // namespace weft::detail
