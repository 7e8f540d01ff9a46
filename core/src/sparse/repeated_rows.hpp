#pragma once

// Most rows of a stencil have the columns of the row before, moved on by one. The rows of one node
// of a vector problem have the same columns. A product's rows then repeat too, and need no search.

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

inline constexpr std::int8_t not_repeated = -1;

/// In a kernel: 0 or 1 if a row's columns are those of the row before plus that number.
constexpr auto shift_of_row(auto row, const auto& pattern) {
  auto shift = var(row, not_repeated);
  const auto first = var(pattern.row_offsets()[row]);
  const auto length = pattern.row_offsets()[row + 1] - first;
  const auto step = [&](auto k) { return pattern.columns()[k] - pattern.columns()[k - length]; };
  const auto is_as_long = [&] { return first - pattern.row_offsets()[row - 1] == length; };
  when(((row > 0) & (length > 0)) && is_as_long && [&] { return (step(first) & ~1) == 0; },
       [&] {
         auto differences = var(first - first);
         for (auto k : range(first, first + length)) differences |= step(k) ^ step(first);
         when(differences == 0, [&] { shift = cast<std::int8_t>(step(first)); });
       });
  return shift;
}

/// The same for a row of A B, from the shifts of B's rows.
constexpr auto shift_of_product_row(auto row, const auto& a, const auto& shifts_in_b) {
  auto shift = shift_of_row(row, a);
  when(shift == 1, [&] {
    auto all_move = var(row, true);
    for (auto k : a.row(row)) all_move = all_move & (shifts_in_b[a.columns()[k]] == 1);
    when(!all_move, [&] { shift = not_repeated; });
  });
  return shift;
}

}  // namespace weft::detail
