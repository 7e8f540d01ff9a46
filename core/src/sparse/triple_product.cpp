#include "sparse/triple_product.hpp"

#include "sparse/column_tables.hpp"

namespace weft::detail {
namespace {

/// One row of a product at a time, for each worker. The sums are 0 between rows.
template <class T>
struct RowTables {
  ColumnTables<std::int32_t> columns;
  View<T, 2> sums;
  WEFT_FIELDS(columns, sums)
};

/// Each worker has `room` of these for its rows.
template <class T>
struct KeptRows {
  std::int64_t room;
  View<std::int32_t> columns;
  View<T> values;
  WEFT_FIELDS(room, columns, values)
};

// The rows that one row takes in lie far apart, and the loops over them are too short for the
// processor to look ahead. `row_of(k)` names one for each k of the range.
template <class Matrix>
constexpr void prefetch_rows([[maybe_unused]] Matrix matrix, [[maybe_unused]] auto places,
                             [[maybe_unused]] auto row_of) {
  if constexpr (is_native<ModeOf<decltype(matrix.values())>>) {
    for (auto k : places) {
      const auto first = matrix.row_offsets()[row_of(k)];
      __builtin_prefetch(matrix.columns().weft_location(first).pointer);
      __builtin_prefetch(matrix.values().weft_location(first).pointer);
    }
  }
}

template <bool are_mostly_known>
constexpr void add_scaled_row(auto worker, auto tables, auto row, auto factor, auto matrix,
                              auto from, auto& count) {
  for (auto k : matrix.row(from)) {
    const auto column = var(matrix.columns()[k]);
    const auto note = [&] { note_column(worker, tables.columns, row, column, count); };
    if constexpr (are_mostly_known) {
      when(tables.columns.last_row(worker, column) != row, note);
    } else {
      note();
    }
    tables.sums(worker, column) += factor * matrix.values()[k];
  }
}

constexpr auto take_sum(auto worker, auto tables, auto column) {
  const auto sum = var(tables.sums(worker, column));
  tables.sums(worker, column) = 0;
  return sum;
}

// A worker that runs out of either allowance gives its remaining rows a count of -1.
constexpr auto multiply_three = [](auto group, auto workers, auto r, auto a, auto p, auto between,
                                   auto result, auto most_between, auto kept, auto counts) {
  group.for_items([&](auto item) {
    const auto worker = item.index();
    auto passed = var(worker, std::int64_t{0});
    auto used = var(worker, std::int64_t{0});
    const auto is_within = [&] { return (passed <= most_between) & (used <= kept.room); };
    for_own_rows(worker, workers, [&](auto row) {
      auto middle = var(row, std::int64_t{0});
      auto count = var(row, std::int64_t{0});
      when(is_within(), [&] {
        for (auto k : r.row(row)) {
          add_scaled_row<false>(worker, between, row, var(r.values()[k]), a, var(r.columns()[k]),
                                middle);
        }
        prefetch_rows(p, range(0, middle),
                      [&](auto k) { return var(between.columns.found(worker, k)); });
        prefetch_rows(a, r.row(weft::min(row + 1, r.rows() - 1)),
                      [&](auto k) { return var(r.columns()[k]); });
        for (auto k : range(0, middle)) {
          const auto column = var(between.columns.found(worker, k));
          add_scaled_row<true>(worker, result, row, take_sum(worker, between, column), p, column,
                               count);
        }
      });
      const auto first = worker * kept.room + used;
      passed += middle;
      used += count;
      counts[row] = select(is_within(), count, -1);
      when(is_within(), [&] {
        write_sorted(worker, result.columns, count, kept.columns, first);
        for (auto k : range(first, first + count)) {
          kept.values[k] = take_sum(worker, result, var(kept.columns[k]));
        }
      });
    });
  });
};

constexpr auto join_kept_rows = [](auto group, auto workers, auto kept, auto offsets, auto columns,
                                   auto values) {
  group.for_items([&](auto item) {
    auto from = item.index() * kept.room;
    for_own_rows(item.index(), workers, [&](auto row) {
      for (auto k : range(offsets[row], offsets[row + 1])) {
        columns[k] = kept.columns[from];
        values[k] = kept.values[from];
        from += 1;
      }
    });
  });
};

template <class T>
struct RowStorage {
  RowStorage(Place place, const Workers& workers, std::int64_t cols)
      : columns(place, workers, cols, cols),
        sums(zeros<T>(place, workers.count * cols)),
        tables{columns.fresh(), sums.reshape({workers.count, cols})} {}

  ColumnStorage<std::int32_t> columns;
  Array<T> sums;
  RowTables<T> tables;
};

}  // namespace

template <class T>
std::optional<Csr<T>> triple_product(const Csr<T>& r, const Csr<T>& a, const Csr<T>& p,
                                     std::int64_t most_between, std::int64_t most_entries) {
  const Place place = place_of(Place(), a);
  const std::int64_t rows = r.rows();
  auto offsets = zeros<std::int32_t>(place, rows + 1);
  if (rows == 0) {
    return with_pattern<T>(place, make_pattern(0, p.cols(), std::move(offsets),
                                               uninitialized<std::int32_t>(place, 0)));
  }
  const WorkerPlan plan(place, *r.weft_pattern(), *a.weft_pattern(), 2 * p.nnz());
  const std::int64_t slots = 3 * (a.cols() + p.cols()) + 1;
  if (!plan.affords(slots)) return {};

  const Workers workers = plan.workers(slots);
  const std::int64_t room = std::min<std::int64_t>(most_entries, INT32_MAX) / workers.count;
  auto kept_columns = uninitialized<std::int32_t>(place, workers.count * room);
  auto kept_values = uninitialized<T>(place, workers.count * room);
  const KeptRows<T> kept{room, kept_columns, kept_values};
  plan.launch(workers, multiply_three, r, a, p, RowStorage<T>(place, workers, a.cols()).tables,
              RowStorage<T>(place, workers, p.cols()).tables, most_between / workers.count, kept,
              offsets);
  const auto count_of = [](auto row, auto counts) { return counts[row]; };
  if (parallel_reduce(place, rows, minimum, 0, count_of, offsets) < 0) return {};

  auto columns = uninitialized<std::int32_t>(place, counts_to_offsets(place, offsets.view()));
  auto values = uninitialized<T>(place, columns.size());
  plan.launch(workers, join_kept_rows, kept, read_only(offsets), columns, values);
  return Csr<T>(make_pattern(rows, p.cols(), std::move(offsets), std::move(columns)),
                std::move(values));
}

#define INSTANTIATE(T)                                                                       \
  template std::optional<Csr<T>> triple_product(const Csr<T>&, const Csr<T>&, const Csr<T>&, \
                                                std::int64_t, std::int64_t);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
