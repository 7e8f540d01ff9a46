// What `auto` reads from a matrix, and how it weighs its roads. Each solve is judged by its error.

#include "solvers/elastic_beam.hpp"

namespace weft::test {
namespace {

/// The attempts, as in "cg jacobi, direct none".
std::string roads_of(const SolveResult& result) {
  std::string text;
  for (const SolveAttempt& attempt : result.attempts) {
    text += (text.empty() ? "" : ", ") + attempt.method + ' ' + attempt.preconditioner;
  }
  return text;
}

SolveResult solve_for(Solver<double>& solver, const Problem<>& problem, const Vector& exact) {
  const auto [result, x] = solve_from(solver, problem.times(exact), Vector(problem.n));
  INFO(roads_of(result), ": ", result.reason);
  CHECK(result.converged);
  CHECK(is_near(x, exact, 1e-4));
  return result;
}

std::string roads_for(const Problem<>& problem, const SolverOptions& options = {}) {
  Solver solver(problem.matrix(), options);
  return roads_of(solve_for(solver, problem, problem.rough_vector()));
}

/// The model of a card has other costs.
bool is_on_cpu() { return default_device().kind() == DeviceKind::cpu; }

/// Rows of the identity at the first and the last `count` unknowns. Their columns stay.
Problem<> with_unit_rows(const Problem<>& given, int count) {
  const auto is_held = [&](int i) { return i < count || i >= given.n - count; };
  Problem<> held{given.n};
  for (std::size_t k = 0; k < given.values.size(); ++k) {
    const bool is_diagonal = given.rows[k] == given.cols[k];
    held.add(given.rows[k], given.cols[k], is_held(given.rows[k]) ? is_diagonal : given.values[k]);
  }
  return held;
}

}  // namespace

TEST_SUITE("large") {
  TEST_CASE("auto sees the symmetry that boundary rows hide") {
    // The larger size has its symmetry probed, and the smaller one compared entry by entry.
    for (const int side : {16, 24}) {
      for (const double sign : {1, -1}) {
        Problem<> held =
            with_unit_rows(stencil<double>(3, side, 6 * sign, -sign, -sign), side * side);
        Solver solver(held.matrix());
        CHECK(roads_of(solve_for(solver, held, held.rough_vector())).starts_with("cg"));
        CHECK_CONTAINS(solver.choice(), "symmetric but for its boundary rows");

        held.values[held.values.size() / 2] *= 1 + 1e-6;
        held.add(held.n / 2, held.n / 2 + 1, 1e-6);
        CHECK_CONTAINS(Solver(held.matrix()).choice(), "not symmetric");
      }
    }
  }

  TEST_CASE("auto starts with what is cheapest for the matrix") {
    CHECK(roads_for(stencil<double>(2, 150, 5, -1, -1)) == "cg jacobi");
    if (!is_on_cpu()) return;
    CHECK(roads_for(laplacian(3, 25)) == "cg jacobi");
    CHECK(roads_for(laplacian(2, 250)) == "cg amg");
    CHECK(roads_for(stencil<double>(2, 100, 3.8, -1, -1)) == "direct none");
  }

  TEST_CASE("auto leaves a method that turns out slow, and does so alike each time") {
    // A grid of springs that differ a millionfold looks like any other from its pattern.
    constexpr int side = 20;
    Problem<> problem{side * side * side};
    for (int i = 0; i < problem.n; ++i) {
      if (i < side * side) problem.add(i, i, 1e3);
      for (int stride = 1; stride < problem.n; stride *= side) {
        if (i / stride % side == side - 1) continue;
        problem.join(i, i + stride, std::pow(10, 6 * std::pow(std::sin(1.0 * i * i + stride), 20)));
      }
    }
    const Vector exact(problem.n, 1);
    Solver solver(problem.matrix(), {.rtol = 1e-10});
    const SolveResult result = solve_for(solver, problem, exact);
    Solver again(problem.matrix(), {.rtol = 1e-10});
    CHECK(solve_for(again, problem, exact).iterations == result.iterations);
    if (!is_on_cpu()) return;
    INFO(roads_of(result));
    REQUIRE(result.attempts.size() == 2);
    CHECK(result.attempts[0].ending == SolveEnding::too_slow);
    Solver alone(problem.matrix(),
                 {"cg", result.attempts[0].preconditioner, 1e-10, 10 * result.iterations});
    CHECK(solve_from(alone, problem.times(exact), Vector(problem.n)).first.status ==
          SolveStatus::iteration_limit);
  }

  TEST_CASE("rounding in the rows' sums does not pass for an indefinite matrix") {
    Problem<> problem = laplacian(3, 22);
    const Vector sums = problem.row_sums();
    for (int i = 0; i < problem.n; ++i) problem.add(i, i, -sums[i] - 1e-12);
    CHECK(Solver(problem.matrix()).method() == "cg");
  }

  TEST_CASE("auto does not spend a low limit on a method that cannot end within it") {
    Problem<> shuffle{30011};
    for (int i = 0; i < shuffle.n; ++i)
      shuffle.add(i, static_cast<int>((7919LL * i + 5) % shuffle.n), 2 + std::sin(i));
    CHECK_CONTAINS(roads_for(shuffle, {.max_iterations = 30}), "direct");
    CHECK_FALSE(roads_for(laplacian(3, 24), {.max_iterations = 60}).ends_with("jacobi"));
  }

  TEST_CASE("negated rows keep their incomplete factors") {
    Problem<> problem = stencil<double>(2, 50, 4.1, -1.9, -0.1);
    for (std::size_t k = 0; k < problem.values.size(); ++k) {
      if (problem.rows[k] % 3 == 0) problem.values[k] *= -1;
    }
    CHECK(roads_for(problem, {"gmres"}) == "gmres ilu0");
  }

  TEST_CASE("further right-hand sides buy a better set-up") {
    if (!is_on_cpu()) return;
    const Problem<> problem = laplacian(2, 120);
    CHECK(roads_for(problem, {.expected_solves = 100}) == "direct none");
    Solver solver(problem.matrix());
    CHECK(solver.method() == "cg");
    for (int k = 0; k < 100; ++k) solve_for(solver, problem, problem.rough_vector());
    CHECK(solver.method() == "direct");
  }

  TEST_CASE("multigrid reads the block size from the pattern") {
    const ElasticBeam beam(20, 4);
    const Vector b = beam.problem.rough_vector();
    const auto with_blocks = [&](int size) {
      return beam.problem.iterations(
          {.method = "cg", .preconditioner = "amg", .multigrid = {.block_size = size}}, b);
    };
    CHECK(with_blocks(0) == with_blocks(3));
    CHECK(with_blocks(0) < with_blocks(1));
  }
}

TEST_CASE("auto keeps multigrid on a beam, whose residual rises at first" *
          doctest::test_suite("huge")) {
  const ElasticBeam beam(48, 12);
  Vector bending(beam.problem.n);
  for (int i = 0; i < beam.problem.n; i += 3) {
    const double along = beam.coordinates[i] / 48;
    bending[i + 2] = along * along;
    bending[i] = -2 * along * (beam.coordinates[i + 2] - 6) / 48;
  }
  Solver solver(beam.problem.matrix());
  const SolveResult result = solve_for(solver, beam.problem, bending);
  CHECK(result.attempts.size() == 1);
  CHECK(solver.method() == "cg");
}

}  // namespace weft::test
