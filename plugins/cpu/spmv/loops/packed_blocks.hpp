// The product with packed columns, from CSR and from slices. block_kernels.cpp includes this for
// each instruction set.

namespace weft::cpu::HWY_NAMESPACE {

/// The sums of one row of the matrix with each column of a group.
template <int width, class T>
class RowSums {
 public:
  using Tag = hn::CappedTag<T, tile_lines<T>>;
  static constexpr int lanes = hn::MaxLanes(Tag());
  static constexpr int vectors = width / lanes;

  HWY_INLINE RowSums() {
#pragma GCC unroll 16
    for (auto& sum : sums_) sum = hn::Zero(Tag());
  }

  HWY_INLINE explicit RowSums(const T* given) {
#pragma GCC unroll 16
    for (int k = 0; k < vectors; ++k) sums_[k] = hn::Load(Tag(), given + k * lanes);
  }

  HWY_INLINE void add(T value, const T* packed_row) {
#pragma GCC unroll 16
    for (int k = 0; k < vectors; ++k) {
      sums_[k] =
          hn::MulAdd(hn::Set(Tag(), value), hn::Load(Tag(), packed_row + k * lanes), sums_[k]);
    }
  }

  HWY_INLINE void add(const RowSums& other) {
#pragma GCC unroll 16
    for (int k = 0; k < vectors; ++k) sums_[k] = hn::Add(sums_[k], other.sums_[k]);
  }

  HWY_INLINE void store(T* to) const {
#pragma GCC unroll 16
    for (int k = 0; k < vectors; ++k) hn::StoreU(sums_[k], Tag(), to + k * lanes);
  }

  [[nodiscard]] HWY_INLINE bool has_nan() const {
    auto numbers = hn::Eq(sums_[0], sums_[0]);
#pragma GCC unroll 16
    for (const auto& sum : sums_) numbers = hn::And(numbers, hn::Eq(sum, sum));
    return !hn::AllTrue(Tag(), numbers);
  }

 private:
  hn::Vec<Tag> sums_[vectors];
};

/// The parts of X times each part of the values, which meet only at the end.
template <int width, class Real>
class RowSums<width, std::complex<Real>> {
 public:
  HWY_INLINE RowSums() {}  // An implicit one would lack the instruction set's attributes.

  HWY_INLINE void add(const std::complex<Real>& value, const std::complex<Real>* packed_row) {
    by_real_.add(value.real(), reinterpret_cast<const Real*>(packed_row));
    by_imaginary_.add(value.imag(), reinterpret_cast<const Real*>(packed_row));
  }

  HWY_INLINE void store(std::complex<Real>* to) const {
    Real by_real[2 * width];
    Real by_imaginary[2 * width];
    by_real_.store(by_real);
    by_imaginary_.store(by_imaginary);
#pragma GCC unroll 8
    for (int k = 0; k < 2 * width; k += 2) {
      to[k / 2] = {by_real[k] - by_imaginary[k + 1], by_imaginary[k] + by_real[k + 1]};
    }
  }

 private:
  RowSums<2 * width, Real> by_real_;
  RowSums<2 * width, Real> by_imaginary_;
};

template <int width, class T>
struct PackedRows {
  HWY_INLINE const T* operator[](std::int64_t row) const { return packed + (row & mask) * width; }

  const T* packed;
  std::int64_t mask;
};

/// While some rows are summed, it fetches their part of a Y that is beyond the cache. Those are
/// short runs in many columns, which the processor's own prefetcher would follow too late.
template <class T>
class Lookahead {
 public:
  HWY_INLINE Lookahead(const PackedProduct<T>& product, std::int64_t first_row)
      : y_(product.y + first_row),
        columns_(product.fetches_y ? product.columns : 0),
        stride_(product.y_stride) {}

  /// Comes once for each `slice_height` rows.
  HWY_INLINE void step() {
    for (std::int64_t j = 0; j < columns_; ++j) {
      for (std::size_t at = 0; at < slice_height * sizeof(T); at += packed_row_bytes) {
        prefetch_far_after(y_ + j * stride_, done_ + at);
      }
    }
    done_ += slice_height * sizeof(T);
  }

 private:
  const T* y_;
  std::int64_t columns_;
  std::int64_t stride_;
  std::size_t done_ = 0;  // In bytes.
};

/// Entries between the request for a packed row and its use: enough to wait for memory.
inline constexpr std::int64_t entries_ahead = 32;

template <int width, class T, class Index>
HWY_INLINE void add_entry(RowSums<width, T>& sums, const CsrView<T, Index>& matrix,
                          PackedRows<width, T> x, std::int64_t entry, std::int64_t last_entry) {
  __builtin_prefetch(x[matrix.columns[std::min(entry + entries_ahead, last_entry)]]);
  sums.add(matrix.values[entry], x[matrix.columns[entry]]);
}

// The entries take several sums in turn, as they do in sum_of_long_row.
template <int width, class T, class Index>
HWY_NOINLINE void sum_long_packed_row(const CsrView<T, Index> matrix, PackedRows<width, T> x,
                                      std::int64_t row, T* to) {
  const std::int64_t last_entry = matrix.entries() - 1;
  const std::int64_t first = matrix.row_offsets[row];
  RowSums<width, T> parts[slice_height];
  for (std::int64_t k = 0, length = matrix.length(row); k < length; ++k) {
    add_entry(parts[k % slice_height], matrix, x, first + k, last_entry);
  }
  RowSums<width, T> sums;
  for (const auto& part : parts) sums.add(part);
  sums.store(to);
}

template <int width, class T, class Index>
HWY_INLINE void sum_packed_row(const CsrView<T, Index>& matrix, PackedRows<width, T> x,
                               std::int64_t row, T* to) {
  if constexpr (is_real<T>) {
    if (HWY_UNLIKELY(matrix.length(row) > widest_slice)) {
      return sum_long_packed_row(matrix, x, row, to);
    }
  }
  const std::int64_t last_entry = matrix.entries() - 1;
  RowSums<width, T> sums;
  for (std::int64_t k = matrix.row_offsets[row], end = matrix.row_offsets[row + 1]; k < end; ++k) {
    add_entry(sums, matrix, x, k, last_entry);
  }
  sums.store(to);
}

/// Room for the packed sums of a window. A complex array would be cleared first.
template <int width, class T>
struct WindowSums {
  HWY_INLINE T* operator[](std::int64_t row) { return reinterpret_cast<T*>(parts) + row * width; }

  alignas(packed_row_bytes) RealOf<T> parts[window_rows * width * (is_real<T> ? 1 : 2)];
};

template <int width, class T, class Index>
HWY_NOINLINE void multiply_packed_rows(const CsrView<T, Index> matrix,
                                       const PackedProduct<T>& product, RowRange rows) {
  const PackedRows<width, T> x{product.packed, product.mask};
  WindowSums<width, T> sums;
  Lookahead<T> lookahead(product, rows.begin);
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    if (i % slice_height == 0) lookahead.step();
    sum_packed_row(matrix, x, rows.begin + i, sums[i]);
  }
  update_from_packed<width>(product, sums[0], rows);
}

// The columns of a slice, as `at(step, lane)`. In a slice with runs, a step is a whole run.
template <class Stored>
struct StoredColumns {
  [[nodiscard]] HWY_INLINE std::int64_t at(std::int64_t step, std::int64_t lane) const {
    return lowest + stored[step * slice_height + lane];
  }

  const Stored* stored;
  std::int64_t lowest;
};

struct DiagonalColumns {
  [[nodiscard]] HWY_INLINE std::int64_t at(std::int64_t step, std::int64_t lane) const {
    return first_row + lane + diagonals[step];
  }

  const std::int32_t* diagonals;
  std::int64_t first_row;
};

/// Sums the slices of one window. As with a vector, padding adds nothing or else makes a NaN.
template <int width, class T>
class PackedWindow {
 public:
  HWY_INLINE PackedWindow(const SlicedView<T>& matrix, const PackedProduct<T>& product,
                          const Window& window, T* sums)
      : matrix_(matrix.csr),
        x_{product.packed, product.mask},
        sums_(sums),
        next_(matrix.pattern.slices(window).data()),
        end_(next_ + window.slices),
        first_row_(window.first_row),
        planes_(matrix.values, window),
        columns_(matrix.pattern.columns() + window.start.columns),
        offsets_(matrix.pattern.offsets() + window.start.offsets),
        rows_(matrix.pattern.order(window)),
        rows_end_(rows_ + window.rows),
        lookahead_(product, window.first_row) {}

  /// False where some sum may be a NaN.
  HWY_INLINE bool sum_all() {
    for (; next_ != end_; ++next_) {
      const Slice& slice = *next_;
      if (slice.by_diagonal()) {
        sum_diagonals(slice);
      } else if (slice.layout == Layout::short_offsets) {
        sum_gathered(slice, offsets_, slice.lowest_column);
      } else {
        sum_gathered(slice, columns_, 0);
      }
    }
    for (; rows_ != rows_end_; ++rows_) {
      sum_packed_row(matrix_, x_, first_row_ + *rows_, sums_ + *rows_ * width);
    }
    return !total_.has_nan();
  }

 private:
  HWY_INLINE void sum_diagonals(const Slice& slice) {
    if (slice.layout == Layout::diagonals) {
      diagonals_ = columns_;
      columns_ += slice.width;
    }
    sum_layers<1>(slice, DiagonalColumns{diagonals_, first_row_ + slice.first_row});
  }

  template <class Stored>
  HWY_INLINE void sum_gathered(const Slice& slice, const Stored*& stored, std::int64_t lowest) {
    const StoredColumns<Stored> columns{stored, lowest};
    if (slice.layers == 1) {
      stored += slice.layer_values();
      return sum_layers<1>(slice, columns);
    }
    stored += slice.width / slice.run * slice_height;
    if (slice.layers == 2) return sum_layers<2>(slice, columns);
    sum_layers<most_layers>(slice, columns);
  }

  // Each kind of slice has a function of its own, so that its loop has all the registers.
  template <int layers, class Columns>
  HWY_NOINLINE void sum_layers(const Slice& slice, Columns columns) {
    // Enough sums that none waits for its last step, and no more than the registers hold.
    constexpr int lanes = layers == 1 ? 4 : 2;
    const T* values[layers];
#pragma GCC unroll 8
    for (const T*& layer : values) {
      layer = planes_.next_layer(slice);
      lookahead_.step();
    }
    for (int lane = 0; lane < slice_height; lane += lanes) {
      sum_lanes<layers, lanes>(slice, values, columns, lane);
    }
    rows_ += std::ptrdiff_t{layers} * slice_height;
  }

  template <int layers, int lanes, class Columns>
  HWY_INLINE void sum_lanes(const Slice& slice, const T* const* values, Columns columns,
                            std::int64_t first_lane) {
    const PackedRows<width, T> x = x_;
    const int run = layers == 1 ? 1 : slice.run;
    auto sums = zeros<RowSums<width, T>>(std::make_index_sequence<std::size_t{layers} * lanes>());
    for (std::int64_t step = 0, at = first_lane, end = slice.layer_values(); at < end; ++step) {
      for (int k = 0; k < run; ++k, at += slice_height) {
#pragma GCC unroll 8
        for (int layer = 0; layer < layers; ++layer) prefetch_after(values[layer] + at, 512);
#pragma GCC unroll 8
        for (int lane = 0; lane < lanes; ++lane) {
          const T* packed_row = x[columns.at(step, first_lane + lane) + k];
#pragma GCC unroll 8
          for (int layer = 0; layer < layers; ++layer) {
            sums[layer * lanes + lane].add(values[layer][at + lane], packed_row);
          }
        }
      }
    }
    const std::uint8_t* const rows = rows_ + first_lane;
    T* const all_sums = sums_;
#pragma GCC unroll 8
    for (int k = 0; k < layers * lanes; ++k) {
      sums[k].store(all_sums + rows[k / lanes * slice_height + k % lanes] * width);
      if (k > 0) sums[0].add(sums[k]);
    }
    total_.add(sums[0]);
  }

  RowSums<width, T> total_;  // Of all the slices, so that one look finds a NaN in any.
  const CsrView<T, std::int32_t>& matrix_;
  PackedRows<width, T> x_;
  T* sums_;
  const Slice* next_;
  const Slice* end_;
  std::int64_t first_row_;
  Planes<T> planes_;
  const std::int32_t* columns_;
  const std::int32_t* diagonals_ = nullptr;
  const std::uint16_t* offsets_;
  const std::uint8_t* rows_;
  const std::uint8_t* rows_end_;
  Lookahead<T> lookahead_;
};

template <int width, class T>
void multiply_packed_window(const SlicedView<T>& matrix, const PackedProduct<T>& product,
                            const Window& window) {
  const RowRange rows{window.first_row, window.first_row + window.rows};
  WindowSums<width, T> sums;
  if (PackedWindow<width, T>(matrix, product, window, sums[0]).sum_all()) {
    update_from_packed<width>(product, sums[0], rows);
  } else {
    multiply_packed_rows<width>(matrix.csr, product, rows);
  }
}

}  // namespace weft::cpu::HWY_NAMESPACE
