// Vectors of sums, and what all the loops share. kernels.cpp and block_kernels.cpp include this for
// each instruction set.

namespace weft::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Keeps the compiler from loading only the lanes that are used.
template <class Vector>
HWY_INLINE Vector as_loaded(Vector vector) {
#if HWY_TARGET == HWY_AVX2
  asm("" : "+x"(vector.raw));
#endif
  return vector;
}

// Loads one lane at a time, which on many processors is faster than their gather instruction.
template <class Tag, class Index>
HWY_INLINE hn::Vec<Tag> gather(Tag tag, const hn::TFromD<Tag>* x, const Index* columns) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  if constexpr (lanes == 1) {
    return hn::LoadU(tag, x + columns[0]);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<Tag> half;
    return hn::Combine(tag, gather(half, x, columns + lanes / 2), gather(half, x, columns));
#endif
  }
}

#if HWY_TARGET == HWY_AVX2
// The loads are the bound, so one takes all four offsets. Blends then cost less than shuffles.
HWY_INLINE hn::Vec256<double> gather(hn::Full256<double> tag, const double* x,
                                     const std::uint16_t* offsets) {
  std::uint64_t all = 0;
  std::memcpy(&all, offsets, sizeof(all));
  const auto pair = [&](std::uint32_t two) HWY_ATTR {
    return _mm256_blend_pd(as_loaded(hn::Set(tag, x[two & UINT16_MAX])).raw,
                           as_loaded(hn::Set(tag, x[two >> 16])).raw, 0b1010);
  };
  return {_mm256_blend_pd(pair(static_cast<std::uint32_t>(all)),
                          pair(static_cast<std::uint32_t>(all >> 32)), 0b1100)};
}
#endif

// Rounds as hn::MulAdd does.
template <class T>
HWY_INLINE T multiply_add(T a, T b, T c) {
  return HWY_NATIVE_FMA ? std::fma(a, b, c) : a * b + c;
}

template <class T>
HWY_INLINE void update(const Product<T>& product, T sum, std::int64_t row) {
  const T scaled = product.alpha * sum;
  product.y[row] = product.beta == 0 ? scaled : multiply_add(product.beta, product.y[row], scaled);
}

// As in kernels, infinite parts get no special care.
template <class Real>
HWY_INLINE std::complex<Real> times(std::complex<Real> a, std::complex<Real> b) {
  return {multiply_add(a.real(), b.real(), -(a.imag() * b.imag())),
          multiply_add(a.real(), b.imag(), a.imag() * b.real())};
}

template <class Real>
HWY_INLINE void update(const Product<std::complex<Real>>& product, std::complex<Real> sum,
                       std::int64_t row) {
  const std::complex<Real> scaled = times(product.alpha, sum);
  product.y[row] = product.beta == Real{0} ? scaled : scaled + times(product.beta, product.y[row]);
}

// Among scattered loads, the processor's own prefetcher runs too little ahead.
HWY_INLINE void prefetch_after(const void* address, std::uintptr_t bytes) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
}

// The same into the second-level cache, for streams that would crowd each other out of the first.
HWY_INLINE void prefetch_far_after(const void* address, std::uintptr_t bytes) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + bytes), 0,
                     2);
}

HWY_INLINE bool are_consecutive(const std::uint8_t* rows) {
  constexpr std::array<std::uint8_t, slice_height> ascending = {0, 1, 2, 3, 4, 5, 6, 7};
  std::uint64_t all = 0;
  std::memcpy(&all, rows, sizeof(all));
  return all - std::bit_cast<std::uint64_t>(ascending) == rows[0] * (UINT64_MAX / UINT8_MAX);
}

// A compiler would construct a plain array in a loop, and then keep it out of the registers.
template <class Zero, std::size_t... k>
HWY_INLINE std::array<Zero, sizeof...(k)> zeros(std::index_sequence<k...> /*each*/) {
  return {(static_cast<void>(k), Zero())...};
}

/// Where the values of a window's next layers are.
template <class T>
class Planes {
 public:
  HWY_INLINE Planes(const T* values, const Window& window) {
#pragma GCC unroll 8
    for (int k = 0; k < planes; ++k) next_[k] = values + window.start.values[k];
  }

  HWY_INLINE const T* next_layer(const Slice& slice) {
    const T* values = next_[0];
#pragma GCC unroll 8
    for (int k = 1; k < planes; ++k) next_[k - 1] = next_[k];
    next_[planes - 1] = values + slice.layer_values();
    return values;
  }

 private:
  const T* next_[planes];
};

/// One sum for each lane of a slice.
template <class T>
class Sums {
 public:
  using Tag = hn::CappedTag<T, slice_height>;
  static constexpr int lanes = hn::MaxLanes(Tag());
  static constexpr int vectors = slice_height / lanes;

  HWY_INLINE Sums() {
    for (auto& sum : sums_) sum = hn::Zero(Tag());
  }

  HWY_INLINE explicit Sums(const T* given) {
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) sums_[k] = hn::LoadU(Tag(), given + k * lanes);
  }

  /// The elements of x for one step.
  struct Operand {
    HWY_INLINE Operand() {}  // An implicit one would lack the instruction set's attributes.

    hn::Vec<Tag> parts[vectors];
  };

  static HWY_INLINE Operand consecutive(const T* x) {
    Operand operand;
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) operand.parts[k] = hn::LoadU(Tag(), x + k * lanes);
    return operand;
  }

  template <class Index>
  static HWY_INLINE Operand gathered(const T* x, const Index* columns) {
    Operand operand;
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) operand.parts[k] = gather(Tag(), x, columns + k * lanes);
    return operand;
  }

  HWY_INLINE void add(const T* values, const Operand& x) {
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) {
      sums_[k] = hn::MulAdd(hn::LoadU(Tag(), values + k * lanes), x.parts[k], sums_[k]);
    }
  }

  HWY_INLINE void add(const Sums& other) {
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) sums_[k] = hn::Add(sums_[k], other.sums_[k]);
  }

  [[nodiscard]] HWY_INLINE bool has_nan() const {
    auto numbers = hn::Eq(sums_[0], sums_[0]);
#pragma GCC unroll 8
    for (const auto& sum : sums_) numbers = hn::And(numbers, hn::Eq(sum, sum));
    return !hn::AllTrue(Tag(), numbers);
  }

  HWY_INLINE void update_consecutive(const Product<T>& product, std::int64_t row) const {
#pragma GCC unroll 8
    for (int lane = 0; lane < slice_height; lane += lanes) {
      T* y = product.y + row + lane;
      auto result = hn::Mul(hn::Set(Tag(), product.alpha), sums_[lane / lanes]);
      if (product.beta != 0) {
        result = hn::MulAdd(hn::Set(Tag(), product.beta), hn::LoadU(Tag(), y), result);
      }
      hn::StoreU(result, Tag(), y);
    }
  }

  HWY_INLINE void stream(const Product<T>& product, std::int64_t row) const {
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) {
      hn::Stream(hn::Mul(hn::Set(Tag(), product.alpha), sums_[k]), Tag(),
                 product.y + row + k * lanes);
    }
  }

  /// Around the cache where the product and the row allow it.
  HWY_INLINE void write_consecutive(const Product<T>& product, std::int64_t row) const {
    if (product.bypasses_cache && row % slice_height == 0) return stream(product, row);
    update_consecutive(product, row);
  }

  HWY_INLINE void update_listed(const Product<T>& product, std::int64_t first_row,
                                const std::uint8_t* rows) const {
    if (are_consecutive(rows)) return update_consecutive(product, first_row + rows[0]);
    Sums scaled;
#pragma GCC unroll 8
    for (int k = 0; k < vectors; ++k) {
      scaled.sums_[k] = hn::Mul(hn::Set(Tag(), product.alpha), sums_[k]);
    }
    const auto results = scaled.scalars();
    T* y = product.y + first_row;
    if (product.beta == 0) {
#pragma GCC unroll 8
      for (int lane = 0; lane < slice_height; ++lane) y[rows[lane]] = results[lane];
    } else {
#pragma GCC unroll 8
      for (int lane = 0; lane < slice_height; ++lane) {
        y[rows[lane]] = multiply_add(product.beta, y[rows[lane]], results[lane]);
      }
    }
  }

  [[nodiscard]] HWY_INLINE std::array<T, slice_height> scalars() const {
    std::array<T, slice_height> all;
#pragma GCC unroll 8
    for (int lane = 0; lane < slice_height; lane += lanes) {
      hn::StoreU(sums_[lane / lanes], Tag(), &all[lane]);
    }
    return all;
  }

 private:
  hn::Vec<Tag> sums_[vectors];
};

}  // namespace weft::cpu::HWY_NAMESPACE
