#include "direct/graph.hpp"

#include <algorithm>

namespace weft::cpu {
namespace {

Pattern symmetric_with_diagonal(const Pattern& rows) {
  const Pattern columns = transposed(rows);
  Pattern both;
  both.offsets.reserve(rows.offsets.size());
  both.indices.reserve(2 * rows.indices.size() + rows.size());
  for (Node row = 0; row < rows.size(); ++row) {
    const Position first = both.entries();
    std::ranges::set_union(rows[row], columns[row], std::back_inserter(both.indices));
    const auto place = std::lower_bound(both.indices.begin() + first, both.indices.end(), row);
    if (place == both.indices.end() || *place != row) both.indices.insert(place, row);
    both.end_list();
  }
  return both;
}

}  // namespace

Graph::Graph(const Pattern& rows)
    : neighbours(symmetric_with_diagonal(rows)), vertex_of(rows.size(), -1) {
  whole_entries = neighbours.entries();
  const Pattern& whole = neighbours;
  std::vector<std::uint32_t> checksums(rows.size());
  for (Node row = 0; row < rows.size(); ++row) {
    for (const Node other : whole[row]) checksums[row] += static_cast<std::uint32_t>(other);
  }

  // Rows with the same neighbours are neighbours of each other. The first stands for them.
  std::vector<Node> first_rows;
  for (Node row = 0; row < rows.size(); ++row) {
    if (vertex_of[row] >= 0) continue;
    Node weight = 0;
    for (const Node other : whole[row]) {
      if (checksums[other] != checksums[row] || vertex_of[other] >= 0) continue;
      if (other != row && !std::ranges::equal(whole[other], whole[row])) continue;
      vertex_of[other] = static_cast<Node>(first_rows.size());
      ++weight;
    }
    first_rows.push_back(row);
    weights.push_back(weight);
  }
  if (std::ssize(first_rows) == rows.size()) return;

  Pattern merged;
  for (const Node row : first_rows) {
    for (const Node other : whole[row]) {
      if (first_rows[vertex_of[other]] == other) merged.indices.push_back(vertex_of[other]);
    }
    merged.end_list();
  }
  neighbours = std::move(merged);
}

std::vector<Node> Graph::places_of_rows(std::span<const Node> order) const {
  std::vector<Node> next_place(size());
  Node taken = 0;
  for (const Node vertex : order) {
    next_place[vertex] = taken;
    taken += weights[vertex];
  }
  std::vector<Node> places(vertex_of.size());
  for (std::size_t row = 0; row < places.size(); ++row) places[row] = next_place[vertex_of[row]]++;
  return places;
}

}  // namespace weft::cpu
