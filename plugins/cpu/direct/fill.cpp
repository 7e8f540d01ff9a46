// Gilbert, Ng and Peyton, "An efficient algorithm to compute row and column counts for sparse
// Cholesky factorization" (1994). Row i of the factor is the subtree of the elimination tree that
// joins i to the columns of row i of the matrix, so a column's count is the number of such subtrees
// that hold it.

#include "direct/fill.hpp"

#include <utility>

namespace weft::cpu {
namespace {

/// Disjoint subtrees that grow towards the root. Each is known by its top node.
class Subtrees {
 public:
  explicit Subtrees(Node size) : above_(size) { std::iota(above_.begin(), above_.end(), 0); }

  void attach(Node top, Node parent) { above_[top] = parent; }

  Node top(Node node) {
    while (above_[node] != node) node = above_[node] = above_[above_[node]];
    return node;
  }

 private:
  std::vector<Node> above_;
};

/// Picks a vertex's neighbours by their places. Half of them pass, at random, so a branch on that
/// would take most of the time.
class NeighbourFilter {
 public:
  NeighbourFilter(const Graph& graph, std::span<const Node> order)
      : graph_(graph),
        order_(order),
        places_(inverse_permutation(order)),
        passed_(graph.size() + 1) {}

  /// The places that lie before this one, or else the rest.
  std::span<const Node> around(Node place, bool are_before) {
    Node* next = passed_.data();
    for (const Node neighbour : graph_.neighbours[order_[place]]) {
      *next = places_[neighbour];
      next += (*next < place) == are_before ? 1 : 0;
    }
    return {passed_.data(), next};
  }

 private:
  const Graph& graph_;
  std::span<const Node> order_;
  std::vector<Node> places_;
  std::vector<Node> passed_;
};

// The parent of each node, which is a later node. Node n joins the trees of a forest into one.
std::vector<Node> elimination_tree(Node n, NeighbourFilter& neighbours) {
  std::vector<Node> parent(n, n);
  Subtrees subtrees(n);
  for (Node row = 0; row < n; ++row) {
    for (const Node column : neighbours.around(row, true)) {
      const Node top = subtrees.top(column);
      if (top == row) continue;
      parent[top] = row;
      subtrees.attach(top, row);
    }
  }
  return parent;
}

// The nodes, with each subtree in one run that ends in its top.
std::vector<Node> postorder(const std::vector<Node>& parent) {
  const auto n = static_cast<Node>(parent.size());
  std::vector<Node> sizes(n + 1, 1);
  for (Node node = 0; node < n; ++node) sizes[parent[node]] += sizes[node];
  std::vector<Node> order(n);
  std::vector<Node> room_ends(n + 1, n);
  for (Node node = n; node-- > 0;) {
    room_ends[node] = room_ends[parent[node]] - 1;
    order[room_ends[node]] = node;
    room_ends[parent[node]] -= sizes[node];
  }
  return order;
}

}  // namespace

Fill cholesky_fill(const Graph& graph, std::span<const Node> order) {
  const Node n = graph.size();
  NeighbourFilter neighbours(graph, order);
  const std::vector<Node> parent = elimination_tree(n, neighbours);

  // A count is the sum of the marks at and below its node. Each row puts its weight on each of its
  // columns, and takes it away where the paths from two consecutive ones meet, and above its own
  // node.
  std::vector<Position> marks(n + 1);
  std::vector<Node> last_column(n, -1);
  Subtrees finished(n + 1);
  Fill fill;
  for (const Node column : postorder(parent)) {
    const Node vertex = order[column];
    for (const Node row : neighbours.around(column, false)) {
      const Node weight = graph.weights[order[row]];
      marks[column] += weight;
      const Node previous = std::exchange(last_column[row], column);
      if (previous >= 0) marks[finished.top(previous)] -= weight;
    }
    marks[parent[column]] += marks[column] - graph.weights[vertex];
    finished.attach(column, parent[column]);

    for (Node own = 0; own < graph.weights[vertex]; ++own) {
      const auto count = static_cast<double>(marks[column] - own);
      fill.entries += count;
      fill.operations += count * count;
    }
  }
  return fill;
}

}  // namespace weft::cpu
