#pragma once

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// A stand-in that can be factored for any matrix, of whatever rank:
///
///     [ δ I    A  ] [y]   [b]
///     [ Aᴴ   −δ I ] [x] = [0]       so x = (AᴴA + δ² I)⁻¹ Aᴴ b,
///
/// with A's rows and columns scaled to unit size. Refinement then takes the δ out again, and ends
/// at a solution where there is one (Riley, 1955). It is on one rank, and of the present values.
template <class T>
class AugmentedSystem {
 public:
  explicit AugmentedSystem(const LinearOperator<T>& original);

  [[nodiscard]] const LinearOperator<T>& matrix() const { return matrix_; }

  /// Solves with the original matrix, where `solve_augmented(b, x)` does with this one.
  void solve(View<const T> b, View<T> x,
             const std::function<void(View<const T>, View<T>)>& solve_augmented);

 private:
  LinearOperator<T> matrix_;
  Array<T> row_scales_;
  Array<T> column_scales_;
  Array<T> b_;
  Array<T> x_;
};

}  // namespace weft::detail
