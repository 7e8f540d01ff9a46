#pragma once

#include "solvers/operators/matrix_operator.hpp"
#include "solvers/tables.hpp"

namespace weft::detail {

/// The preconditioner of a row, once the matrix is seen to be one that the row allows.
template <class T>
OwnedOperator<T> approximate_inverse(const PreconditionerTraits& traits,
                                     const LinearOperator<T>& matrix,
                                     const PreconditionerRequest& request);

/// All that the options ask for: that one in their precision, or else the user's `own`, with any
/// null space kept out.
template <class T>
OwnedOperator<T> make_preconditioner(const PreconditionerTraits& traits,
                                     const LinearOperator<T>& matrix,
                                     const PreconditionerRequest& request,
                                     const LinearOperator<T>& own = {});

/// Applies a preconditioner to each rank's own block.
template <class T>
OwnedOperator<T> on_own_block(const PreconditionerTraits& local_solver,
                              const SparseOperator<T>& matrix,
                              const PreconditionerRequest& request);

}  // namespace weft::detail
