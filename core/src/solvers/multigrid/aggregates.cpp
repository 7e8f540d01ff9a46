// The neighbours of each root join it, and then the neighbours of those.

#include "solvers/multigrid/aggregates.hpp"

#include "weft/parallel/compact.hpp"

namespace weft::detail {
namespace {

// With fewer nodes a rank would spend a product on its messages.
constexpr std::int64_t least_nodes_of_a_rank = 1000;

constexpr auto number_root = [](auto i, auto first, auto roots_before, auto aggregates) {
  aggregates[i] = select(roots_before[i + 1] > roots_before[i], first + roots_before[i], -1);
};

// A root's neighbour has no other root beside it.
constexpr auto join_root = [](auto i, auto fold, auto graph, auto before, auto after) {
  after[i] = select(
      before[i] < 0, [&] { return fold_row<HighestAround>(fold, i, graph, before); }, before[i]);
};

// Any other node joins the aggregate that has most of its neighbours, which keeps aggregates round.
// Only so many are counted, lest a long row cost its length squared. A GPU's hub joins any.
constexpr auto join_neighbours = [](auto i, auto fold, auto graph, auto before, auto after) {
  constexpr int most_counted = 64;
  auto chosen = var(before[i]);
  auto most = var(i, 0);
  const auto is_hub = is_folded_ahead(fold, graph, i);
  when((chosen < 0) & is_hub, [&] { chosen = fold_row<HighestAround>(fold, i, graph, before); });
  when((chosen < 0) & !is_hub, [&] {
    const auto end = graph.row_offsets()[i + 1];
    for (auto k : graph.row(i)) {
      const auto candidate = before[graph.columns()[k]];
      auto count = var(i, 0);
      for (auto m : range(k, select(candidate < 0, k, weft::min(k + most_counted, end)))) {
        count += before[graph.columns()[m]] == candidate;
      }
      when(count > most, [&] {
        most = count;
        chosen = candidate;
      });
    }
  });
  after[i] = chosen;
};

constexpr auto is_stray = [](auto i, auto graph, auto numbers) {
  return cast<int>((numbers[i] < 0) & (graph.row_offsets()[i + 1] - graph.row_offsets()[i] > 1));
};

constexpr auto lies_outside = [](auto number, auto first, auto count) {
  return (number >= 0) & ((number < first) | (number >= first + count));
};

constexpr auto to_local_aggregate = [](auto i, auto numbers, auto first, auto count, auto ghosts,
                                       auto local) {
  local[i] = select(lies_outside(numbers[i], first, count),
                    count + lower_bound(ghosts, 0, ghosts.size(), numbers[i]),
                    select(numbers[i] < 0, -1, numbers[i] - first));
};

}  // namespace

Aggregates aggregate(const StrongGraph& strong, Spacing spacing) {
  const Pattern<std::int32_t>& graph = *strong.pattern;
  const Ghosts& nodes = *strong.nodes;
  const Device device = graph.offsets.device();
  const std::int64_t n = graph.rows;
  auto counts = uninitialized<std::int32_t>(device, n + 1);
  mark_roots(strong, spacing, counts.slice(0, n));
  const Blocks finders(nodes.owners.communicator(), counts_to_offsets(device, counts.view()));

  auto numbers = uninitialized<std::int64_t>(device, nodes.local_size());
  auto joined = uninitialized<std::int64_t>(device, nodes.local_size());
  const auto grow = [&](auto join) {
    nodes.update(region_of(numbers));
    const LongRowTotals<std::int64_t> fold(device, graph, HighestAround(), -1, graph,
                                           read_only(numbers));
    parallel_for(n, join, fold, graph, read_only(numbers), joined);
    std::swap(numbers, joined);
  };
  parallel_for(n, number_root, finders.first(), read_only(counts), numbers);
  grow(join_root);
  grow(join_neighbours);
  if (spacing == Spacing::wide) grow(join_neighbours);

  const Blocks owners = finders.gathered(least_nodes_of_a_rank);
  const View<const std::int64_t> own = numbers.slice(0, n);
  // Where the graph is not symmetric, a node that a root can see may not see the root.
  if (spacing != Spacing::random &&
      owners.communicator().maximum(parallel_reduce(n, maximum, 0, is_stray, graph, own)) != 0) {
    return aggregate(strong, Spacing::random);
  }
  std::vector<std::int64_t> foreign;
  if (owners.is_split())
    foreign = to_host(compact(own, lies_outside, owners.first(), owners.size()));
  Aggregates aggregates{make_ghosts(owners, std::move(foreign)),
                        uninitialized<std::int32_t>(device, n)};
  parallel_for(n, to_local_aggregate, own, owners.first(), owners.size(),
               to_device(device, aggregates.ghosts->numbers), aggregates.of_node);
  return aggregates;
}

}  // namespace weft::detail
