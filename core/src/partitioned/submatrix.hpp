#pragma once

// Some rows and columns of a square matrix, as a matrix of their own. Each row stays on its rank.
// All calls are collective.

#include "partitioned/row_block.hpp"

namespace weft::detail {

/// Some of a matrix's unknowns, in their order.
struct Subset {
  /// `is_member` has an element for each of the rank's own unknowns, and `all` are the matrix's
  /// columns.
  Subset(View<const bool> is_member, const Ghosts& all);

  Array<std::int32_t> members;  ///< The rank's own, by local index.
  /// For each local index of the matrix, how many members come before it. One more ends the list.
  Array<std::int32_t> places;
  SharedGhosts columns;
};

template <class T>
RowBlock<T> submatrix(const RowBlock<T>& matrix, const Subset& rows, const Subset& columns);

}  // namespace weft::detail
