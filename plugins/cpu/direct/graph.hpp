#pragma once

#include "direct/pattern.hpp"

namespace weft::cpu {

/// The graph of A + Aᵀ. Rows with the same pattern, such as the unknowns of one node of a mesh, are
/// one vertex, since a good order keeps them together (Ashcraft, 1995).
struct Graph {
  /// `rows` has ascending lists without repeats.
  explicit Graph(const Pattern& rows);

  [[nodiscard]] Node size() const { return neighbours.size(); }

  /// The place of each row, given the vertex at each place.
  [[nodiscard]] std::vector<Node> places_of_rows(std::span<const Node> order) const;

  Pattern neighbours;           ///< Ascending, and with the vertex itself.
  std::vector<Node> weights;    ///< The rows of each vertex.
  std::vector<Node> vertex_of;  ///< For each row.
  Position whole_entries = 0;   ///< Of A + Aᵀ + I.
};

}  // namespace weft::cpu
