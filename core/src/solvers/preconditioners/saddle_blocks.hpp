#pragma once

#include "partitioned/submatrix.hpp"
#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// The split of a saddle point [K G; B C] into its primal unknowns and its constraints, and the
/// matrices that a block preconditioner needs. All calls are collective.
template <class T>
class SaddleBlocks {
 public:
  /// The matrix outlives it. Throws where the options do not fit, or either part would be empty.
  SaddleBlocks(SparseOperator<T>& matrix, const SchurOptions& options, bool is_mostly_negative);

  [[nodiscard]] View<const std::int32_t> primal_rows() const { return primal_.members; }
  [[nodiscard]] View<const std::int32_t> constraint_rows() const { return constraints_.members; }

  struct Matrices {
    LinearOperator<T> primal;      ///< K
    LinearOperator<T> complement;  ///< B diag(K)⁻¹ G − C, or the user's own.
    SplitMatrix<T> gradient;       ///< G
  };
  /// From the matrix's present values. Their patterns stay the same.
  [[nodiscard]] Matrices matrices() const;

 private:
  SaddleBlocks(SparseOperator<T>& matrix, const SchurOptions& options,
               View<const bool> is_constraint, const SharedGhosts& columns);

  [[nodiscard]] RowBlock<T> own_complement() const;
  [[nodiscard]] LinearOperator<T> as_operator(RowBlock<T> block) const;

  SparseOperator<T>& matrix_;
  HostCsr<double> given_complement_;
  Subset primal_;
  Subset constraints_;
  Subset all_;
};

}  // namespace weft::detail
