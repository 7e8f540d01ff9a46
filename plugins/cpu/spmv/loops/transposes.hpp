// From columns to packed rows, and back. block_kernels.cpp includes this for each instruction set.

namespace weft::cpu::HWY_NAMESPACE {

// A tile takes half a vector from each of as many lines as a vector has lanes.
template <class T>
inline constexpr int tile_lines = 32 / sizeof(T);
template <class T>
inline constexpr int tile_depth = tile_lines<T> / 2;

/// to[i * stride + j] = lines[j][at + i]
template <class T>
HWY_INLINE void transpose_tile(const T* const* lines, std::int64_t at, T* to, std::int64_t stride) {
  for (int i = 0; i < tile_depth<T>; ++i) {
    for (int j = 0; j < tile_lines<T>; ++j) to[i * stride + j] = lines[j][at + i];
  }
}

#if HWY_TARGET == HWY_AVX2
// The loads put each half in its place, so no shuffle has to cross the middle of a vector.
HWY_INLINE void transpose_tile(const double* const* lines, std::int64_t at, double* to,
                               std::int64_t stride) {
  const __m256d even = _mm256_loadu2_m128d(lines[2] + at, lines[0] + at);
  const __m256d odd = _mm256_loadu2_m128d(lines[3] + at, lines[1] + at);
  _mm256_storeu_pd(to, _mm256_unpacklo_pd(even, odd));
  _mm256_storeu_pd(to + stride, _mm256_unpackhi_pd(even, odd));
}

HWY_INLINE void transpose_tile(const float* const* lines, std::int64_t at, float* to,
                               std::int64_t stride) {
  const __m256 a = _mm256_loadu2_m128(lines[4] + at, lines[0] + at);
  const __m256 b = _mm256_loadu2_m128(lines[5] + at, lines[1] + at);
  const __m256 c = _mm256_loadu2_m128(lines[6] + at, lines[2] + at);
  const __m256 d = _mm256_loadu2_m128(lines[7] + at, lines[3] + at);
  const __m256 low_ab = _mm256_unpacklo_ps(a, b);
  const __m256 low_cd = _mm256_unpacklo_ps(c, d);
  const __m256 high_ab = _mm256_unpackhi_ps(a, b);
  const __m256 high_cd = _mm256_unpackhi_ps(c, d);
  _mm256_storeu_ps(to, _mm256_shuffle_ps(low_ab, low_cd, 0x44));
  _mm256_storeu_ps(to + stride, _mm256_shuffle_ps(low_ab, low_cd, 0xee));
  _mm256_storeu_ps(to + 2 * stride, _mm256_shuffle_ps(high_ab, high_cd, 0x44));
  _mm256_storeu_ps(to + 3 * stride, _mm256_shuffle_ps(high_ab, high_cd, 0xee));
}
#endif

/// A group with fewer columns than `width` repeats its last.
template <int width, class T>
void pack_rows(const PackedProduct<T>& product, RowRange rows) {
  const T* columns[width];
  for (int j = 0; j < width; ++j) {
    columns[j] = product.x + std::min<std::int64_t>(j, product.columns - 1) * product.x_stride;
  }
  T* const packed = product.packed;
  const std::int64_t mask = product.mask;
  std::int64_t row = rows.begin;
  for (; row + slice_height <= rows.end; row += slice_height) {
    T* to = packed + (row & mask) * width;
    // Few columns at a time, since all of them may lie in one set of the cache.
#pragma GCC unroll 2
    for (int j = 0; j < width; j += tile_lines<T>) {
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < slice_height; i += tile_depth<T>) {
        transpose_tile(columns + j, row + i, to + i * width + j, width);
      }
    }
  }
  for (; row < rows.end; ++row) {
    for (int j = 0; j < width; ++j) packed[(row & mask) * width + j] = columns[j][row];
  }
}

/// Updates the first `count` rows, which fill whole slices, in a tile's depth of columns.
template <int width, class T>
HWY_INLINE void update_from_tiles(const BlockProduct<T> product, const T* sums,
                                  std::int64_t first_row, std::int64_t count) {
  for (std::int64_t row = 0; row < count; row += slice_height) {
    const T* lines[slice_height];
    T tile[tile_depth<T>][slice_height];
#pragma GCC unroll 8
    for (int i = 0; i < slice_height; ++i) lines[i] = sums + (row + i) * width;
#pragma GCC unroll 8
    for (int i = 0; i < slice_height; i += tile_lines<T>) {
      transpose_tile(lines + i, 0, &tile[0][i], slice_height);
    }
#pragma GCC unroll 8
    for (int j = 0; j < tile_depth<T>; ++j) {
      if (j < product.columns)
        Sums<T>(tile[j]).write_consecutive(product.column(j), first_row + row);
    }
  }
}

/// Y = alpha S + beta Y in these rows, whose sums S are packed.
template <int width, class T>
HWY_NOINLINE void update_from_packed(const BlockProduct<T>& product, const T* sums, RowRange rows) {
  std::int64_t in_tiles = 0;
  if constexpr (is_real<T>) {
    in_tiles = rows.size() - rows.size() % slice_height;
    for (std::int64_t j = 0; j < product.columns; j += tile_depth<T>) {
      update_from_tiles<width>(product.part(j, tile_depth<T>), sums + j, rows.begin, in_tiles);
    }
  }
  for (std::int64_t j = 0; j < product.columns; ++j) {
    const Product<T> column = product.column(j);
    for (std::int64_t row = in_tiles; row < rows.size(); ++row) {
      update(column, sums[row * width + j], rows.begin + row);
    }
  }
}

}  // namespace weft::cpu::HWY_NAMESPACE
