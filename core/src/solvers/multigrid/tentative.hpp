#pragma once

#include "partitioned/row_block.hpp"
#include "solvers/multigrid/aggregates.hpp"
#include "weft/dense/dense.hpp"

namespace weft::detail {

/// The matrix that says to which group each row belongs. Row i has `width` ones, in the columns of
/// the group of node i / `block_size`, unless that group is -1. With `is_by_unknown` it has only
/// the one of its own place in the node.
template <class T>
RowBlock<T> membership(const Blocks& rows, std::int64_t block_size,
                       const Array<std::int32_t>& group_of_node, const Ghosts& groups,
                       std::int64_t width, bool is_by_unknown = false);

/// B = T B_c, where each column of T lies within one aggregate.
template <class T>
struct TentativeFactors {
  RowBlock<T> prolongator;  ///< T
  Dense<T> coarse_modes;    ///< B_c
  std::int64_t coarse_block_size;
};

/// Those of the near-null space B, which has `block_size` rows for each node.
template <class T>
TentativeFactors<T> tentative_factors(const Blocks& rows, const Aggregates& aggregates,
                                      const Dense<T>& modes, std::int64_t block_size);

}  // namespace weft::detail
