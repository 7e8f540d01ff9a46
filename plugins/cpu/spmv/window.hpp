#pragma once

// SELL-C-σ (Kreutzer, Hager, Wellein, Fehske and Bishop, 2014), with a layout chosen for each
// slice.
//
// A slice is C rows stored in steps: step k holds one value of each row, so a vector lane is a row.
// Gaps are padded with zeros. A window is up to σ neighbouring rows, which its slices may take in
// any order. Rows that fit no slice stay loose, and are read from the CSR arrays.
//
// In a matrix of blocks, neighbouring rows have the same columns. A lane then takes two or three of
// them, each in a layer of its own, and loads x once for all.

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "spmv/csr_view.hpp"

namespace weft::cpu {

inline constexpr int slice_height = 8;    // C
inline constexpr int window_rows = 240;   // σ, which splits no block of up to 6 rows
inline constexpr int widest_slice = 256;  // longer rows fill vectors by themselves
inline constexpr int most_layers = 3;
// Layers go to this many arrays in turn. A core fetches several streams faster than one.
inline constexpr int planes = 4;

/// How a slice stores its columns.
enum class Layout : std::uint8_t {
  diagonals,       ///< Consecutive rows and columns: one `column - row` for each step. No gather.
  same_diagonals,  ///< Nothing: those of the window's last slice of diagonals.
  short_offsets,   ///< 16 bits for each column, counted from `lowest_column`.
  full_columns,    ///< 32 bits for each column.
};

struct Slice {
  std::int32_t lowest_column;
  std::uint16_t width;  ///< in steps
  Layout layout : 2;
  std::uint8_t layers : 2 = 1;
  std::uint8_t run : 4 = 1;  ///< A stored column stands for so many consecutive ones.
  std::uint8_t first_row;    ///< within the window

  [[nodiscard]] std::int64_t layer_values() const { return std::int64_t{width} * slice_height; }
  [[nodiscard]] bool by_diagonal() const { return layout <= Layout::same_diagonals; }
};

/// A count of elements in each of the arrays that slices fill, or a position in them.
struct Storage {
  std::array<std::int64_t, planes> values{};
  std::int64_t columns = 0;  ///< diagonals and full columns
  std::int64_t offsets = 0;
  int layers = 0;  ///< so far in the window

  /// Moves past a slice, and gives where the values of each of its layers start.
  std::array<std::int64_t, most_layers> add(const Slice& slice) {
    std::array<std::int64_t, most_layers> starts{};
    for (int layer = 0; layer < slice.layers; ++layer) {
      std::int64_t& plane = values[layers++ % planes];
      starts[layer] = std::exchange(plane, plane + slice.layer_values());
    }
    if (slice.layout == Layout::diagonals) columns += slice.width;
    if (slice.layout == Layout::full_columns) columns += slice.layer_values() / slice.run;
    if (slice.layout == Layout::short_offsets) offsets += slice.layer_values() / slice.run;
    return starts;
  }
  Storage& operator+=(const Storage& more);
  [[nodiscard]] std::int64_t all_values() const {
    return std::accumulate(values.begin(), values.end(), std::int64_t{0});
  }
  [[nodiscard]] std::int64_t bytes(int value_bytes) const {
    return all_values() * value_bytes + columns * 4 + offsets * 2;
  }
};

struct Window {
  std::int32_t first_row;
  std::int16_t rows;
  std::int16_t slices;
  std::int64_t work_before;
  Storage start;
};

/// The rows of the window that starts at `first_row`. One thread takes a whole window, so windows
/// of long rows have fewer of them.
template <class Index>
std::int64_t rows_of_window(const CsrPattern<Index>& matrix, std::int64_t first_row) {
  constexpr std::int64_t most_entries = 32768;
  const Index* bounds = matrix.row_offsets + first_row;
  std::int64_t rows = std::min<std::int64_t>(window_rows, matrix.rows - first_row);
  while (rows > 1 && bounds[rows] - bounds[0] > most_entries) rows /= 2;
  return rows;
}

/// The values of `column - row` that occur in consecutive rows, ascending.
struct Diagonals {
  std::array<std::int32_t, widest_slice> offsets;
  int count = 0;

  /// Finds those of the slice at `first_row`. False if there are more than `most`, or if a step
  /// would read outside x.
  bool find(const CsrPattern<std::int32_t>& matrix, std::int64_t first_row, int most);
  [[nodiscard]] std::span<const std::int32_t> found() const {
    return {offsets.data(), offsets.data() + count};
  }
};

/// Cuts a window into slices, and returns how many. `order` gets each row's place in the window:
/// those of the slices, layer by layer and lane by lane, and then the loose ones.
int cut_window(const CsrPattern<std::int32_t>& matrix, int value_bytes, const Window& window,
               Slice* slices, std::uint8_t* order);

}  // namespace weft::cpu
