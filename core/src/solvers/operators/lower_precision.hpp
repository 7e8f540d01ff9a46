#pragma once

// Operators that compute in single precision, for operands in double. Where T is itself of single
// precision, each of these gives the operator as it is.

#include "solvers/operators/operator.hpp"

namespace weft::detail {

template <class T>
LinearOperator<T> converting(const LinearOperator<LowerPrecision<T>>& lower);

template <class T>
using MakeInverse = std::function<OwnedOperator<T>(const LinearOperator<T>& matrix)>;

/// The approximate inverse that `make` gives for a copy of a sparse matrix in single precision. A
/// refresh copies the values again.
template <class T>
OwnedOperator<T> inverse_in_lower_precision(const LinearOperator<T>& matrix,
                                            const MakeInverse<LowerPrecision<T>>& make);

}  // namespace weft::detail
