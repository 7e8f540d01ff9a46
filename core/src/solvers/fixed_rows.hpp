#pragma once

// A row with nothing beside its diagonal entry fixes one unknown, as a boundary condition does.
// Where its column was left in, it hides the symmetry of the other rows. A vector that is zero in
// all such rows stays so under the matrix, and sees only those others.

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// The inverse of each fixed row's diagonal entry, and 0 for any other row.
template <class T>
Array<T> invert_fixed_rows(const SparseOperator<T>& matrix);

}  // namespace weft::detail
