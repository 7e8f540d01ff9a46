#pragma once

// On a CPU, the kernels that count and then list the columns of A B, with a slot for every column.

#include "sparse/column_tables.hpp"
#include "sparse/repeated_rows.hpp"

namespace weft::detail {

/// Gives their count.
constexpr auto find_columns(auto worker, auto tables, auto a, auto b, auto row) {
  auto count = var(row, std::int64_t{0});
  for (auto k : a.row(row)) {
    for (auto m : b.row(a.columns()[k]))
      note_column(worker, tables, row, var(b.columns()[m]), count);
  }
  return count;
}

inline constexpr auto find_shifts = [](auto group, auto workers, auto pattern, auto shifts) {
  group.for_items([&](auto item) {
    for_own_rows(item.index(), workers,
                 [&](auto row) { shifts[row] = shift_of_row(row, pattern); });
  });
};

// Counts each row's columns. A worker also keeps them, while it has `room`. A row repeats only one
// that the same worker has just done.
inline constexpr auto count_and_keep = [](auto group, auto workers, auto tables, auto a, auto b,
                                          auto shifts_in_b, auto room, auto kept, auto shifts,
                                          auto counts) {
  group.for_items([&](auto item) {
    const auto worker = item.index();
    auto used = var(worker, std::int64_t{0});
    for_own_rows(worker, workers, [&](auto row) {
      auto shift = var(row, not_repeated);
      when(row % workers.block > 0, [&] { shift = shift_of_product_row(row, a, shifts_in_b); });
      shifts[row] = shift;
      when(shift != not_repeated, [&] { counts[row] = counts[row - 1]; }).otherwise([&] {
        const auto count = find_columns(worker, tables, a, b, row);
        counts[row] = count;
        when(used + count <= room, [&] {
          write_sorted(worker, tables, count, kept, worker * room + used);
          used += count;
        });
      });
    });
  });
};

inline constexpr auto list_columns = [](auto group, auto workers, auto tables, auto a, auto b,
                                        auto room, auto kept, auto shifts, auto offsets,
                                        auto columns) {
  group.for_items([&](auto item) {
    const auto worker = item.index();
    auto used = var(worker, std::int64_t{0});
    for_own_rows(worker, workers, [&](auto row) {
      const auto first = cast<std::int64_t>(offsets[row]);
      const auto count = offsets[row + 1] - first;
      const auto shift = var(shifts[row]);
      when(shift != not_repeated, [&] {
        for (auto k : range(first, first + count)) columns[k] = columns[k - count] + shift;
      }).otherwise([&] {
        when(used + count <= room, [&] {
          for (auto k : range(0, count)) columns[first + k] = kept[worker * room + used + k];
          used += count;
        }).otherwise([&] {
          write_sorted(worker, tables, find_columns(worker, tables, a, b, row), columns, first);
        });
      });
    });
  });
};

}  // namespace weft::detail
