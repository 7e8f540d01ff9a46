#pragma once

#include "solvers/direct/factoring.hpp"
#include "solvers/operators/operator.hpp"

namespace weft::detail {

/// The inverse of a matrix, by its factors. A refresh factors again, with the same analysis.
template <class T>
class MatrixFactors : public Operator<T> {
 public:
  using Operator<T>::Operator;

  /// It may then not be applied.
  [[nodiscard]] virtual bool is_singular() const = 0;
  [[nodiscard]] virtual bool on_host() const = 0;
  [[nodiscard]] bool is_recordable() final { return false; }
};

/// Throws Error(unsupported) where the factors would take more than `most_operations`.
template <class T>
std::unique_ptr<MatrixFactors<T>> factors_of(const LinearOperator<T>& matrix, Factoring how,
                                             double most_operations);

}  // namespace weft::detail
