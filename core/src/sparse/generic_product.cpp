#include "sparse/generic_product.hpp"

#include "kernel/grid.hpp"
#include "parallel/spans.hpp"
#include "sparse/row_split.hpp"

namespace weft::detail {
namespace {

// With more, the 32 work items that load together would hold too few columns to use all of the 32
// bytes that each gather fetches.
constexpr std::int64_t most_lanes_for_a_block = 8;

/// Runs of entries, each of which gives one sum for each column: the rows, or the pieces of the
/// long ones.
template <class Index>
struct Runs {
  View<const Index> begins;
  View<const Index> ends;
  std::int64_t longest;  // A longer run is left out.
  WEFT_FIELDS(begins, ends, longest)
};

template <class T, class Index>
struct Terms {
  View<const Index> columns;
  View<const T> values;
  RealOf<T> sign;
  WEFT_FIELDS(columns, values, sign)
};

constexpr auto term(auto terms, auto k, auto x, auto j) {
  return with_imaginary_sign(terms.values[k], terms.sign) * packed_element(x, terms.columns[k], j);
}

// One work item for each run and column.
constexpr auto product_by_items = [](auto item, auto runs, auto terms, auto x, auto to) {
  const auto run = packed_row(x, item);
  const auto j = packed_column(x, item);
  const auto first = runs.begins[run];
  const auto last = runs.ends[run];
  when((last - first <= runs.longest) & (j < x.count), [&] {
    auto sum = decltype(to.alpha)();
    for (auto k : range(first, last)) sum += term(terms, k, x, j);
    store_sum(to, run, j, sum);
  });
};

/// A group is sums by lanes, and the groups lie along the last dimension, where devices take the
/// most. `store(run, j, sum)` gets the sum of `load(k, j)` over each run that is not too long, for
/// each column j of x.
constexpr void sum_by_lanes(auto group, auto runs, auto x, auto zero, auto load, auto store) {
  auto sums = per_item(group, zero);
  auto taken = per_item(group, false);
  const auto sum_of = [&](auto item) { return group.index(1) * group.size(0) + item.local(0); };
  group.for_all_items([&](auto item) {
    const auto run = packed_row(x, sum_of(item));
    const auto j = packed_column(x, sum_of(item));
    when((run < runs.begins.size()) & (j < x.count), [&] {
      const auto first = runs.begins[run];
      const auto last = runs.ends[run];
      when(last - first <= runs.longest, [&] {
        taken[item] = item.local(1) == 0;
        for (auto k : range(first + item.local(1), last, group.size(1))) sums[item] += load(k, j);
      });
    });
  });
  group.reduce_lanes(sums, plus);
  group.for_all_items([&](auto item) {
    when(taken[item],
         [&] { store(packed_row(x, sum_of(item)), packed_column(x, sum_of(item)), sums[item]); });
  });
}

// Several lanes for each run, so that a GPU reads it in whole cache lines.
constexpr auto product_by_lanes = [](auto group, auto runs, auto terms, auto x, auto to) {
  sum_by_lanes(
      group, runs, x, decltype(to.alpha)(), [&](auto k, auto j) { return term(terms, k, x, j); },
      [&](auto run, auto j, auto sum) { store_sum(to, run, j, sum); });
};

constexpr auto finish_long_rows = [](auto group, auto runs, auto piece_sums, auto rows, auto x,
                                     auto to) {
  sum_by_lanes(
      group, runs, x, decltype(to.alpha)(), [&](auto k, auto j) { return piece_sums(k, j); },
      [&](auto run, auto j, auto sum) { store_sum(to, rows[run], j, sum); });
};

LaunchConfig<2> lanes_config(Place place, std::int64_t sums, std::int64_t lanes) {
  const DeviceState& device = place.weft_state()->device;
  const std::int64_t at_once =
      lanes == 1 ? 1 : std::max<std::int64_t>(group_items(device, 256) / lanes, 1);
  return launch_config().group_size({at_once, lanes}).group_count({1, divide_up(sums, at_once)});
}

template <class Index>
Runs<Index> runs_between(const Array<Index>& offsets, std::int64_t longest) {
  return {offsets.slice(0, offsets.size() - 1), offsets.slice(1, offsets.size()), longest};
}

/// The product's Y has a row for each run.
template <class T, class Index>
void sum_runs(const CsrProduct<T, Index>& product, const PackedColumns<T>& x,
              const Runs<Index>& runs, std::int64_t lanes) {
  const Terms<T, Index> terms{product.pattern.columns, product.values,
                              RealOf<T>(product.conjugate ? -1 : 1)};
  const std::int64_t sums = product.y.rows() << x.shift;
  if (lanes == 1) {
    parallel_for(product.place, sums, product_by_items, runs, terms, x, product.target());
  } else {
    if (x.count > 1) lanes = std::min(lanes, most_lanes_for_a_block);
    launch(product.place, lanes_config(product.place, sums, lanes), product_by_lanes, runs, terms,
           x, product.target());
  }
}

}  // namespace

template <class T, class Index>
void GenericProduct<T, Index>::multiply(const CsrProduct<T, Index>& product) {
  for_packed_parts(product, [&](const auto& part, const auto& x) { multiply_packed(part, x); });
}

template <class T, class Index>
void GenericProduct<T, Index>::multiply_in_order(const CsrProduct<T, Index>& product) {
  const Runs<Index> rows = runs_between(product.pattern.offsets, INT64_MAX);
  for_packed_parts(product, [&](const auto& part, const auto& x) { sum_runs(part, x, rows, 1); });
}

template <class T, class Index>
void GenericProduct<T, Index>::multiply_packed(const CsrProduct<T, Index>& product,
                                               const PackedColumns<T>& x) {
  const Place place = product.place;
  const RowSplit<Index>& split = row_split_of(place, product.pattern);
  const std::int64_t pieces = split.piece_begins.size();
  // Y is written only once nothing more can run out of memory.
  const View<T> piece_sums = scratch_of(place, piece_sums_, pieces * x.count);
  sum_runs(product, x, runs_between(product.pattern.offsets, split.longest_whole), split.lanes);
  if (pieces == 0) return;

  CsrProduct<T, Index> of_pieces = product;
  of_pieces.alpha = 1;
  of_pieces.beta = 0;
  of_pieces.relaxation.reset();
  of_pieces.y = DenseView<T>(pieces, x.count, piece_sums);
  sum_runs(of_pieces, x, {split.piece_begins, split.piece_ends, INT64_MAX}, split.piece_lanes);
  launch(place, lanes_config(place, split.long_rows.size() << x.shift, split.piece_lanes),
         finish_long_rows, runs_between(split.first_pieces, INT64_MAX),
         DenseView<const T>(of_pieces.y), split.long_rows, x, product.target());
}

#define INSTANTIATE(T, Index) template class GenericProduct<T, Index>;
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
