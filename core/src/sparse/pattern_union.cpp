// The library's side of a broadcast: the union of patterns, and the check that zeros stay zeros.

#include "sparse/row_merge.hpp"
#include "sparse/transposition.hpp"
#include "weft/parallel/reduce_elements.hpp"
#include "weft/sparse/broadcast.hpp"

namespace weft::detail {
namespace {

constexpr auto first_not_below(auto pattern, auto row, auto column) {
  return lower_bound(pattern.columns(), pattern.row_offsets()[row], pattern.row_offsets()[row + 1],
                     column);
}

constexpr auto mark_added = [](auto k, auto row, auto b, auto a, auto marks) {
  marks[k] = a.find(row, b.columns()[k]) < 0;
};

// An entry's position is the number of A's entries before it, and of those that only B has.
constexpr auto place_own = [](auto k, auto row, auto a, auto b, auto added_before, auto columns) {
  columns[k + added_before[first_not_below(b, row, a.columns()[k])]] = a.columns()[k];
};

constexpr auto place_added = [](auto k, auto row, auto b, auto a, auto added_before, auto columns) {
  when(added_before[k + 1] != added_before[k], [&] {
    columns[first_not_below(a, row, b.columns()[k]) + added_before[k]] = b.columns()[k];
  });
};

constexpr auto place_row = [](auto row, auto a, auto b, auto added_before, auto offsets) {
  offsets[row] = a.row_offsets()[row] + added_before[b.row_offsets()[row]];
};

constexpr auto spread_value = [](auto k, auto row, auto own, auto values, auto over, auto to) {
  to[first_not_below(over, row, own.columns()[k])] = values[k];
};

constexpr auto count_merged = [](auto row, auto a, auto b, auto counts) {
  auto count = var(row, scalar_t<decltype(counts)>());
  merge_row(a, b, row, [&](const auto&...) { count += 1; });
  counts[row] = count;
};

constexpr auto list_merged = [](auto row, auto a, auto b, auto offsets, auto columns) {
  auto at = var(offsets[row]);
  merge_row(a, b, row, [&](const auto& column, const auto&...) { columns[at++] = column; });
};

constexpr auto spread_row = [](auto row, auto own, auto values, auto over, auto to) {
  auto from = var(own.row_offsets()[row]);
  const auto end = var(own.row_offsets()[row + 1]);
  for (auto k : range(over.row_offsets()[row], over.row_offsets()[row + 1])) {
    const auto readable = weft::min(from, own.nnz() - 1);
    const auto is_own = (from < end) & (own.columns()[readable] == over.columns()[k]);
    to[k] = kept_or_zero(row, is_own, values[readable]);
    from += is_own;
  }
};

// Without offsets, every line counts as having a gap.
constexpr auto marked_gap = [](auto line, auto marks, auto offsets, auto width) {
  const auto has_gap =
      offsets.size() == 0 || [&] { return offsets[line + 1] - offsets[line] < width; };
  return select(marks[line] & has_gap, line, marks.size());
};

}  // namespace

template <class Index>
std::pair<Array<Index>, std::int64_t> united_offsets(Place place, const Pattern<Index>& a,
                                                     const Pattern<Index>& b) {
  auto offsets = uninitialized<Index>(place, a.rows + 1);
  parallel_for(place, a.rows, count_merged, a, b, offsets);
  if (a.nnz() + b.nnz() > std::numeric_limits<Index>::max()) {
    require_indices_fit<Index>(a.rows, a.cols, sum(place, offsets.slice(0, a.rows)));
  }
  const std::int64_t nnz = counts_to_offsets(place, offsets.view());
  return {std::move(offsets), nnz};
}

template <class Index>
SharedPattern<Index> united(Place place, const char* caller, const SharedPattern<Index>& a,
                            const SharedPattern<Index>& b) {
  if (a->rows != b->rows || a->cols != b->cols) {
    refuse_call(caller, "the shapes " + shape_text(*a) + " and " + shape_text(*b) + " must agree");
  }
  if (a->cache->origin == b->cache->origin) return a;
  if (has_few_threads(place)) {
    auto [offsets, nnz] = united_offsets(place, *a, *b);
    if (nnz == a->nnz()) return a;
    if (nnz == b->nnz()) return b;
    auto columns = uninitialized<Index>(place, nnz);
    parallel_for(place, a->rows, list_merged, *a, *b, read_only(offsets), columns);
    return make_pattern(a->rows, a->cols, std::move(offsets), std::move(columns));
  }
  auto marks = uninitialized<Index>(place, b->nnz() + 1);
  for_each_entry(place, *b, mark_added, *a, marks);
  const std::int64_t nnz = a->nnz() + counts_to_offsets(place, marks.view());
  if (nnz == a->nnz()) return a;
  if (nnz == b->nnz()) return b;
  require_indices_fit<Index>(a->rows, a->cols, nnz);

  const View<const Index> added_before = marks;
  auto offsets = uninitialized<Index>(place, a->rows + 1);
  auto columns = uninitialized<Index>(place, nnz);
  parallel_for(place, offsets.size(), place_row, *a, *b, added_before, offsets);
  for_each_entry(place, *a, place_own, *b, added_before, columns);
  for_each_entry(place, *b, place_added, *a, added_before, columns);
  return make_pattern(a->rows, a->cols, std::move(offsets), std::move(columns));
}

template <class T, class Index>
Array<T> spread_values(Place place, const Csr<T, Index>& matrix, const Pattern<Index>& over) {
  if (matrix.nnz() == over.nnz()) return {};
  if (has_few_threads(place) && matrix.nnz() > 0) {
    auto values = uninitialized<T>(place, over.nnz());
    parallel_for(place, over.rows, spread_row, *matrix.weft_pattern(), matrix.values(), over,
                 values);
    return values;
  }
  auto values = zeros<T>(place, over.nnz());
  for_each_entry(place, *matrix.weft_pattern(), spread_value, matrix.values(), over, values);
  return values;
}

void require_line_vector(const char* caller, std::int64_t rows, std::int64_t cols, Axis axis,
                         std::int64_t size) {
  if (size == (axis == Axis::rows ? rows : cols)) return;
  refuse_call(caller, "a vector of " + std::to_string(size) +
                          " elements does not have one for each " +
                          (axis == Axis::rows ? "row" : "column") + " of a " +
                          shape_text(rows, cols) + " matrix");
}

template <class Index>
void require_zeros_kept(Place place, const Pattern<Index>& pattern, Axis axis,
                        View<const bool> marks) {
  if (pattern.cols == 0 || pattern.nnz() / pattern.cols == pattern.rows) return;
  const auto first_gap = [&](View<const Index> offsets, std::int64_t width) {
    return parallel_reduce(place, marks.size(), minimum, marks.size(), marked_gap, marks, offsets,
                           width);
  };
  std::int64_t line =
      first_gap(axis == Axis::rows ? pattern.offsets.view() : View<const Index>(), pattern.cols);
  if (line < marks.size() && axis == Axis::columns) {
    line = first_gap(transposition_of(place, pattern).pattern->offsets, pattern.rows);
  }
  if (line == marks.size()) return;
  const std::string where =
      axis == Axis::none ? ""
                         : (axis == Axis::rows ? " in row " : " in column ") + std::to_string(line);
  refuse_call("broadcast", "the function does not give 0 for the elements that are not stored" +
                               where +
                               ", so the result would not be sparse: use broadcast_stored to "
                               "change only the stored ones, or to_dense");
}

#define INSTANTIATE(Index)                                                                    \
  template std::pair<Array<Index>, std::int64_t> united_offsets(Place, const Pattern<Index>&, \
                                                                const Pattern<Index>&);       \
  template SharedPattern<Index> united(Place, const char*, const SharedPattern<Index>&,       \
                                       const SharedPattern<Index>&);                          \
  template void require_zeros_kept(Place, const Pattern<Index>&, Axis, View<const bool>);
WEFT_EACH_INDEX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T, Index) \
  template Array<T> spread_values(Place, const Csr<T, Index>&, const Pattern<Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
