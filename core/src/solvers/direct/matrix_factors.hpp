#pragma once

#include "solvers/direct/factoring.hpp"
#include "solvers/operators/operator.hpp"
#include "weft/solvers/factorization.hpp"

namespace weft::detail {

/// What the present factors are like.
struct FactorState {
  /// They may then not be applied.
  bool is_singular = false;
  bool is_on_host = false;
  bool is_single_precision = false;
};

/// The inverse of a matrix, by its factors. A refresh factors again, with the same analysis.
template <class T>
class MatrixFactors : public Operator<T> {
 public:
  MatrixFactors(const OperatorShape& shape, Factoring how) : Operator<T>(shape), factoring(how) {}

  [[nodiscard]] virtual FactorState state() const = 0;
  /// Of a Hermitian matrix.
  virtual std::int64_t count_negative_eigenvalues() = 0;

  [[nodiscard]] bool has_adjoint() final { return factoring != Factoring::regularized; }
  [[nodiscard]] bool is_recordable() final { return false; }

  const Factoring factoring;
};

template <class T>
std::unique_ptr<MatrixFactors<T>> factors_of(const LinearOperator<T>& matrix,
                                             const FactorRequest& request);

/// Makes or refreshes factors as the matrix's present values allow, whatever the request says.
template <class T>
void renew_factors(std::unique_ptr<MatrixFactors<T>>& factors, const LinearOperator<T>& matrix,
                   FactorRequest request);

template <class T>
FactorizationCost cost_of_factors(const LinearOperator<T>& matrix);

}  // namespace weft::detail
