#pragma once

#include <algorithm>

#include "direct/analysis.hpp"
#include "direct/balance.hpp"
#include "direct/dependent_rows.hpp"
#include "direct/eigen.hpp"
#include "direct/scaled_values.hpp"
#include "memory.hpp"

namespace weft::cpu {

template <class Index>
Pattern pattern_of(const weft_csr& matrix) {
  const Index* offsets = pointer_to<Index>(matrix.row_offsets);
  const Index* columns = pointer_to<Index>(matrix.columns);
  return {{offsets, offsets + matrix.rows + 1}, {columns, columns + matrix.entries}};
}

/// A sparse matrix for BalancedFactors. It has its own copy of the pattern, and borrows the values.
template <class T>
class SparseMatrix : public Analysis {
 public:
  static SparseMatrix analysed(const weft_csr& matrix, std::uint32_t kind) {
    Pattern rows = matrix.index_bytes == 4 ? pattern_of<std::int32_t>(matrix)
                                           : pattern_of<std::int64_t>(matrix);
    const T* const values = pointer_to<T>(matrix.values);
    const WeakRows weak = weak_rows(rows, values);
    return {Analysis(std::move(rows), kind, {has_imaginary_part<T>}, weak), values};
  }

  [[nodiscard]] Scales find_scales() const {
    return balance(rows().size(), takes_lower_triangle(),
                   [&](bool is_transposed, const double* x, double* y) {
                     for (Node row = 0; row < rows().size(); ++row) {
                       double sum = 0;
                       for_taken_entries(row, [&](Node column, T value) {
                         const double magnitude = rough_magnitude(value);
                         if (!is_transposed) sum += magnitude * x[column];
                         if (is_transposed || (takes_lower_triangle() && column != row))
                           y[column] += magnitude * x[row];
                       });
                       y[row] += sum;
                     }
                   });
  }

  [[nodiscard]] bool is_plainly_singular(const Scales& scales) const {
    return needs_matching() && has_dependent_rows(rows(), [&](Node row, Position k) {
             return scaled<std::complex<double>>(values_[k], scales.rows[row],
                                                 scales.columns[rows().indices[k]]);
           });
  }

  template <class U>
  bool load(const Scales& scales, U* values) const {
    U* next = values;
    for (Node row = 0; row < rows().size(); ++row) {
      for_taken_entries(row, [&](Node column, T value) {
        *next++ = scaled<U>(value, scales.rows[row], scales.columns[column]);
      });
    }
    return are_all_finite(values, next - values);
  }

 private:
  SparseMatrix(Analysis analysis, const T* values)
      : Analysis(std::move(analysis)), values_(values) {}

  static WeakRows weak_rows(const Pattern& rows, const T* values) {
    std::vector<bool> is_weak(rows.size());
    for (Node row = 0; row < rows.size(); ++row) {
      double diagonal = 0;
      double largest = 0;
      for (Position k = rows.offsets[row]; k < rows.offsets[row + 1]; ++k) {
        if (rows.indices[k] == row) diagonal = rough_magnitude(values[k]);
        largest = std::max(largest, rough_magnitude(values[k]));
      }
      is_weak[row] = diagonal <= diagonal_threshold * largest;
    }
    WeakRows shares;
    const double one_row = 1.0 / rows.size();
    for (Node row = 0; row < rows.size(); ++row) {
      if (!is_weak[row]) continue;
      shares.all += one_row;
      if (std::ranges::all_of(rows[row], [&](Node other) { return is_weak[other]; }))
        shares.stranded += one_row;
    }
    return shares;
  }

  template <class Visit>
  void for_taken_entries(Node row, Visit visit) const {
    const Pattern& all = rows();
    const Node last = takes_lower_triangle() ? row : all.size();
    for (Position k = all.offsets[row]; k < all.offsets[row + 1] && all.indices[k] <= last; ++k) {
      visit(all.indices[k], values_[k]);
    }
  }

  const T* values_;
};

}  // namespace weft::cpu
