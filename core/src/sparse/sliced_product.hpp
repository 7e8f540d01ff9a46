#pragma once

#include "sparse/generic_product.hpp"

namespace weft::detail {

/// On a GPU, the products of a matrix whose pattern suits slices. Once its values are worth a copy,
/// it multiplies from a sliced one. It sums a row in one order with and without that.
template <class T, class Index>
class SlicedProduct {
 public:
  /// Declines other devices, patterns and operations, and values that may change unannounced.
  bool multiply(const CsrProduct<T, Index>& product, ValueUse use,
                GenericProduct<T, Index>& generic);

 private:
  bool copy_values(const CsrProduct<T, Index>& product, const Slices& slices);
  void multiply_by_diagonal(const CsrProduct<T, Index>& product, const Slices& slices) const;

  Array<T> values_;
  Array<std::uint32_t> offset_pairs_;  ///< Those of two steps, for one load.
  std::uint64_t tried_version_ = 0;
  bool is_copied_ = false;
};

}  // namespace weft::detail
