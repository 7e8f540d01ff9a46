#pragma once

// On a few threads, two patterns are united by walking each pair of rows side by side. A GPU
// searches for each entry instead, since a work item would be too slow for a long row.

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

/// In a kernel, `select(is_kept, value, 0)`. For floating values a CPU would branch on that.
constexpr auto kept_or_zero(const auto& anchor, const auto& is_kept, const auto& value) {
  auto both = local<2>(anchor, TypeOf<std::remove_cvref_t<decltype(value)>>());
  both[1] = value;
  return var(both[cast<int>(is_kept)]);
}

/// In a kernel, calls `visit(column, k_a, in_a, k_b, in_b)` for each column that either row has.
/// Both positions can always be read, if both patterns have entries. It does not branch on the
/// columns, which no processor could predict.
constexpr void merge_row(const auto& a, const auto& b, const auto& row, const auto& visit) {
  auto k_a = var(a.row_offsets()[row]);
  auto k_b = var(b.row_offsets()[row]);
  const auto end_a = var(a.row_offsets()[row + 1]);
  const auto end_b = var(b.row_offsets()[row + 1]);
  while_loop([&] { return (k_a < end_a) & (k_b < end_b); },
             [&] {
               const auto column_a = var(a.columns()[k_a]);
               const auto column_b = var(b.columns()[k_b]);
               const auto in_a = column_a <= column_b;
               const auto in_b = column_b <= column_a;
               visit(weft::min(column_a, column_b), k_a, in_a, k_b, in_b);
               k_a += in_a;
               k_b += in_b;
             });
  for (auto k : range(k_a, end_a)) visit(a.columns()[k], k, true, 0, false);
  for (auto k : range(k_b, end_b)) visit(b.columns()[k], 0, false, k, true);
}

/// The row offsets of the union, and its number of entries, which must fit an Index.
template <class Index>
std::pair<Array<Index>, std::int64_t> united_offsets(Place place, const Pattern<Index>& a,
                                                     const Pattern<Index>& b);

}  // namespace weft::detail
