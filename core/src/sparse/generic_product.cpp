#include "sparse/generic_product.hpp"

#include "kernel/grid.hpp"
#include "parallel/spans.hpp"
#include "sparse/row_split.hpp"
#include "sparse/transposition.hpp"

namespace weft::detail {
namespace {

/// Runs of entries, each of which gives one sum: the rows, or the pieces of the long ones.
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

constexpr auto term(auto terms, auto k, auto x) {
  return with_imaginary_sign(terms.values[k], terms.sign) * x[terms.columns[k]];
}

// One work item for each run.
constexpr auto product_by_items = [](auto run, auto runs, auto terms, auto x, auto alpha, auto beta,
                                     auto y) {
  const auto first = runs.begins[run];
  const auto last = runs.ends[run];
  when(last - first <= runs.longest, [&] {
    auto sum = decltype(alpha)();
    for (auto k : range(first, last)) sum += term(terms, k, x);
    store_product(y, run, alpha * sum, beta);
  });
};

/// A group is runs by lanes, and the groups lie along the last dimension, where devices take the
/// most. `store(run, sum)` gets the sum of `load(k)` over each run that is not too long.
constexpr void sum_by_lanes(auto group, auto runs, auto zero, auto load, auto store) {
  auto sums = per_item(group, zero);
  auto taken = per_item(group, false);
  const auto run_of = [&](auto item) { return group.index(1) * group.size(0) + item.local(0); };
  group.for_all_items([&](auto item) {
    when(run_of(item) < runs.begins.size(), [&] {
      const auto first = runs.begins[run_of(item)];
      const auto last = runs.ends[run_of(item)];
      when(last - first <= runs.longest, [&] {
        taken[item] = item.local(1) == 0;
        for (auto k : range(first + item.local(1), last, group.size(1))) sums[item] += load(k);
      });
    });
  });
  group.reduce_lanes(sums, plus);
  group.for_all_items(
      [&](auto item) { when(taken[item], [&] { store(run_of(item), sums[item]); }); });
}

// Several lanes for each run, so that a GPU reads it in whole cache lines.
constexpr auto product_by_lanes = [](auto group, auto runs, auto terms, auto x, auto alpha,
                                     auto beta, auto y) {
  sum_by_lanes(
      group, runs, decltype(alpha)(), [&](auto k) { return term(terms, k, x); },
      [&](auto run, auto sum) { store_product(y, run, alpha * sum, beta); });
};

constexpr auto finish_long_rows = [](auto group, auto runs, auto piece_sums, auto rows, auto alpha,
                                     auto beta, auto y) {
  sum_by_lanes(
      group, runs, decltype(alpha)(), [&](auto k) { return piece_sums[k]; },
      [&](auto run, auto sum) { store_product(y, rows[run], alpha * sum, beta); });
};

constexpr int columns_in_a_pass = 4;

// Reads a row once for several columns of X.
constexpr auto product_with_columns = [](auto row, auto offsets, auto terms, auto x, auto x_stride,
                                         auto alpha, auto beta, auto y, auto y_stride) {
  std::array<decltype(alpha), columns_in_a_pass> sums{};
  for (auto k : range(offsets[row], offsets[row + 1])) {
    const auto value = with_imaginary_sign(terms.values[k], terms.sign);
    const auto column = terms.columns[k];
    for (int j = 0; j < columns_in_a_pass; ++j) sums[j] += value * x[j * x_stride + column];
  }
  for (int j = 0; j < columns_in_a_pass; ++j) {
    store_product(y, j * y_stride + row, alpha * sums[j], beta);
  }
};

LaunchConfig<2> lanes_config(Place place, std::int64_t runs, std::int64_t lanes) {
  const DeviceState& device = place.weft_state()->device;
  const std::int64_t at_once =
      lanes == 1 ? 1 : std::max<std::int64_t>(group_items(device, 256) / lanes, 1);
  return launch_config().group_size({at_once, lanes}).group_count({1, divide_up(runs, at_once)});
}

template <class Index>
Runs<Index> runs_between(const Array<Index>& offsets, std::int64_t longest) {
  return {offsets.slice(0, offsets.size() - 1), offsets.slice(1, offsets.size()), longest};
}

}  // namespace

template <class T, class Index>
void GenericProduct<T, Index>::vector(View<const T> x, View<T> y) const {
  const RowSplit<Index>& split = row_split_of(place, pattern);
  const Terms<T, Index> terms{pattern.columns, values, RealOf<T>(conjugate ? -1 : 1)};
  const auto sum = [&](const Runs<Index>& runs, std::int64_t lanes, T factor, T kept, View<T> to) {
    if (lanes == 1) {
      parallel_for(place, to.size(), product_by_items, runs, terms, x, factor, kept, to);
    } else {
      launch(place, lanes_config(place, to.size(), lanes), product_by_lanes, runs, terms, x, factor,
             kept, to);
    }
  };
  sum(runs_between(pattern.offsets, split.longest_whole), split.lanes, alpha, beta, y);
  if (split.long_rows.empty()) return;

  if (piece_sums.empty()) piece_sums = uninitialized<T>(place, split.piece_begins.size());
  sum({split.piece_begins, split.piece_ends, INT64_MAX}, split.piece_lanes, 1, 0, piece_sums);
  launch(place, lanes_config(place, split.long_rows.size(), split.piece_lanes), finish_long_rows,
         runs_between(split.first_pieces, INT64_MAX), read_only(piece_sums), split.long_rows, alpha,
         beta, y);
}

template <class T, class Index>
void GenericProduct<T, Index>::vector_by_rows(View<const T> x, View<T> y) const {
  const Runs<Index> rows = runs_between(pattern.offsets, INT64_MAX);
  const Terms<T, Index> terms{pattern.columns, values, RealOf<T>(conjugate ? -1 : 1)};
  parallel_for(place, y.size(), product_by_items, rows, terms, x, alpha, beta, y);
}

template <class T, class Index>
void GenericProduct<T, Index>::dense(DenseView<const T> x, DenseView<T> y) const {
  const RowSplit<Index>& split = row_split_of(place, pattern);
  const Terms<T, Index> terms{pattern.columns, values, RealOf<T>(conjugate ? -1 : 1)};
  std::int64_t j = 0;
  if (split.lanes == 1 && split.long_rows.empty() && x.rows() > 0) {
    const auto from_column = [&](auto& matrix) {
      return matrix.values().slice(j * matrix.leading_dimension(), matrix.values().size());
    };
    for (; j + columns_in_a_pass <= x.cols(); j += columns_in_a_pass) {
      parallel_for(place, y.rows(), product_with_columns, pattern.offsets, terms, from_column(x),
                   x.leading_dimension(), alpha, beta, from_column(y), y.leading_dimension());
    }
  }
  for (; j < x.cols(); ++j) vector(x.column(j), y.column(j));
}

#define INSTANTIATE(T, Index) template struct GenericProduct<T, Index>;
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
