#pragma once

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

template <class Index>
struct Transposition {
  SharedPattern<Index> pattern;
  /// For each entry of the transpose, its position in the matrix.
  Array<Index> source;
};

/// Made at the first call, and then kept with the pattern.
template <class Index>
const Transposition<Index>& transposition_of(Place place, const Pattern<Index>& pattern);

/// Writes the values of the transpose of `values`.
template <class T, class Index>
void transpose_values(Place place, const Transposition<Index>& transposition, View<const T> values,
                      bool conjugate, View<T> to);

}  // namespace weft::detail
