#pragma once

#include <cmath>

namespace weft::detail {

/// What a matrix allows. A device that has nothing better takes LU.
enum class Factoring {
  lu,
  cholesky_first,  ///< Hermitian, and likely to be positive definite.
  ldlh,            ///< Hermitian.
  ldlt,            ///< Complex symmetric.
  regularized      ///< LU of the AugmentedSystem, for a singular matrix. It takes no new values.
};

/// Who uses a set of factors, and so how much they check themselves.
enum class FactorUse {
  /// Never refines, since the matrix may get other values.
  preconditioner,
  /// Refines only to make up for a shortcut. The solver around it judges the result.
  method,
  /// Refines all but sound dense factors, and throws where that fails. It looks for singularity
  /// that rounding hides.
  alone
};

struct FactorRequest {
  Factoring how = Factoring::lu;
  FactorUse use = FactorUse::method;
  /// Factors that are estimated to take longer are an Error(unsupported).
  double most_seconds = HUGE_VAL;
  bool may_use_single_precision = true;
};

}  // namespace weft::detail
