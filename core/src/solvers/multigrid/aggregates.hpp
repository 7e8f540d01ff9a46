#pragma once

#include "solvers/multigrid/roots.hpp"
#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

struct Aggregates {
  /// An aggregate belongs to the rank of its root, and may take in nodes of others.
  SharedGhosts ghosts;
  /// For each node, by local index; -1 for one with no strong neighbour, which is left to the
  /// smoother.
  Array<std::int32_t> of_node;
};

/// Collective. The result depends on the graph's pattern, and not on the number of threads.
Aggregates aggregate(const StrongGraph& strong, Spacing spacing);

}  // namespace weft::detail
