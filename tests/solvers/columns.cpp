// Several right-hand sides in one solve.

#include <numeric>

#include "solvers/saddle_points.hpp"

namespace weft::test {
namespace {

/// Solutions that take very different numbers of iterations, one of them none.
template <class T>
struct KnownColumns {
  KnownColumns(const Problem<T>& problem, int count) : n(problem.n), cols(count) {
    const std::vector<T> rough = problem.rough_vector();
    for (int j = 0; j < count; ++j) {
      const auto size = static_cast<detail::RealOf<T>>(j == 2 ? 0 : std::pow(10, j % 7 - 3));
      std::vector<T> x(n);
      for (int i = 0; i < n; ++i) x[i] = size * (j % 3 == 0 ? T(1) : rough[(i + j) % n]);
      const std::vector<T> b = problem.times(x);
      exact.insert(exact.end(), x.begin(), x.end());
      right_sides.insert(right_sides.end(), b.begin(), b.end());
    }
  }

  [[nodiscard]] Dense<T> b() const { return {n, cols, to_device(right_sides)}; }

  /// Of a column, relative to its largest element.
  [[nodiscard]] double error(const std::vector<T>& x, int j) const {
    const auto column_of = [&](const std::vector<T>& all) {
      return std::vector<T>(all.begin() + j * n, all.begin() + (j + 1) * n);
    };
    const std::vector<T> expected = column_of(exact);
    const double worst = largest_error(column_of(x), expected);
    return worst == 0 ? 0 : worst / largest_error(std::vector<T>(n), expected);
  }

  int n;
  int cols;
  std::vector<T> exact;
  std::vector<T> right_sides;
};

template <class T>
void check_against_single_solves(const Problem<T>& problem, const SolverOptions& options,
                                 int count) {
  INFO(options.method, " with ", options.preconditioner);
  const KnownColumns<T> known(problem, count);
  const Dense<T> b = known.b();
  Solver<T> solver(problem.matrix(), options);
  auto x = Dense<T>::zeros(problem.n, count);
  const std::vector<SolveResult> results = solver.solve(b, x);
  const std::vector<T> found = to_host(x.values());
  REQUIRE(std::ssize(results) == count);
  for (int j = 0; j < count; ++j) {
    CAPTURE(j);
    auto alone = zeros<T>(problem.n);
    const SolveResult single = solver.solve(b.column(j), alone);
    CHECK(results[j].converged);
    CHECK(known.error(found, j) < 300 * options.rtol);
    CHECK(std::abs(results[j].iterations - single.iterations) <= 1 + single.iterations / 10);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("each of several columns gets the solution that it would alone", T, float,
                   double, Complex) {
  const auto problem = stencil<T>(2, 9, 4.5, -1, -1);
  const double rtol = is_single<T> ? 1e-5 : 1e-10;
  for (const char* method : every_method) {
    const bool is_direct = method == std::string("direct");
    check_against_single_solves(problem,
                                {.method = method,
                                 .preconditioner = is_direct ? "none" : "jacobi",
                                 .rtol = rtol,
                                 .restart = 6},
                                11);
  }
}

TEST_CASE("every preconditioner takes several columns") {
  const auto problem = laplacian(2, 12);
  for (const PreconditionerInfo& info : preconditioners()) {
    if (info.name == "schur") {
      check_against_single_solves(StaggeredFlow(8, StaggeredFlow::darcy).problem,
                                  {"minres", "schur", 1e-10}, 5);
      continue;
    }
    SolverOptions options{.method = info.varies ? "gmres" : "cg",
                          .preconditioner = std::string(info.name),
                          .rtol = 1e-10,
                          .multigrid = {.coarsest_size = 10}};
    if (info.varies)
      options.inner = {{.method = "cg", .preconditioner = "jacobi", .max_iterations = 4}};
    check_against_single_solves(problem, options, 5);
  }
}

TEST_CASE("columns that are solved together share their products") {
  const auto problem = laplacian(2, 12);
  const KnownColumns<double> known(problem, 8);
  const LinearOperator<double> matrix(problem.matrix());
  const auto products_for = [&](int columns_at_once) {
    Solver solver(matrix,
                  {.method = "cg", .preconditioner = "none", .columns_at_once = columns_at_once});
    auto x = Dense<double>::zeros(problem.n, 8);
    const std::int64_t before = counters().plugin_products;
    solver.solve(known.b(), x);
    return counters().plugin_products - before;
  };
  // Only a plugin's products are counted, and only the CPU's takes several columns.
  const std::int64_t in_turn = products_for(1);
  if (default_device().backend() == "cpu" && in_turn > 0) CHECK(4 * products_for(0) < in_turn);
}

TEST_CASE("a column that fails spoils no other, and each has its own ending") {
  // The last two unknowns are indefinite, and the rest are definite.
  Problem<> problem = laplacian(1, 20);
  problem.n += 2;
  problem.add(20, 20, 1);
  problem.add(21, 21, -1);
  Vector b(std::size_t{4} * problem.n);
  b[0] = 21;
  b[problem.n + 20] = b[problem.n + 21] = 1;
  b[2 * problem.n + 3] = NAN;
  b[3 * problem.n + 19] = 21;
  Solver solver(problem.matrix(), {"cg", "none"});
  auto x = Dense<double>::zeros(problem.n, 4);
  const auto results = solver.solve(Dense(problem.n, 4, to_device(b)), x);
  CHECK(results[0].converged);
  CHECK(results[1].attempts.back().ending == SolveEnding::indefinite_matrix);
  CHECK(results[2].attempts.back().ending == SolveEnding::not_finite);
  CHECK(results[3].converged);
  const Vector found = to_host(x.values());
  for (int i = 0; i < 20; ++i) {
    CHECK(found[i] == doctest::Approx(20 - i));
    CHECK(found[3 * problem.n + i] == doctest::Approx(i + 1));
  }
  CHECK(std::ranges::all_of(found, [](double value) { return std::isfinite(value); }));
}

TEST_CASE("only the columns that need it fall back, each from its own guess") {
  // A positive diagonal hides that the last two unknowns are indefinite.
  Problem<> problem = laplacian(1, 20);
  problem.n += 2;
  for (const int k : {20, 21}) {
    problem.add(k, k, 1);
    problem.add(k, 41 - k, 3);
  }
  Vector b(std::size_t{3} * problem.n);
  b[20] = 8;
  b[problem.n] = 21;
  b[2 * problem.n + 21] = 16;
  Solver solver(problem.matrix(), {.preconditioner = "jacobi"});
  Dense x(problem.n, 3, full(3 * problem.n, 0.0));
  fill(x.column(2).slice(20, 21), 0.5);
  const auto results = solver.solve(Dense(problem.n, 3, to_device(b)), x);
  for (const int j : {0, 2}) {
    REQUIRE(results[j].attempts.size() == 2);
    CHECK(results[j].attempts[1].method == "gmres");
  }
  CHECK(results[1].attempts.size() == 1);
  CHECK(is_near(to_host(x.column(0).slice(20, 22)), {-1, 3}));
  CHECK(is_near(to_host(x.column(1).slice(0, 2)), {20, 19}, 1e-6));
  CHECK(is_near(to_host(x.column(2).slice(20, 22)), {6, -2}));
}

TEST_CASE("several columns keep a null space out, and see the small rows of uneven equations") {
  const Problem<> floating = neumann(6);
  Solver singular(
      floating.matrix(),
      {.method = "cg", .preconditioner = "jacobi", .rtol = 1e-12, .null_space = {Vector(36, 1.0)}});
  const KnownColumns<double> known(floating, 3);
  auto x = Dense<double>::zeros(36, 3);
  singular.solve(known.b(), x);
  Vector expected(known.exact.begin() + 36, known.exact.begin() + 72);
  const double mean = std::accumulate(expected.begin(), expected.end(), 0.0) / 36;
  for (double& value : expected) value -= mean;
  CHECK(is_near(to_host(x.column(1)), expected));

  const HeldPlate plate(8, HeldPlate::unit_rows, 1.234e-14);
  Vector both = plate.b;
  for (const double value : plate.b) both.push_back(-2 * value);
  auto y = Dense<double>::zeros(64, 2);
  Solver(plate.problem.matrix(), {"bicgstab", "jacobi"}).solve(Dense(64, 2, to_device(both)), y);
  CHECK(is_near(to_host(y.column(0)), plate.exact, 1e-6));
  y.column(1) *= -0.5;
  CHECK(is_near(to_host(y.column(1)), plate.exact, 1e-6));
}

TEST_CASE("a monitor sees one column at a time, unless it asks for more") {
  const auto problem = laplacian(1, 10);
  const KnownColumns<double> known(problem, 2);
  const auto columns_seen = [&](int columns_at_once) {
    std::vector<std::int64_t> seen;
    const auto monitor = [&](const SolveProgress& progress) {
      seen.push_back(progress.column);
      return true;
    };
    Solver solver(problem.matrix(), {.method = "cg",
                                     .preconditioner = "none",
                                     .max_iterations = 2,
                                     .monitor = monitor,
                                     .columns_at_once = columns_at_once});
    auto x = Dense<double>::zeros(10, 2);
    solver.solve(known.b(), x);
    return seen;
  };
  CHECK(columns_seen(0) == std::vector<std::int64_t>{0, 0, 1, 1});
  CHECK(columns_seen(2) == std::vector<std::int64_t>{0, 1, 0, 1});
}

}  // namespace weft::test
