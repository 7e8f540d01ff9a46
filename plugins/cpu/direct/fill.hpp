#pragma once

#include "direct/graph.hpp"

namespace weft::cpu {

struct Fill {
  double entries = 0;
  double operations = 0;
};

/// The cost of the Cholesky factor, in time nearly linear in the graph's size. `order` has the
/// vertex at each place.
Fill cholesky_fill(const Graph& graph, std::span<const Node> order);

}  // namespace weft::cpu
