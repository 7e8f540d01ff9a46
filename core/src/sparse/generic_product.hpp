#pragma once

#include "sparse/pattern_tools.hpp"
#include "weft/sparse/multiply.hpp"

namespace weft::detail {

/// y = alpha A x + beta y by Weft's own kernels, with A or its conjugate, for operands that have
/// been checked. A has rows. `piece_sums` is a workspace that is allocated at its first need.
template <class T, class Index>
struct GenericProduct {
  void vector(View<const T> x, View<T> y) const;
  /// With a work item for each row, however long.
  void vector_by_rows(View<const T> x, View<T> y) const;
  void dense(DenseView<const T> x, DenseView<T> y) const;

  Place place;
  T alpha;
  const Pattern<Index>& pattern;
  View<const T> values;
  bool conjugate;
  T beta;
  Array<T>& piece_sums;
};

}  // namespace weft::detail
