#pragma once

#include "weft/dense/multiply.hpp"
#include "weft/solvers/linear_operator.hpp"

namespace weft {

/// New fields go at the end.
struct FactorizationOptions {
  /// Lets a large matrix be factored in single precision where that is quicker. Solutions are as
  /// accurate either way, but each takes several passes through the factors.
  bool may_use_single_precision = true;
};

/// How many eigenvalues of a Hermitian matrix have each sign.
struct Inertia {
  bool operator==(const Inertia&) const = default;

  std::int64_t positive = 0;
  std::int64_t negative = 0;
};

/// Estimates for factoring a matrix once. New fields go at the end.
struct FactorizationCost {
  double entries = 0;     ///< That the factors store.
  double operations = 0;  ///< Additions and multiplications.
  double bytes = 0;
  double seconds = 0;  ///< By a fixed model of the device, which for a CPU is one core.
};

/// The inverse of a square matrix, by its LU, Cholesky or LDLᵀ factors. It looks at the matrix to
/// choose among those, and keeps what it needs, so the matrix may change or go. A solution is
/// refined, where need be, until its residual is no more than rounding.
///
/// A matrix that is singular to working precision is an Error(invalid_argument). A partitioned one
/// is factored on rank 0, and all calls are then collective.
template <class T>
class WEFT_API Factorization : public LinearOperator<T> {
 public:
  explicit Factorization(LinearOperator<T> matrix, const FactorizationOptions& options = {});

  /// Orders the matrix and counts, which takes a small part of the time that it estimates.
  static FactorizationCost estimate(const LinearOperator<T>& matrix);

  /// Factors a matrix with the same pattern, on the analysis of the first. Where it is singular,
  /// each solve throws too until the next update.
  void update(const Csr<T, std::int32_t>& matrix);
  void update(const Csr<T, std::int64_t>& matrix);
  void update(const PartitionedMatrix<T>& matrix);
  void update(const Dense<T>& matrix);

  /// Solves op(A) x = b. x is not read, and may not overlap b.
  void solve(View<const T> b, View<T> x, Operation operation = Operation::plain) const {
    solve(DenseView(b), DenseView(x), operation);
  }
  /// The same for several columns, which go through the factors together.
  void solve(DenseView<const T> b, DenseView<T> x, Operation operation = Operation::plain) const;

  /// Of a Hermitian matrix. It may factor again, where the present factors cannot tell.
  [[nodiscard]] Inertia inertia() const;

  /// Whether the factors are now in single precision.
  [[nodiscard]] bool is_single_precision() const;
  /// Whether the device could not factor, so that the host did and each solve copies b and x.
  [[nodiscard]] bool is_on_host() const;
};

template <class M>
Factorization(M, FactorizationOptions = {}) -> Factorization<typename M::value_type>;

}  // namespace weft
