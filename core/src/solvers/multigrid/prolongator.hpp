#pragma once

#include <optional>

#include "partitioned/row_block.hpp"
#include "weft/dense/dense.hpp"

namespace weft::detail {

/// The near-null space of a level, with a column for each vector, and the unknowns of its nodes.
template <class T>
struct Modes {
  Dense<T> vectors;
  std::int64_t block_size;
};

template <class T>
struct Prolongators {
  RowBlock<T> tentative;
  RowBlock<T> smoothed;
};

/// Those of a level, whose modes then become those of the next. There are none
/// where no two nodes are strongly joined. `largest` is the largest eigenvalue of D⁻¹A.
template <class T>
std::optional<Prolongators<T>> prolongators(const RowBlock<T>& matrix,
                                            View<const T> inverse_diagonal, double largest,
                                            double strength, Modes<T>& modes);

}  // namespace weft::detail
