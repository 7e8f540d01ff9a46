#pragma once

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// The sums over an operator's rows that its product does not give. All calls are collective.
template <class T>
class RowSums {
 public:
  /// `matrix` outlives it, and may be replaced by an operator of the same shape.
  explicit RowSums(const LinearOperator<T>& matrix);

  /// y = |A||x|. Without a matrix it is estimated from products with random signs.
  void magnitudes(View<const T> x, View<T> y);

  /// r -= A x, as if summed in twice the precision and rounded once. It needs a matrix.
  void subtract_precisely(View<const T> x, View<T> r);

 private:
  void reserve();

  const LinearOperator<T>& matrix_;
  Array<T> low_;  ///< What rounding left of each sum, where that has several parts.
  Array<T> probe_;
  Array<T> image_;
};

}  // namespace weft::detail
