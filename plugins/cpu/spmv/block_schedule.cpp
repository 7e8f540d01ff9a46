#include "spmv/block_schedule.hpp"

#include <algorithm>
#include <utility>

#include "spmv/balance.hpp"
#include "weft/error.hpp"

namespace weft::cpu {
namespace {

// The part of X that a thread comes back to should stay in its share of the last cache. Beyond
// that, reading the matrix again for further columns costs less.
constexpr std::int64_t most_revisited_bytes = std::int64_t{4} << 20;

constexpr std::int64_t rows_worth_a_thread = 2048;

template <class Index>
RowRange reach_of(const CsrPattern<Index>& matrix, RowRange rows) {
  std::int64_t lowest = matrix.cols;
  std::int64_t highest = 0;
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    if (matrix.length(row) == 0) continue;
    lowest = std::min<std::int64_t>(lowest, matrix.columns[matrix.row_offsets[row]]);
    highest = std::max<std::int64_t>(highest, matrix.columns[matrix.row_offsets[row + 1] - 1]);
  }
  if (lowest > highest) return {};
  // The padding of a diagonal reads less than a slice further.
  return {std::max<std::int64_t>(lowest / slice_height - 1, 0) * slice_height,
          std::min((highest / slice_height + 2) * slice_height, matrix.cols)};
}

}  // namespace

template <class Index>
std::vector<Stretch> stretches_of(const CsrPattern<Index>& matrix,
                                  const std::vector<RowRange>& ranges) {
  std::vector<Stretch> stretches(ranges.size());
  parallel_ranges(std::ssize(ranges), rows_worth_a_thread / window_rows,
                  [&](std::int64_t begin, std::int64_t end) {
                    for (std::int64_t k = begin; k < end; ++k) {
                      const RowRange rows = ranges[k];
                      stretches[k] = {
                          .rows = rows,
                          .reach = reach_of(matrix, rows),
                          .entries = matrix.row_offsets[rows.end] - matrix.row_offsets[rows.begin],
                          .is_packed = true};
                    }
                  });
  return stretches;
}

template <class T>
BlockSchedule<T>::BlockSchedule(std::vector<Stretch> stretches, std::int64_t x_rows,
                                InPlaceLoop in_place, PackedLoop packed)
    : stretches_(std::move(stretches)),
      work_before_{0},
      in_place_loop_(std::move(in_place)),
      packed_loop_(std::move(packed)),
      packing_(choose_packing(stretches_, x_rows, pool_size())),
      seats_(pool_size()),
      rings_(packing_.kind == Packing::Kind::rings ? pool_size() : 0) {
  for (const Stretch& stretch : stretches_) {
    work_before_.push_back(work_before_.back() + stretch.entries + stretch.rows.size());
  }
}

template <class T>
void BlockSchedule<T>::multiply(const BlockProduct<T>& product, ProductState& state) {
  const std::int64_t groups = groups_in_a_pass(product.columns);
  const std::int64_t columns = groups * group_columns<T>;
  T* const packed = room_to_pack(groups, state);
  for (std::int64_t first = 0; first < product.columns; first += columns) {
    const bool is_last = first + columns >= product.columns;
    const Pass pass{state.set, product.part(first, columns), packed,
                    is_last ? &state.task : nullptr};
    if (packed != nullptr && packing_.kind == Packing::Kind::whole) pack_whole(pass);
    std::ranges::fill(rings_, Ring(packing_.rows));
    balanced_ranges(
        std::ssize(stretches_), [&](std::int64_t stretch) { return work_before_[stretch]; },
        [&](std::int64_t begin, std::int64_t end) {
          if (begin == end) return;
          const std::int64_t seat = seats_.take(work_before_[begin], work_before_.back());
          run_part(pass, begin, end, seat);
          seats_.leave(seat);
        });
  }
}

template <class T>
std::int64_t BlockSchedule<T>::groups_in_a_pass(std::int64_t columns) const {
  const std::int64_t group_bytes = std::max<std::int64_t>(packing_.rows, 1) * packed_row_bytes;
  return std::clamp<std::int64_t>(most_revisited_bytes / group_bytes, 1,
                                  (columns - 1) / group_columns<T> + 1);
}

// Without the memory, every stretch reads X where it is, with the same result.
template <class T>
T* BlockSchedule<T>::room_to_pack(std::int64_t groups, ProductState& state) const try {
  if (packing_.kind == Packing::Kind::none) return nullptr;
  const std::int64_t copies = std::max<std::int64_t>(std::ssize(rings_), 1);
  const std::int64_t bytes = groups * copies * packing_.rows * packed_row_bytes;
  if (bytes > state.packed_bytes) {
    state.packed = Block(bytes);
    state.packed_bytes = bytes;
  }
  return state.packed.as<T>();
} catch (const Error& /*no_memory*/) {
  return nullptr;
}

template <class T>
PackedProduct<T> BlockSchedule<T>::group_of(const Pass& pass, std::int64_t first_column,
                                            std::int64_t seat) const {
  const std::int64_t group = first_column / group_columns<T>;
  const std::int64_t copy = rings_.empty() ? group : group * std::ssize(rings_) + seat;
  return {pass.product.part(first_column, group_columns<T>),
          pass.packed + copy * packing_.rows * group_columns<T>,
          rings_.empty() ? -1 : packing_.rows - 1,
          !pass.product.bypasses_cache && pass.product.outgrows_cache(stretches_.back().rows.end)};
}

template <class T>
void BlockSchedule<T>::pack_whole(const Pass& pass) const {
  const std::int64_t slices = (packing_.rows - 1) / slice_height + 1;
  parallel_ranges(
      slices, rows_worth_a_thread / slice_height, [&](std::int64_t begin, std::int64_t end) {
        const RowRange rows{begin * slice_height, std::min(end * slice_height, packing_.rows)};
        for (std::int64_t j = 0; j < pass.product.columns; j += group_columns<T>) {
          pack_rows(pass.set, group_of(pass, j, 0), rows);
        }
      });
}

template <class T>
void BlockSchedule<T>::run_part(const Pass& pass, std::int64_t begin, std::int64_t end,
                                std::int64_t seat) {
  std::int64_t first_unreported = stretches_[begin].rows.begin;
  for (std::int64_t stretch = begin; stretch < end; ++stretch) {
    if (stretches_[stretch].is_packed && pass.packed != nullptr) {
      run_packed(pass, stretch, seat);
    } else {
      in_place_loop_(stretch, pass.product);
    }
    const std::int64_t done = stretches_[stretch].rows.end;
    const bool is_due = done - first_unreported >= RowTask::rows_at_once || stretch + 1 == end;
    if (pass.task != nullptr && is_due) {
      pass.task->rows_are_done(first_unreported, done);
      first_unreported = done;
    }
  }
  if (pass.product.bypasses_cache) finish_bypassing_stores();
}

template <class T>
void BlockSchedule<T>::run_packed(const Pass& pass, std::int64_t stretch, std::int64_t seat) {
  std::array<RowRange, 2> missing{};
  if (!rings_.empty()) missing = rings_[seat].roll_to(stretches_[stretch].reach);
  for (std::int64_t j = 0; j < pass.product.columns; j += group_columns<T>) {
    const PackedProduct<T> group = group_of(pass, j, seat);
    for (const RowRange rows : missing) {
      if (rows.size() > 0) pack_rows(pass.set, group, rows);
    }
    packed_loop_(stretch, group);
  }
}

template std::vector<Stretch> stretches_of(const CsrPattern<std::int32_t>&,
                                           const std::vector<RowRange>&);
template std::vector<Stretch> stretches_of(const CsrPattern<std::int64_t>&,
                                           const std::vector<RowRange>&);

#define INSTANTIATE(T) template class BlockSchedule<T>;
WEFT_CPU_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::cpu
