#include "solvers/auto/outline.hpp"

#include <ranges>

#include "solvers/multigrid/block_size.hpp"

namespace weft::detail {
namespace {

// A graph in which all rows lie within log₂ n steps of each other, as in a circuit or a social
// network, may fill in hardly at all or completely.
constexpr double least_mesh_depth_over_log = 1;

/// The elements on the host: in place, or else in a copy.
template <class X>
class HostElements {
 public:
  explicit HostElements(View<const X> view) {
    if (!view.device().weft_state().is_native()) {
      copy_ = to_device(device("cpu"), view);
      view = copy_;
    }
    const Address address = view.weft_address();
    if (view.size() > 0)
      data_ = reinterpret_cast<const X*>(address.allocation->host + address.offset);
  }

  X operator[](std::int64_t i) const { return data_[i]; }
  [[gnu::always_inline]] void prefetch(std::int64_t i) const { __builtin_prefetch(data_ + i); }

 private:
  Array<X> copy_;
  const X* data_ = nullptr;
};

struct Levels {
  double depth = 0;
  double width = 0;  ///< Of the level that a row is in, on average.
  bool has_floating_part = false;
};

/// A breadth-first search of each component.
template <class Index>
class LevelSearch {
 public:
  LevelSearch(const Pattern<Index>& pattern, View<const bool> is_anchored)
      : offsets_(pattern.offsets),
        columns_(pattern.columns),
        is_anchored_(is_anchored),
        rows_(pattern.rows),
        queue_(rows_ + 1),
        is_seen_(rows_) {}

  Levels run() && {
    if (rows_ > 0) search_from(shortest_row());
    for (std::int64_t row = 0; row < rows_; ++row) {
      if (is_seen_[row] == 0) search_from(row);
    }
    return levels_;
  }

 private:
  static constexpr std::int16_t by_this_search = 1;
  static constexpr std::int16_t by_earlier_search = 2;

  // In a mesh that is a corner.
  [[nodiscard]] std::int64_t shortest_row() const {
    const auto rank = [&](std::int64_t row) {
      const std::int64_t length = offsets_[row + 1] - offsets_[row];
      return length > 1 ? length : INT64_MAX;
    };
    return std::ranges::min(std::views::iota(std::int64_t{0}, rows_), {}, rank);
  }

  void search_from(std::int64_t start) {
    queue_[0] = static_cast<Index>(start);
    is_seen_[start] = by_this_search;
    marks_met_ = 0;
    std::int64_t end = 1;
    double depth = 0;
    bool is_floating = true;
    for (std::int64_t begin = 0; begin < end; ++depth) {
      const auto width = static_cast<double>(end - begin);
      // A mesh has no such levels. Elsewhere nothing predicts which neighbours are new.
      const bool is_wide = 16 * (end - begin) > rows_;
      levels_.width += width * width / static_cast<double>(rows_);
      for (const std::int64_t level_end = end; begin < level_end; ++begin) {
        is_floating &= !is_anchored_[queue_[begin]];
        prefetch_ahead(begin, end);
        end = is_wide ? queue_neighbours<false>(queue_[begin], end)
                      : queue_neighbours<true>(queue_[begin], end);
      }
    }
    levels_.depth = std::max(levels_.depth, depth);
    // Where the pattern is not symmetric, these rows may hang on earlier ones.
    levels_.has_floating_part |= is_floating && (marks_met_ & by_earlier_search) == 0;
    for (std::int64_t k = 0; k < end; ++k) is_seen_[queue_[k]] = by_earlier_search;
  }

  [[gnu::always_inline]] void prefetch_ahead(std::int64_t place, std::int64_t end) const {
    constexpr std::int64_t ahead = 8;
    if (place + 2 * ahead >= end) return;
    offsets_.prefetch(queue_[place + 2 * ahead]);
    columns_.prefetch(offsets_[queue_[place + ahead]]);
  }

  template <bool branches>
  std::int64_t queue_neighbours(Index row, std::int64_t end) {
    Index* const queue = queue_.data();
    std::int16_t* const is_seen = is_seen_.data();
    for (Index k = offsets_[row], last = offsets_[row + 1]; k < last; ++k) {
      const Index column = columns_[k];
      marks_met_ |= is_seen[column];
      if (branches && is_seen[column] != 0) continue;
      queue[end] = column;
      end += is_seen[column] == 0 ? 1 : 0;
      is_seen[column] |= by_this_search;
    }
    return end;
  }

  HostElements<Index> offsets_;
  HostElements<Index> columns_;
  HostElements<bool> is_anchored_;
  std::int64_t rows_;
  std::vector<Index> queue_;
  std::vector<std::int16_t> is_seen_;  // A store of bytes would make the compiler reload all else.
  std::int64_t marks_met_ = 0;
  Levels levels_;
};

// Each rank searches its own block. The whole is taken to have as many dimensions.
template <class T>
void search_graph(const SparseOperator<T>& matrix, View<const bool> is_anchored, Outline& outline) {
  default_stream(matrix.device).synchronize();
  const Levels own = matrix.visit(
      [&](const auto& a) { return LevelSearch(*a.weft_pattern(), is_anchored).run(); });
  const double rows = std::max(static_cast<double>(matrix.rows), 2.0);
  const double scaling = std::log(std::max(outline.rows, 2.0)) / std::log(rows);
  const bool is_mesh = own.depth > least_mesh_depth_over_log * std::log2(rows);
  const bool counts = rows * matrix.ranks().size() >= outline.rows;
  std::array all{counts ? std::pow(own.depth, scaling) : 0,
                 counts && is_mesh ? std::pow(own.width, scaling) : 0};
  all_reduce(matrix.ranks(), all, Combine::maximum);
  outline.depth = all[0];
  outline.width = all[1];
  // One rank's part may hang on another's.
  outline.has_floating_part |= own.has_floating_part && !matrix.blocks.is_split();
}

}  // namespace

template <class T>
Outline outline_of(const SparseOperator<T>& matrix) {
  const Communicator& ranks = matrix.ranks();
  const weft_device_info& device = matrix.device.weft_state().info;
  const RowBalance balance = balance_of(matrix);
  const std::int64_t entries = matrix.visit([](const auto& a) { return a.nnz(); }) +
                               (matrix.coupling ? matrix.coupling->matrix.nnz() : 0);
  Outline outline{
      .rows = static_cast<double>(matrix.blocks.total()),
      .entries = ranks.sum(static_cast<double>(entries)),
      .value_bytes = sizeof(T),
      .is_complex = is_complex<T>,
      .has_floating_part = !balance.has_anchor,
      .block_size = find_block_size(matrix),
      .share_beside_diagonal = balance.share_beside_diagonal,
      .is_balanced = balance.is_balanced(),
      .is_dominant = balance.dominant_share > 0.9,
      .is_surely_indefinite = balance.is_surely_indefinite,
      .is_on_gpu = ranks.minimum(device.kind != WEFT_KIND_CPU) != 0,
      .compute_units = ranks.sum(device.kind == WEFT_KIND_CPU ? device.compute_units : 1),
      .least_memory = ranks.minimum(static_cast<double>(device.memory_bytes))};
  if (outline.is_on_gpu || outline.is_dominant) {
    // A search would take a large part of the whole solve.
    outline.depth = 3 * std::cbrt(outline.rows);
  } else {
    search_graph(matrix, balance.is_anchored, outline);
  }
  return outline;
}

#define INSTANTIATE(T) template Outline outline_of(const SparseOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
