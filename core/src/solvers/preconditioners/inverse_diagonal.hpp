#pragma once

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// Writes the inverse of each diagonal element or of its magnitude, and 0 where there is none.
/// Returns the first such row, or else the number of rows.
template <class T, class Index>
std::int64_t invert_diagonal(const Csr<T, Index>& matrix, bool magnitudes, View<T> inverse);

/// The same for an operator, which throws instead, naming the preconditioner and the global row.
template <class T>
void invert_whole_diagonal(const char* preconditioner, const SparseOperator<T>& matrix,
                           bool magnitudes, View<T> inverse);

}  // namespace weft::detail
