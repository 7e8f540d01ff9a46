// Singular systems: solved where b allows it, and never called converged where it does not.

#include "solvers/problems.hpp"

namespace weft::test {
namespace {

/// A grid beside many short chains of springs, some of them single nodes, and each node's part.
std::pair<Problem<>, std::vector<int>> floating_parts(int side, int chains) {
  Problem<> problem = neumann(side);
  std::vector<int> first_of_part(problem.n, 0);
  for (int chain = 0; chain < chains; ++chain) {
    const int first = problem.n;
    problem.n += 1 + chain % 8;
    first_of_part.resize(problem.n, first);
    for (int i = first + 1; i < problem.n; ++i) problem.join(i, i - 1, 1.1 + std::sin(i));
  }
  return {problem, first_of_part};
}

}  // namespace

TEST_CASE("a system with no solution is never converged, and x stays finite") {
  // Free springs under a net load, beside a row that outweighs them once they are scaled.
  const auto beside_unit_row = [](double k) {
    return dense_problem({{1, 0, 0, 0, 0},
                          {0, k, -k, 0, 0},
                          {0, -k, 3 * k, -2 * k, 0},
                          {0, 0, -2 * k, 7 * k, -5 * k},
                          {0, 0, 0, -5 * k, 5 * k}});
  };
  const std::pair<Problem<>, Vector> systems[] = {
      {beside_unit_row(1e10), {1, 1, 0, 0, 0}},
      {beside_unit_row(2.1e11), {1, 1, 0, 0, -0.999}},
      {beside_unit_row(0x1p100), {1, 1, 0, 0, 0}},
      {dense_problem({{1, -1, 0, 0}, {-1, 3, -2, 0}, {0, -2, 7, -5}, {0, 0, -5, 5}}), {1, 0, 0, 0}},
      {dense_problem({{6, 3, 4}, {1, 4, 2}, {7, 7, 6}}), {0, 2, 0}},
      {dense_problem({{6, 3, 4}, {1, 4, 2}, {7, 7, 6}}), {1, 2, 3.000001}},
      {dense_problem({{0, 0, 0}, {0, 1, -0.37}, {0, 0, 1.55}}), {-0.7, 0.9, -0.4}},
      {dense_problem({{0, 0}, {0, 1e30}}), {1, 1e30}}};
  for (const auto& system : systems) {
    for (const std::string method : every_method) {
      Solver solver(system.first.matrix(), {method});
      const auto [result, x] = solve_from(solver, system.second, Vector(system.first.n));
      INFO(method, ", b[0] = ", system.second[0]);
      CHECK_FALSE(result.converged);
      CHECK(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
    }
  }
}

TEST_CASE("a guess far out along the null space is no solution") {
  // In working precision its residual is exactly 0.
  const auto problem = dense_problem({{1, -1}, {-1, 1}});
  const LinearOperator matrix(problem.matrix());
  const LinearOperator<double> function(2, [&](auto x, auto y) { matrix.apply(x, y); });
  for (const LinearOperator<double>& a : {matrix, function}) {
    Solver solver(a, {.max_iterations = 0});
    CHECK_FALSE(solve_from(solver, {1, -1}, {0x1p52 + 1, 0x1p52}).first.converged);
    CHECK(solve_from(solver, {1, -1}, {101, 100}).first.converged);
  }
}

TEST_CASE("auto solves a singular system that no Krylov method can") {
  // The range and the null space of a shift overlap.
  const auto shift = dense_problem({{0, 2, 0}, {0, 0, 4}, {0, 0, 0}});
  for (const LinearOperator<double>& matrix :
       {LinearOperator(shift.matrix()), LinearOperator(to_dense(shift.matrix()))}) {
    Solver solver(matrix);
    const auto [result, x] = solve_from(solver, {0, 8, 0}, {0, 0, 0});
    CHECK_MESSAGE(result.converged, result.reason);
    CHECK(is_near(x, {0, 0, 2}, 1e-8));
  }
  Solver solver(shift.matrix());
  solver.update(dense_problem({{0, 1, 0}, {0, 0, 1}, {0, 0, 0}}).matrix());
  CHECK(is_near(solve_from(solver, {3, 8, 0}, {0, 0, 0}).second, {0, 3, 8}, 1e-7));
}

TEST_CASE("many floating parts are solved" * doctest::test_suite("large")) {
  for (const int side : {6, 50}) {
    const auto [problem, first_of_part] = floating_parts(side, 8 * side);
    const Vector exact = problem.rough_vector();
    Solver solver(problem.matrix(), {side == 50 ? "cg" : "auto"});
    const auto [result, x] = solve_from(solver, problem.times(exact), Vector(problem.n));
    INFO(solver.choice());
    CHECK(result.converged);
    if (side == 50) CHECK(solver.preconditioner() == "amg");
    Vector shifted(problem.n);
    for (int i = 0; i < problem.n; ++i) {
      shifted[i] = x[i] - x[first_of_part[i]] + exact[first_of_part[i]];
    }
    CHECK(is_near(shifted, exact, 1e-5));
    CHECK(is_near(x, exact, 100));
  }
}

TEST_CASE("a fallback starts from the guess" * doctest::test_suite("large")) {
  // Indefinite with a positive diagonal: CG moves x, and then breaks down.
  const auto problem = stencil<double>(2, 46, 3.99, -1, -1);
  const Vector guess(problem.n, 0.5);
  Solver automatic(problem.matrix());
  const auto [result, x] = solve_from(automatic, problem.rough_vector(), guess);
  REQUIRE(automatic.method() == "direct");
  CHECK(result.iterations > 1);
  Solver direct(problem.matrix(), {"direct"});
  CHECK(x == solve_from(direct, problem.rough_vector(), guess).second);
}

}  // namespace weft::test
