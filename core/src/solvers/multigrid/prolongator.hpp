#pragma once

#include <optional>

#include "partitioned/row_block.hpp"
#include "weft/dense/dense.hpp"

namespace weft::detail {

/// The near-null space of a level, and the unknowns of its nodes. It has a column for each vector.
/// A single one stands for its part in each unknown of a node.
template <class R>
struct Modes {
  [[nodiscard]] std::int64_t count() const {
    return vectors.cols() == 1 ? block_size : vectors.cols();
  }

  Dense<R> vectors;
  std::int64_t block_size;
};

template <class T>
struct Prolongators {
  RowBlock<T> tentative;
  std::optional<RowBlock<T>> smoothed;
};

struct Smoothing {
  double strength;
  double largest;  ///< The largest eigenvalue of D⁻¹A.
  bool is_hermitian;
  bool is_finest;
  bool may_stay_plain;  ///< Where the aggregates are large.
};

/// Those of a level, whose modes then become those of the next. There are none where no two nodes
/// are strongly joined.
template <class T>
std::optional<Prolongators<T>> prolongators(const RowBlock<T>& matrix,
                                            View<const T> inverse_diagonal,
                                            const Smoothing& smoothing, Modes<RealOf<T>>& modes);

}  // namespace weft::detail
