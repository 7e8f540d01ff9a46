#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace weft::cpu {

/// A row, a column or a vertex.
using Node = std::int32_t;
/// A place among a matrix's entries, or a count of them.
using Position = std::ptrdiff_t;

/// Where a square matrix has entries: a list of indices for each of its rows, or for each column.
struct Pattern {
  [[nodiscard]] Node size() const { return static_cast<Node>(offsets.size() - 1); }
  [[nodiscard]] Position entries() const { return std::ssize(indices); }
  [[nodiscard]] std::span<const Node> operator[](Node list) const {
    return {indices.data() + offsets[list], indices.data() + offsets[list + 1]};
  }

  /// By the rule of the minimum degree codes.
  [[nodiscard]] bool is_dense(Node list) const {
    return static_cast<double>((*this)[list].size()) > 10 * std::sqrt(size());
  }

  /// Makes a list of the indices that have been added since the last.
  void end_list() { offsets.push_back(entries()); }

  /// Calls visit(list, index, position).
  template <class Visit>
  void for_entries(Visit visit) const {
    for (Node list = 0; list < size(); ++list) {
      for (Position k = offsets[list]; k < offsets[list + 1]; ++k) visit(list, indices[k], k);
    }
  }

  std::vector<Position> offsets{0};
  std::vector<Node> indices;
};

/// Sorts pairs into lists, keeping their order. `produce` is called twice with a function of
/// (list, index), which on the second pass returns where in `indices` the pair went.
template <class Produce>
Pattern make_pattern(Node size, Produce produce) {
  Pattern pattern{std::vector<Position>(size + 1), {}};
  produce([&](Node list, Node /*index*/) { return pattern.offsets[list + 1]++; });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  pattern.indices.resize(pattern.offsets.back());
  std::vector<Position> next = pattern.offsets;
  produce([&](Node list, Node index) {
    pattern.indices[next[list]] = index;
    return next[list]++;
  });
  return pattern;
}

/// The lists come out ascending.
inline Pattern transposed(const Pattern& pattern) {
  return make_pattern(pattern.size(), [&](auto add) {
    pattern.for_entries([&](Node list, Node index, Position /*k*/) { add(index, list); });
  });
}

/// From the node at each place to the place of each node, or back.
inline std::vector<Node> inverse_permutation(std::span<const Node> permutation) {
  std::vector<Node> inverse(permutation.size());
  for (Node k = 0; k < std::ssize(permutation); ++k) inverse[permutation[k]] = k;
  return inverse;
}

}  // namespace weft::cpu
