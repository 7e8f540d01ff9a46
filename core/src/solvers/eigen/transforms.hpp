#pragma once

// The operators on which Lanczos's method runs. Each is Hermitian in the inner product of M, and
// has the pencil's eigenvectors.

#include "solvers/eigen/pencil.hpp"

namespace weft::detail {

/// `unit` (K − shift M)⁻¹ M, or else −M⁻¹ K / `unit`. Its eigenvalues are called θ.
template <class T>
struct Transform {
  [[nodiscard]] double value_of(double theta) const {
    return shift ? *shift + unit / theta : -unit * theta;
  }
  /// The wanted θ have the highest.
  [[nodiscard]] double merit(double theta) const { return shift ? std::abs(theta) : theta; }

  std::function<void(DenseView<const T>, DenseView<T>)> apply;
  double unit;
  std::optional<double> shift{};
};

/// sign K − shift M, of a pencil that has matrices.
template <class T>
LinearOperator<T> shifted_matrix(const Pencil<T>& pencil, double shift);

template <class T>
Transform<T> plain_transform(Pencil<T>& pencil);

/// Nothing where the shift is an eigenvalue or, with `is_lower_bound`, lies above one. Factors that
/// would take more than `most_seconds` are an Error(unsupported).
template <class T>
std::optional<Transform<T>> inverse_transform(Pencil<T>& pencil, double shift, bool is_lower_bound,
                                              double most_seconds);

}  // namespace weft::detail
