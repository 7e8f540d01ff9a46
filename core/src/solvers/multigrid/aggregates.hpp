#pragma once

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

struct Aggregates {
  /// An aggregate belongs to the rank of its root, and may take in nodes of others.
  SharedGhosts ghosts;
  /// For each node, by local index; -1 for one with no strong neighbour, which is left to the
  /// smoother.
  Array<std::int32_t> of_node;
};

/// Groups the nodes of a graph that has no diagonal. The result depends on its pattern alone, so it
/// is the same on every device, and all but the same on any number of ranks.
Aggregates aggregate(const Pattern<std::int32_t>& graph, const Ghosts& nodes);

}  // namespace weft::detail
