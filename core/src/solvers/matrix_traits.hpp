#pragma once

#include <string>

#include "solvers/direct/factoring.hpp"
#include "weft/solvers/linear_operator.hpp"

namespace weft::detail {

/// What one pass over the entries tells of a matrix. Most are found only for a sparse one.
struct MatrixTraits {
  bool operator==(const MatrixTraits&) const = default;

  [[nodiscard]] bool may_be_definite() const { return is_hermitian && has_one_sign; }
  /// Whether its fixed rows hide something that the others have.
  [[nodiscard]] bool gains_without_fixed_rows() const {
    return free_part.is_hermitian && (!is_hermitian || free_part.has_one_sign != has_one_sign);
  }
  [[nodiscard]] Factoring factoring() const {
    if (is_dense) return suits_dense_cholesky ? Factoring::cholesky_first : Factoring::lu;
    if (is_hermitian) return is_positive ? Factoring::cholesky_first : Factoring::ldlh;
    return is_complex_symmetric ? Factoring::ldlt : Factoring::lu;
  }

  std::int64_t rows = 0;  ///< Of all ranks.
  bool is_split = false;
  bool is_sparse = false;
  bool is_dense = false;
  bool is_complex = false;
  bool is_hermitian = false;
  // Of the diagonal.
  bool has_diagonal = false;
  bool has_one_sign = false;
  bool is_positive = false;
  bool is_complex_symmetric = false;
  /// Dense and Hermitian, with a positive diagonal.
  bool suits_dense_cholesky = false;

  /// Without the fixed rows and their columns.
  struct FreePart {
    bool operator==(const FreePart&) const = default;

    bool is_hermitian = false;
    bool has_one_sign = false;
    bool is_mostly_negative = false;
    /// Some rows, but no more than half, have a zero on the diagonal or its rarer sign.
    bool is_saddle_point = false;
  } free_part{};
};

/// Collective.
template <class T>
MatrixTraits traits_of(const LinearOperator<T>& matrix);

/// The same for a caller that checks its results, and has the inverse of each row's size. Where the
/// matrix is large, it compares two products and not each pair of entries. So it takes an asymmetry
/// for rounding that is below about 1e-10 of the rows' sizes.
template <class T>
MatrixTraits probable_traits_of(const LinearOperator<T>& matrix, View<const RealOf<T>> weights);

/// As in "the matrix is symmetric, with 100 rows and a positive diagonal".
std::string describe(const MatrixTraits& traits);

}  // namespace weft::detail
