// The product from slices. kernels.cpp includes this for each instruction set.

namespace weft::cpu::HWY_NAMESPACE {

/// Walks the slices of one window.
///
/// Padding is a zero times some element of x. That adds nothing, or else makes a NaN, and then the
/// rows are done again without it. So no step needs a mask.
template <class T>
class WindowProduct {
 public:
  HWY_INLINE WindowProduct(const SlicedView<T>& matrix, const Product<T>& product,
                           const Window& window)
      : matrix_(&matrix.csr),
        given_(&product),
        product_(product),
        next_(matrix.pattern.slices(window).data()),
        end_(next_ + window.slices),
        first_row_(window.first_row),
        planes_(matrix.values, window),
        columns_(matrix.pattern.columns() + window.start.columns),
        offsets_(matrix.pattern.offsets() + window.start.offsets),
        rows_(matrix.pattern.order(window)),
        rows_end_(rows_ + window.rows) {}

  // A stencil's window is done in registers. The copy keeps this state from ever being in memory.
  HWY_INLINE void run() {
    run_diagonals();
    if (rows_ != rows_end_) WindowProduct(*this).run_rest();
  }

 private:
  HWY_INLINE void run_diagonals() {
    while (next_ != end_ && next_->by_diagonal()) {
      if (next_ + 1 != end_ && next_[1].layout == Layout::same_diagonals) {
        by_diagonal<2>();
      } else {
        by_diagonal<1>();
      }
    }
  }

  HWY_NOINLINE void run_rest() {
    while (next_ != end_) {
      if (next_->by_diagonal()) {
        run_diagonals();
      } else if (next_->layout == Layout::short_offsets) {
        run_gathered<Layout::short_offsets>();
      } else {
        run_gathered<Layout::full_columns>();
      }
    }
    if (rows_ != rows_end_) from_csr(static_cast<int>(rows_end_ - rows_));
  }

  template <Layout layout>
  HWY_INLINE void run_gathered() {
    if (next_->layers == 1) return run_alike<layout, 1>();
    if (next_->layers == 2) return run_alike<layout, 2>();
    run_alike<layout, most_layers>();
  }

  // Each kind of slice has a function of its own, and a copy of the state, so that its loop has all
  // the registers.
  template <Layout layout, int layers>
  HWY_NOINLINE void run_alike() {
    WindowProduct own = *this;
    do {
      if constexpr (layout == Layout::short_offsets) {
        own.gathered<layers>(own.product_.x + own.next_->lowest_column, own.offsets_);
      } else {
        own.gathered<layers>(own.product_.x, own.columns_);
      }
    } while (own.next_ != end_ && own.next_->layout == layout && own.next_->layers == layers);
    *this = own;
  }

  HWY_INLINE void from_csr(int count) const {
    multiply_listed(*matrix_, *given_, first_row_, rows_, count);
  }

  // Two at once share the loop, and fill the time that each sum waits for its last step.
  template <int count>
  HWY_INLINE void by_diagonal() {
    const Slice* slices = std::exchange(next_, next_ + count);
    const std::int64_t width = slices->width;
    if (slices->layout == Layout::diagonals) {
      diagonals_ = columns_;
      columns_ += width;
    }
    std::int64_t first_rows[count];
    const T* values[count];
    Sums<T> sums[count];
#pragma GCC unroll 8
    for (int k = 0; k < count; ++k) {
      first_rows[k] = first_row_ + slices[k].first_row;
      values[k] = planes_.next_layer(*slices);
    }
    for (std::int64_t step = 0; step < width; ++step) {
#pragma GCC unroll 8
      for (int k = 0; k < count; ++k) {
        sums[k].add(values[k] + step * slice_height,
                    Sums<T>::consecutive(product_.x + (first_rows[k] + diagonals_[step])));
      }
    }
#pragma GCC unroll 8
    for (int k = 0; k < count; ++k, rows_ += slice_height) {
      if (HWY_UNLIKELY(sums[k].has_nan())) {
        from_csr(slice_height);
      } else {
        sums[k].write_consecutive(product_, first_rows[k]);
      }
    }
  }

  template <int layers, class Index>
  HWY_INLINE void gathered(const T* x, const Index*& columns) {
    const Slice& slice = *next_++;
    const T* values[layers];
    Sums<T> sums[layers];
#pragma GCC unroll 8
    for (const T*& layer : values) layer = planes_.next_layer(slice);
    const int run = layers == 1 ? 1 : slice.run;
    for (std::int64_t at = 0, end = slice.layer_values(); at < end; columns += slice_height) {
      for (int k = 0; k < run; ++k, at += slice_height) {
        const auto operand = Sums<T>::gathered(x + k, columns);
#pragma GCC unroll 8
        for (int layer = 0; layer < layers; ++layer) {
          sums[layer].add(values[layer] + at, operand);
          // Layers share their gathers, and so get through their values sooner.
          prefetch_after(values[layer] + at, layers == 1 ? 512 : 2048);
        }
      }
    }
#pragma GCC unroll 8
    for (const Sums<T>& layer : sums) {
      if (HWY_UNLIKELY(layer.has_nan())) {
        from_csr(slice_height);
      } else {
        layer.update_listed(product_, first_row_, rows_);
      }
      rows_ += slice_height;
    }
  }

  const CsrView<T, std::int32_t>* matrix_;
  const Product<T>* given_;
  Product<T> product_;
  const Slice* next_;
  const Slice* end_;
  std::int64_t first_row_;
  Planes<T> planes_;
  const std::int32_t* columns_;
  const std::int32_t* diagonals_ = nullptr;
  const std::uint16_t* offsets_;
  const std::uint8_t* rows_;
  const std::uint8_t* rows_end_;
};

template <class T>
void multiply_windows(const SlicedView<T>& matrix, const Product<T>& product,
                      std::span<const Window> windows) {
  for (const Window& window : windows) WindowProduct<T>(matrix, product, window).run();
  if (product.bypasses_cache) hwy::FlushStream();
}

}  // namespace weft::cpu::HWY_NAMESPACE
