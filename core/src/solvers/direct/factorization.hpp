#pragma once

#include <cstdint>
#include <memory>

#include "weft/sparse/csr.hpp"

namespace weft::detail {

/// Cholesky takes the matrix to be Hermitian, and uses only the entries on and below its diagonal.
enum class FactorKind { lu, cholesky };

/// LU fails as singular, and Cholesky as not definite. Rounding can hide a singular matrix, so only
/// a residual shows that a solution is one.
enum class FactorStatus { ok, singular, not_definite };

/// Estimates for one call of `factor`; 0 where the plugin gives none.
struct FactorCost {
  double entries = 0;
  double operations = 0;
};

class Factors;

/// The factors of a square matrix, from its device's plugin or else from the host's. It works on
/// the device's default stream, for one thread at a time.
template <class T>
class WEFT_API Factorization {
 public:
  /// Only analyses. The matrix must outlive the object.
  template <class Index>
  Factorization(const Csr<T, Index>& matrix, FactorKind kind);
  /// Dense LU of n by n column-major values, which must outlive the object.
  Factorization(View<const T> values, std::int64_t n, std::int64_t leading_dimension);

  Factorization(Factorization&& other) noexcept;
  Factorization& operator=(Factorization&& other) noexcept;
  ~Factorization();

  [[nodiscard]] FactorCost cost() const;

  /// From the matrix's current values, which may then change until the next call.
  FactorStatus factor();

  /// Needs the last `factor` to have been ok. b and x do not overlap.
  void solve(View<const T> b, View<T> x);

  /// Whether the device's plugin declined, so that the host factors and each solve copies b and x.
  /// A `factor` may make it true, and it then stays so.
  [[nodiscard]] bool on_host() const;

 private:
  std::unique_ptr<Factors> factors_;
};

}  // namespace weft::detail
