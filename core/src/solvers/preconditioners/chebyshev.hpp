#pragma once

#include "solvers/operators/operator.hpp"
#include "solvers/operators/work_columns.hpp"

namespace weft::detail {

/// Chebyshev iteration on D⁻¹A, which damps the error over the eigenvalues from the largest down to
/// a fraction of it. It takes no dot products.
///
/// Each step is x += ω D⁻¹ (b - A x), where the 1 / ω are the roots of the polynomial. That moves
/// fewer vectors than the three-term recurrence, and is stable with the roots in Leja's order.
template <class T>
class ChebyshevIteration {
 public:
  /// Y = A X.
  using Product = std::function<void(DenseView<const T> x, DenseView<T> y)>;

  /// `degree` steps, over the eigenvalues above the largest divided by `ratio`.
  ChebyshevIteration(Device device, Blocks rows, Product product, int degree, double ratio);

  /// Fill this, with 0 for a row that is to be left alone, and then call `find_largest`.
  [[nodiscard]] View<T> inverse_diagonal() { return inverse_diagonal_; }
  /// Estimates the largest eigenvalue of D⁻¹A, by a few steps of Lanczos's method.
  void find_largest(int steps);
  [[nodiscard]] double largest() const { return largest_; }

  /// Takes the steps for A X = B. From zero, X is not read, which saves a product.
  void improve(DenseView<const T> b, DenseView<T> x, bool from_zero);

  /// B - A X, valid until the next call.
  [[nodiscard]] DenseView<const T> residual(DenseView<const T> b, DenseView<const T> x);

  /// Free for the caller between calls. It holds what `find_largest` left.
  [[nodiscard]] DenseView<T> scratch() { return other_.first(1); }

 private:
  Blocks rows_;
  Product product_;
  std::vector<double> roots_;  ///< As shares of the interval's top.
  Array<T> inverse_diagonal_;
  WorkColumns<T> other_;  ///< The iterates alternate between this and X.
  double largest_ = 1;
};

}  // namespace weft::detail
