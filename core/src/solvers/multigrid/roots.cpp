// A CPU sweeps through blocks of nodes, and takes each that is far enough from the roots before it
// (Vaněk, Mandel and Brezina, 1996). What is left at the edges of the blocks, and on a GPU
// everything, is decided in rounds by random priorities (Bell, Dalton and Olson, 2012).

#include "solvers/multigrid/roots.hpp"

#include "kernel/grid.hpp"
#include "parallel/spans.hpp"
#include "solvers/scrambled_index.hpp"
#include "weft/parallel/parallel_reduce.hpp"

namespace weft::detail {
namespace {

// The blocks do not depend on the number of threads, and so neither do the roots.
constexpr std::int64_t least_block = 1 << 18;
constexpr std::int64_t most_blocks = 16;
// A third step through a longer row would reach too many nodes.
constexpr int longest_wide_row = 32;

// What the sweep knows of a node.
namespace swept {
constexpr std::int32_t root = 1;
constexpr std::int32_t near_root = 2;
constexpr std::int32_t neighbours_near_root = 4;
constexpr std::int32_t beside_undecided = 8;  // It takes part in the rounds.
}  // namespace swept

// In the rounds a node's key is one of these, or while it is undecided a priority between them.
constexpr std::uint32_t not_root = 0;
constexpr std::uint32_t root = UINT32_MAX;

constexpr auto length_of_row(auto graph, auto i) {
  return graph.row_offsets()[i + 1] - graph.row_offsets()[i];
}

// A root has all its neighbours in its block, so two roots never share one.
constexpr auto sweep_block = [](auto block, auto length, auto is_wide, auto graph, auto known) {
  const auto first = block * length;
  const auto end = weft::min(first + length, graph.rows());
  const auto is_inside = [&](auto node) { return (node >= first) & (node < end); };
  const auto for_neighbours = [&](auto node, auto visit) {
    for (auto k : graph.row(node)) {
      const auto other = var(graph.columns()[k]);
      when(is_inside(other), [&] { visit(other); });
    }
  };
  const auto cover_neighbours = [&](auto node) {
    when((known[node] & swept::neighbours_near_root) == 0, [&] {
      known[node] |= swept::neighbours_near_root;
      for_neighbours(node, [&](auto other) { known[other] |= swept::near_root; });
    });
  };
  const auto make_root = [&](auto node) {
    known[node] |= swept::root;
    for_neighbours(node, [&](auto next) {
      cover_neighbours(next);
      when(is_wide & (length_of_row(graph, next) <= longest_wide_row), [&] {
        for_neighbours(next, [&](auto far) {
          when(length_of_row(graph, far) <= longest_wide_row, [&] { cover_neighbours(far); });
        });
      });
    });
  };
  for (auto i : range(first, end)) {
    when(length_of_row(graph, i) > 1, [&] {
      const auto is_free = (known[i] & swept::near_root) == 0;
      const auto is_interior = is_inside(graph.columns()[graph.row_offsets()[i]]) &
                               is_inside(graph.columns()[graph.row_offsets()[i + 1] - 1]);
      when(is_interior, [&] { when(is_free, [&] { make_root(i); }); }).otherwise([&] {
        known[i] |= swept::beside_undecided;
        when(is_free, [&] {
          for_neighbours(i, [&](auto other) { known[other] |= swept::beside_undecided; });
        });
      });
    });
  }
};

constexpr auto is_undecided(auto key) { return (key != root) & (key != not_root); }

// Yields 1 for a node that is undecided.
constexpr auto draw_priority = [](auto i, auto first, auto graph, auto known, auto keys,
                                  auto near) {
  const auto is_out = (length_of_row(graph, i) <= 1) | ((known[i] & swept::near_root) != 0);
  const auto key = select((known[i] & swept::root) != 0, root,
                          select(is_out, not_root, scrambled_index(first + i) + 1));
  keys[i] = key;
  near[i] = select((known[i] & swept::beside_undecided) != 0, not_root + 1, not_root);
  return cast<int>(is_undecided(key));
};

// Once a root is near, or no node near can become one, it stays so.
constexpr auto spread_keys = [](auto i, auto fold, auto graph, auto keys, auto near) {
  when(is_undecided(var(near[i])),
       [&] { near[i] = fold_row<HighestAround>(fold, i, graph, keys); });
};

// Yields 1 for a node that is still undecided.
constexpr auto decide_root = [](auto i, auto fold, auto graph, auto near, auto keys) {
  auto key = var(keys[i]);
  when(is_undecided(key), [&] {
    const auto highest = weft::max(key, fold_row<HighestAround>(fold, i, graph, near));
    keys[i] = key = select(highest == key, root, select(highest == root, not_root, key));
  });
  return cast<int>(is_undecided(key));
};

constexpr auto mark_root = [](auto i, auto keys, auto marks) { marks[i] = keys[i] == root; };

}  // namespace

void mark_roots(const StrongGraph& graph, Spacing spacing, View<std::int32_t> marks) {
  const Pattern<std::int32_t>& pattern = *graph.pattern;
  const Ghosts& nodes = *graph.nodes;
  const Device device = marks.device();
  const std::int64_t n = pattern.rows;
  const bool sweeps = spacing != Spacing::random && !works_in_tiles(device.weft_state()) && n > 0;
  fill(marks, sweeps ? 0 : swept::beside_undecided);
  if (sweeps) {
    const std::int64_t blocks = std::min(divide_up(n, least_block), most_blocks);
    parallel_for(blocks, sweep_block, divide_up(n, blocks), spacing == Spacing::wide, pattern,
                 marks);
  }

  auto keys = uninitialized<std::uint32_t>(device, nodes.local_size());
  auto near = uninitialized<std::uint32_t>(device, nodes.local_size());
  int is_open = parallel_reduce(n, maximum, 0, draw_priority, nodes.owners.first(), pattern,
                                read_only(marks), keys, near);
  const auto around = [&](View<const std::uint32_t> values) {
    return LongRowTotals<std::uint32_t>(device, pattern, HighestAround(), not_root, pattern,
                                        values);
  };
  while (nodes.owners.communicator().maximum(is_open) > 0) {
    nodes.update(region_of(keys));
    parallel_for(n, spread_keys, around(keys), pattern, read_only(keys), near);
    nodes.update(region_of(near));
    is_open =
        parallel_reduce(n, maximum, 0, decide_root, around(near), pattern, read_only(near), keys);
  }
  parallel_for(n, mark_root, read_only(keys), marks);
}

}  // namespace weft::detail
