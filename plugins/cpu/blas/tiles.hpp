#pragma once

#include <algorithm>
#include <cstdint>

#include "blas/blas.hpp"
#include "memory.hpp"

namespace weft::cpu {

/// One dimension of a product, cut into pieces of about one length.
struct Cut {
  [[nodiscard]] std::int64_t length() const { return extent / pieces; }
  [[nodiscard]] bool can_halve(std::int64_t shortest) const { return length() >= 2 * shortest; }

  /// Pieces start at multiples of 8, so that the BLAS meets few ragged edges.
  [[nodiscard]] std::int64_t begin(std::int64_t piece) const {
    return piece == pieces ? extent : extent * piece / pieces / 8 * 8;
  }
  [[nodiscard]] int size(std::int64_t piece) const {
    return static_cast<int>(begin(piece + 1) - begin(piece));
  }

  std::int64_t extent;
  std::int64_t pieces = 1;
};

template <class T>
struct BlasMatrix {
  explicit BlasMatrix(const weft_dense& matrix)
      : BlasMatrix(pointer_to<T>(matrix.values), matrix.leading_dimension) {}
  BlasMatrix(T* first, std::int64_t leading_dimension)
      : values(first), stride(static_cast<int>(leading_dimension)) {}

  [[nodiscard]] T* at(std::int64_t i, std::int64_t j) const { return values + j * stride + i; }

  T* values;
  int stride;
};

/// y = alpha op(A) x + beta y, for an A of these rows and columns.
template <class T>
void multiply_vector(Blas& blas, char op, int rows, int cols, const void* alpha,
                     BlasMatrix<const T> a, const T* x, const void* beta, T* y) {
  // Some releases of OpenBLAS multiply y by a beta of 0, which keeps a NaN.
  const bool overwrites = *static_cast<const T*>(beta) == T(0);
  if (overwrites) std::fill_n(y, op == 'N' || op == 'n' ? rows : cols, T(0));
  const T one = 1;
  const int step = 1;
  blas.call<T>(&BlasRoutines::gemv, &op, &rows, &cols, alpha, a.values, &a.stride, x, &step,
               overwrites ? &one : beta, y, &step);
}

}  // namespace weft::cpu
