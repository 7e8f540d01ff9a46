#include "direct/fill.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "support/support.hpp"

namespace weft::cpu {

TEST_CASE("the count of fill is that of an elimination" * doctest::test_suite("host")) {
  std::mt19937 random(1);
  int merged = 0;
  for (int trial = 0; trial < 200; ++trial) {
    // Nodes of a mesh, each with up to three rows.
    std::vector<Node> first_rows{0};
    for (auto nodes = 1 + random() % 20; nodes > 0; --nodes)
      first_rows.push_back(first_rows.back() + 1 + Node(random() % 3));
    const Node n = first_rows.back();
    std::vector<std::pair<Node, Node>> entries;
    const auto join = [&](std::size_t a, std::size_t b) {
      for (Node row = first_rows[a]; row < first_rows[a + 1]; ++row) {
        for (Node column = first_rows[b]; column < first_rows[b + 1]; ++column)
          entries.emplace_back(row, column);
      }
    };
    const std::size_t nodes = first_rows.size() - 1;
    for (std::size_t node = 0; node < nodes; ++node) {
      join(node, node);
      join(node, random() % nodes);
    }
    const Graph graph(transposed(make_pattern(n, [&](auto add) {
      for (const auto& [row, column] : std::set(entries.begin(), entries.end())) add(column, row);
    })));
    CHECK(graph.size() <= Node(nodes));
    merged += n - graph.size();
    std::vector<Node> order(graph.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);

    const std::vector<Node> places = graph.places_of_rows(order);
    std::vector<std::set<Node>> below(n);
    for (const auto& [row, column] : entries) {
      const auto [first, second] = std::minmax(places[row], places[column]);
      if (first != second) below[first].insert(second);
    }
    Fill expected;
    for (const std::set<Node>& rows : below) {
      for (const Node row : rows) below[row].insert(rows.upper_bound(row), rows.end());
      const auto count = static_cast<double>(rows.size() + 1);
      expected.entries += count;
      expected.operations += count * count;
    }
    const Fill fill = cholesky_fill(graph, order);
    CHECK(fill.entries == expected.entries);
    CHECK(fill.operations == expected.operations);
  }
  CHECK(merged > 1000);
}

}  // namespace weft::cpu
