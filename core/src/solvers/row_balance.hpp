#pragma once

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// What a matrix makes of a vector of ones. A row's *excess* is its sum over the sum of its
/// magnitudes, with the sign that its diagonal entry gives. Fixed and empty rows do not count.
struct RowBalance {
  /// As for diffusion, convection and elasticity, whose smooth errors are locally constant.
  [[nodiscard]] bool is_balanced() const { return mean_excess < 0.15; }

  double mean_excess = 0;  ///< Of its magnitude.
  /// Of a row's magnitudes, on average. It is a half where all entries pull against the diagonal.
  double share_beside_diagonal = 0;
  /// The share of the rows with a clear excess, as from a mass matrix or a short time step.
  double dominant_share = 0;
  /// 1ᵀ A 1 has the wrong sign for the diagonal, so a symmetric matrix is indefinite.
  bool is_surely_indefinite = false;
  /// For each row of this rank, whether its sum is more than rounding.
  Array<bool> is_anchored;
  bool has_anchor = false;  ///< On any rank.
};

/// Collective.
template <class T>
RowBalance balance_of(const SparseOperator<T>& matrix);

}  // namespace weft::detail
