#include "solvers/problems.hpp"

namespace weft::test {
namespace {

Csr<double> diagonal_pair(double a, double b) {
  return Csr<double>::from_triplets(2, 2, {0, 1}, {0, 1}, {a, b});
}

/// tridiag(-1, centre, -1), with no matrix.
LinearOperator<double> second_difference(int n, double centre) {
  return {n, [centre](View<const double> from, View<double> to) {
            parallel_for(
                to.size(),
                [](auto i, auto c, auto x, auto y) {
                  auto sum = c * x[i];
                  when(i > 0, [&] { sum -= x[i - 1]; });
                  when(i + 1 < x.size(), [&] { sum -= x[i + 1]; });
                  y[i] = sum;
                },
                centre, from, to);
          }};
}

}  // namespace

TEST_CASE("a solver solves the values of its construction or its last update") {
  for (const char* method : {"cg", "direct"}) {
    auto a = diagonal_pair(2, 4);
    Solver solver(a, {method});
    copy(Vector{8, 16}, a.values());
    CHECK(is_near(solve_from(solver, {8, 16}, {0, 0}).second, {4, 4}));
    solver.update(a);
    a = {};
    CHECK(is_near(solve_from(solver, {8, 16}, {0, 0}).second, {1, 1}));

    const auto crossed = Csr<double>::from_triplets(2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {3, 1, 1, 3});
    CHECK_CONTAINS(error_of([&] { solver.update(crossed); }), "another pattern");
    CHECK(is_near(solve_from(solver, {8, 16}, {0, 0}).second, {1, 1}));
    solver.update(crossed, Reuse::rebuild);
    CHECK(is_near(solve_from(solver, {8, 16}, {0, 0}).second, {1, 5}));
    // No longer symmetric, so Cholesky will not do.
    solver.update(Csr<double>::from_triplets(2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {3, 0, 1, 3}));
    if (solver.method() != "direct") continue;
    const auto [result, x] = solve_from(solver, {3, 4}, {0, 0});
    CHECK(result.iterations == 1);
    CHECK(is_near(x, {1, 1}));
  }
}

TEST_CASE("values that a preconditioner cannot take are refused until others come") {
  Solver solver(diagonal_pair(2, 4), {"cg", "jacobi"});
  CHECK_CONTAINS(error_of([&] { solver.update(diagonal_pair(1, 0)); }), "row 1");
  CHECK_CONTAINS(error_of([&] { solve_from(solver, {1, 0}, {0, 0}); }), "row 1");
  solver.update(diagonal_pair(4, 8), Reuse::keep);
  CHECK(solve_from(solver, {8, 16}, {0, 0}).second == Vector{2, 2});
}

TEST_CASE("an update keeps, refreshes or rebuilds the preconditioner") {
  const auto before = laplacian(2, 12);
  auto after = before;
  for (int i = 0; i < after.n; ++i) after.add(i, i, i % 5 * 20);
  const Vector b = after.rough_vector();
  for (const std::string name : {"jacobi", "chebyshev", "ilu0", "ic0", "amg"}) {
    INFO(name);
    const SolverOptions options{
        .method = "gmres", .preconditioner = name, .multigrid = {.coarsest_size = 20}};
    const auto iterations = [&](Reuse reuse) {
      Solver solver(before.matrix<std::int64_t>(), options);
      solver.update(after.matrix<std::int64_t>(), reuse);
      return after.iterations(solver, b);
    };
    const std::int64_t fresh = after.iterations(options, b);
    CHECK(iterations(Reuse::rebuild) == fresh);
    CHECK(iterations(Reuse::refresh) <= fresh + (name == "amg" ? 3 : 0));
    CHECK(iterations(Reuse::keep) > fresh + 3);
  }
}

TEST_CASE("a kept preconditioner stays whole, and can be refreshed later") {
  const auto before = laplacian(2, 12);
  const auto doubled = stencil<double>(2, 12, 8, -2, -2);
  const Vector b = before.rough_vector();
  using Names = std::pair<std::string, std::string>;
  for (const Names& names : {Names{"chebyshev", "ilu0"}, Names{"amg", "ilu0"},
                             Names{"block_jacobi", "chebyshev"}, Names{"block_jacobi", "amg"}}) {
    INFO(names.first, " ", names.second);
    Solver solver(before.matrix(), {.method = "cg",
                                    .preconditioner = names.first,
                                    .multigrid = {.coarsest_size = 20},
                                    .local_solver = names.second});
    const std::int64_t iterations = before.iterations(solver, b);
    for (const Reuse reuse : {Reuse::keep, Reuse::refresh}) {
      solver.update(doubled.matrix(), reuse);
      const SolveResult result = doubled.solve(solver, b);
      CHECK(result.converged);
      CHECK(result.iterations == iterations);
    }
  }
}

TEST_CASE("a refresh finds the levels that earlier values did not allow") {
  Solver solver(stencil<double>(2, 20, 4, 0, 0).matrix(), {"cg", "amg"});
  CHECK(solver.levels().size() == 1);
  solver.update(laplacian(2, 20).matrix());
  CHECK(solver.levels().size() > 1);
}

// This is also the shortest way through every kernel, for the checkers that are slow.
TEST_CASE("after set-up a solve allocates nothing") {
  const auto problem = laplacian(2, 5);
  const auto b = to_device(problem.rough_vector());
  for (const auto& [method, preconditioner] : {std::pair{"cg", "amg"},
                                               {"cg", "jacobi"},
                                               {"minres", "chebyshev"},
                                               {"bicgstab", "ilu0"},
                                               {"gmres", "ic0"},
                                               {"direct", "none"}}) {
    Solver solver(problem.matrix(), {.method = method,
                                     .preconditioner = preconditioner,
                                     .rtol = 1e-2,
                                     .multigrid = {.coarsest_size = 10}});
    auto x = zeros<double>(problem.n);
    const std::int64_t before = counters().allocations;
    CHECK(solver.solve(b, x).converged);
    CHECK(counters().allocations == before);
  }
}

TEST_CASE("the host of a device does not wait at every iteration") {
  const auto problem = laplacian(1, 200);
  Solver solver(problem.matrix(), {"cg", "jacobi"});
  const auto b = to_device(problem.rough_vector());
  auto x = zeros<double>(problem.n);
  const std::int64_t before = counters().bytes_to_host;
  const std::int64_t iterations = solver.solve(b, x).iterations;
  CHECK(iterations >= 200);
  // One dot product alone would be 8 bytes.
  if (default_device().id() != "cpu:0") CHECK(counters().bytes_to_host - before < 8 * iterations);
}

TEST_CASE("an operator needs no matrix, and any operator preconditions") {
  const auto problem = stencil<double>(1, 60, 2.01, -1, -1);
  const Vector b = problem.rough_vector();
  Solver plain(second_difference(60, 2), {});
  CHECK(plain.method() == "gmres");
  plain.update(second_difference(60, 2.01));
  const SolveResult unaided = problem.solve(plain, b);
  CHECK(unaided.converged);

  // IC(0) of a tridiagonal matrix is exact.
  Preconditioner nearby(laplacian(1, 60).matrix(), {.preconditioner = "ic0"});
  Solver aided(second_difference(60, 2.01), {"cg"}, nearby);
  CHECK(aided.preconditioner() == "custom");
  CHECK(problem.iterations(aided, b) < 15);
  nearby.update(problem.matrix());
  CHECK(problem.iterations(aided, b) == 1);

  // An inner solve differs from one application to the next, which flexible GMRES allows.
  const Solver inner(problem.matrix(), {"cg", "none", 0.1, 8});
  Solver outer(problem.matrix(), {}, inner);
  const SolveResult nested = problem.solve(outer, b);
  CHECK(nested.converged);
  CHECK(nested.iterations < unaided.iterations / 4);
}

TEST_CASE("every format is an operator, and a dense one is solved directly") {
  const auto problem = stencil<double>(2, 4, 5, -2, 1);
  const auto csr = problem.matrix();
  for (const LinearOperator<double>& matrix :
       {LinearOperator(to_csc(csr)), LinearOperator(to_coo(csr)), LinearOperator(to_dense(csr))}) {
    auto y = uninitialized<double>(16);
    matrix.apply(full(16, 1.0), y);
    CHECK(to_host(y) == problem.row_sums());
    Solver solver(matrix);
    CHECK(solver.method() == "direct");
    const SolveResult result = problem.solve(solver, problem.rough_vector());
    CHECK(result.converged);
    if (default_device().id() == "cpu:0") CHECK_FALSE(result.factored_on_host);
    if (default_device().id().starts_with("opencl")) CHECK(result.factored_on_host);
  }
}

TEST_CASE("two solvers of one operator do not see each other's updates") {
  const LinearOperator shared(diagonal_pair(2, 4));
  Solver first(shared, {"cg"});
  Solver second(shared, {"cg"});
  first.update(diagonal_pair(1, 1));
  CHECK(solve_from(second, {2, 4}, {0, 0}).second == Vector{1, 1});
}

TEST_CASE("a method of the user's own is an update and a step") {
  LinearOperator<double> matrix;
  auto product = zeros<double>(2);
  // Richardson's iteration, which halves this error or better.
  Solver<double> solver({.update = [&](const LinearOperator<double>& a) { matrix = a; },
                         .step =
                             [&](View<const double> b, View<double> x) {
                               matrix.apply(x, product);
                               x += 0.25 * (b - product);
                             }},
                        diagonal_pair(1, 1), {.rtol = 1e-3});
  solver.update(diagonal_pair(2, 4));
  const auto [result, x] = solve_from(solver, {2, 0}, {0, 0});
  CHECK(solver.method() == "custom");
  CHECK(result.iterations == 10);
  CHECK(x == Vector{1 - 0x1p-10, 0});
}

TEST_CASE("a refused update that was to keep the preconditioner ends a solve under way") {
  const auto problem = laplacian(1, 50);
  Solver solver(problem.matrix(), {"cg", "chebyshev"});
  const auto b = to_device(problem.rough_vector());
  auto x = zeros<double>(problem.n);
  solver.start(b, x);
  REQUIRE(solver.step());
  CHECK_CONTAINS(
      error_of([&] { solver.update(stencil<double>(1, 49, 2, -1, -1).matrix(), Reuse::keep); }),
      "another pattern");
  CHECK_CONTAINS(error_of([&] { solver.step(); }), "start");
  CHECK(solver.solve(b, x).converged);
}

TEST_CASE("several right-hand sides") {
  Solver solver(diagonal_pair(2, 4), {"cg"});
  auto x = Dense<double>::zeros(2, 3);
  const auto results = solver.solve(Dense(2, 3, to_device(Vector{2, 4, 0, 0, 6, -4})), x);
  CHECK(to_host(x.values()) == Vector{1, 1, 0, 0, 3, -1});
  REQUIRE(results.size() == 3);
  CHECK(results[1].iterations == 0);
  CHECK(results[2].converged);

  Solver cancelled(diagonal_pair(2, 4),
                   {"cg", "none", 1e-8, 9, [](const SolveProgress&) { return false; }});
  auto y = Dense<double>::zeros(2, 2);
  const auto second = cancelled.solve(Dense(2, 2, full(4, 1.0)), y).at(1);
  CHECK(second.status == SolveStatus::cancelled);
  CHECK(second.iterations == 0);
}

TEST_CASE("misuse of a solver is refused by name") {
  using RealSolver = Solver<double>;
  const auto a = diagonal_pair(1, 1);
  const auto refusal = [&](const SolverOptions& options) {
    return error_of([&] { return RealSolver(a, options); });
  };
  CHECK_CONTAINS(error_of([] { return RealSolver(Csr<double>::from_triplets(2, 3, {}, {}, {})); }),
                 "this one is 2 x 3");
  CHECK_CONTAINS(refusal({.method = "qr"}), "unknown method 'qr'");
  CHECK_CONTAINS(refusal({.preconditioner = "x"}), "unknown preconditioner 'x'");
  CHECK_CONTAINS(refusal({"direct", "amg"}), "takes no preconditioner");
  CHECK_CONTAINS(refusal({.rtol = NAN}), "rtol");
  CHECK_CONTAINS(refusal({.restart = 0}), "restart is 0");
  CHECK_CONTAINS(refusal({.null_space = {{1, 1, 1}}}), "3 elements, but the matrix has 2 rows");
  CHECK_CONTAINS(refusal({.null_space = {{1, 1}, {2, 2}}}), "vector 1 is zero, or a combination");
  CHECK_CONTAINS(refusal({.multigrid = {.block_size = 3}}), "does not divide the 2 rows");
  CHECK_CONTAINS(error_of([] { return RealSolver(second_difference(2, 2), {"cg", "amg"}); }),
                 "needs a sparse matrix");
  CHECK_CONTAINS(error_of([&] { return RealSolver(a, {}, second_difference(3, 2)); }),
                 "the preconditioner is 3 x 3");

  RealSolver solver(a, {.method = "cg", .monitor = [&](const SolveProgress&) {
                          solver.update(a);
                          return true;
                        }});
  auto v = zeros<double>(2);
  CHECK_CONTAINS(error_of([&] { solve_from(solver, {1, 2, 3}, {0, 0}); }),
                 "right-hand side has 3 elements");
  CHECK_CONTAINS(error_of([&] { solver.solve(v, v); }), "overlaps");
  CHECK_CONTAINS(error_of([&] { solver.step(); }), "call start first");
  CHECK_CONTAINS(error_of([&] { solve_from(solver, {1, 2}, {0, 0}); }), "inside its own solve");
  const RealSolver taken = std::move(solver);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_CONTAINS(error_of([&] { solver.update(a); }), "moved from");
}

TEST_CASE("a solver takes the values that other streams have queued, and no later ones") {
  const Stream stream;
  auto a = diagonal_pair(2, 2);
  fill(stream, a.values(), 4);
  Solver solver(a, {"cg", "none"});
  fill(stream, a.values(), 8);
  CHECK(frobenius_norm(a) == doctest::Approx(std::sqrt(128.0)));
  CHECK(solve_from(solver, {8, 8}, {0, 0}).second == Vector{2, 2});
  fill(stream, a.values(), 1);
  solver.update(a);
  fill(stream, a.values(), 100);
  stream.synchronize();
  CHECK(solve_from(solver, {8, 8}, {0, 0}).second == Vector{8, 8});
}

}  // namespace weft::test
