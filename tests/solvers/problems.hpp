#pragma once

// Test systems, kept on the host so that a residual needs no help from the solver.

#include <weft/weft.hpp>

#include "support/support.hpp"

namespace weft::test {

using Complex = std::complex<double>;
using ComplexFloat = std::complex<float>;
using Vector = std::vector<double>;

template <class T>
inline constexpr bool is_single = std::is_same_v<detail::RealOf<T>, float>;

template <class T = double>
struct Problem {
  void add(int row, int col, T value) {
    rows.push_back(row);
    cols.push_back(col);
    values.push_back(value);
  }

  /// A spring between two unknowns.
  void join(int i, int j, T weight) {
    add(i, i, weight);
    add(j, j, weight);
    add(i, j, -weight);
    add(j, i, -weight);
  }

  template <class Index = std::int32_t>
  [[nodiscard]] Csr<T, Index> matrix() const {
    return Csr<T, Index>::from_triplets(n, n, rows, cols, values);
  }

  [[nodiscard]] double residual(const std::vector<T>& b, const std::vector<T>& x) const {
    using Wide = std::complex<long double>;
    std::vector<Wide> r(b.begin(), b.end());
    for (std::size_t k = 0; k < values.size(); ++k)
      r[rows[k]] -= Wide(values[k]) * Wide(x[cols[k]]);
    long double squares = 0;
    long double b_squares = 0;
    for (int i = 0; i < n; ++i) {
      squares += std::norm(r[i]);
      b_squares += std::norm(b[i]);
    }
    return static_cast<double>(std::sqrt(squares / b_squares));
  }

  [[nodiscard]] std::vector<T> times(const std::vector<T>& x) const {
    std::vector<T> y(n);
    for (std::size_t k = 0; k < values.size(); ++k) y[rows[k]] += values[k] * x[cols[k]];
    return y;
  }

  [[nodiscard]] std::vector<T> row_sums() const { return times(std::vector<T>(n, 1)); }

  /// Has a part in every eigenvector.
  [[nodiscard]] std::vector<T> rough_vector() const {
    std::vector<T> b(n);
    for (int i = 0; i < n; ++i) {
      b[i] = static_cast<detail::RealOf<T>>(std::sin(1.0 * i * i + 1));
      if constexpr (detail::is_complex<T>)
        b[i].imag(static_cast<detail::RealOf<T>>(std::cos(3.0 * i * i)));
    }
    return b;
  }

  /// Checks the solver's residual against the host's.
  void check_report(const SolveResult& result, const std::vector<T>& b,
                    const std::vector<T>& x) const {
    const double on_host = residual(b, x);
    const double rounding = is_single<T> ? 2e-6 : 1e-12;
    INFO(result.reason, "; on the host ", on_host, ", reported ", result.residual);
    CHECK(std::abs(on_host - result.residual) <= 0.02 * on_host + rounding);
  }

  /// Solves from zero, and checks the report, which may be of a failure.
  SolveResult solve(Solver<T>& solver, const std::vector<T>& b) const {
    auto x = zeros<T>(solver.device(), n);
    SolveResult result = solver.solve(to_device(solver.device(), b), x);
    check_report(result, b, to_host(x));
    return result;
  }

  /// The iterations that this solver takes to converge.
  [[nodiscard]] std::int64_t iterations(Solver<T>& solver, const std::vector<T>& b) const {
    const SolveResult result = solve(solver, b);
    CHECK_MESSAGE(result.converged, result.reason);
    return result.iterations;
  }

  /// The iterations that these options take to converge.
  [[nodiscard]] std::int64_t iterations(const SolverOptions& options,
                                        const std::vector<T>& b) const {
    Solver<T> solver(matrix(), options);
    const SolveResult result = solve(solver, b);
    INFO(options.method, " with ", options.preconditioner, ": ", result.reason);
    CHECK(result.converged);
    CHECK(result.residual <= options.rtol);
    return result.iterations;
  }

  int n = 0;
  std::vector<int> rows{};
  std::vector<int> cols{};
  std::vector<T> values{};
};

/// A stencil on a grid, with `behind` and `ahead` along each axis.
template <class T>
Problem<T> stencil(int dimensions, int side, T centre, T behind, T ahead) {
  Problem<T> problem{static_cast<int>(std::lround(std::pow(side, dimensions)))};
  for (int i = 0; i < problem.n; ++i) {
    problem.add(i, i, centre);
    for (int stride = 1; stride < problem.n; stride *= side) {
      if (i / stride % side > 0) problem.add(i, i - stride, behind);
      if (i / stride % side < side - 1) problem.add(i, i + stride, ahead);
    }
  }
  return problem;
}

inline Problem<> laplacian(int dimensions, int side) {
  return stencil<double>(dimensions, side, 2 * dimensions, -1, -1);
}

/// A chain that is held at one end, with springs of many strengths that reach `width` nodes along
/// it.
inline Problem<> band(int n, int width) {
  Problem<> problem{n};
  problem.add(0, 0, 1);
  for (int i = 0; i < n; ++i) {
    for (int j = std::max(i - width, 0); j < i; ++j) problem.join(i, j, 1 + (i + 2 * j) % 5);
  }
  return problem;
}

inline Problem<> neumann(int side) {
  auto problem = stencil<double>(2, side, 0, -1, -1);
  const Vector sums = problem.row_sums();
  for (int i = 0; i < problem.n; ++i) problem.add(i, i, -sums[i]);
  return problem;
}

/// A square of unit conductances, two of whose opposite edges are held at 1 and at 0, in one of the
/// ways that simulation codes have. The exact x falls linearly between them.
struct HeldPlate {
  enum Holding { penalty, unit_rows, unit_rows_and_columns };

  /// `factor` is the penalty, or else the conductance.
  HeldPlate(int side, Holding holding, double factor)
      : problem{side * side}, b(problem.n), is_symmetric(holding != unit_rows) {
    const auto is_held = [&](int i) { return i < side || i >= problem.n - side; };
    for (int i = 0; i < problem.n; ++i) {
      const int layer = i / side;
      exact.push_back(1 - layer / (side - 1.0));
      if (!is_held(i)) continue;
      problem.add(i, i, holding == penalty ? factor : 1);
      b[i] = problem.values.back() * exact[i];
    }
    const Problem<> free = neumann(side);
    for (std::size_t k = 0; k < free.values.size(); ++k) {
      const int i = free.rows[k];
      const int j = free.cols[k];
      const double value = free.values[k] * (holding == penalty ? 1 : factor);
      if (holding != penalty && is_held(i)) continue;
      if (holding == unit_rows_and_columns && is_held(j)) {
        b[i] -= value * exact[j];
      } else {
        problem.add(i, j, value);
      }
    }
  }

  Problem<> problem;
  Vector b;
  bool is_symmetric;
  Vector exact;
};

/// Plates that a plain residual misjudges.
inline std::vector<HeldPlate> misleading_plates(int side) {
  return {{side, HeldPlate::penalty, 1e12},
          {side, HeldPlate::penalty, 1.234e30},
          {side, HeldPlate::unit_rows_and_columns, 1.234e-14},
          {side, HeldPlate::unit_rows, 1.234e-14},
          {side, HeldPlate::unit_rows, 2.1e11},
          {side, HeldPlate::unit_rows, 2.1e25}};
}

inline double complexity_of(const Solver<double>& solver) {
  double entries = 0;
  for (const MultigridLevel& level : solver.levels()) entries += static_cast<double>(level.nnz);
  return entries / static_cast<double>(solver.levels().at(0).nnz);
}

inline Problem<> dense_problem(const std::vector<Vector>& rows) {
  Problem<> problem{static_cast<int>(rows.size())};
  for (int i = 0; i < problem.n; ++i) {
    for (int j = 0; j < problem.n; ++j) {
      if (rows[i][j] != 0) problem.add(i, j, rows[i][j]);
    }
  }
  return problem;
}

inline std::pair<SolveResult, Vector> solve_from(Solver<double>& solver, const Vector& b,
                                                 const Vector& guess) {
  auto x = to_device(guess);
  const SolveResult result = solver.solve(to_device(b), x);
  return {result, to_host(x)};
}

/// The largest difference between two vectors of one size. A NaN gives infinity.
template <class T>
double largest_error(const std::vector<T>& x, const std::vector<T>& expected) {
  REQUIRE(x.size() == expected.size());
  double largest = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double error = std::abs(x[i] - expected[i]);
    if (std::isnan(error)) return HUGE_VAL;
    largest = std::max(largest, error);
  }
  return largest;
}

inline bool is_near(const Vector& x, const Vector& expected, double tolerance = 1e-10) {
  return std::ranges::equal(x, expected,
                            [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

inline constexpr const char* krylov_methods[] = {"cg", "minres", "bicgstab", "gmres"};
inline constexpr const char* every_method[] = {"cg",    "minres", "bicgstab",
                                               "gmres", "direct", "auto"};

}  // namespace weft::test

TYPE_TO_STRING_AS("complex", weft::test::Complex);
TYPE_TO_STRING_AS("complex_float", weft::test::ComplexFloat);
