// The product of diagonals with several columns. block_kernels.cpp includes this for each
// instruction set.

namespace weft::cpu::HWY_NAMESPACE {

/// Takes a window that is all diagonals through a few columns, which share each load of the values.
/// Returns the rows that it has done: it stops where padding may have made a NaN.
template <int columns, class T>
HWY_NOINLINE std::int64_t sweep_diagonals(const SlicedView<T>& matrix,
                                          const BlockProduct<T> product, const Window& window) {
  const std::int32_t* next_diagonals = matrix.pattern.columns() + window.start.columns;
  const std::int32_t* diagonals = next_diagonals;
  const T* const first_x = product.x + window.first_row;
  Planes<T> layers(matrix.values, window);
  std::int64_t row = 0;
  for (const Slice& slice : matrix.pattern.slices(window)) {
    const std::int64_t width = slice.width;
    if (slice.layout == Layout::diagonals) {
      diagonals = next_diagonals;
      next_diagonals += width;
    }
    const T* values = layers.next_layer(slice);
    const T* x = product.x;
    auto sums = zeros<Sums<T>>(std::make_index_sequence<columns>());
    for (std::int64_t step = 0; step < width; ++step, values += slice_height) {
      x = first_x + (row + diagonals[step]);
      prefetch_after(values, 1024);
#pragma GCC unroll 8
      for (int j = 0; j < columns; ++j) {
        sums[j].add(values, Sums<T>::consecutive(x + j * product.x_stride));
      }
    }
    Sums<T> total = sums[0];
#pragma GCC unroll 8
    for (int j = 0; j < columns; ++j) {
      // The last diagonal is the first to reach new rows of X.
      prefetch_far_after(x + j * product.x_stride, 512);
      if (j > 0) total.add(sums[j]);
    }
    if (HWY_UNLIKELY(total.has_nan())) break;
    if (product.bypasses_cache) {
#pragma GCC unroll 8
      for (int j = 0; j < columns; ++j) sums[j].stream(product.column(j), row);
    } else {
#pragma GCC unroll 8
      for (int j = 0; j < columns; ++j) {
        prefetch_far_after(product.column(j).y + row, 512);
        sums[j].update_consecutive(product.column(j), row);
      }
    }
    row += slice_height;
  }
  return row;
}

// Stores that bypass the cache stall each other where they lie whole pages apart. So such columns
// are gathered first, and written one after the other.
template <int columns, class T>
HWY_NOINLINE std::int64_t sweep_through_buffer(const SlicedView<T>& matrix,
                                               const BlockProduct<T>& product,
                                               const Window& window) {
  alignas(packed_row_bytes) T sums[columns * window_rows];
  const BlockProduct<T> to_buffer{{1, 0, product.x, sums}, columns, product.x_stride, window_rows};
  const std::int64_t done = sweep_diagonals<columns>(matrix, to_buffer, window);
  for (std::int64_t j = 0; j < columns; ++j) {
    const Product<T> column = product.column(j);
    for (std::int64_t row = 0; row < done; row += slice_height) {
      Sums<T>(sums + j * window_rows + row).stream(column, row);
    }
  }
  return done;
}

template <int columns, class T>
void multiply_diagonals_by(const SlicedView<T>& matrix, const BlockProduct<T>& product,
                           const Window& window) {
  constexpr std::size_t page = 4096;
  BlockProduct<T> own = product;
  own.y += window.first_row;
  own.bypasses_cache = product.bypasses_cache && window.first_row % slice_height == 0;
  const bool needs_buffer = own.bypasses_cache && product.y_stride * sizeof(T) % page == 0;
  const std::int64_t done = needs_buffer ? sweep_through_buffer<columns>(matrix, own, window)
                                         : sweep_diagonals<columns>(matrix, own, window);
  if (done == window.rows) return;
  for (int j = 0; j < columns; ++j) {
    multiply_rows(matrix.csr, product.column(j), window.first_row + done,
                  window.first_row + window.rows);
  }
}

// The sums of four columns fill half of the registers.
template <class T>
void multiply_diagonals(const SlicedView<T>& matrix, const BlockProduct<T>& product,
                        const Window& window) {
  std::int64_t j = 0;
  for (; j + 4 <= product.columns; j += 4)
    multiply_diagonals_by<4>(matrix, product.part(j, 4), window);
  for (; j + 2 <= product.columns; j += 2)
    multiply_diagonals_by<2>(matrix, product.part(j, 2), window);
  if (j < product.columns) multiply_diagonals_by<1>(matrix, product.part(j, 1), window);
}

}  // namespace weft::cpu::HWY_NAMESPACE
