#pragma once

#include <algorithm>
#include <array>

#include "direct/balance.hpp"
#include "direct/cost.hpp"
#include "direct/eigen.hpp"
#include "direct/lapack.hpp"
#include "direct/scaled_values.hpp"
#include "memory.hpp"

namespace weft::cpu {

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(const Work& work) {
  work();
}
#endif

/// The result is the same either way.
template <class Work>
void with_wide_vectors(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return run_with_avx2(work);
#endif
  work();
}

// In several sums, which the compiler may then keep in vectors.
template <class T>
double weighted_magnitudes(const T* values, const double* weights, Node count) {
  constexpr Node lanes = 8;
  std::array<double, lanes> sums{};
  Node first = 0;
  for (; first + lanes <= count; first += lanes) {
#pragma GCC unroll 8
    for (Node k = 0; k < lanes; ++k)
      sums[k] += rough_magnitude(values[first + k]) * weights[first + k];
  }
  double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  for (Node k = first; k < count; ++k) sum += rough_magnitude(values[k]) * weights[k];
  return sum;
}

/// A dense matrix for BalancedFactors. It borrows the values.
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
  static bool checks_own_memory() { return false; }
  static bool is_plainly_singular(const Scales& /*scales*/) { return false; }

  template <class U>
  [[nodiscard]] std::unique_ptr<Engine<U>> make_engine() const {
    if constexpr (std::is_same_v<U, WideValue<T>>) {
      if (!has_lapack_) return EigenEngines<U>::dense_lu(n_);
    }
    return lapack_engine<U>(n_, is_cholesky_);
  }

  [[nodiscard]] Scales find_scales() const {
    return balance(n_, is_cholesky_, [&](bool is_transposed, const double* x, double* y) {
      with_wide_vectors([&] { multiply_magnitudes(is_transposed, x, y); });
    });
  }

  template <class U>
  bool load(const Scales& scales, U* values) const {
    bool is_finite = true;
    with_wide_vectors([&] {
      for (Node j = 0; j < n_ && is_finite; ++j)
        is_finite = load_column(scales, j, values + Position{j} * n_);
    });
    return is_finite;
  }

 private:
  static constexpr Arithmetic arithmetic{has_imaginary_part<T>};

  [[nodiscard]] const T* column(Node j) const { return values_ + j * stride_; }

  void multiply_magnitudes(bool is_transposed, const double* x, double* y) const {
    for (Node j = 0; j < n_; ++j) {
      if (is_cholesky_) {
        y[j] = rough_magnitude(column(j)[j]) * x[j];  // Its largest entries are on the diagonal.
      } else if (is_transposed) {
        y[j] = weighted_magnitudes(column(j), x, n_);
      } else {
        std::transform(column(j), column(j) + n_, y, y, [weight = x[j]](T value, double sum) {
          return sum + rough_magnitude(value) * weight;
        });
      }
    }
  }

  template <class U>
  bool load_column(const Scales& scales, Node j, U* own) const {
    const Node first = is_cholesky_ ? j : 0;
    std::fill_n(own, first, U());
    std::transform(column(j) + first, column(j) + n_, scales.rows.begin() + first, own + first,
                   [column_scale = scales.columns[j]](T value, double row_scale) {
                     return scaled<U>(value, row_scale, column_scale);
                   });
    return are_all_finite(own, n_);
  }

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

}  // namespace weft::cpu
