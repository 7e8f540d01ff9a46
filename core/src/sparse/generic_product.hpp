#pragma once

#include "sparse/packed_columns.hpp"

namespace weft::detail {

/// A matrix's products by Weft's own kernels on its CSR arrays, which are not transposed. Its
/// scratch arrays are allocated at the first product with so many columns.
template <class T, class Index>
class GenericProduct {
 public:
  void multiply(const CsrProduct<T, Index>& product);
  /// Sums each row from its first entry to its last, however long it is.
  void multiply_in_order(const CsrProduct<T, Index>& product);

  /// Calls `work(part, x)` for each few columns of the product, with their X packed.
  template <class Work>
  void for_packed_parts(const CsrProduct<T, Index>& product, Work work) {
    // Packing a row of X pays only where it is gathered more than once.
    const std::int64_t at_once =
        product.pattern.nnz() > product.pattern.cols ? most_packed_columns : 1;
    for (std::int64_t first = 0; first < product.x.cols(); first += at_once) {
      const CsrProduct<T, Index> part = product.part(first, at_once);
      work(part, pack_columns(part.place, part.x, packed_));
    }
  }

 private:
  void multiply_packed(const CsrProduct<T, Index>& product, const PackedColumns<T>& x);

  Array<T> packed_;
  Array<T> piece_sums_;
};

}  // namespace weft::detail
