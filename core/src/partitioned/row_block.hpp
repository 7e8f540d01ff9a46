#pragma once

// A rank's rows of a matrix in the form for algebra: one Csr, whose columns are local indices. All
// calls are collective. On one rank they are the plain operations, and copy nothing.

#include "partitioned/split_matrix.hpp"

namespace weft::detail {

template <class T>
struct RowBlock {
  [[nodiscard]] std::int64_t total_nnz() const {
    return total_of(rows.communicator(), local.nnz());
  }
  /// Other entries in the same rows and columns.
  [[nodiscard]] RowBlock with(Csr<T> other) const { return {std::move(other), rows, columns}; }

  Csr<T> local;
  Blocks rows;
  SharedGhosts columns;
};

/// On one rank it shares the values.
template <class T>
RowBlock<T> joined(SplitView<T> matrix);

template <class T>
SplitMatrix<T> split(RowBlock<T> block);

/// Gives the values of a block to what `split` made of one with the same pattern.
template <class T>
void split_values(const RowBlock<T>& block, SplitMatrix<T>& matrix);

template <class T>
RowBlock<T> transposed(const RowBlock<T>& block);
template <class T>
RowBlock<T> adjoint_of(const RowBlock<T>& block);

/// B's rows for all local columns of A, so that A B is the product of the two `local` matrices.
template <class T>
RowBlock<T> rows_for(const RowBlock<T>& a, const RowBlock<T>& b);

template <class T>
RowBlock<T> product(const RowBlock<T>& a, const RowBlock<T>& b);

/// Some rows of a pattern, as one with `cols` columns.
SharedPattern<std::int32_t> rows_between(const Pattern<std::int32_t>& pattern, std::int64_t begin,
                                         std::int64_t end, std::int64_t cols);

}  // namespace weft::detail
