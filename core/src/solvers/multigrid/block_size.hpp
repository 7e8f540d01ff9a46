#pragma once

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// Collective: how many coupled unknowns lie side by side in each node, as the pattern shows it.
template <class T>
int find_block_size(const SparseOperator<T>& matrix);

}  // namespace weft::detail
