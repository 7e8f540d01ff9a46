#include "sparse/long_product_rows.hpp"

#include "parallel/spans.hpp"
#include "runtime/stream_state.hpp"

namespace weft::detail {
namespace {

constexpr int window_columns = 4096;
constexpr int window_items = 128;
// So many items share a row of B.
constexpr int lanes_per_row = 16;

// Each item reads a run of flags. The gaps put the items' runs in different banks.
constexpr int flag_slots = window_columns + window_columns / 32;
constexpr auto slot_of(auto place) { return place + (place >> 5); }

/// Calls `visit(row of B, lane, lanes)` for the rows of B that one item helps with.
constexpr void for_shared_rows(const auto& group, auto item, auto a, auto row, auto visit) {
  const auto items = cast<int>(group.size());
  const auto lane = cast<int>(item.lane());
  const auto lanes = weft::min(items, lanes_per_row);
  for (auto k : range(cast<std::int64_t>(a.row_offsets()[row]) + lane / lanes,
                      a.row_offsets()[row + 1], items / lanes)) {
    visit(var(a.columns()[k]), lane % lanes, lanes);
  }
}

constexpr auto collect_by_flags = [](auto group, auto rows, auto a, auto b, auto offsets,
                                     auto columns) {
  auto flags = shared<flag_slots>(group, 0);
  auto counts = per_item(group, 0);
  auto beyond = per_item(group, std::int64_t{INT64_MAX});
  const auto row = var(rows[group.index()]);
  const auto run = window_columns / cast<int>(group.size());
  const auto listing = columns.size() > 0;
  auto end = cast<std::int64_t>(offsets[row]);

  group.for_items([&](auto item) {
    for_shared_rows(group, item, a, row, [&](auto inner, auto /*lane*/, auto /*lanes*/) {
      const auto first = b.row_offsets()[inner];
      when(first < b.row_offsets()[inner + 1],
           [&] { beyond[item] = weft::min(beyond[item], b.columns()[first]); });
    });
  });
  auto low = var(group.reduce(beyond, minimum));
  const auto flag_window = [&](auto item) {
    beyond[item] = INT64_MAX;
    for_shared_rows(group, item, a, row, [&](auto inner, auto lane, auto lanes) {
      const auto last = b.row_offsets()[inner + 1];
      auto m = lower_bound(b.columns(), b.row_offsets()[inner], last, low) + lane;
      while_loop([&] { return m < last && [&] { return b.columns()[m] - low < window_columns; }; },
                 [&] {
                   atomic_max(flags, slot_of(b.columns()[m] - low), 1);
                   m += lanes;
                 });
      when(m < last, [&] { beyond[item] = weft::min(beyond[item], b.columns()[m]); });
    });
  };
  const auto own_run = [&](auto item) {
    const auto first = cast<int>(item.lane()) * run;
    return range(first, first + run);
  };
  while_loop([&] { return low < INT64_MAX; },
             [&] {
               group.for_items(flag_window);
               group.for_items([&](auto item) {
                 counts[item] = 0;
                 for (auto place : own_run(item)) counts[item] += flags[slot_of(place)];
               });
               const auto found = group.reduce(counts, plus);
               group.exclusive_scan(counts, plus, 0);
               group.for_items([&](auto item) {
                 auto at = end + counts[item];
                 for (auto place : own_run(item)) {
                   when(flags[slot_of(place)] != 0, [&] {
                     flags[slot_of(place)] = 0;
                     when(listing, [&] { columns[at] = low + place; });
                     at += 1;
                   });
                 }
               });
               end += found;
               low = group.reduce(beyond, minimum);
             });
  group.single([&] { when(!listing, [&] { offsets[row] = end; }); });
};

}  // namespace

template <class Index>
void collect_long_rows(Place place, View<const Index> rows, const Pattern<Index>& a,
                       const Pattern<Index>& b, View<Index> offsets, View<Index> columns) {
  if (rows.size() == 0) return;
  const std::int64_t items = group_items(place.weft_state()->device, window_items);
  launch(place, launch_config().group_count(rows.size()).group_size(items), collect_by_flags, rows,
         a, b, offsets, columns);
}

#define INSTANTIATE(Index)                                                         \
  template void collect_long_rows(Place, View<const Index>, const Pattern<Index>&, \
                                  const Pattern<Index>&, View<Index>, View<Index>);
WEFT_EACH_INDEX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
