// Y = alpha op(A) X + beta Y for dense matrices, by the plugin's own code and by Weft's generic
// kernels. All numbers are small and whole, so every order of summation gives the same result.

#include <complex>
#include <limits>

#include "areas.hpp"
#include "weft/dense/multiply.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::conformance {
namespace {

/// Y has `rows` and `cols`, and each of its elements is a sum of `terms`.
struct GemmSize {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t terms;
};

/// It starts one element into its array, and has one element between its columns.
template <class T>
struct PaddedMatrix {
  PaddedMatrix(std::int64_t row_count, std::int64_t column_count, std::uint64_t salt)
      : rows(row_count), cols(column_count), values(small_numbers<T>(position(0, cols), salt)) {
    if constexpr (detail::is_complex<T>) {
      for (std::size_t k = 1; k < values.size(); ++k) values[k].imag(values[k - 1].real());
    }
  }

  [[nodiscard]] std::int64_t position(std::int64_t i, std::int64_t j) const {
    return 1 + j * (rows + 1) + i;
  }
  T& operator()(std::int64_t i, std::int64_t j) { return values[position(i, j)]; }

  DenseView<T> upload() {
    on_device = to_device(values);
    return {rows, cols, on_device.slice(1, on_device.size()), rows + 1};
  }

  std::int64_t rows;
  std::int64_t cols;
  std::vector<T> values;
  Array<T> on_device;
};

template <class T>
T operated_element(PaddedMatrix<T>& a, Operation operation, std::int64_t i, std::int64_t k) {
  if constexpr (detail::is_complex<T>) {
    if (operation == Operation::conjugate_transpose) return std::conj(a(k, i));
  }
  return operation == Operation::plain ? a(i, k) : a(k, i);
}

template <class T>
void expect_gemm(Trial& trial, GemmSize size, const MultiplyOptions& options, T beta) {
  const bool is_plain = options.operation == Operation::plain;
  PaddedMatrix<T> a(is_plain ? size.rows : size.terms, is_plain ? size.terms : size.rows, 1);
  PaddedMatrix<T> x(size.terms, size.cols, 2);
  PaddedMatrix<T> y(size.rows, size.cols, 3);
  PaddedMatrix<T> expected(size.rows, size.cols, 3);
  const T alpha = 2;
  for (std::int64_t j = 0; j < size.cols; ++j) {
    for (std::int64_t i = 0; i < size.rows; ++i) {
      T sum = 0;
      for (std::int64_t k = 0; k < size.terms; ++k) {
        sum += operated_element(a, options.operation, i, k) * x(k, j);
      }
      expected(i, j) = alpha * sum + beta * y(i, j);
      if (beta == T(0)) y(i, j) = std::numeric_limits<float>::quiet_NaN();
    }
  }
  multiply(alpha, a.upload(), x.upload(), beta, y.upload(), options);

  const std::vector<T> got = to_host(y.on_device);
  const auto errors = tabulate<double>(
      std::ssize(got), [&](std::int64_t k) { return std::abs(got[k] - expected.values[k]); });
  constexpr const char* operations[] = {"plain", "transposed", "conjugate transposed"};
  trial.expect_equal("the errors of " + std::to_string(size.rows) + " by " +
                         std::to_string(size.cols) + " sums of " + std::to_string(size.terms) +
                         ", " + operations[static_cast<int>(options.operation)],
                     errors, std::vector<double>(errors.size()));
}

template <class T>
void expect_operations(Trial& trial, GemmSize size, bool generic) {
  expect_gemm<T>(trial, size, {Operation::plain, generic}, -3);
  expect_gemm<T>(trial, size, {Operation::conjugate_transpose, generic}, 0);
  if constexpr (detail::is_complex<T>) {
    expect_gemm<T>(trial, size, {Operation::transpose, generic}, 1);
  }
}

// A vector, a skinny block and a GPU's tiles.
void check_generic_gemm(Trial& trial) {
  for (const GemmSize size : {GemmSize{5, 1, 2100}, {9, 3, 7}, {33, 17, 19}}) {
    expect_operations<float>(trial, size, true);
  }
}

// A plugin may take small products alone, or large ones alone.
template <class T>
void check_plugin_gemm(Trial& trial) {
  const auto is_accepted = [](GemmSize size) {
    const std::int64_t before = counters().plugin_products;
    const auto a = Dense<T>::zeros(size.rows, size.terms);
    auto y = Dense<T>::zeros(size.rows, size.cols);
    multiply(1, a, Dense<T>::zeros(size.terms, size.cols), 0, y);
    return counters().plugin_products > before;
  };
  bool has_accepted = false;
  for (const GemmSize size : {GemmSize{9, 3, 7}, {401, 27, 399}, {2051, 1, 2049}}) {
    if (!is_accepted(size)) continue;
    expect_operations<T>(trial, size, false);
    has_accepted = true;
  }
  if (!has_accepted) throw Unsupported("the plugin declines these products");
}

}  // namespace

Checks gemm_checks() {
  return {
      {"gemm.generic_float", check_generic_gemm},
      {"gemm.plugin_float", check_plugin_gemm<float>, large},
      {"gemm.plugin_complex_double", check_plugin_gemm<std::complex<double>>, large | needs_fp64}};
}

}  // namespace weft::conformance
