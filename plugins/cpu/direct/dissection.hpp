#pragma once

#include "direct/graph.hpp"

namespace weft::cpu {

/// Nested dissection by METIS, to this depth: each separator moves behind the parts that it
/// separates, and all else keeps the given order. False where METIS cannot be used.
bool dissect(const Graph& graph, int levels, std::vector<Node>& order);

/// Loads it at the first call.
bool has_metis();

}  // namespace weft::cpu
