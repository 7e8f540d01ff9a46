#include "solvers/problems.hpp"

namespace weft::test {
namespace {

template <class T>
constexpr double tolerance = is_single<T> ? 1e-4 : 1e-10;

/// Hermitian, with a diagonal that varies so that Jacobi has something to do.
template <class T>
Problem<T> hermitian(double shift = 0) {
  T beside = -1;
  if constexpr (detail::is_complex<T>) beside = T(std::polar(1.0, 2.0));
  auto problem = stencil<T>(2, 9, 4, beside, weft::conj(beside));
  for (int i = 0; i < problem.n; ++i) {
    problem.add(i, i, static_cast<detail::RealOf<T>>(i % 3 * (i % 7) / 4.0 + shift));
  }
  return problem;
}

template <class T>
Problem<T> convection() {
  T centre = 4.5;
  if constexpr (detail::is_complex<T>) centre.imag(1);
  return stencil<T>(2, 9, centre, -1.75, -0.25);
}

}  // namespace

TEST_CASE_TEMPLATE("every method with every preconditioner", T, float, double, ComplexFloat,
                   Complex) {
  const auto definite = hermitian<T>();
  const auto b = definite.rough_vector();
  for (const std::string method : krylov_methods) {
    SolverOptions options{method, "none", tolerance<T>};
    options.multigrid.coarsest_size = 20;
    const std::int64_t plain = definite.iterations(options, b);
    for (const std::string preconditioner : {"jacobi", "chebyshev", "ilu0", "ic0", "amg"}) {
      options.preconditioner = preconditioner;
      INFO(method, " with ", preconditioner);
      CHECK(definite.iterations(options, b) < (preconditioner == "jacobi" ? plain + 2 : plain));
    }
  }
  CHECK(definite.iterations({"direct", "auto", tolerance<T>}, b) == 1);
}

// A wrong recurrence would still converge by its restarts, but with an estimate of its own.
TEST_CASE_TEMPLATE("each step's estimate is the true residual of its x", T, float, double,
                   Complex) {
  for (const std::string method : krylov_methods) {
    const auto problem = method == "cg"       ? hermitian<T>()
                         : method == "minres" ? hermitian<T>(-2.1)
                                              : convection<T>();
    const auto b = problem.rough_vector();
    Solver<T> solver(problem.matrix(), {method, "jacobi", tolerance<T>});
    const auto rhs = to_device(b);
    auto x = zeros<T>(problem.n);
    solver.start(rhs, x);
    for (int k = 1; k <= 6; ++k) {
      INFO(method, ", step ", k);
      REQUIRE(solver.step());
      CHECK(solver.progress().iteration == k);
      CHECK(solver.progress().residual / problem.residual(b, to_host(x)) ==
            doctest::Approx(1).epsilon(is_single<T> ? 1e-2 : 1e-8));
    }
    while (solver.step()) {
    }
    const SolveResult stepped = solver.finish();
    CHECK(stepped.converged);
    CHECK(problem.residual(b, to_host(x)) <= 1.1 * tolerance<T>);
    // Where a device queues several iterations unwatched, it must still stop at the same one.
    CHECK(problem.iterations(solver, b) == stepped.iterations);
  }
}

TEST_CASE("a solved system takes no iteration") {
  for (const char* method : every_method) {
    Solver solver(dense_problem({{2, 0}, {0, 3}}).matrix(), {method});
    for (const auto& [b, guess, expected] : {std::array<Vector, 3>{{{2, 3}, {1, 1}, {1, 1}}},
                                             {{{0, 0}, {0, 0}, {0, 0}}},
                                             {{{0, 0}, {5, 6}, {0, 0}}}}) {
      const auto [result, x] = solve_from(solver, b, guess);
      CHECK(result.converged);
      CHECK(result.iterations == 0);
      CHECK(result.residual == 0);
      CHECK(x == expected);
    }
    Solver empty(Csr<double>(), {method});
    CHECK(solve_from(empty, {}, {}).first.converged);
  }
}

TEST_CASE("the scale of b does not matter") {
  for (const std::string method : every_method) {
    Solver solver(dense_problem({{2, 0}, {0, 3}}).matrix(), {method, "none"});
    for (const double scale : {1e-20, 1e-300, 1e300}) {
      INFO(method, " at ", scale);
      const auto [result, x] = solve_from(solver, {2 * scale, 3 * scale}, {0, 0});
      CHECK(result.converged);
      CHECK(is_near({x[0] / scale, x[1] / scale}, {1, 1}, 1e-12));
    }
  }
}

TEST_CASE("the second difference is solved in half as many steps as it has rows") {
  // b = 1 is symmetric, and so has a part in only half of the eigenvectors.
  for (const char* method : {"cg", "minres", "gmres"}) {
    Solver solver(laplacian(1, 100).matrix(), {method, "jacobi", 1e-8, 100, nullptr, 0, 60});
    const auto [result, x] = solve_from(solver, Vector(100, 1), Vector(100));
    CHECK(result.reason == "converged");
    CHECK(result.iterations == 50);
    Vector exact;
    for (int i = 0; i < 100; ++i) exact.push_back((i + 1) * (100 - i) / 2.0);
    CHECK(is_near(x, exact, 1e-7));
  }
}

TEST_CASE("stopping early is a result, with the true residual") {
  const auto problem = laplacian(1, 100);
  const auto matrix = problem.matrix();
  const Vector b = problem.rough_vector();
  for (const std::string method : krylov_methods) {
    INFO(method);
    Solver limited(matrix, {method, "none", 1e-8, 7});
    Solver cancelled(matrix, {method, "none", 1e-8, 99,
                              [](const SolveProgress& now) { return now.iteration < 7; }});
    for (const auto& [solver, reason] :
         {std::pair{&limited, "iteration limit"}, {&cancelled, "cancelled"}}) {
      const SolveResult result = problem.solve(*solver, b);
      CHECK_FALSE(result.converged);
      CHECK(result.reason == reason);
      CHECK(result.iterations == 7);
    }
  }

  Solver too_strict(matrix, {"cg", "jacobi", 1e-18});
  const SolveResult result = problem.solve(too_strict, b);
  CHECK_CONTAINS(result.reason, "stagnated: rounding");
  CHECK(result.residual < 1e-12);
  // ‖b‖ is about 7.
  Solver absolute(matrix, {.method = "cg", .preconditioner = "none", .rtol = 0, .atol = 0.5});
  const SolveResult rough = problem.solve(absolute, b);
  CHECK(rough.converged);
  CHECK(rough.residual > 1e-3);
}

TEST_CASE("a breakdown is named, and a negative definite matrix is none") {
  Solver indefinite(dense_problem({{1, 0}, {0, -1}}).matrix(), {"cg", "none"});
  CHECK_CONTAINS(solve_from(indefinite, {1, 1}, {0, 0}).first.reason, "not positive definite");

  const auto negative = stencil<double>(2, 7, -4, 1, 1);
  for (const char* method : {"cg", "minres"}) {
    for (const char* preconditioner : {"jacobi", "ic0", "chebyshev", "amg"}) {
      const SolverOptions options{
          .method = method, .preconditioner = preconditioner, .multigrid = {.coarsest_size = 10}};
      CHECK(negative.iterations(options, negative.rough_vector()) ==
            laplacian(2, 7).iterations(options, negative.rough_vector()));
    }
  }
}

TEST_CASE("a singular system or a NaN never gives NaN, nor false convergence") {
  const auto singular = dense_problem({{1, 1, 0}, {1, 1, 0}, {0, 0, 1}});
  for (const std::string method : every_method) {
    INFO(method);
    Solver solver(singular.matrix(), {method});
    const auto [result, x] = solve_from(solver, {1, 0, 1}, {0, 0, 0});
    CHECK_FALSE(result.converged);
    CHECK((result.reason.starts_with("breakdown") || result.reason.starts_with("stagnated")));
    CHECK(std::isfinite(x[0] + x[1] + x[2]));
    CHECK(result.residual == doctest::Approx(singular.residual({1, 0, 1}, x)));
    CHECK(singular.solve(solver, {2, 2, 1}).converged == (method != "direct"));

    const auto [refused, kept] = solve_from(solver, {1, NAN, 0}, {4, 5, 6});
    CHECK_CONTAINS(refused.reason, "not finite");
    CHECK(kept == Vector{4, 5, 6});
  }
}

TEST_CASE("auto says what it chose, and falls back") {
  const auto chosen = [](const Problem<>& problem) {
    Solver solver(problem.matrix());
    CHECK(problem.solve(solver, problem.rough_vector()).converged);
    return solver.method() + ' ' + solver.preconditioner() + ": " + solver.choice();
  };
  CHECK(chosen(laplacian(2, 5)) ==
        "direct none: the matrix is symmetric, with 25 rows and a positive diagonal");
  CHECK_CONTAINS(chosen(stencil<double>(3, 14, 6.5, -1, -1)), "cg jacobi: the matrix is symmetric");
  CHECK_CONTAINS(chosen(stencil<double>(3, 14, 7, -1.5, -0.5)),
                 "bicgstab jacobi: the matrix is not symmetric");
  // Its diagonal is positive and its rows' sums are too, and yet it is indefinite.
  const std::string indefinite = chosen(stencil<double>(2, 46, 3.5, 1, 1));
  CHECK_FALSE(indefinite.starts_with("cg"));
  CHECK_CONTAINS(indefinite, "gave up on cg with jacobi (breakdown");
}

TEST_CASE("auto chooses again for values of another kind") {
  Solver solver(stencil<double>(2, 46, 0, 0, 0).matrix());
  for (const auto& [problem, method] : {std::pair{stencil<double>(2, 46, 5, -1, -1), "cg"},
                                        {stencil<double>(2, 46, 5, -1.5, -0.5), "bicgstab"}}) {
    solver.update(problem.matrix());
    CHECK(solver.method() == method);
    CHECK(problem.solve(solver, problem.rough_vector()).converged);
  }
}

TEST_CASE("a hopeless right-hand side spoils neither x nor the next solve" *
          doctest::test_suite("large")) {
  const auto grid = neumann(46);
  Vector good(grid.n);
  good.front() = 1;
  good.back() = -1;
  Vector bad = good;
  bad[1] = 1;
  for (const std::string method : {"auto", "minres"}) {
    INFO(method);
    Solver solver(grid.matrix(), {method});
    const std::int64_t iterations = grid.iterations(solver, good);
    auto x = zeros<double>(grid.n);
    const SolveResult result = solver.solve(to_device(bad), x);
    CHECK_FALSE(result.converged);
    CHECK(result.status != SolveStatus::iteration_limit);
    CHECK(grid.residual(bad, to_host(x)) < 1);
    CHECK(grid.iterations(solver, good) == iterations);
  }
}

TEST_CASE("one overflow does not spoil later solves") {
  double factor = HUGE_VAL;
  int calls = 0;
  Solver solver(LinearOperator<double>(2,
                                       [&](View<const double> x, View<double> y) {
                                         assign(y, (++calls == 2 ? factor : 2) * x);
                                       }),
                {"minres"});
  CHECK(solve_from(solver, {2, 4}, {0, 0}).first.status == SolveStatus::breakdown);
  factor = 2;
  CHECK(is_near(solve_from(solver, {2, 4}, {0, 0}).second, {1, 2}));
}

}  // namespace weft::test
