#pragma once

#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <vector>

#include "support/narrowed.hpp"
#include "support/refusal.hpp"
#include "weft/solvers/factorization.hpp"

namespace weft::test {

using Complex = std::complex<double>;

inline bool has_mumps() {
#ifdef WEFT_HAS_MUMPS
  return std::getenv("WEFT_BLAS") == nullptr;
#else
  return false;
#endif
}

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

  /// With NaN between the columns.
  [[nodiscard]] Dense<T> dense(std::int64_t gap = 0) const {
    const std::int64_t stride = n + gap;
    std::vector<T> all(stride * n, narrowed<T>(NAN));
    for (std::int64_t j = 0; j < n; ++j) std::fill_n(&all[j * stride], n, T(0));
    for (std::size_t k = 0; k < values.size(); ++k) all[columns[k] * stride + rows[k]] += values[k];
    return {n, n, to_device(all), stride};
  }

  [[nodiscard]] std::vector<Complex> times(const T* x,
                                           Operation operation = Operation::plain) const {
    std::vector<Complex> product(n);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const Complex value = operation == Operation::conjugate_transpose
                                ? std::conj(Complex(values[k]))
                                : Complex(values[k]);
      const bool is_plain = operation == Operation::plain;
      product[is_plain ? rows[k] : columns[k]] +=
          value * Complex(x[is_plain ? columns[k] : rows[k]]);
    }
    return product;
  }

  /// The largest error of X over its largest element, where B is made from a known X. The columns
  /// have gaps and an offset, so that it shows where those are ignored.
  [[nodiscard]] double error(const Factorization<T>& factors,
                             Operation operation = Operation::plain, std::int64_t count = 1) const {
    const std::int64_t stride = n + 3;
    std::vector<T> known(stride * count, narrowed<T>(NAN));
    std::vector<T> b = known;
    for (std::int64_t j = 0; j < count; ++j) {
      T* const column = &known[j * stride + 1];
      for (std::int64_t i = 0; i < n; ++i)
        column[i] = narrowed<T>({1.0 + double((i + j) % 7), double(i % 3) - 2});
      std::ranges::transform(times(column, operation), &b[j * stride + 1], narrowed<T>);
    }
    const auto device_b = to_device(b);
    auto device_x = to_device(std::vector<T>(b.size(), narrowed<T>(NAN)));
    factors.solve(DenseView<const T>(n, count, device_b.slice(1, device_b.size()), stride),
                  DenseView<T>(n, count, device_x.slice(1, device_x.size()), stride), operation);

    const std::vector<T> x = to_host(device_x);
    double largest = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      if (std::isnan(std::abs(known[k])) != std::isnan(std::abs(x[k]))) return HUGE_VAL;
      largest = std::max<double>(largest, std::abs(x[k] - known[k]));
    }
    return largest / 7;
  }

  /// For a matrix with this condition number.
  void check_solved_by(const Factorization<T>& factors, double condition = 10) const {
    const double bound = 8 * condition * std::numeric_limits<detail::RealOf<T>>::epsilon();
    CHECK(error(factors) < bound);
    CHECK(error(factors, Operation::transpose, 2) < bound);
    CHECK(error(factors, Operation::conjugate_transpose, 3) < bound);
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

/// Differences on a grid: `ahead` and `behind` for each neighbour, and `centre` on the diagonal.
struct Grid {
  [[nodiscard]] std::int64_t size() const { return std::llround(std::pow(side, dimensions)); }

  template <class T>
  [[nodiscard]] System<T> system(Complex centre, Complex ahead = -1, Complex behind = -1) const {
    System<T> made{size()};
    for (std::int64_t i = 0; i < made.n; ++i) {
      made.add(i, i, centre);
      for (std::int64_t step = 1; step < made.n; step *= side) {
        if (i / step % side == 0) continue;
        made.add(i - step, i, ahead);
        made.add(i, i - step, behind);
      }
    }
    return made;
  }

  /// Of the Hermitian one whose neighbours have magnitude 1, from its eigenvalues in closed form.
  [[nodiscard]] Inertia inertia(double centre) const {
    Inertia counts;
    for (std::int64_t i = 0; i < size(); ++i) {
      double eigenvalue = centre;
      for (std::int64_t step = 1; step < size(); step *= side) {
        eigenvalue -=
            2 * std::cos(std::numbers::pi * double(i / step % side + 1) / double(side + 1));
      }
      ++(eigenvalue > 0 ? counts.positive : counts.negative);
    }
    return counts;
  }

  /// With no held boundary, so that a constant is a null vector. Its weights are not exact in
  /// binary.
  [[nodiscard]] System<double> floating() const {
    System<double> made{size()};
    for (std::int64_t i = 0; i < made.n; ++i) {
      for (std::int64_t step = 1; step < made.n; step *= side) {
        if (i / step % side == 0) continue;
        const double weight = 0.1 * double(3 + i % 11);
        made.add(i, i, weight);
        made.add(i - step, i - step, weight);
        made.add(i - step, i, -weight);
        made.add(i, i - step, -weight);
      }
    }
    return made;
  }

  std::int64_t side;
  int dimensions;
};

/// A chain that floats, and a last row that holds its mean.
inline System<double> bordered(std::int64_t n, double last_column = 1) {
  System<double> system = Grid{n, 1}.floating();
  for (std::int64_t i = 0; i < n; ++i) {
    system.add(n, i, 1);
    system.add(i, n, last_column);
  }
  ++system.n;
  return system;
}

}  // namespace weft::test
