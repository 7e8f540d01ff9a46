#pragma once

#include "solvers/multigrid/strength.hpp"

namespace weft::detail {

/// One damped Jacobi step on a tentative prolongator: P = (I − ω D⁻¹ A) T. Calls are collective.
template <class T>
class ProlongatorSmoother {
 public:
  /// `largest` is the largest eigenvalue of D⁻¹A.
  ProlongatorSmoother(const RowBlock<T>& a, View<const T> inverse_diagonal, double largest);

  [[nodiscard]] RowBlock<T> smoothed(const RowBlock<T>& tentative) const;

  /// For scalar unknowns and one near-null vector, so at most one entry in each row of T. It takes
  /// only A's strong couplings, and leaves out small entries of P.
  [[nodiscard]] RowBlock<T> smoothed_sparingly(const RowBlock<T>& tentative,
                                               const StrongGraph& strong,
                                               View<const RealOf<T>> mode, bool is_hermitian) const;

 private:
  const RowBlock<T>& a_;
  Array<T> factors_;  // −ω / a_ii, or 0 for a row that is left unsmoothed.
  bool skips_rows_;
};

}  // namespace weft::detail
