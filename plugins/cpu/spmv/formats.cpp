#include "spmv/formats.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "spmv/balance.hpp"
#include "weft/error.hpp"

namespace weft::cpu {
namespace {

template <class T, class Index>
void multiply_columns_in_turn(InstructionSet set, const CsrView<T, Index>& csr,
                              const BlockProduct<T>& product, RowRange rows) {
  for (std::int64_t j = 0; j < product.columns; ++j) {
    multiply_rows(set, csr, product.column(j), rows.begin, rows.end);
  }
}

template <class T, class Index>
class CsrFormat final : public Format<T> {
 public:
  explicit CsrFormat(const CsrView<T, Index>& csr) : csr_(csr) {}

  void take_values() override {}

  void multiply(const BlockProduct<T>& product, ProductState& state) override {
    if (product.columns > 1) return schedule(state.set).multiply(product, state);
    balanced_ranges(
        csr_.rows, [&](std::int64_t row) { return csr_.work_before(row); },
        [&](std::int64_t begin, std::int64_t end) {
          for (; begin < end; begin += RowTask::rows_at_once) {
            const std::int64_t last = std::min(begin + RowTask::rows_at_once, end);
            multiply_rows(state.set, csr_, product, begin, last);
            state.task.rows_are_done(begin, last);
          }
        });
  }

  [[nodiscard]] std::string description() const override { return "stays in CSR"; }

 private:
  BlockSchedule<T>& schedule(InstructionSet set) {
    if (schedule_) return *schedule_;
    const auto in_place = [this, set](std::int64_t stretch, const BlockProduct<T>& product) {
      multiply_columns_in_turn(set, csr_, product, schedule_->rows(stretch));
    };
    const auto packed = [this, set](std::int64_t stretch, const PackedProduct<T>& product) {
      multiply_packed_rows(set, csr_, product, schedule_->rows(stretch));
    };
    return schedule_.emplace(stretches_of(csr_), csr_.cols, in_place, packed);
  }

  CsrView<T, Index> csr_;
  std::optional<BlockSchedule<T>> schedule_;
};

template <class T>
class SlicedCopy final : public Format<T> {
 public:
  SlicedCopy(const CsrView<T, std::int32_t>& csr, SlicedPattern pattern)
      : csr_(csr), pattern_(std::move(pattern)), values_(pattern_.value_count() * sizeof(T)) {}

  void take_values() override { pattern_.arrange_values(csr_, values_.as<T>()); }

  void multiply(const BlockProduct<T>& given, ProductState& state) override {
    BlockProduct<T> product = given;
    product.bypasses_cache = state.task.is_empty() && may_bypass_cache(product);
    if (product.columns > 1) return schedule(state.set).multiply(product, state);
    pattern_.for_windows([&](std::span<const Window> windows) {
      while (!windows.empty()) {
        const auto part = windows.first(
            std::min<std::size_t>(windows.size(), RowTask::rows_at_once / window_rows));
        multiply_windows(state.set, view(), product, part);
        state.task.rows_are_done(part.front().first_row, part.back().first_row + part.back().rows);
        windows = windows.subspan(part.size());
      }
    });
  }

  [[nodiscard]] std::string description() const override {
    return "is sliced, in " + std::to_string(pattern_.bytes(sizeof(T))) + " bytes";
  }

 private:
  [[nodiscard]] SlicedView<T> view() const { return {csr_, pattern_, values_.as<T>()}; }

  [[nodiscard]] bool may_bypass_cache(const BlockProduct<T>& product) const {
    return product.beta == 0 && product.outgrows_cache(csr_.rows) &&
           reinterpret_cast<std::uintptr_t>(product.y) % cache_line == 0 &&
           (product.columns == 1 || product.y_stride * sizeof(T) % cache_line == 0);
  }

  BlockSchedule<T>& schedule(InstructionSet set) {
    if (schedule_) return *schedule_;
    const std::span<const Window> windows = pattern_.windows();
    std::vector<Stretch> stretches = stretches_of(csr_);
    for (std::size_t k = 0; k < windows.size(); ++k) {
      stretches[k].is_packed = !pattern_.is_all_diagonals(windows[k]);
    }
    const auto in_place = [this, set, windows](std::int64_t k, const BlockProduct<T>& product) {
      if (pattern_.is_all_diagonals(windows[k])) {
        return multiply_diagonals(set, view(), product, windows[k]);
      }
      for (std::int64_t j = 0; j < product.columns; ++j) {
        multiply_windows(set, view(), product.column(j), windows.subspan(k, 1));
      }
    };
    const auto packed = [this, set, windows](std::int64_t k, const PackedProduct<T>& product) {
      multiply_packed_window(set, view(), product, windows[k]);
    };
    return schedule_.emplace(std::move(stretches), csr_.cols, in_place, packed);
  }

  CsrView<T, std::int32_t> csr_;
  SlicedPattern pattern_;
  Block values_;
  std::optional<BlockSchedule<T>> schedule_;
};

template <class T>
class PanelCopy final : public Format<T> {
 public:
  PanelCopy(const CsrView<T, std::int32_t>& csr, Panels panels)
      : csr_(csr),
        panels_(std::move(panels)),
        values_(csr.entries() * sizeof(T)),
        seats_(panels_.most_at_once()),
        sums_(panels_.most_at_once(), std::vector<T>(panels_.most_sums() + 1)) {}

  void take_values() override { panels_.arrange_values(csr_, values_.as<T>()); }

  void multiply(const BlockProduct<T>& product, ProductState& state) override {
    if (product.columns > 1) return schedule(state.set).multiply(product, state);
    const std::span<const Stripe> stripes = panels_.stripes();
    parallel_ranges(std::ssize(stripes), 1, [&](std::int64_t begin, std::int64_t end) {
      const std::int64_t seat = seats_.take(begin, std::ssize(stripes));
      for (const Stripe& stripe : stripes.subspan(begin, end - begin)) {
        multiply_stripe(state.set, view(), product, stripe, sums_[seat].data());
        state.task.rows_are_done(stripe.first_row, stripe.end_row);
      }
      seats_.leave(seat);
    });
  }

  [[nodiscard]] std::string description() const override {
    return "is in column panels, in " + std::to_string(panels_.bytes(csr_.entries(), sizeof(T))) +
           " bytes";
  }

 private:
  [[nodiscard]] PanelView<T> view() const { return {csr_, panels_, values_.as<T>()}; }

  BlockSchedule<T>& schedule(InstructionSet set) {
    if (schedule_) return *schedule_;
    const std::int64_t seat_sums = panels_.most_sums() * group_columns<T>;
    const std::uint64_t bytes = panels_.most_at_once() * seat_sums * sizeof(T);
    const bool has_sums = reserve_packed_sums(bytes);

    const std::span<const Stripe> stripes = panels_.stripes();
    std::vector<RowRange> ranges;
    for (const Stripe& stripe : stripes) ranges.push_back({stripe.first_row, stripe.end_row});
    const auto in_place = [this, set](std::int64_t k, const BlockProduct<T>& product) {
      multiply_columns_in_turn(set, csr_, product, schedule_->rows(k));
    };
    const auto packed = [this, set, stripes, seat_sums](std::int64_t k,
                                                        const PackedProduct<T>& product) {
      const std::int64_t seat = seats_.take(k, std::ssize(stripes));
      multiply_packed_stripe(set, view(), product, stripes[k],
                             packed_sums_.as<T>() + seat * seat_sums);
      seats_.leave(seat);
    };
    std::vector<Stretch> stretches = stretches_of(csr_, ranges);
    for (Stretch& stretch : stretches) stretch.is_packed = stretch.is_packed && has_sums;
    return schedule_.emplace(std::move(stretches), csr_.cols, in_place, packed);
  }

  // Without them, every stripe reads X where it is, with the same result.
  bool reserve_packed_sums(std::uint64_t bytes) try {
    packed_sums_ = Block(bytes);
    fill_bytes(packed_sums_.as<T>(), 0, bytes);
    return true;
  } catch (const Error& /*no_memory*/) {
    return false;
  }

  CsrView<T, std::int32_t> csr_;
  Panels panels_;
  Block values_;
  Seats seats_;
  std::vector<std::vector<T>> sums_;  // For each seat.
  Block packed_sums_;
  std::optional<BlockSchedule<T>> schedule_;
};

// The indices less `first`, in 32 bits.
Block narrowed(const std::int64_t* indices, std::int64_t count, std::int64_t first) {
  constexpr std::int64_t indices_worth_a_thread = 1 << 15;
  Block block(count * sizeof(std::int32_t));
  parallel_ranges(count, indices_worth_a_thread, [&](std::int64_t begin, std::int64_t end) {
    std::transform(
        indices + begin, indices + end, block.as<std::int32_t>() + begin,
        [first](std::int64_t index) { return static_cast<std::int32_t>(index - first); });
  });
  return block;
}

/// Consecutive rows form matrices of their own with 32-bit indices, each in the format that suits
/// it.
template <class T>
class NarrowedCopy final : public Format<T> {
 public:
  NarrowedCopy(const CsrView<T, std::int64_t>& csr, std::int64_t most_entries) {
    const std::int64_t* const offsets = csr.row_offsets;
    for (std::int64_t row = 0; row < csr.rows;) {
      const std::int64_t* const beyond =
          std::upper_bound(offsets + row + 2, offsets + csr.rows + 1, offsets[row] + most_entries);
      const std::int64_t end = beyond - offsets - 1;
      parts_.push_back(part_of(csr, {row, end}));
      row = end;
    }
  }

  void take_values() override {
    for (const Part& part : parts_) part.format->take_values();
  }

  void multiply(const BlockProduct<T>& product, ProductState& state) override {
    for (const Part& part : parts_) {
      BlockProduct<T> own = product;
      own.y += part.first_row;
      state.task.count_rows_from(part.first_row);
      part.format->multiply(own, state);
    }
  }

  [[nodiscard]] std::string description() const override {
    const std::string first = parts_.front().format->description();
    if (parts_.size() == 1) return "gets 32-bit indices, and " + first;
    return "gets 32-bit indices in " + std::to_string(parts_.size()) + " parts, and the first " +
           first;
  }

 private:
  struct Part {
    std::int64_t first_row;
    Block offsets;
    Block columns;
    std::unique_ptr<Format<T>> format;
  };

  static Part part_of(const CsrView<T, std::int64_t>& csr, RowRange rows) {
    const std::int64_t first = csr.row_offsets[rows.begin];
    Block offsets = narrowed(csr.row_offsets + rows.begin, rows.size() + 1, first);
    Block columns = narrowed(csr.columns + first, csr.row_offsets[rows.end] - first, 0);
    const CsrView<T, std::int32_t> narrow{
        {rows.size(), csr.cols, offsets.as<std::int32_t>(), columns.as<std::int32_t>()},
        csr.values + first};
    std::unique_ptr<Format<T>> format = make_copy(narrow);
    if (!format) format = make_csr_format(narrow);
    return {rows.begin, std::move(offsets), std::move(columns), std::move(format)};
  }

  std::vector<Part> parts_;
};

template <class Index>
bool has_narrow_shape(const CsrPattern<Index>& matrix) {
  return std::max(matrix.rows, matrix.cols) <= std::numeric_limits<std::int32_t>::max();
}

}  // namespace

template <class T, class Index>
std::unique_ptr<Format<T>> make_csr_format(const CsrView<T, Index>& matrix) {
  return std::make_unique<CsrFormat<T, Index>>(matrix);
}

template <class T>
std::unique_ptr<Format<T>> make_copy([[maybe_unused]] const CsrView<T, std::int32_t>& matrix) {
  if constexpr (is_real<T>) {
    if (!has_narrow_shape(matrix)) return nullptr;
    if (auto panels = Panels::build(matrix, sizeof(T))) {
      return std::make_unique<PanelCopy<T>>(matrix, std::move(*panels));
    }
    if (auto slices = SlicedPattern::build(matrix, sizeof(T))) {
      return std::make_unique<SlicedCopy<T>>(matrix, std::move(*slices));
    }
  }
  return nullptr;
}

template <class T>
std::unique_ptr<Format<T>> make_copy(const CsrView<T, std::int64_t>& matrix,
                                     std::int64_t most_entries) {
  if (!has_narrow_shape(matrix)) return nullptr;
  return std::make_unique<NarrowedCopy<T>>(matrix, most_entries);
}

#define INSTANTIATE(T)                                                                  \
  template std::unique_ptr<Format<T>> make_csr_format(const CsrView<T, std::int32_t>&); \
  template std::unique_ptr<Format<T>> make_csr_format(const CsrView<T, std::int64_t>&); \
  template std::unique_ptr<Format<T>> make_copy(const CsrView<T, std::int32_t>&);       \
  template std::unique_ptr<Format<T>> make_copy(const CsrView<T, std::int64_t>&, std::int64_t);
WEFT_CPU_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::cpu
