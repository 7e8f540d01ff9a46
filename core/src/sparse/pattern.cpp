#include "parallel/spans.hpp"
#include "sparse/pattern_tools.hpp"
#include "weft/sparse/arithmetic.hpp"
#include "weft/sparse/coo.hpp"
#include "weft/sparse/scan_rows.hpp"

namespace weft::detail {

// A search for its row starts each item's walk. A GPU's neighbours should read neighbouring memory.
std::int64_t entries_per_item(Place place) {
  return works_in_tiles(place.weft_state()->device) ? 4 : 2048;
}

template <class Index>
SharedPattern<Index> make_pattern(std::int64_t rows, std::int64_t cols, Array<Index> offsets,
                                  Array<Index> columns) {
  return std::make_shared<const Pattern<Index>>(Pattern<Index>{
      rows, cols, std::move(offsets), std::move(columns), std::make_shared<PatternCache<Index>>()});
}

template <class Index>
SharedPattern<Index> keep_pattern(Place place, const SharedPattern<Index>& pattern) {
  const auto is_kept = [&](const Array<Index>& array) {
    const Allocation& memory = *array.weft_address().allocation;
    return memory.exposed() == nullptr &&
           (place.weft_state() == nullptr || &place.weft_state()->device == &memory.device);
  };
  if (is_kept(pattern->offsets) && is_kept(pattern->columns)) return pattern;
  auto copy = make_pattern(pattern->rows, pattern->cols, pattern->offsets.clone(place),
                           pattern->columns.clone(place));
  copy->cache->origin = pattern->cache->origin;
  return copy;
}

template <class Index>
std::int64_t counts_to_offsets(Place place, View<Index> counts) {
  const std::int64_t last = counts.size() - 1;
  fill_bytes(place, counts.slice(last, last + 1).weft_address(), 0, sizeof(Index));
  exclusive_scan(place, counts, counts, plus, 0);
  return read_element<Index>(place, counts, last);
}

template <class Index>
Array<Index> offsets_of_sorted(Place place, View<const Index> sorted, std::int64_t lines) {
  // Each search starts from the last answer, and doubles its step, so it stays in the cache.
  constexpr auto find_offsets = [](auto run, auto length, auto keys, auto to) {
    const auto first = run * length;
    auto at = var(lower_bound(keys, 0, keys.size(), first));
    to[first] = at;
    for (auto line : range(first + 1, weft::min(first + length, to.size()))) {
      auto step = var(run, std::int64_t{16});
      while_loop([&] { return at + step < keys.size() && [&] { return keys[at + step] < line; }; },
                 [&] { step *= 2; });
      at = lower_bound(keys, at, weft::min(at + step, keys.size()), line);
      to[line] = at;
    }
  };
  auto offsets = uninitialized<Index>(place, lines + 1);
  const std::int64_t length = has_few_threads(place) ? 1024 : 1;
  parallel_for(place, lines / length + 1, find_offsets, length, sorted, offsets);
  return offsets;
}

template <class Index>
Array<Index> sequence(Place place, std::int64_t size) {
  auto numbers = uninitialized<Index>(place, size);
  parallel_for(place, size, [](auto i, auto to) { to[i] = i; }, numbers);
  return numbers;
}

template <class Index>
bool same_pattern(Place place, const Pattern<Index>& a, const Pattern<Index>& b) {
  const auto same = [&](const Array<Index>& x, const Array<Index>& y) {
    return parallel_reduce(
               place, x.size(), maximum, 0, [](auto i, auto u, auto v) { return u[i] != v[i]; }, x,
               y) == 0;
  };
  return a.cache->origin == b.cache->origin ||
         (a.rows == b.rows && a.cols == b.cols && a.nnz() == b.nnz() &&
          same(a.offsets, b.offsets) && same(a.columns, b.columns));
}

template <class Index>
Array<Index> entry_rows(Place place, const Pattern<Index>& pattern) {
  auto rows = uninitialized<Index>(place, pattern.nnz());
  for_each_entry(
      place, pattern, [](auto k, auto row, auto /*pattern*/, auto to) { to[k] = row; }, rows);
  return rows;
}

template <class Index>
Array<bool> row_heads(Place place, const Pattern<Index>& pattern) {
  auto heads = uninitialized<bool>(place, pattern.nnz());
  for_each_entry(
      place, pattern, [](auto k, auto row, auto a, auto to) { to[k] = k == a.row_offsets()[row]; },
      heads);
  return heads;
}

template <class Index>
SharedPattern<Index> diagonal_pattern(Place place, std::int64_t size) {
  require_indices_fit<Index>(size, size, size);
  return make_pattern(size, size, sequence<Index>(place, size + 1), sequence<Index>(place, size));
}

#define INSTANTIATE(Index)                                                             \
  template SharedPattern<Index> make_pattern(std::int64_t, std::int64_t, Array<Index>, \
                                             Array<Index>);                            \
  template SharedPattern<Index> keep_pattern(Place, const SharedPattern<Index>&);      \
  template std::int64_t counts_to_offsets(Place, View<Index>);                         \
  template Array<Index> offsets_of_sorted(Place, View<const Index>, std::int64_t);     \
  template Array<Index> sequence(Place, std::int64_t);                                 \
  template bool same_pattern(Place, const Pattern<Index>&, const Pattern<Index>&);     \
  template Array<Index> entry_rows(Place, const Pattern<Index>&);                      \
  template Array<bool> row_heads(Place, const Pattern<Index>&);                        \
  template SharedPattern<Index> diagonal_pattern(Place, std::int64_t);
WEFT_EACH_INDEX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
