#include "solvers/multigrid/block_size.hpp"

#include "solvers/scrambled_index.hpp"
#include "weft/parallel/parallel_reduce.hpp"

namespace weft::detail {
namespace {

// A shell has three displacements and three rotations.
constexpr int largest_block = 6;
constexpr std::int64_t sampled_nodes = 64;
// Boundary conditions and zeros that were dropped spoil some nodes.
constexpr double least_share = 0.6;
// A larger size that fits nearly as well is a multiple of the smaller. Others fit only by chance.
constexpr double near_best = 0.95;
// A row is read no further.
constexpr std::int64_t most_read_entries = 1024;

/// A hash of the nodes that a row reaches, or 0 where it mostly has one entry for each. Unknowns
/// that are not coupled need no blocks.
constexpr auto hash_of_nodes(auto pattern, auto row, auto size) {
  const auto first = cast<std::int64_t>(pattern.row_offsets()[row]);
  const auto end = weft::min(first + most_read_entries, pattern.row_offsets()[row + 1]);
  auto hash = var(row, std::uint32_t{1});
  auto nodes = var(row, 0);
  auto last = var(row, -1);
  for (auto k : range(first, end)) {
    const auto node = cast<int>(pattern.columns()[k] / size);
    hash += select(node != last, scrambled_index(node), 0U);
    nodes += node != last;
    last = node;
  }
  return select(2 * (end - first) >= 3 * nodes, hash, 0U);
}

// Yields 1 for a node whose rows all reach the same nodes.
constexpr auto is_whole_node = [](auto sample, auto pattern, auto size) {
  const auto first = cast<std::int64_t>(scrambled_index(sample)) % (pattern.rows() / size) * size;
  const auto hash = hash_of_nodes(pattern, first, size);
  auto is_whole = hash != 0U;
  for (auto row : range(first + 1, first + size)) {
    is_whole = is_whole & (hash_of_nodes(pattern, row, size) == hash);
  }
  return cast<int>(is_whole);
};

}  // namespace

template <class T>
int find_block_size(const SparseOperator<T>& matrix) {
  const Communicator& ranks = matrix.ranks();
  int best = 1;
  double best_share = 0;
  for (int size = 2; size <= largest_block; ++size) {
    if (ranks.maximum(matrix.rows % size != 0) != 0) continue;
    const std::int64_t samples = matrix.rows > 0 ? sampled_nodes : 0;
    const int whole = matrix.visit([&](const auto& a) {
      return parallel_reduce(samples, plus, 0, is_whole_node, *a.weft_pattern(), size);
    });
    const double share = ranks.sum(whole) / ranks.sum(static_cast<double>(samples));
    if (share > std::max(least_share, near_best * best_share)) best = size;
    best_share = std::max(best_share, share);
  }
  return best;
}

#define INSTANTIATE(T) template int find_block_size(const SparseOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
