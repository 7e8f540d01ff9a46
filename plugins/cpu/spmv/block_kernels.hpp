#pragma once

// The loops of a product with several columns, compiled for each instruction set. Each column of
// the result has the bits that the loops of kernels.hpp give it.
//
// Where rows gather from X, a group of its columns is first packed: the group's elements of each
// row of X lie side by side. An entry of the matrix then takes one cache line, and whole vectors.

#include <algorithm>
#include <cstdint>

#include "spmv/kernels.hpp"
#include "spmv/packing.hpp"

namespace weft::cpu {

/// Y = alpha A X + beta Y. As a Product it is its first column.
template <class T>
struct BlockProduct : Product<T> {
  std::int64_t columns;
  std::int64_t x_stride;
  std::int64_t y_stride;

  /// Up to `most` columns, from `first` on.
  [[nodiscard]] BlockProduct part(std::int64_t first, std::int64_t most) const {
    BlockProduct result = *this;
    result.x += first * x_stride;
    result.y += first * y_stride;
    result.columns = std::min(most, columns - first);
    return result;
  }
  [[nodiscard]] Product<T> column(std::int64_t j) const { return part(j, 1); }

  /// Whether a Y of so many rows will have left the cache by its next use.
  [[nodiscard]] bool outgrows_cache(std::int64_t rows) const {
    constexpr std::int64_t elements_beyond_the_cache = (16 << 20) / sizeof(T);
    return rows * columns >= elements_beyond_the_cache;
  }
};

template <class T>
inline constexpr int group_columns = packed_row_bytes / sizeof(T);

/// A product with up to `group_columns`.
template <class T>
struct PackedProduct : BlockProduct<T> {
  T* packed;
  std::int64_t mask;  ///< Row i of X is packed at `i & mask`.
  bool fetches_y;     ///< Ahead of its use, from beyond the cache.
};

/// They start at a multiple of `slice_height`.
template <class T>
void pack_rows(InstructionSet set, const PackedProduct<T>& product, RowRange rows);

/// At most `window_rows` of them.
template <class T, class Index>
void multiply_packed_rows(InstructionSet set, const CsrView<T, Index>& matrix,
                          const PackedProduct<T>& product, RowRange rows);

template <class T>
void multiply_packed_window(InstructionSet set, const SlicedView<T>& matrix,
                            const PackedProduct<T>& product, const Window& window);

/// `sums` has a packed row for each sum of the stripe, and holds zeros before and after.
template <class T>
void multiply_packed_stripe(InstructionSet set, const PanelView<T>& matrix,
                            const PackedProduct<T>& product, const Stripe& stripe, T* sums);

/// For a window that is all diagonals, which gathers nothing and so reads X where it is.
template <class T>
void multiply_diagonals(InstructionSet set, const SlicedView<T>& matrix,
                        const BlockProduct<T>& product, const Window& window);

/// A thread calls this after its part of a product that bypasses the cache.
void finish_bypassing_stores();

}  // namespace weft::cpu
