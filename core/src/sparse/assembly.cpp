#include "weft/sparse/assembly.hpp"

#include <bit>

#include "sparse/elimination.hpp"
#include "weft/parallel/sort.hpp"

namespace weft {
namespace {

constexpr auto list_row = [](auto row, auto offsets, auto rows) {
  for (auto k : range(offsets[row], offsets[row + 1])) rows[k] = row;
};

constexpr auto comes_too_late = [](auto k, auto rows, auto cols) {
  return (rows[k + 1] < rows[k]) | ((rows[k + 1] == rows[k]) & (cols[k + 1] < cols[k]));
};

constexpr auto mark_new_position = [](auto k, auto rows, auto cols, auto marks) {
  const auto before = weft::max(k - 1, 0);
  marks[k] = (k == 0) | (rows[k] != rows[before]) | (cols[k] != cols[before]);
};

// `entries` counts the positions before each triplet. The item past the last ends the last entry.
constexpr auto start_entry = [](auto k, auto entries, auto cols, auto columns, auto starts) {
  const auto entry = entries[k];
  when(k == cols.size(), [&] { starts[entry] = k; }).otherwise([&] {
    when(entries[k + 1] != entry, [&] {
      starts[entry] = k;
      columns[entry] = cols[k];
    });
  });
};

constexpr auto sum_triplets = [](auto entry, auto starts, auto order, auto triplets, auto values) {
  const auto first = starts[entry];
  auto sum = var(triplets[order[first]]);
  for (auto k : range(first + 1, starts[entry + 1])) sum += triplets[order[k]];
  values[entry] = sum;
};

constexpr auto pack_position = [](auto k, auto col_bits, auto rows, auto cols, auto keys) {
  keys[k] = (cast<std::uint64_t>(rows[k]) << col_bits) | cast<std::uint64_t>(cols[k]);
};

constexpr auto unpack_position = [](auto k, auto col_bits, auto keys, auto rows, auto cols) {
  const auto row = keys[k] >> col_bits;
  rows[k] = row;
  cols[k] = keys[k] - (row << col_bits);
};

/// Sorts both lists by row and then by column, and returns where each triplet was.
template <class Index>
Array<Index> sort_triplets(Place place, std::uint64_t height, std::uint64_t width,
                           Array<Index>& rows, Array<Index>& cols) {
  using detail::read_only;
  auto order = detail::sequence<Index>(place, rows.size());
  const std::int64_t pairs = std::max<std::int64_t>(rows.size() - 1, 0);
  if (parallel_reduce(place, pairs, maximum, 0, comes_too_late, read_only(rows), read_only(cols)) ==
      0) {
    return order;
  }
  const auto col_bits = std::bit_width(width - 1);
  if (std::bit_width(height - 1) + col_bits <= 64) {
    auto keys = uninitialized<std::uint64_t>(place, rows.size());
    parallel_for(place, keys.size(), pack_position, col_bits, read_only(rows), read_only(cols),
                 keys);
    sort_by_key(place, keys, order);
    parallel_for(place, keys.size(), unpack_position, col_bits, read_only(keys), rows, cols);
    return order;
  }
  sort_by_key(place, cols.clone(place), order);
  rows = detail::gathered(place, read_only(rows), order);
  sort_by_key(place, rows, order);
  cols = detail::gathered(place, read_only(cols), order);
  return order;
}

}  // namespace

template <class Index>
Assembly<Index> Assembly<Index>::weft_analyse(Place place, const char* caller, std::int64_t rows,
                                              std::int64_t cols, const detail::IndexList& row_ids,
                                              const detail::IndexList& col_ids, bool by_columns) {
  using namespace detail;
  const std::int64_t count = row_ids.region.size;
  require_same_size(caller, count, col_ids.region.size);
  require_indices_fit<Index>(rows, cols, count);
  auto sorted_rows = checked_indices<Index>(place, caller, row_ids, rows, "row");
  auto sorted_cols = checked_indices<Index>(place, caller, col_ids, cols, "column");
  if (by_columns) {
    require_indices_fit<Index>(cols, rows, count);
    std::swap(rows, cols);
    std::swap(sorted_rows, sorted_cols);
  }
  Assembly assembly;
  assembly.order_ = sort_triplets(place, rows, cols, sorted_rows, sorted_cols);

  auto entries = uninitialized<Index>(place, count + 1);
  parallel_for(place, count, mark_new_position, read_only(sorted_rows), read_only(sorted_cols),
               entries);
  const std::int64_t nnz = counts_to_offsets(place, entries.view());
  auto offsets =
      gathered(place, read_only(entries),
               offsets_of_sorted(place, read_only(std::exchange(sorted_rows, {})), rows));
  auto columns = uninitialized<Index>(place, nnz);
  assembly.starts_ = uninitialized<Index>(place, nnz + 1);
  parallel_for(place, count + 1, start_entry, read_only(entries), read_only(sorted_cols), columns,
               assembly.starts_);
  assembly.pattern_ = make_pattern(rows, cols, std::move(offsets), std::move(columns));
  return assembly;
}

template <class Index>
Assembly<Index> Assembly<Index>::from_row_offsets(Dim rows, Dim cols, View<const Index> row_offsets,
                                                  View<const Index> columns) {
  detail::check_compressed(rows.value, cols.value, row_offsets, columns, columns.size(), {});
  return weft_from_checked(rows.value, cols.value, row_offsets, columns);
}

template <class Index>
Assembly<Index> Assembly<Index>::weft_from_checked(std::int64_t rows, std::int64_t cols,
                                                   View<const Index> row_offsets,
                                                   View<const Index> columns) {
  auto row_ids = uninitialized<Index>(row_offsets.device(), columns.size());
  parallel_for(rows, list_row, row_offsets, row_ids);
  return {rows, cols, row_ids, columns};
}

template <class Index>
const detail::SharedPattern<Index>& Assembly<Index>::pattern() const {
  if (!pattern_) detail::refuse_call("Assembly", "it has no triplets' positions: assign it some");
  return pattern_;
}

template <class Index>
template <class T>
void Assembly<Index>::refill(Place place, Csr<T, Index>& target,
                             std::type_identity_t<View<const T>> values) const {
  using namespace detail;
  place = place_of(place, {order_.weft_address(), values.weft_address()});
  require_pattern(place, "refill", "the matrix", *target.weft_pattern(), *pattern());
  if (values.size() != triplets()) {
    refuse_call("Assembly", "there are " + std::to_string(triplets()) + " triplets but " +
                                std::to_string(values.size()) + " values");
  }
  if (views_overlap(values, target.values())) {
    refuse_call("refill", "the triplets' values overlap the matrix: give them their own array");
  }
  parallel_for(place, target.nnz(), sum_triplets, starts_, order_, values, target.values());
  forget_elimination(target);
}

template class Assembly<std::int32_t>;
template class Assembly<std::int64_t>;

#define INSTANTIATE(T, Index) \
  template WEFT_API void Assembly<Index>::refill(Place, Csr<T, Index>&, View<const T>) const;
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
