#include <bit>

#include "sparse/hub_products.hpp"
#include "sparse/long_product_rows.hpp"
#include "sparse/row_fold.hpp"
#include "sparse/table_product_rows.hpp"
#include "weft/parallel/compact.hpp"

namespace weft::detail {
namespace {

struct ProductBounds {
  std::int64_t least_entries;
  std::int64_t longest_row;
  WEFT_FIELDS(least_entries, longest_row)
};

constexpr auto merge_bounds = [](auto a, auto b) {
  a.least_entries += b.least_entries;
  a.longest_row = weft::max(a.longest_row, b.longest_row);
  return a;
};

// A row of the result is no shorter than a row of B that it takes in, and no longer than them all.
struct BoundsOfRow {
  static constexpr auto op = [](auto a, auto b) {
    a.least_entries = weft::max(a.least_entries, b.least_entries);
    a.longest_row += b.longest_row;
    return a;
  };
  static constexpr auto term(auto row, auto k, const auto& a, const auto& b) {
    auto bounds = var(row, ProductBounds{});
    bounds.least_entries = bounds.longest_row =
        b.row_offsets()[a.columns()[k] + 1] - b.row_offsets()[a.columns()[k]];
    return bounds;
  }
};

constexpr auto bound_row = [](auto row, auto fold, auto a, auto b, auto longest) {
  auto bounds = fold_row<BoundsOfRow>(fold, row, a, b);
  longest[row] = bounds.longest_row = weft::min(bounds.longest_row, b.cols());
  return bounds;
};

// On a GPU, hashing is left with the rows that suit nothing else. The others get one of these in
// the place of their bound.
constexpr int by_a_group = -1;
constexpr int by_merging = -2;
constexpr int by_sorting = -3;
constexpr std::int64_t most_merged_products = 128;

// Yields the bound that is left.
constexpr auto classify_row = [](auto row, auto a, auto b, auto usual_in_a, auto usual_in_b,
                                 auto longest) {
  auto products = var(row, std::int64_t{0});
  auto lowest = var(row, std::int64_t{INT64_MAX});
  auto highest = var(row, std::int64_t{0});
  const auto length = a.row_offsets()[row + 1] - a.row_offsets()[row];
  auto has_hub = length > usual_in_a;
  when(!has_hub, [&] {
    for (auto k : a.row(row)) {
      const auto first = b.row_offsets()[a.columns()[k]];
      const auto end = b.row_offsets()[a.columns()[k] + 1];
      products += end - first;
      has_hub = has_hub | (end - first > usual_in_b);
      when(first < end, [&] {
        lowest = weft::min(lowest, b.columns()[first]);
        highest = weft::max(highest, b.columns()[end - 1]);
      });
    }
  });
  const auto is_short = weft::max(products, length) <= most_merged_products;
  const auto usual_way =
      select(is_short, by_merging,
             select(is_worth_a_group(products, highest - lowest), by_a_group, longest[row]));
  longest[row] = select(has_hub, by_sorting, usual_way);
  return cast<std::int64_t>(longest[row]);
};

constexpr auto is_taken = [](auto row, auto longest, auto way) { return longest[row] == way; };

// Finds a short row's columns in order, each as the least that is above the last. That needs no
// table, and the few rows of B that it searches stay in the cache.
constexpr auto collect_by_merging = [](auto row, auto a, auto b, auto longest, auto offsets,
                                       auto columns) {
  using Index = scalar_t<decltype(offsets)>;
  const auto least_from = [&](auto from) {
    auto least = cast<Index>(b.cols());
    for (auto k : range(a.row_offsets()[row], a.row_offsets()[row + 1])) {
      const auto end = var(b.row_offsets()[a.columns()[k] + 1]);
      const auto at = lower_bound(b.columns(), b.row_offsets()[a.columns()[k]], end, from);
      when(at < end, [&] { least = weft::min(least, b.columns()[at]); });
    }
    return least;
  };
  when(longest[row] == by_merging, [&] {
    auto end = var(offsets[row]);
    auto column = least_from(0);
    while_loop([&] { return column < b.cols(); },
               [&] {
                 when(columns.size() > 0, [&] { columns[end] = column; });
                 end += 1;
                 column = least_from(column + 1);
               });
    when(columns.size() == 0, [&] { offsets[row] = end; });
  });
};

/// Whether a column is new to a hash table of 2^bits slots, which then holds it.
constexpr auto insert_column(auto tables, auto table, auto bits, auto column) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  using Hash = std::make_unsigned_t<scalar_t<decltype(tables)>>;
  auto slot = cast<Hash>((cast<std::uint64_t>(column) * golden_ratio) >> (64 - bits));
  const auto mask = cast<Hash>((std::int64_t{1} << bits) - 1);
  while_loop([&] { return (tables[table + slot] >= 0) & (tables[table + slot] != column); },
             [&] { slot = (slot + 1U) & mask; });
  const auto is_new = tables[table + slot] < 0;
  tables[table + slot] = column;
  return is_new;
}

// Takes the rows whose bound lies above `shortest` and up to `longest`. It counts their columns
// into `offsets`, or, once there is room for `columns`, lists them. Its counters have the width of
// the indices, or they would outgrow a GPU's registers.
constexpr auto collect_by_hashing = [](auto group, auto workers, auto slots, auto tables, auto a,
                                       auto b, auto bounds, auto shortest, auto longest,
                                       auto offsets, auto columns) {
  const auto listing = columns.size() > 0;
  const auto collect = [&](auto row, auto table, auto bound) {
    const auto bits = 64 - countl_zero(cast<std::uint64_t>(2 * bound - 1));
    for (auto slot : range(0, std::int64_t{1} << bits)) tables[table + slot] = -1;
    auto end = var(offsets[row]);
    for (auto k : range(a.row_offsets()[row], a.row_offsets()[row + 1])) {
      const auto inner = a.columns()[k];
      for (auto m : range(b.row_offsets()[inner], b.row_offsets()[inner + 1])) {
        const auto column = b.columns()[m];
        const auto is_new = insert_column(tables, table, bits, column);
        when(is_new & listing, [&] { columns[end] = column; });
        end += is_new;
      }
    }
    when(listing, [&] {
      sort_run(columns, cast<std::int64_t>(offsets[row]), cast<std::int64_t>(end - offsets[row]));
    }).otherwise([&] { offsets[row] = end; });
  };
  group.for_items([&](auto item) {
    for_own_rows(item.index(), workers, [&](auto row) {
      const auto bound = cast<std::int64_t>(bounds[row]);
      when((bound > shortest) & (bound <= longest),
           [&] { collect(row, item.index() * slots, bound); });
    });
  });
};

template <class Index>
class ProductAnalysis {
 public:
  ProductAnalysis(Place place, const Pattern<Index>& a, const Pattern<Index>& b)
      : place_(place),
        a_(a),
        b_(b),
        longest_(uninitialized<Index>(place, a.rows)),
        bounds_(
            parallel_reduce(place, a.rows, merge_bounds, ProductBounds{}, bound_row,
                            LongRowTotals<ProductBounds, Index>(place, a, BoundsOfRow(), {}, a, b),
                            a, b, longest_)) {
    require_indices_fit<Index>(a.rows, b.cols, bounds_.least_entries);
    offsets_ = zeros<Index>(place, a.rows + 1);
  }

  SharedPattern<Index> pattern() && {
    const WorkerPlan plan(place_, a_, b_, bounds_.least_entries);
    if (!plan.affords(b_.cols) || bounds_.longest_row == 0) {
      if (is_on_gpu()) classify_rows(plan);
      without_tables(plan);
      make_room();
      if (columns_.size() > 0) without_tables(plan);
    } else {
      by_tables(plan);
    }
    return make_pattern(a_.rows, b_.cols, std::move(offsets_), std::move(columns_));
  }

 private:
  void classify_rows(const WorkerPlan& plan) {
    // A group's 16 lanes get through a row of B that is as many times longer.
    const std::int64_t usual_in_b = std::max<std::int64_t>(longest_usual_row(b_), 2048);
    bounds_.longest_row = parallel_reduce(place_, a_.rows, maximum, std::int64_t{0}, classify_row,
                                          a_, b_, longest_usual_row(a_), usual_in_b, longest_);
    const auto rows_taken = [&](int way) {
      return compact_indices<Index>(place_, a_.rows, is_taken, read_only(longest_), way);
    };
    long_rows_ = rows_taken(by_a_group);
    hub_rows_ = {place_, rows_taken(by_sorting), a_, b_, plan.budget / 8};
  }

  [[nodiscard]] bool is_on_gpu() const { return works_in_tiles(place_.weft_state()->device); }

  void without_tables(const WorkerPlan& plan) {
    if (is_on_gpu()) {
      parallel_for(place_, a_.rows, collect_by_merging, a_, b_, read_only(longest_), offsets_,
                   columns_);
      collect_long_rows<Index>(place_, long_rows_, a_, b_, offsets_, columns_);
      hub_rows_.collect(place_, offsets_, columns_);
    }
    by_hashing(plan);
  }

  void make_room() {
    const std::int64_t nnz = parallel_reduce(
        place_, a_.rows, plus, std::int64_t{0}, [](auto i, auto counts) { return counts[i]; },
        offsets_);
    require_indices_fit<Index>(a_.rows, b_.cols, nnz);
    counts_to_offsets(place_, offsets_.view());
    columns_ = uninitialized<Index>(place_, nnz);
  }

  // Rows go in classes by their bound, so that a long one does not give all a large table.
  void by_hashing(const WorkerPlan& plan) {
    for (std::int64_t low = 0, high = 0; low < bounds_.longest_row; low = high) {
      high = std::min(std::max<std::int64_t>(8 * low, 32), bounds_.longest_row);
      const auto slots = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(2 * high));
      const Workers workers = plan.workers(slots);
      auto tables = uninitialized<Index>(place_, workers.count * slots);
      plan.launch(workers, collect_by_hashing, slots, tables, a_, b_, read_only(longest_), low,
                  high, offsets_, columns_);
    }
  }

  void by_tables(const WorkerPlan& plan) {
    const Workers workers = plan.workers(b_.cols);
    ColumnStorage<Index> tables(place_, workers, b_.cols, bounds_.longest_row);
    const std::int64_t room = plan.budget / workers.count;
    auto kept = uninitialized<Index>(place_, workers.count * room);
    auto shifts_in_b = uninitialized<std::int8_t>(place_, b_.rows);
    auto shifts = uninitialized<std::int8_t>(place_, a_.rows);
    plan.launch({workers.count, workers.block, b_.rows}, find_shifts, b_, shifts_in_b);
    plan.launch(workers, count_and_keep, tables.fresh(), a_, b_, read_only(shifts_in_b), room, kept,
                shifts, offsets_);
    make_room();
    plan.launch(workers, list_columns, tables.fresh(), a_, b_, room, read_only(kept),
                read_only(shifts), read_only(offsets_), columns_);
  }

  Place place_;
  const Pattern<Index>& a_;
  const Pattern<Index>& b_;
  Array<Index> longest_;
  ProductBounds bounds_;
  Array<Index> long_rows_;
  SortedProductRows<Index> hub_rows_;
  Array<Index> offsets_;
  Array<Index> columns_;
};

}  // namespace

template <class Index>
SharedPattern<Index> product_pattern(Place place, const Pattern<Index>& a,
                                     const Pattern<Index>& b) {
  return ProductAnalysis<Index>(place, a, b).pattern();
}

#define INSTANTIATE(Index)                                                    \
  template SharedPattern<Index> product_pattern(Place, const Pattern<Index>&, \
                                                const Pattern<Index>&);
WEFT_EACH_INDEX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
