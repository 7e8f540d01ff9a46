#pragma once

#include "solvers/equations.hpp"
#include "solvers/operators/work_columns.hpp"

namespace weft::detail {

/// A residual within this multiple of its rounding is as small as any factors would make it.
inline constexpr double settled_residual = 16;

/// Iterative refinement: makes exact solutions of those that a set of factors gives. It is of the
/// matrix's present values, on one device.
template <class T>
class Refinement {
 public:
  using Inverse = std::function<void(DenseView<const T> b, DenseView<T> x)>;

  explicit Refinement(LinearOperator<T> matrix);
  Refinement(const Refinement&) = delete;
  Refinement& operator=(const Refinement&) = delete;
  ~Refinement() = default;

  /// X = A⁻¹ B, until the residuals are only rounding or stop falling. Gives the largest of them
  /// as a multiple of its rounding, ε (|A||x| + |b|).
  double solve(const Inverse& inverse, DenseView<const T> b, DenseView<T> x);

  /// Whether a step of refinement shrinks the error for a random b, and the matrix is not singular
  /// to working precision. With a singular matrix each step adds the same null vector again. An
  /// inverse that `is_exact` but for rounding passes sooner where x stays moderate.
  bool converges(const Inverse& inverse, bool is_exact);

 private:
  void find_residual(DenseView<const T> b, DenseView<const T> x, DenseView<T> r) const;

  LinearOperator<T> matrix_;
  Equations<T> equations_;
  WorkColumns<T> residuals_;
  WorkColumns<T> corrections_;
  std::vector<Norms> rounding_;  ///< Of A x, for each column.
};

}  // namespace weft::detail
