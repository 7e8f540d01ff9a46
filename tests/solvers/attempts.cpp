// The tables of names, and what a solve says that it tried.

#include "solvers/problems.hpp"

namespace weft::test {

TEST_CASE("each name in the tables runs as itself, and keeps to its properties") {
  const auto definite = laplacian(2, 6);
  const auto general = stencil<double>(2, 6, 4, -2.5, 0.5);
  for (const MethodInfo& info : solver_methods()) {
    INFO(info.name);
    const Problem<>& problem = info.needs_hermitian ? definite : general;
    Solver solver(problem.matrix(), {std::string(info.name), "none"});
    const SolveResult result = problem.solve(solver, problem.rough_vector());
    CHECK(result.converged);
    CHECK(result.attempts.at(0).method == info.name);
    CHECK((result.iterations == 1) == info.is_direct);
  }
  for (const PreconditionerInfo& info : preconditioners()) {
    INFO(info.name);
    SolverOptions options{"gmres", std::string(info.name)};
    options.schur.constraints = {0};
    if (info.varies) options.inner = {{.method = "gmres"}};
    const auto is_refused = [&](auto matrix) {
      return error_of([&] { return Solver(std::move(matrix), options); })
          .starts_with("the preconditioner");
    };
    CHECK(is_refused(to_dense(definite.matrix())) == info.needs_sparse_matrix);
    const std::string as_local =
        error_of([&] { check_options({.local_solver = options.preconditioner}); });
    CHECK(as_local.starts_with("unknown local_solver") == !info.is_local_solver);
  }
  CHECK_CONTAINS(error_of([] { check_options({.method = "qr"}); }),
                 "there are auto, cg, minres, bicgstab, gmres, direct");
}

TEST_CASE("a result lists its attempts in order") {
  // The diagonal is positive, but the eigenvalues are 4 and -2.
  Solver solver(dense_problem({{1, 3}, {3, 1}}).matrix(), {.preconditioner = "jacobi"});
  const SolveResult first = solve_from(solver, {8, 0}, {0, 0}).first;
  REQUIRE(first.attempts.size() == 2);
  CHECK(first.attempts[0].method == "cg");
  CHECK(first.attempts[0].ending == SolveEnding::indefinite_matrix);
  CHECK(first.attempts[0].iterations == 1);
  CHECK(first.attempts[1].method == "gmres");
  CHECK(first.attempts[1].preconditioner == "jacobi");
  CHECK(name_of(first.attempts[1].ending) == "converged");
  CHECK(first.attempts[1].iterations == 2);
  CHECK(first.attempts[1].setup_seconds > 0);
  CHECK(first.attempts[1].solve_seconds > 0);
  CHECK(first.iterations == 3);
  CHECK_CONTAINS(solver.choice(),
                 "gave up on cg with jacobi (breakdown: the matrix is not positive definite)");

  const SolveResult second = solve_from(solver, {0, 8}, {0, 0}).first;
  REQUIRE(second.attempts.size() == 1);
  CHECK(second.attempts[0].setup_seconds == 0);
}

TEST_CASE("a set-up that failed is an attempt of the next solve") {
  Solver solver(dense_problem({{1, 1}, {1, 1}}).matrix());
  const SolveResult result = solve_from(solver, {2, 2}, {0, 0}).first;
  REQUIRE(result.attempts.size() == 2);
  CHECK(result.attempts[0].ending == SolveEnding::singular);
  CHECK(result.attempts[0].iterations == 0);
  CHECK(result.attempts[1].is_regularized);
  CHECK(result.attempts[1].ending == SolveEnding::converged);
}

}  // namespace weft::test
