#pragma once

#include "partitioned/row_block.hpp"

namespace weft::detail {

/// The strong couplings between nodes, with no diagonal.
struct StrongGraph {
  SharedPattern<std::int32_t> pattern;
  SharedGhosts nodes;
};

/// For nodes of `block_size` unknowns. `scratch` has the pattern of A, and its values are
/// overwritten.
template <class T>
StrongGraph strong_graph(const RowBlock<T>& a, View<const T> inverse_diagonal,
                         std::int64_t block_size, double threshold, RowBlock<T> scratch);

}  // namespace weft::detail
