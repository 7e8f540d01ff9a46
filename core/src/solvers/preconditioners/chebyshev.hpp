#pragma once

#include "solvers/operators/work_columns.hpp"
#include "solvers/preconditioners/largest_eigenvalue.hpp"
#include "weft/sparse/csr.hpp"

namespace weft::detail {

/// Chebyshev iteration on D⁻¹A, which damps the error over the eigenvalues from the largest down to
/// a fraction of it. It takes no dot products.
///
/// Each step is x += ω D⁻¹ (b - A x), where the 1 / ω are the roots of the polynomial. That moves
/// fewer vectors than the three-term recurrence, and is stable with the roots in Leja's order.
template <class T>
class ChebyshevIteration {
 public:
  /// `degree` steps, over the eigenvalues above the largest divided by `ratio`. The inverse
  /// diagonal outlives it, and has 0 for a row that is to be left alone. So does `whole`, the
  /// matrix of the product where one holds all of it: on a GPU each step is then one kernel.
  ChebyshevIteration(View<const T> inverse_diagonal, BlockProduct<T> product, const Csr<T>* whole,
                     int degree, double ratio);

  [[nodiscard]] View<const T> inverse_diagonal() const { return inverse_diagonal_; }
  /// An estimate of the largest eigenvalue of D⁻¹A, which may be a little low.
  void set_largest(double largest) { largest_ = largest; }

  /// Takes the steps for A X = B. From zero, X is not read, which saves a product.
  void improve(DenseView<const T> b, DenseView<T> x, bool from_zero);

  /// B - A X, valid until the next call.
  [[nodiscard]] DenseView<const T> residual(DenseView<const T> b, DenseView<const T> x);

  /// Free for the caller between calls.
  [[nodiscard]] DenseView<T> scratch() { return other_.first(1); }

 private:
  View<const T> inverse_diagonal_;
  BlockProduct<T> product_;
  const Csr<T>* fused_;
  std::vector<double> roots_;  ///< As shares of the interval's top.

  WorkColumns<T> other_;  ///< The iterates alternate between this and X.
  double largest_ = 1;
};

}  // namespace weft::detail
