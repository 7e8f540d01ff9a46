#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "solvers/direct/factorization.hpp"
#include "support/narrowed.hpp"
#include "support/support.hpp"

namespace weft::test {

using detail::Factorization;
using detail::FactorKind;
using detail::FactorStatus;
using Complex = std::complex<double>;

/// A square matrix on the host, which judges solutions by itself.
template <class T>
struct System {
  void add(std::int64_t row, std::int64_t column, Complex value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(narrowed<T>(value));
  }

  /// Assembled on the CPU, so that no device compiles a kernel.
  template <class Index = std::int32_t>
  [[nodiscard]] Csr<T, Index> csr() const {
    return to_device(Csr<T, Index>::from_triplets(device("cpu"), n, n, rows, columns, values));
  }

  /// Column by column, with NaN between the columns.
  [[nodiscard]] std::vector<T> dense(std::int64_t leading_dimension) const {
    std::vector<T> all(leading_dimension * (n - 1) + n, narrowed<T>(NAN));
    for (std::int64_t j = 0; j < n; ++j) std::fill_n(&all[j * leading_dimension], n, T(0));
    for (std::size_t k = 0; k < values.size(); ++k) {
      all[columns[k] * leading_dimension + rows[k]] += values[k];
    }
    return all;
  }

  [[nodiscard]] std::vector<Complex> times(const std::vector<T>& x) const {
    std::vector<Complex> product(n);
    for (std::size_t k = 0; k < values.size(); ++k) {
      product[rows[k]] += Complex(values[k]) * Complex(x[columns[k]]);
    }
    return product;
  }

  /// ‖b − A x‖ / ‖b‖ for the x that the factors give, where b = A `solution`.
  double residual(Factorization<T>& factors, const std::vector<T>& solution) const {
    std::vector<T> b;
    for (const Complex value : times(solution)) b.push_back(narrowed<T>(value));
    // Slices, so that an offset that is ignored shows.
    auto both = to_device(std::vector<T>(2 * n + 1, narrowed<T>(NAN)));
    const View<T> device_b = both.view().slice(1, n + 1);
    const View<T> device_x = both.view().slice(n + 1, 2 * n + 1);
    weft::copy(b, device_b);
    factors.solve(device_b, device_x);
    CHECK(to_host(device_b) == b);

    const std::vector<Complex> product = times(to_host(device_x));
    double error = 0;
    double size = 0;
    for (std::int64_t i = 0; i < n; ++i) {
      error += std::norm(Complex(b[i]) - product[i]);
      size += std::norm(Complex(b[i]));
    }
    return std::sqrt(error / size);
  }

  void check_solved_by(Factorization<T>& factors) const {
    REQUIRE(factors.factor() == FactorStatus::ok);
    std::vector<T> solution(n);
    for (std::int64_t i = 0; i < n; ++i) solution[i] = narrowed<T>({1.0 + double(i % 7), -2.0});
    CHECK(residual(factors, solution) < (std::is_same_v<detail::RealOf<T>, float> ? 1e-5 : 1e-13));
  }

  std::int64_t n = 0;
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> columns;
  std::vector<T> values;
};

template <class T>
System<T> system_of(const Csr<T>& matrix) {
  System<T> system{matrix.rows()};
  const auto offsets = to_host(matrix.row_offsets());
  for (std::int64_t row = 0; row < system.n; ++row) system.rows.resize(offsets[row + 1], row);
  for (const std::int32_t column : to_host(matrix.columns())) system.columns.push_back(column);
  system.values = to_host(matrix.values());
  return system;
}

/// Hermitian, with entries up to `width` off the diagonal; definite where `diagonal` is 3 or more.
template <class T>
System<T> hermitian(std::int64_t n, std::int64_t width, double diagonal) {
  System<T> system{n};
  for (std::int64_t i = 0; i < n; ++i) {
    system.add(i, i, diagonal + double(i % 3));
    for (std::int64_t j = std::max<std::int64_t>(0, i - width); j < i; ++j) {
      const Complex value = Complex(-1, double((i + j) % 3 - 1)) / double(width);
      system.add(i, j, value);
      system.add(j, i, std::conj(value));
    }
  }
  return system;
}

/// Not symmetric, and with nothing on its diagonal, so that it needs pivots.
template <class T>
System<T> shifted(std::int64_t n, double weight) {
  System<T> system{n};
  for (std::int64_t i = 0; i < n; ++i) {
    system.add(i, (i + 1) % n, {weight + double(i % 4), 1});
    system.add(i, (i + 2) % n, {-1, 0.5});
    system.add(i, (i + 5) % n, {0.5, double(i % 2)});
  }
  return system;
}

}  // namespace weft::test
