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

/// One row of R A at a time, for each worker. It spans many columns, so its entries lie side by
/// side in the order in which they came, which keeps them in the cache.
template <class T>
struct MiddleRows {
  View<std::int32_t, 2> places;  ///< Of each column among the entries; -1 between rows.
  View<std::int32_t, 2> columns;
  View<T, 2> sums;
  WEFT_FIELDS(places, columns, sums)
};

// The rows that one row takes in lie far apart, and the loops over them are too short for the
// processor to look ahead. g++ would drop a call that does nothing else.
template <class Matrix>
[[gnu::always_inline]] constexpr void prefetch_row([[maybe_unused]] Matrix matrix,
                                                   [[maybe_unused]] auto row) {
  if constexpr (is_native<ModeOf<decltype(matrix.values())>>) {
    const auto first = matrix.row_offsets()[row];
    const auto last = matrix.row_offsets()[row + 1];
    __builtin_prefetch(matrix.columns().weft_location(first).pointer);
    __builtin_prefetch(matrix.values().weft_location(first).pointer);
    __builtin_prefetch(matrix.values().weft_location(last).pointer);
  }
}

/// Gives the number of its entries.
constexpr auto form_middle_row(auto worker, auto row, auto r, auto a, auto middle) {
  constexpr int ahead = 24;
  auto count = var(row, std::int64_t{0});
  for (auto k : r.row(row)) {
    prefetch_row(a, var(r.columns()[weft::min(k + ahead, r.nnz() - 1)]));
    const auto factor = var(r.values()[k]);
    for (auto m : a.row(var(r.columns()[k]))) {
      const auto column = var(a.columns()[m]);
      const auto place = var(middle.places(worker, column));
      const auto term = factor * a.values()[m];
      when(place >= 0, [&] { middle.sums(worker, place) += term; }).otherwise([&] {
        middle.places(worker, column) = count;
        middle.columns(worker, count) = column;
        middle.sums(worker, count) = term;
        count += 1;
      });
    }
  }
  return count;
}

constexpr void add_scaled_row(auto worker, auto tables, auto row, auto factor, auto matrix,
                              auto from, auto& count) {
  for (auto k : matrix.row(from)) {
    const auto column = var(matrix.columns()[k]);
    when(tables.columns.last_row(worker, column) != row,
         [&] { note_column(worker, tables.columns, row, column, count); });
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
        middle = form_middle_row(worker, row, r, a, between);
        if constexpr (is_native<ModeOf<decltype(row)>>) {
          for (auto k : range(0, middle)) prefetch_row(p, var(between.columns(worker, k)));
        }
        for (auto k : range(0, middle)) {
          const auto column = var(between.columns(worker, k));
          between.places(worker, column) = -1;
          add_scaled_row(worker, result, row, var(between.sums(worker, k)), p, column, count);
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

template <class T>
struct MiddleStorage {
  MiddleStorage(Place place, const Workers& workers, std::int64_t cols)
      : places(full<std::int32_t>(place, workers.count * cols, -1)),
        columns(uninitialized<std::int32_t>(place, workers.count * cols)),
        sums(uninitialized<T>(place, workers.count * cols)),
        rows{places.reshape({workers.count, cols}), columns.reshape({workers.count, cols}),
             sums.reshape({workers.count, cols})} {}

  Array<std::int32_t> places;
  Array<std::int32_t> columns;
  Array<T> sums;
  MiddleRows<T> rows;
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
  plan.launch(workers, multiply_three, r, a, p, MiddleStorage<T>(place, workers, a.cols()).rows,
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
