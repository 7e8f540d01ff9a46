#include "spmv/sliced_pattern.hpp"

#include <algorithm>
#include <utility>

namespace weft::cpu {
namespace {

// Spreads the rows of a layer over its lanes: element(entry) for every `run`th entry, then
// `padding`.
template <class T, class Element>
void interleave(const std::int32_t* row_offsets, const std::uint8_t* rows, int width, int run,
                T* steps, T padding, Element element) {
  for (int lane = 0; lane < slice_height; ++lane) {
    const std::int32_t first = row_offsets[rows[lane]];
    const std::int32_t length = row_offsets[rows[lane] + 1] - first;
    T* to = steps + lane;
    for (int step = 0; step < width; step += run, to += slice_height) {
      *to = step < length ? element(first + step) : padding;
    }
  }
}

template <class T>
void arrange_diagonals(const CsrView<T, std::int32_t>& matrix, std::int32_t first_row,
                       const std::int32_t* diagonals, int width, T* steps) {
  const std::int32_t* const bounds = matrix.row_offsets + first_row;
  if (bounds[slice_height] - bounds[0] == slice_height * width) {  // No padding: a transposition.
    const T* const rows = matrix.values + bounds[0];
    for (int step = 0; step < width; ++step, steps += slice_height) {
      for (int lane = 0; lane < slice_height; ++lane) steps[lane] = rows[lane * width + step];
    }
    return;
  }
  for (int lane = 0; lane < slice_height; ++lane) {
    const std::int32_t row = first_row + lane;
    std::int32_t entry = matrix.row_offsets[row];
    const std::int32_t end = matrix.row_offsets[row + 1];
    for (int step = 0; step < width; ++step) {
      const bool stored = entry < end && matrix.columns[entry] - row == diagonals[step];
      steps[step * slice_height + lane] = stored ? matrix.values[entry++] : T{0};
    }
  }
}

}  // namespace

SlicedPattern::SlicedPattern(const CsrPattern<std::int32_t>& matrix)
    : slices_(matrix.rows / slice_height * sizeof(Slice)), order_(matrix.rows) {
  for (std::int64_t first = 0, rows = 1; rows > 0; first += rows) {
    rows = rows_of_window(matrix, first);
    windows_.push_back({.first_row = static_cast<std::int32_t>(first),
                        .rows = static_cast<std::int16_t>(rows),
                        .work_before = matrix.work_before(first)});
  }
}

std::optional<SlicedPattern> SlicedPattern::build(const CsrPattern<std::int32_t>& matrix,
                                                  int value_bytes) {
  SlicedPattern pattern(matrix);
  pattern.cut(matrix, value_bytes);

  if (pattern.value_count() < matrix.entries() / 4) return {};
  if (pattern.bytes(value_bytes) > matrix.bytes(value_bytes)) return {};

  pattern.columns_ = Block(pattern.size_.columns * sizeof(std::int32_t));
  pattern.offsets_ = Block(pattern.size_.offsets * sizeof(std::uint16_t));
  pattern.for_windows([&](std::span<const Window> windows) {
    for (const Window& window : windows) pattern.write_columns(matrix, window);
  });
  return pattern;
}

std::int64_t SlicedPattern::bytes(int value_bytes) const {
  const std::int64_t rows = windows_.back().first_row;
  const std::size_t tables =
      rows + rows / slice_height * sizeof(Slice) + windows_.size() * sizeof(Window);
  return size_.bytes(value_bytes) + static_cast<std::int64_t>(tables);
}

void SlicedPattern::cut(const CsrPattern<std::int32_t>& matrix, int value_bytes) {
  // Each window notes its size in `start`, and a scan then turns the sizes into positions.
  for_windows([&](std::span<const Window> part) {
    for (Window& window : std::span(windows_).subspan(part.data() - windows_.data(), part.size())) {
      window.slices =
          static_cast<std::int16_t>(cut_window(matrix, value_bytes, window, first_slice(window),
                                               order_.as<std::uint8_t>() + window.first_row));
      for (const Slice& slice : slices(window)) window.start.add(slice);
    }
  });
  for (const Window& window : windows_) size_ += window.start;
  Storage at;
  std::exclusive_scan(size_.values.begin(), size_.values.end(), at.values.begin(), std::int64_t{0});
  for (Window& window : windows_) at += std::exchange(window.start, at);
}

void SlicedPattern::write_columns(const CsrPattern<std::int32_t>& matrix, const Window& window) {
  const std::int32_t* row_offsets = matrix.row_offsets + window.first_row;
  const std::uint8_t* rows = order(window);
  Storage at = window.start;
  for (const Slice& slice : slices(window)) {
    std::int32_t* columns = columns_.as<std::int32_t>() + at.columns;
    if (slice.layout == Layout::diagonals) {
      Diagonals diagonals;
      diagonals.find(matrix, window.first_row + slice.first_row, slice.width);
      std::ranges::copy(diagonals.found(), columns);
    } else if (slice.layout == Layout::full_columns) {
      interleave(row_offsets, rows, slice.width, slice.run, columns, slice.lowest_column,
                 [&](std::int32_t entry) { return matrix.columns[entry]; });
    } else if (slice.layout == Layout::short_offsets) {
      interleave(row_offsets, rows, slice.width, slice.run,
                 offsets_.as<std::uint16_t>() + at.offsets, std::uint16_t{0},
                 [&](std::int32_t entry) {
                   return static_cast<std::uint16_t>(matrix.columns[entry] - slice.lowest_column);
                 });
    }
    at.add(slice);
    rows += std::ptrdiff_t{slice.layers} * slice_height;
  }
}

template <class T>
void SlicedPattern::arrange_values(const CsrView<T, std::int32_t>& matrix, T* values) const {
  const auto arrange = [&](const Window& window) {
    const std::uint8_t* rows = order(window);
    const std::int32_t* diagonals = nullptr;
    Storage at = window.start;
    for (const Slice& slice : slices(window)) {
      if (slice.layout == Layout::diagonals) diagonals = columns() + at.columns;
      const auto starts = at.add(slice);
      for (int layer = 0; layer < slice.layers; ++layer, rows += slice_height) {
        if (slice.by_diagonal()) {
          arrange_diagonals(matrix, window.first_row + slice.first_row, diagonals, slice.width,
                            values + starts[layer]);
        } else {
          interleave(matrix.row_offsets + window.first_row, rows, slice.width, 1,
                     values + starts[layer], T{0},
                     [&](std::int32_t entry) { return matrix.values[entry]; });
        }
      }
    }
  };
  for_windows([&](std::span<const Window> windows) { std::ranges::for_each(windows, arrange); });
}

template void SlicedPattern::arrange_values(const CsrView<float, std::int32_t>&, float*) const;
template void SlicedPattern::arrange_values(const CsrView<double, std::int32_t>&, double*) const;

}  // namespace weft::cpu
