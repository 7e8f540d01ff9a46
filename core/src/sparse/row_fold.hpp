#pragma once

// Sums, maxima and the like along rows, in kernels that give each row one work item. On a GPU a
// hub's row would hold the whole launch up, so groups fold the long rows beforehand, piece by
// piece.

#include "parallel/spans.hpp"
#include "sparse/row_split.hpp"

namespace weft::detail {

/// A kernel's argument for `fold_row`.
template <class R, class Index>
struct RowFold {
  R identity;
  std::int64_t longest_whole;
  View<const Index> long_rows;
  View<const R> totals;
  WEFT_FIELDS(identity, longest_whole, long_rows, totals)
};

constexpr auto is_folded_ahead(const auto& fold, const auto& a, auto row) {
  return a.row_offsets()[row + 1] - a.row_offsets()[row] > fold.longest_whole;
}

constexpr auto total_folded_ahead(const auto& fold, auto row) {
  return fold.totals[lower_bound(fold.long_rows, 0, fold.long_rows.size(), row)];
}

/// Combines `Terms::term(row, k, a, args...)` over a row's entries by `Terms::op`.
template <class Terms>
constexpr auto fold_row(const auto& fold, auto row, const auto& a, const auto&... args) {
  auto total = fold.identity;
  when(is_folded_ahead(fold, a, row), [&] {
    total = total_folded_ahead(fold, row);
  }).otherwise([&] {
    for (auto k : a.row(row)) total = Terms::op(total, Terms::term(row, k, a, args...));
  });
  return total;
}

// A group folds a piece of a long row or, once there are `pieces`, those of one row.
template <class Terms>
struct FoldRun {
  constexpr void operator()(auto group, auto begins, auto ends, auto long_rows, auto first_pieces,
                            auto identity, auto pieces, auto totals, auto... args) const {
    const auto run = group.index();
    const auto row = var(long_rows[lower_bound(first_pieces, 0, long_rows.size(), run + 1) - 1]);
    auto sums = per_item(group, identity);
    group.for_items([&](auto item) {
      for (auto k : range(begins[run] + item.lane(), ends[run], group.size())) {
        when(pieces.size() > 0, [&] {
          sums[item] = Terms::op(var(sums[item]), var(pieces[k]));
        }).otherwise([&] {
          sums[item] = Terms::op(var(sums[item]), Terms::term(cast<std::int64_t>(row), k, args...));
        });
      }
    });
    const auto total = group.reduce(sums, Terms::op);
    group.single([&] { totals[run] = total; });
  }
};

/// Whether some rows are too long for one work item of this device.
template <class Index>
bool has_long_rows(Place place, const Pattern<Index>& pattern) {
  return works_in_tiles(place.weft_state()->device) && pattern.rows > 0 &&
         !row_split_of(place, pattern).long_rows.empty();
}

/// Folds the long rows. It passes to a kernel as a RowFold.
template <class R, class Index = std::int32_t>
class LongRowTotals {
 public:
  /// `args` are those of the terms: the matrix or its pattern, and any others.
  template <class Terms, class... Args>
  LongRowTotals(Place place, const Pattern<Index>& pattern, Terms /*terms*/, R identity,
                const Args&... args)
      : fold_{identity, INT64_MAX} {
    if (!has_long_rows(place, pattern)) return;
    const RowSplit<Index>& split = row_split_of(place, pattern);
    const auto fold_runs = [&](View<const Index> begins, View<const Index> ends,
                               View<const R> pieces) {
      auto totals = uninitialized<R>(place, begins.size());
      launch(place, launch_config().group_count(totals.size()).group_size(split.piece_lanes),
             FoldRun<Terms>(), begins, ends, split.long_rows, split.first_pieces, identity, pieces,
             totals, args...);
      return totals;
    };
    const std::int64_t rows = split.long_rows.size();
    const Array<R> pieces = fold_runs(split.piece_begins, split.piece_ends, {});
    totals_ =
        fold_runs(split.first_pieces.slice(0, rows), split.first_pieces.slice(1, rows + 1), pieces);
    fold_ = {identity, split.longest_whole, split.long_rows, totals_};
  }

  [[nodiscard]] auto weft_argument() const { return to_argument(fold_); }

 private:
  Array<R> totals_;
  RowFold<R, Index> fold_;
};

}  // namespace weft::detail
