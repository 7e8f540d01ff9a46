#pragma once

// Small matrices on the host, in double precision whatever the vectors' is.

#include <algorithm>
#include <complex>

#include "dense/host_eigen.hpp"
#include "weft/dense/dense.hpp"

namespace weft::detail {

template <class T>
using Widened = std::conditional_t<is_complex<T>, std::complex<double>, double>;

/// Column-major.
template <class W>
struct SmallMatrix {
  SmallMatrix() = default;
  SmallMatrix(std::int64_t row_count, std::int64_t column_count)
      : rows(row_count), cols(column_count), values(rows * cols) {}

  W& operator()(std::int64_t i, std::int64_t j) { return values[j * rows + i]; }
  const W& operator()(std::int64_t i, std::int64_t j) const { return values[j * rows + i]; }

  /// The matrix whose elements are `element(i, j)`.
  static SmallMatrix of(std::int64_t rows, std::int64_t cols, const auto& element) {
    SmallMatrix made(rows, cols);
    for (std::int64_t j = 0; j < cols; ++j) {
      for (std::int64_t i = 0; i < rows; ++i) made(i, j) = element(i, j);
    }
    return made;
  }

  [[nodiscard]] SmallMatrix block(std::int64_t top, std::int64_t left, std::int64_t height,
                                  std::int64_t width) const {
    return of(height, width, [&](auto i, auto j) { return (*this)(top + i, left + j); });
  }
  [[nodiscard]] SmallMatrix columns(std::span<const std::int64_t> chosen) const {
    return of(rows, std::ssize(chosen), [&](auto i, auto j) { return (*this)(i, chosen[j]); });
  }
  [[nodiscard]] SmallMatrix adjoint() const {
    return of(cols, rows, [&](auto i, auto j) { return weft::conj((*this)(j, i)); });
  }

  void place(std::int64_t top, std::int64_t left, const SmallMatrix& part) {
    for (std::int64_t j = 0; j < part.cols; ++j) {
      std::copy_n(part.values.data() + j * part.rows, part.rows,
                  values.data() + (left + j) * rows + top);
    }
  }
  /// Also the adjoint at the mirrored place.
  void place_both(std::int64_t top, std::int64_t left, const SmallMatrix& part) {
    place(top, left, part);
    place(left, top, part.adjoint());
  }

  [[nodiscard]] double column_length(std::int64_t j) const {
    double length = 0;
    for (std::int64_t i = 0; i < rows; ++i) length = std::hypot(length, std::abs((*this)(i, j)));
    return length;
  }

  friend SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b) {
    SmallMatrix product(a.rows, b.cols);
    for (std::int64_t j = 0; j < b.cols; ++j) {
      for (std::int64_t k = 0; k < a.cols; ++k) {
        for (std::int64_t i = 0; i < a.rows; ++i) product(i, j) += a(i, k) * b(k, j);
      }
    }
    return product;
  }

  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<W> values;
};

template <class W>
struct SmallEigenpairs {
  /// Of a Hermitian matrix's lower triangle.
  explicit SmallEigenpairs(const SmallMatrix<W>& matrix) : vectors(matrix.rows, matrix.rows) {
    HostEigenpairs<W> pairs = hermitian_eigenpairs<W>(matrix.values, matrix.rows);
    values = std::move(pairs.values);
    vectors.values = std::move(pairs.vectors);
  }

  std::vector<double> values;  ///< Ascending.
  SmallMatrix<W> vectors;
};

}  // namespace weft::detail
