#include "spmv/window.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace weft::cpu {
namespace {

constexpr std::int32_t no_column = std::numeric_limits<std::int32_t>::max();

// As in most slices of a stencil, whose diagonals are then known without a merge.
bool is_one_row_shifted(const CsrPattern<std::int32_t>& matrix, std::int64_t first_row) {
  const std::int32_t length = matrix.length(first_row);
  for (int lane = 1; lane < slice_height; ++lane) {
    if (matrix.length(first_row + lane) != length) return false;
  }
  const std::int32_t* columns = matrix.columns + matrix.row_offsets[first_row];
  std::int32_t differences = 0;
  for (int k = 0; k < (slice_height - 1) * length; ++k) {
    differences |= columns[k + length] - 1 - columns[k];
  }
  return differences == 0;
}

class WindowCutter {
 public:
  WindowCutter(const CsrPattern<std::int32_t>& matrix, int value_bytes, const Window& window,
               Slice* slices, std::uint8_t* order)
      : matrix_(matrix),
        value_bytes_(value_bytes),
        window_(window),
        slices_(slices),
        order_(order) {}

  int cut() {
    add_layered_slices();
    Rows rest;
    int patience = 6;  // A try is costly, and most matrices have diagonals everywhere or nowhere.
    for (int row = 0; row < window_.rows; row += slice_height) {
      const int end = std::min<int>(row + slice_height, window_.rows);
      const bool is_whole =
          end - row == slice_height && std::find(&taken_[row], &taken_[end], true) == &taken_[end];
      if (is_whole && patience > 0) {
        const bool added = add_diagonal_slice(row);
        patience += added ? slice_height : -1;
        if (added) continue;
      }
      for (int other = row; other < end; ++other) {
        if (!taken_[other]) rest.add(other);
      }
    }
    add_gathered_slices(rest, 1);
    for (int i = 0; i < rest.count; ++i) {
      if (!taken_[rest.places[i]]) order_[ordered_++] = rest.places[i];
    }
    return count_;
  }

 private:
  struct Rows {
    void add(int row) { places[count++] = static_cast<std::uint8_t>(row); }

    std::array<std::uint8_t, window_rows> places;
    int count = 0;
  };

  [[nodiscard]] std::span<const std::int32_t> columns(int row) const {
    const std::int32_t* bounds = &matrix_.row_offsets[window_.first_row + row];
    return {matrix_.columns + bounds[0], matrix_.columns + bounds[1]};
  }

  [[nodiscard]] std::int32_t length(int row) const {
    return matrix_.length(window_.first_row + row);
  }

  [[nodiscard]] std::int64_t csr_bytes(std::int64_t entries) const {
    return entries * (value_bytes_ + 4) + std::int64_t{slice_height} * 4;
  }

  // Most rows differ at their first column, which spares a call of memcmp.
  [[nodiscard]] bool have_same_columns(int row, int other) const {
    return length(row) > 0 && length(row) == length(other) &&
           columns(row)[0] == columns(other)[0] && std::ranges::equal(columns(row), columns(other));
  }

  void add_layered_slices() {
    std::array<Rows, most_layers + 1> firsts;  // by their number of layers
    for (int row = 0, end = 1; row < window_.rows; row = end++) {
      while (end < window_.rows && have_same_columns(row, end)) ++end;
      for (int layers = 0; end - row > 1; row += layers) {
        layers = end - row == 2 || end - row == 4 ? 2 : 3;
        firsts[layers].add(row);
      }
    }
    for (int layers = most_layers; layers > 1; --layers)
      add_gathered_slices(firsts[layers], layers);
  }

  // Diagonals may be padded until they take as many bytes as the rows do in CSR.
  bool add_diagonal_slice(int row) {
    const std::int32_t first = window_.first_row + row;
    const std::int64_t entries =
        matrix_.row_offsets[first + slice_height] - matrix_.row_offsets[first];
    const std::int64_t most = csr_bytes(entries) / (slice_height * value_bytes_ + 4);
    if (entries > std::int64_t{widest_slice} * slice_height ||
        !trial_->find(matrix_, first,
                      static_cast<int>(std::min<std::int64_t>(most, widest_slice)))) {
      return false;
    }
    const bool same = count_ > 0 && slices_[count_ - 1].by_diagonal() &&
                      std::ranges::equal(trial_->found(), last_->found());
    for (int lane = 0; lane < slice_height; ++lane) {
      order_[ordered_++] = static_cast<std::uint8_t>(row + lane);
    }
    slices_[count_++] = Slice{.width = static_cast<std::uint16_t>(trial_->count),
                              .layout = same ? Layout::same_diagonals : Layout::diagonals,
                              .first_row = static_cast<std::uint8_t>(row)};
    std::swap(trial_, last_);
    return true;
  }

  // Longest first, and otherwise in their order, which keeps x in cache. A counting sort.
  void sort(Rows& rows) const {
    const auto rank = [&](int row) { return std::max(widest_slice + 1 - length(row), 0); };
    std::array<std::uint16_t, widest_slice + 3> starts{};
    const auto unsorted = rows.places;
    for (int i = 0; i < rows.count; ++i) ++starts[rank(unsorted[i]) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (int i = 0; i < rows.count; ++i) rows.places[starts[rank(unsorted[i])]++] = unsorted[i];
  }

  // A row that is too long for the seven after it is left out.
  void add_gathered_slices(Rows& rows, int layers) {
    if (rows.count < slice_height) return;
    sort(rows);
    for (int next = 0; rows.count - next >= slice_height;) {
      next += add_gathered_slice(&rows.places[next], layers) ? slice_height : 1;
    }
  }

  [[nodiscard]] bool comes_in_runs(const std::uint8_t* rows, std::size_t run) const {
    return std::all_of(rows, rows + slice_height, [&](int row) {
      const auto list = columns(row);
      if (list.size() % run != 0) return false;
      for (std::size_t k = 0; k < list.size(); k += run) {
        if (std::cmp_not_equal(list[k + run - 1] - list[k], run - 1)) return false;
      }
      return true;
    });
  }

  bool add_gathered_slice(const std::uint8_t* rows, int layers) {
    if (length(rows[0]) > widest_slice) return false;
    std::int64_t entries = 0;
    std::int32_t lowest = no_column;
    std::int32_t highest = 0;
    for (int lane = 0; lane < slice_height && length(rows[lane]) > 0; ++lane) {
      entries += length(rows[lane]);
      lowest = std::min(lowest, columns(rows[lane]).front());
      highest = std::max(highest, columns(rows[lane]).back());
    }
    const bool near = highest - lowest <= std::numeric_limits<std::uint16_t>::max();
    Slice slice{.lowest_column = std::min(lowest, highest),
                .width = static_cast<std::uint16_t>(length(rows[0])),
                .layout = near ? Layout::short_offsets : Layout::full_columns};
    slice.layers = layers & 3;
    for (int run = 6; layers > 1 && slice.run == 1 && run > 1; --run) {
      if (comes_in_runs(rows, run)) slice.run = run & 7;
    }
    // Short offsets leave room for some padding, within the bytes of CSR.
    Storage size;
    size.add(slice);
    if (size.bytes(value_bytes_) > layers * csr_bytes(entries) * (near ? 5 : 4) / 4) return false;
    for (int place = 0; place < layers * slice_height; ++place) {
      const int row = rows[place % slice_height] + place / slice_height;
      order_[ordered_++] = static_cast<std::uint8_t>(row);
      taken_[row] = true;
    }
    slices_[count_++] = slice;
    return true;
  }

  const CsrPattern<std::int32_t>& matrix_;
  int value_bytes_;
  const Window& window_;
  Slice* slices_;
  std::uint8_t* order_;
  int count_ = 0;
  std::array<Diagonals, 2> diagonals_;
  Diagonals* trial_ = &diagonals_[0];
  Diagonals* last_ = &diagonals_[1];
  int ordered_ = 0;
  std::array<bool, window_rows + 1> taken_{};  // by a gathered slice
};

}  // namespace

Storage& Storage::operator+=(const Storage& more) {
  for (int plane = 0; plane < planes; ++plane) values[plane] += more.values[plane];
  columns += more.columns;
  offsets += more.offsets;
  return *this;
}

bool Diagonals::find(const CsrPattern<std::int32_t>& matrix, std::int64_t first_row, int most) {
  const std::int32_t* bounds = matrix.row_offsets + first_row;
  if (is_one_row_shifted(matrix, first_row)) {
    count = bounds[1] - bounds[0];
    for (int k = 0; k < count; ++k) {
      offsets[k] = static_cast<std::int32_t>(matrix.columns[bounds[0] + k] - first_row);
    }
    return true;
  }
  std::array<std::int32_t, slice_height> next{};
  std::copy_n(bounds, slice_height, next.begin());
  // Merges the rows, each shifted so that a diagonal has the column that it has in the first.
  const auto head = [&](int lane) {
    return next[lane] < bounds[lane + 1] ? matrix.columns[next[lane]] - lane : no_column;
  };
  std::array<std::int32_t, slice_height> heads{};
  for (int lane = 0; lane < slice_height; ++lane) heads[lane] = head(lane);
  for (int steps = 0;; ++steps) {
    const std::int32_t column = std::ranges::min(heads);
    count = steps;
    if (column == no_column) return true;
    if (steps == most || column < 0 || column > matrix.cols - slice_height) return false;
    offsets[steps] = static_cast<std::int32_t>(column - first_row);
    for (int lane = 0; lane < slice_height; ++lane) {
      if (heads[lane] != column) continue;
      ++next[lane];
      heads[lane] = head(lane);
    }
  }
}

int cut_window(const CsrPattern<std::int32_t>& matrix, int value_bytes, const Window& window,
               Slice* slices, std::uint8_t* order) {
  return WindowCutter(matrix, value_bytes, window, slices, order).cut();
}

}  // namespace weft::cpu
