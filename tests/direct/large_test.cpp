// The CPU plugin's own promises. The suite "host" holds with Eigen alone too.

#include <random>

#include "solvers/direct/plugin_factors.hpp"
#include "system.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::test {
namespace {

// Just large enough for single precision, and for a dissection.
constexpr Grid cube{27, 3};

std::uint32_t outcome_as(std::uint32_t kind, const detail::SquareMatrix& matrix) {
  return detail::PluginFactors(matrix, {&kind, 1})
      .factor()
      .value_or(weft_factor_report{.outcome = 99})
      .outcome;
}

/// Full, with a diagonal that outweighs the rest.
template <class T>
System<T> full(std::int64_t n, bool is_hermitian) {
  System<T> system = hermitian<T>(n, n, 3);
  for (std::size_t k = 0; k < system.values.size() && !is_hermitian; ++k) {
    system.rows[k] = (system.rows[k] * 7 + 3) % n;
  }
  return system;
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("the ordering spares an arrow its fill, and the estimate says so") {
  System<double> arrow{1000, {0}, {0}, {2000}};
  for (std::int64_t i = 1; i < arrow.n; ++i) {
    arrow.add(i, i, 2);
    arrow.add(i, 0, 1);
    arrow.add(0, i, 1);
  }
  const FactorizationCost cholesky = Factorization<double>::estimate(arrow.csr());
  CHECK(cholesky.entries == 1999);
  CHECK(cholesky.operations == 999 * 4 + 1);
  CHECK(cholesky.bytes >= 1999 * 8);
  CHECK(cholesky.seconds > 0);
  arrow.values.back() = 3;
  CHECK(Factorization<double>::estimate(arrow.csr()).entries == 2998);
  const FactorizationCost dense = Factorization<double>::estimate(shifted<double>(30, 4).dense());
  CHECK(dense.entries == 900);
  CHECK(dense.operations == 18000);
}

TEST_CASE_TEMPLATE("Cholesky reads only the lower triangle, and finds what is not definite", T,
                   double, Complex) {
  for (const Grid grid : {Grid{4, 2}, Grid{12, 3}}) {
    CHECK(outcome_as(WEFT_CHOLESKY, grid.system<T>(6, 1000, -1).csr()) == WEFT_FACTORED);
    CHECK(outcome_as(WEFT_CHOLESKY, grid.system<T>(3, 0, -1).csr()) == WEFT_NOT_DEFINITE);
    CHECK(outcome_as(WEFT_CHOLESKY, grid.system<T>(0).csr()) == WEFT_NOT_DEFINITE);
  }
}

TEST_CASE("values that are not finite are a failure, and huge or tiny ones are not") {
  for (const Grid grid : {Grid{3, 2}, Grid{40, 2}}) {
    for (const double bad : {double{NAN}, HUGE_VAL}) {
      auto system = grid.system<double>(5);
      system.values.back() = bad;
      CHECK(outcome_as(WEFT_LU, system.csr()) == WEFT_SINGULAR);
      CHECK(outcome_as(WEFT_CHOLESKY, system.csr()) == WEFT_NOT_DEFINITE);
      if (grid.side == 3) CHECK(outcome_as(WEFT_LU, system.dense()) == WEFT_SINGULAR);
    }
    for (const double size : {1e300, 1e-290}) {
      for (const double ahead : {-1.0, -0.5}) {
        const auto system = grid.system<double>(5 * size, ahead * size, -size);
        system.check_solved_by(Factorization(system.csr()));
      }
    }
  }
}

TEST_CASE("the units of equations and unknowns do not matter") {
  for (const Grid grid : {Grid{5, 2}, Grid{40, 2}}) {
    auto system = grid.system<double>(2.5, -1, -1.5);
    const auto unit = [](std::int64_t i) { return std::ldexp(1.0, int(i * 37 % 160) - 80); };
    for (std::size_t k = 0; k < system.values.size(); ++k) {
      if (system.rows[k] == system.columns[k]) system.values[k] = 6;
      system.values[k] *= unit(system.rows[k]) * unit(system.columns[k] + 5);
    }
    std::vector<double> known(system.n);
    std::vector<double> b(system.n);
    for (std::int64_t i = 0; i < system.n; ++i) known[i] = 1 / unit(i + 5);
    std::ranges::transform(system.times(known.data()), b.begin(), narrowed<double>);
    auto x = uninitialized<double>(system.n);
    Factorization(system.csr()).solve(to_device(b), x);
    CHECK(std::ranges::equal(to_host(x), known, [](double found, double exact) {
      return std::abs(found / exact - 1) < 1e-10;
    }));
  }
}

TEST_CASE("random patterns, most of them singular") {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> value(1, 2);
  int solved = 0;
  for (int trial = 0; trial < 600; ++trial) {
    System<double> system{static_cast<std::int64_t>(1 + random() % 30)};
    for (auto count = random() % (5 * system.n); count > 0; --count) {
      const auto row = static_cast<std::int64_t>(random() % system.n);
      const auto column = static_cast<std::int64_t>(random() % system.n);
      system.add(row, column, value(random));
      if (trial % 2 == 0) system.add(column, row, system.values.back());
    }
    const std::string failure = error_of([&] {
      CHECK(system.error(Factorization(system.csr())) < 1e-8);
      ++solved;
    });
    if (failure != error_of([] {})) CHECK_CONTAINS(failure, "the matrix is singular");
  }
  CHECK(solved > 100);
  CHECK(solved < 400);
}

TEST_CASE("a pivot that is only rounding never passes for a true one") {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> weight(0.5, 2);
  int named = 0;
  constexpr int trials = 300;
  for (int trial = 0; trial < trials; ++trial) {
    auto system = Grid{3 + trial % 9, 2}.floating();
    for (auto edge = system.values.begin(); edge != system.values.end(); edge += 4) {
      const double factor = weight(random);
      for (double& value : std::span(edge, 4)) value *= factor;
    }
    const std::string error = error_of([&] {
      return trial % 2 == 0 ? Factorization(system.csr()) : Factorization(system.dense());
    });
    named += error.starts_with("the matrix is singular") ? 1 : 0;
  }
  CHECK(named == trials);
}

TEST_CASE("a solution that overflows is an error, and a subnormal one is not") {
  const Factorization factors(
      System<double>{2, {0, 0, 1}, {0, 1, 1}, {1e-300, 1e-300, 3e-300}}.csr());
  auto x = uninitialized<double>(2);
  CHECK_CONTAINS(error_of([&] { factors.solve(to_device(std::vector{1e300, 1e300}), x); }),
                 "overflows");
  const Factorization plain(Grid{5, 1}.system<double>(3).csr());
  auto y = uninitialized<double>(5);
  plain.solve(to_device(std::vector{2e-320, 1e-320, 1e-320, 1e-320, 2e-320}), y);
  CHECK(std::abs(to_host(y)[2] - 1e-320) < 1e-322);
}

TEST_CASE("a dense row and column fill nothing in") {
  for (const double last_column : {1.0, 2.0}) {
    const auto system = bordered(5000, last_column);
    CHECK(system.error(Factorization(system.csr())) < 1e-7);
  }
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("mumps");

TEST_CASE_TEMPLATE("large factors of each kind", T, float, double, std::complex<float>, Complex) {
  const Grid grid{12, 3};
  const Complex turned = std::is_floating_point_v<T> ? -1 : Complex(-0.6, 0.8);
  Factorization<T> factors(grid.system<T>(6).csr());
  // Hermitian: definite, indefinite with a positive diagonal, and with a negative one.
  for (const double centre : {7.0, 4.1, -2.3}) {
    const auto system = grid.system<T>(centre, turned, std::conj(turned));
    factors.update(system.csr());
    system.check_solved_by(factors, centre > 6 ? 13 : 5000);
    CHECK(factors.inertia() == grid.inertia(centre));
  }
  for (const auto& system :
       {grid.system<T>({7, 1}, turned, turned), grid.system<T>({7, 1}, -1.5, -0.5)}) {
    factors.update(system.csr());
    system.check_solved_by(factors, 13);
  }
  // This needs a matching.
  shifted<T>(3000, 4).check_solved_by(
      Factorization(shifted<T>(3000, 4).template csr<std::int64_t>()));
}

TEST_CASE_TEMPLATE("dense factors in several panels", T, double, std::complex<float>) {
  for (const bool is_hermitian : {false, true}) {
    const auto system = full<T>(401, is_hermitian);
    const Factorization<T> factors(system.dense(1));
    system.check_solved_by(factors, 40);
    CHECK(system.error(factors, Operation::plain, 32) < 1e-4);
  }
}

TEST_CASE("single precision gives a solution in double, until many solves repay double") {
  const auto system = cube.system<double>(6);
  Factorization<double> factors(system.csr());
  CHECK(factors.is_single_precision());
  CHECK(system.error(factors) < 1e-13);
  CHECK(factors.is_single_precision());
  for (int round = 0; round < 4; ++round)
    CHECK(system.error(factors, Operation::plain, 32) < 1e-13);
  CHECK_FALSE(factors.is_single_precision());
  CHECK_FALSE(
      Factorization(system.csr(), {.may_use_single_precision = false}).is_single_precision());

  // A solver's direct method is as exact, whatever its tolerance.
  const std::vector<double> ones(system.n, 1);
  std::vector<double> b(system.n);
  std::ranges::transform(system.times(ones.data()), b.begin(), narrowed<double>);
  auto x = zeros<double>(system.n);
  CHECK(
      Solver(system.csr(), {.method = "direct", .rtol = 1e-2}).solve(to_device(b), x).iterations ==
      1);
  const auto [least, most] = std::ranges::minmax(to_host(x));
  CHECK(std::max(1 - least, most - 1) < 1e-13);

  const auto dense = full<double>(800, false);
  const Factorization dense_factors(dense.dense());
  CHECK(dense_factors.is_single_precision());
  dense.check_solved_by(dense_factors);
}

TEST_CASE("single precision is given up where refinement does not converge") {
  auto system = cube.floating();
  CHECK_CONTAINS(error_of([&] { return Factorization(system.csr()); }), "the matrix is singular");
  system.add(0, 0, 1e-6);
  const Factorization factors(system.csr());
  CHECK(system.error(factors) < 1e-4);
  CHECK_FALSE(factors.is_single_precision());
}

TEST_CASE("a saddle point whose zero block comes first") {
  // Each constraint ties two unknowns of a definite block, so the inertia is known.
  const Grid grid{40, 2};
  constexpr std::int64_t constraints = 700;
  auto system = grid.system<double>(5);
  for (auto* indices : {&system.rows, &system.columns}) {
    for (std::int64_t& index : *indices) index += constraints;
  }
  system.n += constraints;
  for (std::int64_t k = 0; k < constraints; ++k) {
    for (const std::int64_t unknown : {2 * k, 2 * k + 1}) {
      system.add(k, constraints + unknown, unknown % 2 == 0 ? 1 : -2);
      system.add(constraints + unknown, k, system.values.back());
    }
  }
  const Factorization factors(system.csr());
  system.check_solved_by(factors, 100);
  CHECK(factors.inertia() == Inertia{grid.size(), constraints});
}

// As in multiple shooting (Wright, 1993): the border grows at each step, until no pivot will do.
TEST_CASE("pivots that keep waiting") {
  constexpr std::int64_t n = 3000;
  System<double> system{n};
  for (std::int64_t i = 0; i < n; ++i) {
    system.add(i, i, 1);
    for (const std::int64_t back : {1, 2, 3}) system.add(i, (i + n - back) % n, -0.9);
    if (i + 4 < n) system.add(i, n - 1, 0.5);
  }
  CHECK(system.error(Factorization(system.csr())) < 1e-10);
}

TEST_CASE("a symmetric matrix in which no pivot is on the diagonal") {
  const auto half = Grid{45, 2}.system<double>(5, -1.5, -0.5);
  System<double> system{2 * half.n};
  for (std::size_t k = 0; k < half.values.size(); ++k) {
    system.add(half.rows[k], half.n + half.columns[k], half.values[k]);
    system.add(half.n + half.columns[k], half.rows[k], half.values[k]);
  }
  const Factorization factors(system.csr());
  system.check_solved_by(factors);
  CHECK(factors.inertia() == Inertia{half.n, half.n});
}

TEST_SUITE_END();

}  // namespace weft::test
