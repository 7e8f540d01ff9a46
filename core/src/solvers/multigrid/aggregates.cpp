// Aggregation in parallel (Bell, Dalton and Olson, 2012). The roots are a maximal set of nodes that
// lie more than two steps apart. Their neighbours join them, and then the neighbours of those.

#include "solvers/multigrid/aggregates.hpp"

#include "solvers/scrambled_index.hpp"
#include "weft/parallel/compact.hpp"

namespace weft::detail {
namespace {

// A node's key is one of these, or while it is undecided a priority between them.
constexpr std::uint32_t not_root = 0;
constexpr std::uint32_t root = UINT32_MAX;

constexpr auto draw_priority = [](auto i, auto first, auto graph, auto keys) {
  const auto is_alone = graph.row_offsets()[i + 1] - graph.row_offsets()[i] <= 1;
  keys[i] = select(is_alone, not_root, scrambled_index(first + i) + 1);
};

constexpr auto highest_around(auto i, auto graph, auto keys) {
  auto highest = var(i, not_root);
  for (auto k : graph.row(i)) highest = weft::max(highest, keys[graph.columns()[k]]);
  return highest;
}

// Once a root is near, or no node near can become one, it stays so.
constexpr auto spread_keys = [](auto i, auto graph, auto keys, auto near) {
  when((near[i] != root) & (near[i] != not_root),
       [&] { near[i] = highest_around(i, graph, keys); });
};

// Yields 1 for a node that is still undecided.
constexpr auto decide_root = [](auto i, auto graph, auto near, auto keys) {
  auto key = var(keys[i]);
  when((key != root) & (key != not_root), [&] {
    const auto highest = highest_around(i, graph, near);
    keys[i] = key = select(highest == key, root, select(highest == root, not_root, key));
  });
  return cast<int>((key != root) & (key != not_root));
};

constexpr auto mark_root = [](auto i, auto keys, auto marks) { marks[i] = keys[i] == root; };

constexpr auto number_root = [](auto i, auto keys, auto first, auto roots_before, auto aggregates) {
  aggregates[i] = select(keys[i] == root, first + roots_before[i], -1);
};

// A root's neighbour has no other root beside it.
constexpr auto join_root = [](auto i, auto graph, auto before, auto after) {
  auto chosen = var(before[i]);
  for (auto k : graph.row(i)) chosen = weft::max(chosen, before[graph.columns()[k]]);
  after[i] = select(before[i] < 0, chosen, before[i]);
};

// Any other node joins the aggregate that has most of its neighbours, which keeps aggregates round.
// Only so many are counted, lest a long row cost its length squared.
constexpr auto join_neighbours = [](auto i, auto graph, auto before, auto after) {
  constexpr int most_counted = 64;
  auto chosen = var(before[i]);
  auto most = var(i, 0);
  when(chosen < 0, [&] {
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

constexpr auto lies_outside = [](auto number, auto first, auto count) {
  return (number >= 0) & ((number < first) | (number >= first + count));
};

constexpr auto to_local_aggregate = [](auto i, auto numbers, auto first, auto count, auto ghosts,
                                       auto local) {
  local[i] = select(lies_outside(numbers[i], first, count),
                    count + lower_bound(ghosts, 0, ghosts.size(), numbers[i]),
                    select(numbers[i] < 0, -1, numbers[i] - first));
};

/// The key of each node, which says whether it is a root.
Array<std::uint32_t> find_roots(const Pattern<std::int32_t>& graph, const Ghosts& nodes) {
  const Device device = graph.offsets.device();
  const std::int64_t n = graph.rows;
  auto keys = uninitialized<std::uint32_t>(device, nodes.local_size());
  auto near = full<std::uint32_t>(device, nodes.local_size(), not_root + 1);
  parallel_for(n, draw_priority, nodes.owners.first(), graph, keys);
  for (bool is_open = true; is_open;) {
    nodes.update(region_of(keys));
    parallel_for(n, spread_keys, graph, read_only(keys), near);
    nodes.update(region_of(near));
    is_open = nodes.owners.communicator().maximum(
                  parallel_reduce(n, maximum, 0, decide_root, graph, read_only(near), keys)) > 0;
  }
  return keys;
}

}  // namespace

Aggregates aggregate(const Pattern<std::int32_t>& graph, const Ghosts& nodes) {
  const Device device = graph.offsets.device();
  const std::int64_t n = graph.rows;
  const Array<std::uint32_t> keys = find_roots(graph, nodes);
  auto counts = uninitialized<std::int32_t>(device, n + 1);
  parallel_for(n, mark_root, keys, counts);
  const Blocks owners(nodes.owners.communicator(), counts_to_offsets(device, counts.view()));

  auto numbers = uninitialized<std::int64_t>(device, nodes.local_size());
  auto joined = uninitialized<std::int64_t>(device, nodes.local_size());
  parallel_for(n, number_root, keys, owners.first(), read_only(counts), numbers);
  nodes.update(region_of(numbers));
  parallel_for(n, join_root, graph, read_only(numbers), joined);
  nodes.update(region_of(joined));
  parallel_for(n, join_neighbours, graph, read_only(joined), numbers);

  const View<const std::int64_t> own = numbers.slice(0, n);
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
