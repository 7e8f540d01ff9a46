#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

#include "weft/sparse/host_csr.hpp"

namespace weft::cli {

template <class T, class Index>
T element_of(const HostCsr<T, Index>& matrix, std::int64_t row, std::int64_t col) {
  const auto& [rows, cols, offsets, columns, values] = matrix;
  const auto end = columns.begin() + offsets[row + 1];
  const auto found = std::lower_bound(columns.begin() + offsets[row], end, col);
  return found != end && *found == col ? values[found - columns.begin()] : T{};
}

/// What the values show, whatever a banner said: "symmetric", "hermitian", "skew-symmetric" or
/// "general". The comparison is exact, and an entry that is not stored counts as zero.
template <class T, class Index>
const char* symmetry_of(const HostCsr<T, Index>& matrix) {
  const auto& [rows, cols, offsets, columns, values] = matrix;
  bool symmetric = rows == cols;
  bool hermitian = symmetric;
  bool skew = symmetric;
  for (std::int64_t row = 0; row < rows && (symmetric || hermitian || skew); ++row) {
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
      const T mirror = element_of(matrix, columns[k], row);
      symmetric &= values[k] == mirror;
      hermitian &= values[k] == std::conj(mirror);
      skew &= values[k] == -mirror;
    }
  }
  if (symmetric) return "symmetric";
  if (hermitian) return "hermitian";
  return skew ? "skew-symmetric" : "general";
}

struct Norms {
  double frobenius = 0;
  double one = 0;       ///< The largest sum of magnitudes in a column.
  double infinity = 0;  ///< The same in a row.
};

template <class T, class Index>
Norms norms_of(const HostCsr<T, Index>& matrix) {
  const auto& [rows, cols, offsets, columns, values] = matrix;
  Norms norms;
  std::vector<double> column_sums(cols);
  double largest = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    double row_sum = 0;
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
      const double magnitude = std::abs(values[k]);
      row_sum += magnitude;
      norms.one = std::max(norms.one, column_sums[columns[k]] += magnitude);
      largest = std::max(largest, magnitude);
    }
    norms.infinity = std::max(norms.infinity, row_sum);
  }
  if (largest == 0) return norms;
  // Scaled, so that the squares of 1e200 and of 1e-200 stay in range.
  long double squares = 0;
  for (const T& value : values) squares += std::norm(value / largest);
  norms.frobenius = largest * static_cast<double>(std::sqrt(squares));
  return norms;
}

/// The spread of the entries that the rows store. All 0 where there are no rows.
struct RowLengths {
  std::int64_t least = 0;
  std::int64_t median = 0;  ///< The upper one, for an even number of rows.
  std::int64_t most = 0;
  double mean = 0;
  double standard_deviation = 0;
  std::int64_t empty = 0;
};

inline RowLengths row_lengths_of(const std::vector<std::int64_t>& offsets) {
  std::vector<std::int64_t> lengths(offsets.size() - 1);
  if (lengths.empty()) return {};
  const auto rows = static_cast<double>(lengths.size());
  const double mean = static_cast<double>(offsets.back()) / rows;
  double squares = 0;
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    lengths[row] = offsets[row + 1] - offsets[row];
    squares += std::pow(static_cast<double>(lengths[row]) - mean, 2);
  }
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  const auto [least, most] = std::ranges::minmax(lengths);
  return {least, *middle, most, mean, std::sqrt(squares / rows), std::ranges::count(lengths, 0)};
}

/// The places on the main diagonal that store a zero, or nothing.
template <class T, class Index>
std::int64_t zero_diagonals_of(const HostCsr<T, Index>& matrix) {
  std::int64_t zeros = 0;
  for (std::int64_t k = 0; k < std::min(matrix.rows, matrix.cols); ++k) {
    zeros += element_of(matrix, k, k) == T{};
  }
  return zeros;
}

}  // namespace weft::cli
