#pragma once

#include "weft/solvers/linear_operator.hpp"
#include "weft/solvers/options.hpp"

namespace weft {

/// New fields go at the end.
struct LeastSquaresOptions {
  /// Minimises ‖b − Ax‖² + damping² ‖x‖².
  double damping = 0;
  /// auto, lsmr, or cholesky: LSMR with the factors of AᴴA as its preconditioner.
  std::string method = "auto";
  /// The aim for `scaled_residual`, and for the last changes of x.
  double rtol = default_rtol;
  std::int64_t max_iterations = 20000;
  /// Called after each iteration, with how far ‖Aᴴr‖ has fallen. Returning false cancels the solve.
  std::function<bool(const SolveProgress&)> monitor = nullptr;
  /// Each of these ranks gives some rows of A and of b, and gets all of x.
  Communicator ranks{};
};

namespace detail {

template <class T>
WEFT_API SolveResult fit_least_squares(LinearOperator<T> matrix, View<const T> b, View<T> x,
                                       const LeastSquaresOptions& options);

}  // namespace detail

/// The x that minimises ‖b − Ax‖, for a matrix of any shape or an operator with an adjoint. Where
/// many do, as for a wide or rank-deficient matrix, it is the shortest. x is not read.
///
/// In the result, `residual` is ‖b − Ax‖/‖b‖, which need not be small. `scaled_residual` is
/// ‖Aᴴr‖/(‖A‖‖r‖) with A's columns at unit length, or `residual` where that is smaller.
template <class M, class T = typename std::remove_cvref_t<M>::value_type>
SolveResult least_squares(M&& matrix, std::type_identity_t<View<const T>> b,
                          std::type_identity_t<View<T>> x,
                          const LeastSquaresOptions& options = {}) {
  return detail::fit_least_squares<T>(std::forward<M>(matrix), b, x, options);
}

}  // namespace weft
