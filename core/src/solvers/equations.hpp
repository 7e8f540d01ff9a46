#pragma once

#include "solvers/convergence.hpp"
#include "solvers/row_sums.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::detail {

/// The rows of A x = b as the test of convergence sees them. A row's size is the sum of its
/// magnitudes, and its weight is the inverse of that, or 0 for an empty row. All calls are
/// collective.
template <class T>
class Equations {
 public:
  using R = RealOf<T>;

  /// `matrix` outlives it, and may be replaced by an operator of the same shape.
  explicit Equations(const LinearOperator<T>& matrix);

  /// Finds the weights from the present values. It overwrites both vectors.
  void weigh(View<T> first, View<T> second);

  [[nodiscard]] View<const R> weights() const { return weights_; }
  /// Whether the sizes differ so much that a plain norm would not see the small rows.
  [[nodiscard]] bool is_uneven() const { return is_uneven_; }

  [[nodiscard]] Norms norms(View<const T> v) const;
  /// Not finite where an element is not.
  [[nodiscard]] double largest(View<const T> v) const { return largest_elements(v)[0]; }
  /// Whether some equation says that 0 equals another number.
  [[nodiscard]] bool contradict(View<const T> b) const;

  /// Leaves b - A x in r, unless x is not finite. Where rounding could decide whether `tolerance`
  /// is met, a matrix's residual is summed in twice the precision.
  Residual measure(View<const T> b, const Norms& b_norms, View<const T> x, View<T> r,
                   long double tolerance);

  /// The same for an x of zeros.
  Residual measure_zero(View<const T> b, const Norms& b_norms, View<T> r) const;

  /// The norms of b - A (x + e), with that sum left unrounded. It overwrites r.
  Norms unrounded_residual(View<const T> b, View<const T> x, View<const T> e, View<T> r);

  /// The norms of ε |A||x|. It overwrites `work`.
  Norms rounding_of(View<const T> x, View<T> work);

 private:
  [[nodiscard]] std::array<double, 2> largest_elements(View<const T> v) const;
  [[nodiscard]] std::array<double, 2> squares(View<const T> v, R plain_scale, R scaled_scale) const;
  void reserve_spare();
  void subtract_product(View<const T> b, View<const T> x, View<T> r) const;
  [[nodiscard]] const Communicator& ranks() const { return ranks_of(matrix_); }

  const LinearOperator<T>& matrix_;
  RowSums<T> sums_;
  Array<R> weights_;
  Array<T> spare_;  ///< Where there is no matrix.
  Norms sizes_;
  bool is_uneven_ = false;
  bool has_empty_row_ = false;
};

/// Those of a solver's last solve. They stay until it is rebuilt.
template <class T>
Equations<T>& equations_of(const Solver<T>& solver);

}  // namespace weft::detail
