#include "partitioned/row_block.hpp"

#include "partitioned/entries.hpp"
#include "weft/sparse/convert.hpp"
#include "weft/sparse/sparse_product.hpp"

namespace weft::detail {
namespace {

constexpr auto combine_offsets = [](auto i, auto a, auto sign, auto b, auto to) {
  to[i] = a[i] + sign * b[i];
};

constexpr auto shift_offset = [](auto i, auto from, auto shift, auto to) {
  to[i] = from[i] + shift;
};

constexpr auto count_own_entries = [](auto row, auto pattern, auto own_columns, auto counts) {
  const auto first = pattern.row_offsets()[row];
  counts[row] =
      lower_bound(pattern.columns(), first, pattern.row_offsets()[row + 1], own_columns) - first;
};

// A joined row is its own entries and then its coupling's, so its offset is the sum of theirs.
constexpr auto join_row = [](auto row, auto own_offsets, auto coupling_offsets, auto own,
                             auto coupling, auto shift, auto all) {
  for (auto k : range(own_offsets[row], own_offsets[row + 1])) {
    all[k + coupling_offsets[row]] = own[k];
  }
  for (auto k : range(coupling_offsets[row], coupling_offsets[row + 1])) {
    all[k + own_offsets[row + 1]] = coupling[k] + shift;
  }
};

constexpr auto split_row = [](auto row, auto own_offsets, auto coupling_offsets, auto own,
                              auto coupling, auto shift, auto all) {
  for (auto k : range(own_offsets[row], own_offsets[row + 1])) {
    own[k] = all[k + coupling_offsets[row]];
  }
  for (auto k : range(coupling_offsets[row], coupling_offsets[row + 1])) {
    coupling[k] = all[k + own_offsets[row + 1]] - shift;
  }
};

constexpr auto renumber_ghost_column = [](auto k, auto from, auto own_columns, auto renumbered,
                                          auto to) {
  to[k] = select(from[k] < own_columns, from[k],
                 [&] { return var(renumbered[from[k] - own_columns]); });
};

constexpr auto conjugate_element = [](auto k, auto values) { values[k] = conj(values[k]); };

Array<std::int32_t> combined_offsets(View<const std::int32_t> a, int sign,
                                     View<const std::int32_t> b) {
  auto offsets = uninitialized<std::int32_t>(a.device(), a.size());
  parallel_for(a.size(), combine_offsets, a, sign, b, offsets);
  return offsets;
}

template <class T>
Csr<T> side_by_side(const Csr<T>& own, const Csr<T>& coupling) {
  const std::int64_t n = own.rows();
  const std::int64_t nnz = own.nnz() + coupling.nnz();
  require_indices_fit<std::int32_t>(n, own.cols() + coupling.cols(), nnz);
  const auto both = [&]<class X>(View<const X> left, View<const X> right, X shift) {
    auto all = uninitialized<X>(own.device(), nnz);
    parallel_for(n, join_row, own.row_offsets(), coupling.row_offsets(), left, right, shift, all);
    return all;
  };
  return {
      make_pattern(n, own.cols() + coupling.cols(),
                   combined_offsets(own.row_offsets(), 1, coupling.row_offsets()),
                   both(own.columns(), coupling.columns(), static_cast<std::int32_t>(own.cols()))),
      both(own.values(), coupling.values(), T())};
}

/// The entries of this rank's rows that others need, with the numbers of their rows and columns.
template <class T>
Parcels<Entry<T>> rows_to_send(const Route& route, const RowBlock<T>& b) {
  const Device device = b.local.device();
  const std::int64_t count = std::ssize(route.sources);
  const Csr<T> selection(
      make_pattern(count, b.local.rows(), sequence<std::int32_t>(device, count + 1),
                   to_device(device, route.sources)),
      to_device(device, std::vector<T>(count, 1)));
  Parcels<Entry<T>> parcels{entries_of(multiply(selection, b.local))};
  auto entry = parcels.items.begin();
  std::int64_t end_row = 0;
  for (const Leg& leg : route.sends) {
    end_row += leg.count;
    const auto first = entry;
    for (; entry != parcels.items.end() && entry->row < end_row; ++entry) {
      entry->row = b.rows.first() + route.sources[entry->row];
      entry->column = b.columns->number_of(entry->column);
    }
    if (entry != first) parcels.legs.push_back({leg.rank, entry - first});
  }
  return parcels;
}

/// `top`'s ghost columns take new places, in the same order.
template <class T>
Csr<T> one_above_other(const Csr<T>& top, std::int64_t own_columns,
                       const std::vector<std::int32_t>& renumbered, const Csr<T>& bottom) {
  const Device device = top.device();
  const std::int64_t rows = top.rows() + bottom.rows();
  const std::int64_t nnz = top.nnz() + bottom.nnz();
  require_indices_fit<std::int32_t>(rows, bottom.cols(), nnz);
  auto offsets = uninitialized<std::int32_t>(device, rows + 1);
  copy(top.row_offsets(), offsets.slice(0, top.rows() + 1));
  parallel_for(bottom.rows() + 1, shift_offset, bottom.row_offsets(), top.nnz(),
               offsets.slice(top.rows(), rows + 1));
  auto columns = uninitialized<std::int32_t>(device, nnz);
  parallel_for(top.nnz(), renumber_ghost_column, top.columns(), own_columns,
               to_device(device, renumbered), columns);
  copy(bottom.columns(), columns.slice(top.nnz(), nnz));
  auto values = uninitialized<T>(device, nnz);
  copy(top.values(), values.slice(0, top.nnz()));
  copy(bottom.values(), values.slice(top.nnz(), nnz));
  return {make_pattern(rows, bottom.cols(), std::move(offsets), std::move(columns)),
          std::move(values)};
}

template <class T>
std::vector<std::int64_t> columns_of(const std::vector<Entry<T>>& entries,
                                     std::vector<std::int64_t> others = {}) {
  for (const Entry<T>& entry : entries) others.push_back(entry.column);
  return others;
}

}  // namespace

SharedPattern<std::int32_t> rows_between(const Pattern<std::int32_t>& pattern, std::int64_t begin,
                                         std::int64_t end, std::int64_t cols) {
  const View<const std::int32_t> given = pattern.offsets.slice(begin, end + 1);
  const std::int64_t first = read_element(Place(), given, 0);
  const std::int64_t last = read_element(Place(), given, end - begin);
  auto offsets = uninitialized<std::int32_t>(given.device(), given.size());
  parallel_for(given.size(), shift_offset, given, -first, offsets.view());
  return make_pattern(end - begin, cols, std::move(offsets),
                      copy_of(pattern.columns.slice(first, last)));
}

template <class T>
RowBlock<T> joined(SplitView<T> matrix) {
  if (matrix.coupling == nullptr) {
    return {sharing_values(matrix.own), matrix.rows(), make_ghosts(Blocks(matrix.own.cols()))};
  }
  return {side_by_side(matrix.own, matrix.coupling->matrix), matrix.rows(),
          matrix.coupling->columns};
}

template <class T>
SplitMatrix<T> split(RowBlock<T> block) {
  if (!block.rows.is_split()) return {std::move(block.local), nullptr};
  const Device device = block.local.device();
  const auto pattern = block.local.weft_pattern();
  const std::int64_t n = pattern->rows;
  const auto width = static_cast<std::int32_t>(block.columns->owners.size());
  auto own_offsets = uninitialized<std::int32_t>(device, n + 1);
  parallel_for(n, count_own_entries, *pattern, width, own_offsets);
  auto own = uninitialized<std::int32_t>(device, counts_to_offsets(device, own_offsets.view()));
  auto coupling_offsets = combined_offsets(pattern->offsets, -1, own_offsets);
  auto coupling = uninitialized<std::int32_t>(device, pattern->nnz() - own.size());
  parallel_for(n, split_row, read_only(own_offsets), read_only(coupling_offsets), own.view(),
               coupling.view(), width, pattern->columns.view());
  // A rank that has given its rows away would otherwise still be sent their ghosts.
  SharedGhosts columns = block.columns;
  if (block.rows.communicator().maximum(n == 0 && columns->size() > 0) != 0) {
    columns = make_ghosts(columns->owners, n == 0 ? std::vector<std::int64_t>() : columns->numbers);
  }
  SplitMatrix<T> matrix(
      with_pattern<T>(device, make_pattern(n, width, std::move(own_offsets), std::move(own))),
      block.rows, columns,
      with_pattern<T>(device, make_pattern(n, columns->size(), std::move(coupling_offsets),
                                           std::move(coupling))));
  split_values(block, matrix);
  return matrix;
}

template <class T>
void split_values(const RowBlock<T>& block, SplitMatrix<T>& matrix) {
  if (!matrix.coupling) return copy(block.local.values(), matrix.own.values());
  Csr<T>& coupling = matrix.coupling->matrix;
  parallel_for(coupling.rows(), split_row, matrix.own.row_offsets(), coupling.row_offsets(),
               matrix.own.values(), coupling.values(), T(), block.local.values());
}

// The transpose's rows for this rank's ghosts go to their owners, and become their coupling.
template <class T>
RowBlock<T> transposed(const RowBlock<T>& block) {
  Csr<T> local = transpose(block.local);
  const Blocks& rows = block.columns->owners;
  if (!rows.is_split()) return {std::move(local), rows, make_ghosts(block.rows)};

  auto entries = entries_of(local, rows.size());
  for (Entry<T>& entry : entries) {
    entry.row = block.columns->number_of(entry.row);
    entry.column += block.rows.first();
  }
  entries = to_row_owners(rows, entries);
  const SharedGhosts columns = make_ghosts(block.rows, columns_of(entries));
  for (Entry<T>& entry : entries) {
    entry.row -= rows.first();
    entry.column = position_in(columns->numbers, entry.column);
  }
  auto own = rows_between(*local.weft_pattern(), 0, rows.size(), local.cols());
  Array<T> own_values(retain(local.values().weft_address()), own->nnz());
  return {side_by_side(Csr<T>(std::move(own), std::move(own_values)),
                       matrix_of(local.device(), rows.size(), columns->size(), std::move(entries))),
          rows, columns};
}

template <class T>
RowBlock<T> adjoint_of(const RowBlock<T>& block) {
  RowBlock<T> adjoint = transposed(block);
  if constexpr (is_complex<T>)
    parallel_for(adjoint.local.nnz(), conjugate_element, adjoint.local.values());
  return adjoint;
}

template <class T>
RowBlock<T> rows_for(const RowBlock<T>& a, const RowBlock<T>& b) {
  if (!b.rows.is_split()) return b.with(sharing_values(b.local));
  auto entries = deliver(b.rows.communicator(), rows_to_send(a.columns->route, b)).items;
  const SharedGhosts columns =
      make_ghosts(b.columns->owners, columns_of(entries, b.columns->numbers));
  for (Entry<T>& entry : entries) {
    entry.row = position_in(a.columns->numbers, entry.row);
    entry.column = columns->local_of(entry.column);
  }
  std::vector<std::int32_t> renumbered;
  for (const std::int64_t number : b.columns->numbers) {
    renumbered.push_back(columns->local_of(number));
  }
  const Csr<T> fetched =
      matrix_of(b.local.device(), a.columns->size(), columns->local_size(), std::move(entries));
  return {one_above_other(b.local, columns->owners.size(), renumbered, fetched), b.rows, columns};
}

template <class T>
RowBlock<T> product(const RowBlock<T>& a, const RowBlock<T>& b) {
  const RowBlock<T> right = rows_for(a, b);
  return {multiply(a.local, right.local), a.rows, right.columns};
}

#define INSTANTIATE(T)                                                   \
  template RowBlock<T> joined(SplitView<T>);                             \
  template SplitMatrix<T> split(RowBlock<T>);                            \
  template RowBlock<T> transposed(const RowBlock<T>&);                   \
  template RowBlock<T> adjoint_of(const RowBlock<T>&);                   \
  template void split_values(const RowBlock<T>&, SplitMatrix<T>&);       \
  template RowBlock<T> rows_for(const RowBlock<T>&, const RowBlock<T>&); \
  template RowBlock<T> product(const RowBlock<T>&, const RowBlock<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
