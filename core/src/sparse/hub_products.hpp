#pragma once

// The rows of A B in which a hub takes part: a row of A or of B that is far longer than the others.
// On a GPU their work is shared out by products or by entries, whatever the rows' lengths.

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

/// A longer row is a hub's.
template <class Index>
std::int64_t longest_usual_row(const Pattern<Index>& pattern) {
  return std::max<std::int64_t>(128, 16 * pattern.nnz() / std::max<std::int64_t>(pattern.rows, 1));
}

/// The columns of some rows of A B, found by listing their products and sorting those (Bell, Dalton
/// and Olson, 2012). It takes the rows in batches with about `budget` products.
template <class Index>
class SortedProductRows {
 public:
  SortedProductRows() = default;
  SortedProductRows(Place place, Array<Index> rows, const Pattern<Index>& a,
                    const Pattern<Index>& b, std::int64_t budget);

  /// Counts their columns into `offsets`, or, once there is room for `columns`, lists them.
  void collect(Place place, View<Index> offsets, View<Index> columns) const;

 private:
  Array<Index> rows_;
  std::vector<SharedPattern<Index>> batches_;
};

/// Computes the entries of C = A B in the rows where A has a hub, each as a row of A times a column
/// of B. It walks the shorter of the two, and gives a group to an entry for which both are long.
template <class T, class Index>
void multiply_hub_rows(Place place, const Csr<T, Index>& a, const Csr<T, Index>& b,
                       Csr<T, Index>& c);

}  // namespace weft::detail
