// Operators that are made of others: nested solvers, lower precision and adjoints.

#include "solvers/problems.hpp"

namespace weft::test {
namespace {

/// The largest error of a solve whose exact solution is the problem's rough vector.
template <class T>
double solution_error(const Problem<T>& problem, Solver<T>& solver, SolveResult& result) {
  const std::vector<T> exact = problem.rough_vector();
  auto x = zeros<T>(problem.n);
  result = solver.solve(to_device(problem.times(exact)), x);
  return largest_error(to_host(x), exact);
}

/// Checks y·(A x) = (Aᴴ y)·x.
void check_adjoint(const LinearOperator<Complex>& a, double tolerance = 1e-7) {
  const auto vector = [](std::int64_t size) {
    return Problem<Complex>{static_cast<int>(size)}.rough_vector();
  };
  const std::vector<Complex> x = vector(a.cols());
  std::vector<Complex> y = vector(a.rows());
  std::ranges::reverse(y);
  auto ax = zeros<Complex>(a.rows());
  auto ay = zeros<Complex>(a.cols());
  a.apply(to_device(x), ax);
  a.adjoint().apply(to_device(y), ay);
  const auto dot = [](const std::vector<Complex>& u, const std::vector<Complex>& v) {
    Complex sum = 0;
    for (std::size_t i = 0; i < u.size(); ++i) sum += std::conj(u[i]) * v[i];
    return sum;
  };
  const Complex expected = dot(y, to_host(ax));
  CHECK(std::abs(dot(to_host(ay), x) - expected) < tolerance * std::abs(expected));
}

}  // namespace

TEST_CASE("GMRES over multigrid CG in float reaches double accuracy, and follows an update") {
  const SolverOptions options{.method = "gmres",
                              .rtol = 1e-13,
                              .inner = {{.method = "cg",
                                         .preconditioner = "amg",
                                         .max_iterations = 3,
                                         .multigrid = {.coarsest_size = 20}}},
                              .preconditioner_precision = Precision::single};
  // Both lie far outside the range of a float.
  const auto before = stencil<double>(2, 20, 4e-60, -1e-60, -1e-60);
  auto after = stencil<double>(2, 20, 4e50, -1e50, -1e50);
  for (int i = 0; i < after.n; ++i) after.add(i, i, i % 5 * 3e50);

  Solver solver(before.matrix(), options);
  CHECK(solver.preconditioner() == "solver");
  CHECK(solver.levels().size() > 1);
  SolveResult result;
  CHECK(solution_error(before, solver, result) < 1e-11);
  CHECK(result.iterations <= 7);

  solver.update(after.matrix(), Reuse::keep);
  CHECK(solution_error(after, solver, result) < 1e-11);
  CHECK(result.iterations > 12);
  solver.update(after.matrix());
  CHECK(solution_error(after, solver, result) < 1e-11);
  CHECK(result.iterations <= 7);
}

TEST_CASE("an inner solver may have a tolerance, restart, choose for itself, or hold another") {
  const auto problem = stencil<double>(2, 12, 4.2, -1.3, -0.7);
  const std::int64_t unaided = problem.iterations({"gmres", "none"}, problem.rough_vector());
  const SolverOptions innermost{
      .method = "bicgstab", .preconditioner = "jacobi", .max_iterations = 2};
  for (const SolverOptions& inner :
       {SolverOptions{"bicgstab", "ilu0", 1e-2},
        SolverOptions{.method = "gmres", .preconditioner = "none", .rtol = 1e-2, .restart = 4},
        SolverOptions{},
        SolverOptions{.method = "gmres", .max_iterations = 3, .inner = {innermost}}}) {
    INFO(inner.method);
    Solver solver(problem.matrix(), {.rtol = 1e-11, .inner = {inner}});
    CHECK(solver.method() == "gmres");
    SolveResult result;
    CHECK(solution_error(problem, solver, result) < 1e-8);
    CHECK(result.iterations < unaided / 4);
  }
}

TEST_CASE("an inner solve that raises the residual still gives a direction") {
  // One step of BiCGStab from this b ends at a residual several times as long.
  Solver solver(
      dense_problem({{1, 0, 9}, {9, 1, 0}, {0, 9, 1}}).matrix(),
      {.inner = {
           {.method = "bicgstab", .preconditioner = "none", .max_iterations = 1, .atol = 1e-30}}});
  const auto [result, x] = solve_from(solver, {730, 0, 0}, {0, 0, 0});
  CHECK(result.converged);
  CHECK(is_near(x, {1, -9, 81}, 1e-6));
}

TEST_CASE_TEMPLATE("a preconditioner in single precision costs hardly an iteration", T, double,
                   Complex) {
  const auto problem = stencil<T>(2, 12, 4.1, -1, -1);
  for (const char* name : {"chebyshev", "ic0", "direct"}) {
    SolverOptions options{"cg", name, 1e-11};
    const std::int64_t full_precision = problem.iterations(options, problem.rough_vector());
    options.preconditioner_precision = Precision::single;
    Solver solver(problem.template matrix<std::int64_t>(), options);
    SolveResult result;
    CHECK(solution_error(problem, solver, result) < 1e-9);
    CHECK(result.iterations <= full_precision + 2);
  }
}

TEST_CASE("a solver of floats serves one of doubles, and its own update is seen") {
  const auto problem = stencil<double>(1, 50, 2.5, -1, -1);
  Solver inner(stencil<float>(1, 50, 9, -1, -1).matrix(), {.method = "direct"});
  Solver<double> solver(problem.matrix(), {.rtol = 1e-13}, inner);
  SolveResult result;
  CHECK(solution_error(problem, solver, result) < 1e-11);
  CHECK(result.iterations > 10);
  inner.update(stencil<float>(1, 50, 2.5, -1, -1).matrix());
  CHECK(solution_error(problem, solver, result) < 1e-11);
  CHECK(result.iterations <= 3);
}

TEST_CASE("what cannot be nested is refused by name") {
  const auto a = laplacian(1, 4).matrix();
  const auto refusal = [&](const SolverOptions& options) {
    return error_of([&] { return Solver<double>(a, options); });
  };
  CHECK_CONTAINS(refusal({.preconditioner = "solver"}), "inner takes the options of one solver");
  CHECK_CONTAINS(refusal({.preconditioner = "amg", .inner = {SolverOptions()}}), "inner takes");
  CHECK_CONTAINS(refusal({.method = "direct", .inner = {SolverOptions()}}),
                 "takes no preconditioner");
  CHECK_CONTAINS(refusal({.inner = {{.method = "qr"}}}), "unknown method 'qr'");
  for (const double penalty : {1e100, 1e-100}) {
    const auto build = [&] {
      const HeldPlate plate(16, HeldPlate::unit_rows_and_columns, 1 / penalty);
      return Solver<double>(plate.problem.matrix(),
                            {.method = "cg",
                             .preconditioner = "jacobi",
                             .preconditioner_precision = Precision::single});
    };
    CHECK_CONTAINS(error_of(build), "too wide a range for single precision");
  }
}

TEST_CASE("matrices, preconditioners and solvers have adjoints <complex>") {
  auto problem = stencil<Complex>(2, 5, {5, 1}, {-1, 0.5}, {-0.3, 0});
  check_adjoint(problem.matrix());
  check_adjoint(to_dense(problem.matrix()));
  check_adjoint(Csr<Complex>::from_triplets(2, 3, {0, 1, 1}, {2, 0, 1}, {{1, 2}, {3, -1}, {0, 4}}));
  check_adjoint(LinearOperator<Complex>(problem.matrix()).adjoint());
  for (const char* name : {"jacobi", "ilu0", "direct", "block_jacobi"}) {
    INFO(name);
    check_adjoint(Preconditioner(problem.matrix(), {.preconditioner = name}));
  }
  for (const char* method : {"gmres", "direct", "auto"})
    check_adjoint(Solver(problem.matrix(), {.method = method, .rtol = 1e-12}));
  check_adjoint(Solver(stencil<std::complex<float>>(2, 5, {5, 1}, -1, 0.5).matrix()), 1e-3);

  const SolverOptions polynomial{.preconditioner = "chebyshev"};
  check_adjoint(
      Preconditioner(stencil<Complex>(2, 5, 5, {-1, 0.5}, {-1, -0.5}).matrix(), polynomial));
  CHECK_FALSE(Preconditioner(problem.matrix(), polynomial).has_adjoint());
}

TEST_CASE("an adjoint follows its solver's updates") {
  Solver solver(dense_problem({{1, 2}, {0, 1}}).matrix());
  const LinearOperator<double> adjoint = solver.adjoint();
  auto y = zeros<double>(2);
  adjoint.apply(to_device(Vector{1, 0}), y);
  CHECK(is_near(to_host(y), {1, -2}));
  solver.update(dense_problem({{1, 5}, {0, 1}}).matrix());
  adjoint.apply(to_device(Vector{1, 0}), y);
  CHECK(is_near(to_host(y), {1, -5}));
}

TEST_CASE("a function may be rectangular, and takes a block column by column") {
  const auto first_two = [](View<const double> x, View<double> y) { copy(x.slice(0, 2), y); };
  const auto padded = [](View<const double> x, View<double> y) {
    fill(y, 0.0);
    copy(x, y.slice(0, 2));
  };
  const LinearOperator<double> head(2, 3, first_two, padded);
  auto y = Dense<double>::zeros(2, 2);
  head.apply(Dense(3, 2, to_device(Vector{1, 2, 3, 4, 5, 6})), y);
  CHECK(to_host(y.values()) == Vector{1, 2, 4, 5});
  Dense x(3, 2, full(6, 9.0));
  head.adjoint().apply(y, x);
  CHECK(to_host(x.values()) == Vector{1, 2, 0, 4, 5, 0});
  CHECK_CONTAINS(
      error_of([&] { return LinearOperator<double>(2, 3, first_two, nullptr).adjoint(); }),
      "has none");
  CHECK_CONTAINS(error_of([&] { head.apply(y, x); }), "does not fit");
}

TEST_CASE("a nested option that is refused leaves the options as they were") {
  SolverOptions options;
  CHECK_CONTAINS(error_of([&] { set_option(options, "inner.colour", "red"); }), "no option");
  CHECK(options.inner.empty());
  set_option(options, "inner.method", "cg");
  set_option(options, "inner.max_iterations", "3");
  REQUIRE(options.inner.size() == 1);
  CHECK(options.inner[0].method == "cg");
  CHECK(options.inner[0].max_iterations == 3);
}

}  // namespace weft::test
