#pragma once

#include "solvers/multigrid/strength.hpp"
#include "sparse/row_fold.hpp"

namespace weft::detail {

/// For `fold_row`: the highest of the values at a node's neighbours.
struct HighestAround {
  static constexpr auto op = maximum;
  static constexpr auto term(auto /*node*/, auto k, const auto& graph, const auto& values) {
    return var(values[graph.columns()[k]]);
  }
};

/// How the roots of aggregates are placed.
enum class Spacing : std::uint8_t {
  random,  ///< More than two steps apart. This alone suits a graph that is not symmetric.
  packed,  ///< The same, but a CPU packs them closely, which gives rounder aggregates.
  wide,    ///< As `packed`, and more than three steps apart.
};

/// Collective. Sets `marks` to 1 for each of this rank's nodes that is a root, and else to 0. Every
/// node that has a neighbour is within two steps of one, or three where they are `wide`.
void mark_roots(const StrongGraph& graph, Spacing spacing, View<std::int32_t> marks);

}  // namespace weft::detail
