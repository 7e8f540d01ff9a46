#pragma once

// From entries in any order to compressed rows, on the host.

#include <algorithm>
#include <utility>

#include "sparse/host_csr.hpp"

namespace weft::detail {

/// A stable counting sort: entries in row or column order, as most are, come out fully sorted.
/// `for_each(put)` calls `put(row, column, value)` for each entry, and is called twice.
template <class T, class Index, class ForEach>
HostCsr<T, Index> group_by_row(std::int64_t rows, std::int64_t cols, std::int64_t entries,
                               ForEach for_each) {
  HostCsr<T, Index> matrix{rows, cols, large_vector<Index>(rows + 1), large_vector<Index>(entries),
                           large_vector<T>(entries)};
  // Holds each row's count, then its start, and after the scatter its end.
  Index* const next = matrix.row_offsets.data() + 1;
  for_each([&](Index row, Index /*column*/, T /*value*/) { ++next[row]; });
  for (Index row = 0, start = 0; row < rows; ++row) start += std::exchange(next[row], start);
  for_each([&](Index row, Index column, T value) {
    const Index at = next[row]++;
    matrix.columns[at] = column;
    matrix.values[at] = value;
  });
  return matrix;
}

/// The row offsets of entries that are listed row after row.
template <class Index>
std::vector<Index> offsets_of_sorted(std::int64_t rows, const std::vector<Index>& row_of_entry) {
  auto offsets = large_vector<Index>(rows + 1);
  for (Index end = 0; const Index row : row_of_entry) offsets[row + 1] = ++end;
  // An empty row ends where the one before it does.
  for (std::int64_t row = 0; row < rows; ++row)
    offsets[row + 1] = std::max(offsets[row], offsets[row + 1]);
  return offsets;
}

/// Sorts the rows that need it, and closes the gaps that `add(sum, value, row, column)` leaves.
template <class T, class Index, class Add>
void merge_repeats(HostCsr<T, Index>& matrix, Add add) {
  if (columns_ascend(matrix)) return;
  auto& [rows, cols, offsets, columns, values] = matrix;
  // Keyed by column and then by position, so that repeats keep their order.
  using Keyed = std::pair<std::pair<Index, Index>, T>;
  std::vector<Keyed> entries;
  Index begin = 0;
  Index kept = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    const Index end = offsets[row + 1];
    if (!std::is_sorted(columns.begin() + begin, columns.begin() + end)) {
      entries.clear();
      for (Index k = begin; k < end; ++k) entries.push_back({{columns[k], k}, values[k]});
      std::ranges::sort(entries, {}, &Keyed::first);
      for (Index k = begin; k < end; ++k) {
        columns[k] = entries[k - begin].first.first;
        values[k] = entries[k - begin].second;
      }
    }
    for (Index k = begin; k < end; ++k) {
      if (k > begin && columns[k] == columns[kept - 1]) {
        add(values[kept - 1], values[k], row, columns[k]);
      } else {
        columns[kept] = columns[k];
        values[kept++] = values[k];
      }
    }
    offsets[row + 1] = kept;
    begin = end;
  }
  columns.resize(kept);
  values.resize(kept);
}

}  // namespace weft::detail
