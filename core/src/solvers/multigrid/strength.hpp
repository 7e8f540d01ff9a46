#pragma once

#include "partitioned/row_block.hpp"

namespace weft::detail {

/// For each of a rank's nodes, itself and those that it is strongly coupled to.
struct StrongGraph {
  SharedPattern<std::int32_t> pattern;
  SharedGhosts nodes;
};

/// Collective. With one unknown in a node, it is a part of the matrix's pattern.
template <class T>
StrongGraph strong_graph(const RowBlock<T>& a, View<const T> inverse_diagonal,
                         std::int64_t block_size, double threshold);

}  // namespace weft::detail
