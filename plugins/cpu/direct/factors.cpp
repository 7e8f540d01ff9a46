#include "direct/factors.hpp"

#include "blas/blas.hpp"
#include "direct/analysis.hpp"
#include "direct/balanced_factors.hpp"
#include "direct/dependent_rows.hpp"
#include "direct/eigen.hpp"
#include "direct/lapack.hpp"

namespace weft::cpu {
namespace {

// A smaller dense matrix takes under 50 microseconds, which would not repay loading the BLAS.
constexpr Node fewest_rows_for_lapack = 64;

template <class T>
using WideValue = typename backend::ValueTraits<T>::Highest;

template <class U, class T>
U scaled(T value, double row_scale, double column_scale) {
  return static_cast<U>(WideValue<T>(value) * row_scale * column_scale);
}

template <class U>
bool are_all_finite(const U* values, Position count) {
  const auto* parts = reinterpret_cast<const RealPart<U>*>(values);
  // Without an early exit, the compiler can use vectors.
  RealPart<U> flag = 0;
  for (const RealPart<U> part : std::span(parts, count * (has_imaginary_part<U> ? 2 : 1))) {
    flag = part - part == 0 ? flag : 1;  // NOLINT(misc-redundant-expression)
  }
  return flag == 0;
}

template <class Index>
Pattern pattern_of(const weft_csr& matrix) {
  const Index* offsets = pointer_to<Index>(matrix.row_offsets);
  const Index* columns = pointer_to<Index>(matrix.columns);
  return {{offsets, offsets + matrix.rows + 1}, {columns, columns + matrix.entries}};
}

template <class T>
class SparseMatrix : public Analysis {
 public:
  static SparseMatrix analysed(const weft_csr& matrix, std::uint32_t kind) {
    Pattern rows = matrix.index_bytes == 4 ? pattern_of<std::int32_t>(matrix)
                                           : pattern_of<std::int64_t>(matrix);
    const T* const values = pointer_to<T>(matrix.values);
    const bool may_be_definite = kind == WEFT_CHOLESKY || kind == WEFT_CHOLESKY_OR_LDLH;
    const WeakRows weak = may_be_definite ? WeakRows() : weak_rows(rows, values);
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

template <class T>
class DenseMatrix {
 public:
  DenseMatrix(const weft_dense& matrix, bool is_cholesky, bool has_lapack)
      : values_(pointer_to<T>(matrix.values)),
        stride_(matrix.leading_dimension),
        n_(static_cast<Node>(matrix.rows)),
        is_cholesky_(is_cholesky),
        has_lapack_(has_lapack) {}

  [[nodiscard]] Cost cost() const {
    const double bytes =
        fill().entries * arithmetic.bytes() / (gains_by_single_precision() ? 2 : 1);
    return {fill(), bytes,
            has_lapack_ ? arithmetic.seconds_of_blas(fill())
                        : arithmetic.seconds_of_eigen(fill(), false)};
  }
  [[nodiscard]] bool gains_by_single_precision() const {
    return has_lapack_ && arithmetic.gains_by_single_precision(fill());
  }
  static bool allow_for_indefinite() { return false; }
  static bool is_plainly_singular(const Scales& /*scales*/) { return false; }

  template <class U>
  [[nodiscard]] std::unique_ptr<Engine<U>> make_engine() const {
    if constexpr (std::is_same_v<U, WideValue<T>>) {
      if (!has_lapack_) return EigenEngines<U>::dense_lu(n_);
    }
    return lapack_engine<U>(n_, is_cholesky_);
  }

  // A definite matrix has its largest entries on the diagonal.
  [[nodiscard]] Scales find_scales() const {
    return balance(n_, is_cholesky_, [&](bool is_transposed, const double* x, double* y) {
      for (Node j = 0; j < n_; ++j) {
        if (is_cholesky_) {
          y[j] = rough_magnitude(column(j)[j]) * x[j];
        } else if (is_transposed) {
          y[j] = std::transform_reduce(
              column(j), column(j) + n_, x, 0.0, std::plus(),
              [](T value, double weight) { return rough_magnitude(value) * weight; });
        } else {
          std::transform(column(j), column(j) + n_, y, y, [weight = x[j]](T value, double sum) {
            return sum + rough_magnitude(value) * weight;
          });
        }
      }
    });
  }

  template <class U>
  bool load(const Scales& scales, U* values) const {
    bool is_finite = true;
    for (Node j = 0; j < n_; ++j) {
      const Node first = is_cholesky_ ? j : 0;
      U* const own = values + Position{j} * n_;
      std::fill_n(own, first, U());
      std::transform(column(j) + first, column(j) + n_, scales.rows.begin() + first, own + first,
                     [column_scale = scales.columns[j]](T value, double row_scale) {
                       return scaled<U>(value, row_scale, column_scale);
                     });
      is_finite = is_finite && are_all_finite(own, n_);
    }
    return is_finite;
  }

 private:
  static constexpr Arithmetic arithmetic{has_imaginary_part<T>};

  [[nodiscard]] const T* column(Node j) const { return values_ + j * stride_; }
  [[nodiscard]] Fill fill() const {
    const double n = n_;
    return {n * n, (is_cholesky_ ? 1 : 2) * n * n * n / 3};
  }

  const T* values_;
  Position stride_;
  Node n_;
  bool is_cholesky_;
  bool has_lapack_;
};

template <class T, class Matrix>
weft_analysis offer(Matrix matrix, std::int64_t rows, std::uint32_t kind) {
  auto factors = std::make_unique<BalancedFactors<T, Matrix>>(std::move(matrix),
                                                              static_cast<Node>(rows), kind);
  const Cost cost = factors->cost();
  return {.size = sizeof(weft_analysis),
          .factors = factors.release(),
          .entries = cost.fill.entries,
          .operations = cost.fill.operations,
          .bytes = cost.bytes,
          .seconds = cost.seconds};
}

}  // namespace

weft_analysis analyze(const weft_csr& matrix, std::uint32_t kind) {
  if (kind > WEFT_CHOLESKY_OR_LDLH) return {};
  // A Hermitian matrix may be doubled.
  if (matrix.rows > INT32_MAX / 2) {
    throw Error(ErrorCode::overflow,
                "the matrix has too many rows to be factored (use an iterative method)");
  }
  return backend::visit_value_type(matrix.value_type, [&]<class T>(T /*type*/) {
    return offer<T>(SparseMatrix<T>::analysed(matrix, kind), matrix.rows, kind);
  });
}

weft_analysis analyze(const weft_dense& matrix, std::uint32_t kind) {
  if (kind != WEFT_LU && kind != WEFT_CHOLESKY) return {};
  const bool has_lapack = matrix.rows >= fewest_rows_for_lapack && BlasInUse().get() != nullptr;
  if (kind == WEFT_CHOLESKY && !has_lapack) return {};
  return backend::visit_value_type(matrix.value_type, [&]<class T>(T /*type*/) {
    return offer<T>(DenseMatrix<T>(matrix, kind == WEFT_CHOLESKY, has_lapack), matrix.rows, kind);
  });
}

}  // namespace weft::cpu
