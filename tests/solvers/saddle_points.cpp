// The block preconditioner. Each solve is judged by its error.

#include "solvers/saddle_points.hpp"

namespace weft::test {
namespace {

/// Gives the iterations.
std::int64_t check_flow(Solver<double>& solver, const Problem<>& problem, const Vector& exact) {
  const auto [result, x] = solve_from(solver, problem.times(exact), Vector(problem.n));
  INFO(solver.method(), ": ", result.reason);
  CHECK(result.converged);
  CHECK(is_near(x, exact, 1e-5));
  return result.iterations;
}

std::int64_t check_flow(const StaggeredFlow& flow, const SolverOptions& options) {
  Solver solver(flow.problem.matrix(), options);
  return check_flow(solver, flow.problem, flow.solution());
}

}  // namespace

TEST_CASE("a saddle point is solved by its blocks, wherever the constraints lie") {
  CHECK(check_flow({12, StaggeredFlow::stokes}, {"minres", "schur"}) <= 60);
  CHECK(check_flow({12, StaggeredFlow::darcy}, {"minres", "schur"}) <= 6);
  CHECK_FALSE(Preconditioner(dense_problem({{2, 1}, {1, 0}}).matrix(), {.preconditioner = "schur"})
                  .has_adjoint());
  CHECK(check_flow({12, StaggeredFlow::oseen}, {"gmres", "schur"}) <= 30);
}

// Murphy, Golub and Wathen: exact blocks leave three eigenvalues, or one that is double. The
// correction for a constant moves one more, or two.
TEST_CASE("exact blocks solve a saddle point in a few steps, also with new values") {
  StaggeredFlow flow(8, StaggeredFlow::darcy);
  for (const char* method : {"minres", "gmres"}) {
    Solver solver(flow.problem.matrix(), {.method = method,
                                          .preconditioner = "schur",
                                          .schur = {.constraints = flow.constraints},
                                          .for_primal = {{.preconditioner = "direct"}},
                                          .for_complement = {{.preconditioner = "direct"}}});
    CHECK(check_flow(solver, flow.problem, flow.solution()) <= 5);
    Problem<> other = flow.problem;
    for (std::size_t k = 0; k < other.values.size(); ++k) {
      if (other.rows[k] == other.cols[k]) other.values[k] *= 1 + other.rows[k] % 7;
    }
    solver.update(other.matrix());
    CHECK(check_flow(solver, other, flow.solution()) <= 5);
  }
}

TEST_CASE("a complement of the user's own is the one that is used") {
  const StaggeredFlow flow(12, StaggeredFlow::stokes);
  const auto with_diagonal = [&](double spread) {
    const int n = static_cast<int>(flow.constraints.size());
    Problem<> diagonal{n};
    for (int i = 0; i < n; ++i) diagonal.add(i, i, 1 + spread * (i % 5));
    return check_flow(flow, {.method = "minres",
                             .preconditioner = "schur",
                             .schur = {.complement = to_host(diagonal.matrix())}});
  };
  CHECK(3 * with_diagonal(0) < 2 * with_diagonal(5));
}

TEST_CASE("options that do not fit a saddle point are refused by name") {
  const auto refusal = [](const Problem<>& problem, const SchurOptions& schur) {
    return error_of([&] {
      return Solver(problem.matrix(),
                    {.method = "gmres", .preconditioner = "schur", .schur = schur});
    });
  };
  const Problem<> saddle = dense_problem({{2, 1}, {1, 0}});
  CHECK_CONTAINS(refusal(laplacian(1, 3), {}), "no row is a constraint");
  CHECK_CONTAINS(refusal(saddle, {.constraints = {0, 1}}), "every row is a constraint");
  CHECK_CONTAINS(refusal(saddle, {.constraints = {2}}), "must be from 0 to 1");
  CHECK_CONTAINS(refusal(saddle, {.constraints = {1, 1}}), "row 1 twice");
  CHECK_CONTAINS(refusal(saddle, {.complement = to_host(saddle.matrix())}),
                 "there are 1 constraints");
  CHECK_CONTAINS(error_of([] { check_options({.for_primal = {{.method = "cg"}}}); }),
                 "options of one preconditioner");
}

TEST_CASE("a pinned pressure leaves no more error than the tolerance" *
          doctest::test_suite("large")) {
  const StaggeredFlow flow(64, StaggeredFlow::stokes);
  Solver solver(flow.problem.matrix(), {"minres", "schur", 1e-6});
  const Vector x =
      solve_from(solver, flow.problem.times(flow.solution()), Vector(flow.problem.n)).second;
  CHECK(is_near(x, flow.solution(), 2e-6));
}

TEST_CASE("the blocks' iterations hardly grow with the grid" * doctest::test_suite("large")) {
  for (const auto kind : {StaggeredFlow::stokes, StaggeredFlow::darcy}) {
    const std::int64_t coarse = check_flow({24, kind}, {"minres", "schur"});
    CHECK(check_flow({72, kind}, {"minres", "schur"}) <= 3 * coarse / 2);
  }
}

}  // namespace weft::test
