#include "sparse/hub_products.hpp"

#include "parallel/spans.hpp"
#include "sparse/transposition.hpp"
#include "weft/parallel/compact.hpp"
#include "weft/sparse/assembly.hpp"

namespace weft::detail {
namespace {

constexpr auto entries_in_row(const auto& pattern, auto row) {
  return cast<std::int64_t>(pattern.row_offsets()[row + 1] - pattern.row_offsets()[row]);
}

/// Which of the runs that begin at `starts` holds a position.
constexpr auto run_holding(const auto& starts, auto position) {
  return lower_bound(starts, 0, starts.size(), position + 1) - 1;
}

constexpr auto measure_listed_row = [](auto r, auto rows, auto a, auto lengths) {
  lengths[r] = entries_in_row(a, rows[r]);
};

// For each of A's entries in the listed rows: its column, and the products that it takes part in.
constexpr auto measure_factor = [](auto e, auto starts, auto rows, auto a, auto b, auto inners,
                                   auto products) {
  const auto r = run_holding(starts, e);
  const auto inner = var(a.columns()[a.row_offsets()[rows[r]] + e - starts[r]]);
  inners[e] = inner;
  products[e] = entries_in_row(b, inner);
};

constexpr auto list_product = [](auto p, auto first, auto first_row, auto row_products,
                                 auto entry_products, auto inners, auto b, auto rows,
                                 auto columns) {
  const auto e = run_holding(entry_products, first + p);
  rows[p] = run_holding(row_products, first + p) - first_row;
  columns[p] = b.columns()[b.row_offsets()[inners[e]] + first + p - entry_products[e]];
};

constexpr auto count_sorted_row = [](auto r, auto rows, auto found, auto counts) {
  counts[rows[r]] = entries_in_row(found, r);
};

constexpr auto place_sorted_column = [](auto k, auto r, auto found, auto rows, auto offsets,
                                        auto columns) {
  columns[offsets[rows[r]] + k - found.row_offsets()[r]] = found.columns()[k];
};

/// B by columns, with the position in B of each entry.
template <class T, class Index>
struct RightFactor {
  View<const Index> offsets;
  View<const Index> rows;
  View<const Index> source;
  View<const T> values;
  WEFT_FIELDS(offsets, rows, source, values)
};

constexpr auto terms_to_walk(const auto& a, const auto& b, auto i, auto j) {
  return weft::min(entries_in_row(a, i), b.offsets[j + 1] - b.offsets[j]);
}

/// Every `step`th of the terms that are walked for entry (i, j), from `first` on.
constexpr auto sum_terms(const auto& a, const auto& b, auto i, auto j, auto first, auto step) {
  auto sum = var(i, scalar_t<decltype(b.values)>());
  const auto walks_row = entries_in_row(a, i) <= b.offsets[j + 1] - b.offsets[j];
  for (auto t : range(first, terms_to_walk(a, b, i, j), step)) {
    auto k = a.row_offsets()[i] + t;
    auto m = b.offsets[j] + t;
    when(walks_row, [&] {
      m = lower_bound(b.rows, b.offsets[j], b.offsets[j + 1] - 1, a.columns()[k]);
    }).otherwise([&] {
      k = lower_bound(a.columns(), a.row_offsets()[i], a.row_offsets()[i + 1] - 1, b.rows[m]);
    });
    when(a.columns()[k] == b.rows[m], [&] { sum += a.values()[k] * b.values[b.source[m]]; });
  }
  return sum;
}

constexpr std::int64_t most_terms_of_an_item = 64;
constexpr std::int64_t items_of_an_entry = 256;

constexpr auto multiply_short_entry = [](auto at, auto i, auto c, auto longest, auto a, auto b,
                                         auto values, auto is_left) {
  const auto j = var(c.columns()[at]);
  const auto is_hub = entries_in_row(a, i) > longest;
  const auto is_long = is_hub && [&] { return terms_to_walk(a, b, i, j) > most_terms_of_an_item; };
  is_left[at] = is_long;
  when(is_hub & !is_long, [&] { values[at] = sum_terms(a, b, i, j, var(i, std::int64_t{0}), 1); });
};

constexpr auto multiply_long_entry = [](auto group, auto entries, auto a, auto b, auto c) {
  const auto at = var(entries[group.index()]);
  const auto i = run_holding(c.row_offsets(), at);
  auto sums = per_item(group, scalar_t<decltype(b.values)>());
  group.for_items([&](auto item) {
    sums[item] = sum_terms(a, b, i, var(c.columns()[at]), item.lane(), group.size());
  });
  const auto sum = group.reduce(sums, plus);
  group.single([&] { c.values()[at] = sum; });
};

constexpr auto row_entries = [](auto row, auto pattern) { return entries_in_row(pattern, row); };
constexpr auto is_marked = [](auto k, auto marks) { return var(marks[k]); };

}  // namespace

template <class Index>
SortedProductRows<Index>::SortedProductRows(Place place, Array<Index> rows, const Pattern<Index>& a,
                                            const Pattern<Index>& b, std::int64_t budget)
    : rows_(std::move(rows)) {
  const std::int64_t count = rows_.size();
  if (count == 0) return;
  auto starts = uninitialized<std::int64_t>(place, count + 1);
  parallel_for(place, count, measure_listed_row, read_only(rows_), a, starts);
  auto inners = uninitialized<Index>(place, counts_to_offsets(place, starts.view()));
  auto entry_products = uninitialized<std::int64_t>(place, inners.size() + 1);
  parallel_for(place, inners.size(), measure_factor, read_only(starts), read_only(rows_), a, b,
               inners, entry_products);
  counts_to_offsets(place, entry_products.view());
  const auto row_products = gathered(place, read_only(entry_products), starts);

  std::vector<std::int64_t> before(count + 1);
  weft::copy(place, row_products, before);
  for (std::int64_t first = 0, end = 0; first < count; first = end) {
    end = std::lower_bound(before.begin() + first + 1, before.end() - 1, before[first] + budget) -
          before.begin();
    auto row_ids = uninitialized<Index>(place, before[end] - before[first]);
    auto columns = uninitialized<Index>(place, row_ids.size());
    parallel_for(place, row_ids.size(), list_product, before[first], first, row_products,
                 read_only(entry_products), read_only(inners), b, row_ids, columns);
    batches_.push_back(
        std::get<0>(Assembly<Index>(place, end - first, b.cols, row_ids, columns).weft_tables()));
  }
}

template <class Index>
void SortedProductRows<Index>::collect(Place place, View<Index> offsets,
                                       View<Index> columns) const {
  std::int64_t first = 0;
  for (const SharedPattern<Index>& found : batches_) {
    const View<const Index> rows = rows_.slice(first, first + found->rows);
    if (columns.size() == 0) {
      parallel_for(place, found->rows, count_sorted_row, rows, *found, offsets);
    } else {
      for_each_entry(place, *found, place_sorted_column, rows, View<const Index>(offsets), columns);
    }
    first += found->rows;
  }
}

template <class T, class Index>
void multiply_hub_rows(Place place, const Csr<T, Index>& a, const Csr<T, Index>& b,
                       Csr<T, Index>& c) {
  const Pattern<Index>& left = *a.weft_pattern();
  const std::int64_t longest = longest_usual_row(left);
  if (left.cols <= longest ||
      parallel_reduce(place, left.rows, maximum, std::int64_t{0}, row_entries, left) <= longest) {
    return;
  }
  const Transposition<Index>& by_columns = transposition_of(place, *b.weft_pattern());
  const RightFactor<T, Index> right{by_columns.pattern->offsets, by_columns.pattern->columns,
                                    by_columns.source, b.values()};
  auto is_left = uninitialized<bool>(place, c.nnz());
  for_each_entry(place, *c.weft_pattern(), multiply_short_entry, longest, a, right, c.values(),
                 is_left);
  const auto entries = compact_indices<Index>(place, c.nnz(), is_marked, read_only(is_left));
  const std::int64_t items = group_items(place.weft_state()->device, items_of_an_entry);
  launch(place, launch_config().group_count(entries.size()).group_size(items), multiply_long_entry,
         entries, a, right, c);
}

#define INSTANTIATE(Index) template class SortedProductRows<Index>;
WEFT_EACH_INDEX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T, Index)                                                        \
  template void multiply_hub_rows(Place, const Csr<T, Index>&, const Csr<T, Index>&, \
                                  Csr<T, Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
