// What `converged` means, judged by the error.

#include <atomic>
#include <thread>

#include "solvers/problems.hpp"

namespace weft::test {
namespace {

/// The same matrix, seen only through its products.
LinearOperator<double> hidden(const Problem<>& problem) {
  return {problem.n, [matrix = LinearOperator(problem.matrix())](
                         View<const double> x, View<double> y) { matrix.apply(x, y); }};
}

}  // namespace

TEST_CASE("penalties and mixed units neither hide an error nor deny a right answer") {
  int index = 0;
  for (const HeldPlate& plate : misleading_plates(8)) {
    ++index;
    for (const std::string method : every_method) {
      if (!plate.is_symmetric && (method == "cg" || method == "minres")) continue;
      Solver solver(plate.problem.matrix(), {method});
      const auto [result, x] = solve_from(solver, plate.b, Vector(plate.problem.n));
      INFO("plate ", index, ", ", method, ": ", result.reason);
      CHECK(result.converged);
      CHECK(result.scaled_residual <= 1e-8);
      CHECK(is_near(x, plate.exact, 1e-6));
    }
    INFO("plate ", index);
    for (const LinearOperator<double>& matrix :
         {hidden(plate.problem), LinearOperator(to_dense(plate.problem.matrix()))}) {
      Solver solver(matrix);
      const auto [result, x] = solve_from(solver, plate.b, Vector(plate.problem.n));
      CHECK_MESSAGE(result.converged, result.reason);
      CHECK(is_near(x, plate.exact, 1e-6));
    }
  }
}

TEST_CASE("larger plates are solved, by multigrid too" * doctest::test_suite("large")) {
  for (const HeldPlate& plate : misleading_plates(50)) {
    Solver solver(plate.problem.matrix());
    const auto [result, x] = solve_from(solver, plate.b, Vector(plate.problem.n));
    INFO(solver.choice());
    CHECK(result.converged);
    CHECK(solver.method() != "bicgstab");
    CHECK(is_near(x, plate.exact, 1e-6));

    Solver multigrid(plate.problem.matrix(),
                     {plate.is_symmetric ? "cg" : "bicgstab", "amg", default_rtol, 100});
    const auto [by_levels, z] = solve_from(multigrid, plate.b, Vector(plate.problem.n));
    CHECK_MESSAGE(by_levels.converged, by_levels.reason);
    CHECK(is_near(z, plate.exact, 1e-6));

    Solver named(plate.problem.matrix(),
                 {.method = "bicgstab", .preconditioner = "ilu0", .max_iterations = 150});
    const auto [second, y] = solve_from(named, plate.b, Vector(plate.problem.n));
    CHECK_MESSAGE(second.converged, second.reason);
    CHECK(is_near(y, plate.exact, 1e-5));
  }
}

TEST_CASE("the units of equations and unknowns do not spoil pivoting" *
          doctest::test_suite("large")) {
  // The diagonal is too weak to pivot on.
  Problem<> problem = stencil<double>(2, 30, 1e-3, -1, 1.25);
  const auto unit = [](int i) {
    return std::ldexp(1.0, static_cast<int>(33 * std::sin(1.0 * i * i)));
  };
  for (int i = 0; i < problem.n; ++i) problem.add(i, (i + 7) % problem.n, 0.5);
  Vector b = problem.row_sums();
  for (int i = 0; i < problem.n; ++i) b[i] *= unit(i);
  for (std::size_t k = 0; k < problem.values.size(); ++k) {
    problem.values[k] *= unit(problem.rows[k]) * unit(problem.cols[k] + 1);
  }
  Solver solver(problem.matrix(), {"direct"});
  auto [result, x] = solve_from(solver, b, Vector(problem.n));
  CHECK(result.converged);
  CHECK(result.iterations == 1);
  for (int i = 0; i < problem.n; ++i) x[i] *= unit(i + 1);
  CHECK(is_near(x, Vector(problem.n, 1), 1e-7));
}

TEST_CASE("an unknown in far smaller units does not cost a right answer") {
  // By Cramer's rule, with 3.1 * 7.3 - 1.3 * 1.7 = 20.42.
  const Vector exact{20.42 / 33.54, 7.3 / 33.54, 1.7 / 33.54};
  for (const double unit : {1e10, 1e12, 1e17}) {
    for (const char* method : {"auto", "direct"}) {
      Solver solver(dense_problem({{2 * unit, -1, 0}, {-unit, 3.1, -1.3}, {0, -1.7, 7.3}}).matrix(),
                    {method});
      auto [result, x] = solve_from(solver, {1, 0, 0}, Vector(3));
      CHECK_MESSAGE(result.converged, result.reason);
      x[0] *= unit;
      CHECK(is_near(x, exact, 1e-14));
    }
  }
}

TEST_CASE("a solve by hand ends at the rounding of stiff rows too") {
  const HeldPlate plate(8, HeldPlate::unit_rows, 2.1e11);
  for (const char* method : {"gmres", "bicgstab"}) {
    Solver solver(plate.problem.matrix(), {method});
    const auto b = to_device(plate.b);
    auto x = zeros<double>(plate.problem.n);
    solver.start(b, x);
    while (solver.step()) {
    }
    CHECK(solver.finish().converged);
    CHECK(is_near(to_host(x), plate.exact, 1e-13));
  }
}

TEST_CASE("a function may take the place of a dense matrix") {
  Solver solver(to_dense(dense_problem({{1, 0}, {0, 1}}).matrix()));
  solver.update(hidden(dense_problem({{2, 0}, {0, 4}})));
  CHECK(is_near(solve_from(solver, {2, 8}, {0, 0}).second, {1, 2}));
}

TEST_CASE("the scaled residual divides each equation by the sum of its magnitudes") {
  // r = (0, 1) beside b = (4e9, 2). Scaled, that is (0, 1/2) beside (1, 1).
  Solver solver(dense_problem({{3e9, 1e9}, {-1, 1}}).matrix(), {.max_iterations = 0});
  const SolveResult result = solve_from(solver, {4e9, 2}, {0.75, 1.75}).first;
  CHECK(result.residual == doctest::Approx(1 / 4e9).scale(0));
  CHECK(result.scaled_residual == doctest::Approx(0.5 / std::sqrt(2)));
  CHECK_FALSE(result.converged);
}

TEST_CASE_TEMPLATE("a residual that rounding would cancel is seen", T, float, double, Complex) {
  // (1 + h)(1 + h) - 1 - 2h is h², which a rounded product loses.
  const T h = sizeof(T) == 4 ? 0x1p-13F : 0x1p-28F;
  const T one = 1;
  const Problem<T> problem{2, {0, 0, 1}, {0, 1, 1}, {one + h, -one, h}};
  Solver<T> solver(problem.matrix(), {.method = "gmres", .rtol = 1e-10, .max_iterations = 0});
  const std::vector<T> b{h + h, h};
  auto x = to_device(std::vector<T>{one + h, one});
  const SolveResult result = solver.solve(to_device(b), x);
  CHECK(result.residual == doctest::Approx(std::abs(h) / std::sqrt(5)).scale(0));
}

TEST_CASE("the default tolerance suits float, and one that is asked for is held to" *
          doctest::test_suite("large")) {
  for (const int side : {10, 70, 200}) {
    INFO(side);
    const auto problem = stencil<float>(2, side, 4, -1, -1);
    const auto b = full(problem.n, 1.0F);
    auto x = zeros<float>(problem.n);
    const SolveResult result = Solver(problem.matrix()).solve(b, x);
    CHECK_MESSAGE(result.converged, result.reason);
    // The middle of a drum's skin under a unit load, by Fourier's series, to the grid's own error.
    const double middle = to_host(x)[side / 2 * side + side / 2] / std::pow(side + 1, 2);
    CHECK(middle == doctest::Approx(0.07367135).scale(0).epsilon(3.0 / side / side + 1e-5));
    CHECK_FALSE(Solver(problem.matrix(), {.rtol = 1e-8}).solve(b, x).converged);
  }
}

TEST_CASE("Newton's method is not misled by a penalty") {
  // 1e20 (u - 1) = 0 and v³ = 8.
  const auto root_from = [](double first_v) {
    const auto jacobian = [](double v) {
      return Csr<double>::from_triplets(2, 2, {0, 1}, {0, 1}, {1e20, 3 * v * v});
    };
    Solver solver(jacobian(1));
    auto x = to_device(Vector{0, first_v});
    const NewtonResult result = newton(
        solver,
        [](View<const double> at, View<double> f) {
          const Vector u = to_host(at);
          copy(Vector{1e20 * (u[0] - 1), u[1] * u[1] * u[1] - 8}, f);
        },
        [&](View<const double> at) { solver.update(jacobian(to_host(at)[1])); }, x);
    return std::pair(result, to_host(x));
  };
  for (const double first_v : {1.0, 1e-3, 5e-5}) {
    const auto [result, x] = root_from(first_v);
    CHECK_MESSAGE(result.converged, result.reason);
    CHECK(is_near(x, {1, 2}, 1e-7));
  }
  // The Jacobian's second row is empty there.
  CHECK_FALSE(root_from(0).first.converged);
}

TEST_CASE("Newton's method ends at the rounding of stiff rows") {
  const HeldPlate plate(8, HeldPlate::unit_rows, 2.1e11);
  const LinearOperator matrix(plate.problem.matrix());
  const auto b = to_device(plate.b);
  Solver solver(matrix);
  auto x = zeros<double>(plate.problem.n);
  const NewtonResult result = newton(
      solver,
      [&](View<const double> at, View<double> f) {
        matrix.apply(at, f);
        f -= b;
      },
      [](View<const double> /*at*/) {}, x);
  CHECK_MESSAGE(result.converged, result.reason);
  CHECK(is_near(to_host(x), plate.exact, 1e-13));
}

TEST_CASE("a solver as an operator throws where it fails, unless another judges its result") {
  const auto problem = laplacian(1, 50);
  const Solver brief(problem.matrix(), {"cg", "none", 1e-8, 5});
  const auto b = to_device(problem.rough_vector());
  auto x = zeros<double>(problem.n);
  CHECK_CONTAINS(error_of([&] { brief.apply(b, x); }), "did not converge: iteration limit");

  const LinearOperator<double> wrapped(problem.n, [&](auto r, auto z) { brief.apply(r, z); });
  Solver outer(problem.matrix(), {}, wrapped);
  CHECK(problem.solve(outer, problem.rough_vector()).converged);
  CHECK_CONTAINS(error_of([&] { Solver(wrapped).solve(b, x); }), "did not converge");
}

TEST_CASE("a user's function is not called once the solve has ended") {
  // Three distinct eigenvalues end a Krylov method all at once, long before its rate says so.
  Problem<> problem{30};
  for (int i = 0; i < problem.n; ++i) problem.add(i, i, std::pow(10, i % 3));
  const LinearOperator matrix(problem.matrix());
  for (const std::string method : krylov_methods) {
    INFO(method);
    int calls = 0;
    const LinearOperator<double> counting(problem.n, [&](View<const double> r, View<double> z) {
      ++calls;
      CHECK(std::ranges::all_of(to_host(r), [](double value) { return std::isfinite(value); }));
      copy(r, z);
    });
    Solver solver(matrix, {method}, counting);
    const std::int64_t iterations = problem.iterations(solver, problem.rough_vector());
    CHECK(calls == (method == "bicgstab" ? 2 * iterations : iterations + (method != "gmres")));
  }
}

TEST_CASE("a NaN from a method of the user's own stays out of x") {
  Solver<double> solver({.step = [](auto /*b*/, View<double> x) { fill(x, NAN); }},
                        dense_problem({{2}}).matrix());
  const auto [result, x] = solve_from(solver, {4}, {3});
  CHECK(result.status == SolveStatus::breakdown);
  CHECK(x == Vector{3});
}

TEST_CASE("threads may share a preconditioner or a solver" * doctest::test_suite("large")) {
  const auto problem = laplacian(2, 60);
  const auto matrix = problem.matrix();
  const Preconditioner multigrid(matrix, {.preconditioner = "amg"});
  Solver shared(matrix, {"cg"}, multigrid);
  const Vector b = problem.rough_vector();
  const Vector expected = solve_from(shared, b, Vector(problem.n)).second;
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Solver own(matrix, {"cg"}, multigrid);
      for (int k = 0; k < 10; ++k) {
        right += solve_from(k % 3 == 0 ? shared : own, b, Vector(problem.n)).second == expected;
      }
    });
  }
  threads.clear();
  CHECK(right == 40);
}

}  // namespace weft::test
