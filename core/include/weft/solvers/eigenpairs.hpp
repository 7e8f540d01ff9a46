#pragma once

#include "weft/solvers/linear_operator.hpp"
#include "weft/solvers/options.hpp"

namespace weft {

/// Which eigenvalues are wanted. The smallest are the most negative.
enum class Which { smallest, largest, nearest };

/// New fields go at the end.
template <class T>
struct EigenOptions {
  std::int64_t count = 6;
  Which which = Which::smallest;
  double shift = 0;  ///< For Which::nearest.
  /// auto, lobpcg, lanczos or shift_invert.
  std::string method = "auto";
  /// The aim for each pair's residual.
  double rtol = default_rtol;
  /// For each method that is tried. An iteration applies K to one block of vectors.
  std::int64_t max_iterations = 5000;
  /// For lobpcg: approximates the inverse of K, and is definite. Without one, multigrid serves.
  LinearOperator<T> preconditioner{};
  /// Columns that are near the wanted vectors, such as those of the last time step.
  DenseView<const T> start{};
  /// The vectors are M-orthogonal to these columns: known modes, or a null space.
  DenseView<const T> constraints{};
  /// Called now and then with the worst residual so far. Returning false cancels.
  std::function<bool(const SolveProgress&)> monitor = nullptr;
};

/// New fields go at the end.
template <class T>
struct Eigenpairs {
  /// Ascending, whichever were wanted. There are `count`, unless it ended before it had as many.
  std::vector<double> values;
  /// A column for each value. They are M-orthonormal.
  Dense<T> vectors;
  /// Each residual meets the tolerance, or is only the rounding of K x.
  bool converged = false;
  /// ‖K x − λ M x‖ / ‖λ M x‖, recomputed at the end. Where λ is 0 but for rounding, a typical
  /// eigenvalue stands for it below the line.
  std::vector<double> residuals{};
  std::int64_t iterations = 0;
  std::string method{};
  std::string reason{};  ///< For people.
};

namespace detail {

/// `mass` may be no operator.
template <class T>
WEFT_API Eigenpairs<T> find_eigenpairs(LinearOperator<T> stiffness, LinearOperator<T> mass,
                                       const EigenOptions<T>& options);

}  // namespace detail

/// Some solutions of K x = λ M x, for a symmetric or Hermitian K and a positive definite M. Each is
/// a matrix or a LinearOperator. Not converging is a result, not an error. With partitioned ones
/// the call is collective, and each rank gets its own rows of the vectors.
template <class K, class T = typename std::remove_cvref_t<K>::value_type>
Eigenpairs<T> eigenpairs(K&& stiffness, std::type_identity_t<LinearOperator<T>> mass,
                         const std::type_identity_t<EigenOptions<T>>& options = {}) {
  return detail::find_eigenpairs<T>(std::forward<K>(stiffness), std::move(mass), options);
}

/// The same for K x = λ x.
template <class K, class T = typename std::remove_cvref_t<K>::value_type>
Eigenpairs<T> eigenpairs(K&& matrix, const std::type_identity_t<EigenOptions<T>>& options = {}) {
  return detail::find_eigenpairs<T>(std::forward<K>(matrix), {}, options);
}

}  // namespace weft
