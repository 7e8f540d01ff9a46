#include "plugins/common/cards.hpp"
#include "solvers/problems.hpp"

namespace weft::test {
namespace {

struct CountedSolve {
  CountedSolve(const Problem<>& problem, Solver<double> solver) {
    const std::int64_t before = counters().graph_launches;
    const auto b = to_device(problem.rough_vector());
    auto on_device = zeros<double>(problem.n);
    CHECK(solver.solve(b, on_device).converged);
    x = to_host(on_device);
    graph_launches = counters().graph_launches - before;
  }

  Vector x;
  std::int64_t graph_launches;
};

}  // namespace

TEST_CASE_FIXTURE(Cards, "replayed iterations give the bits of plain ones" *
                             doctest::test_suite("graphs")) {
  const DeviceScope scope(first);
  for (const int side : {7, 24}) {
    const Problem<> problem = laplacian(2, side);
    const LinearOperator<double> matrix(problem.matrix());
    const LinearOperator<double> function(
        problem.n, [&](View<const double> x, View<double> y) { matrix.apply(x, y); });
    for (const char* method : krylov_methods) {
      INFO(std::string(method));
      const SolverOptions options{
          .method = method, .preconditioner = "none", .rtol = 1e-6, .restart = 3};
      simulated::inject("no_graphs");
      const CountedSolve plain(problem, Solver(matrix, options));
      simulated::inject("");
      const CountedSolve replayed(problem, Solver(matrix, options));
      const CountedSolve between_calls(problem, Solver(function, options));
      CHECK(plain.graph_launches == 0);
      CHECK(replayed.graph_launches > 2);
      CHECK(between_calls.graph_launches > 2);
      CHECK(replayed.x == plain.x);
      CHECK(between_calls.x == plain.x);
    }
  }
  CHECK(simulated::live_objects()["graph"] == 0);
  CHECK(simulated::live_objects()["executable graph"] == 0);
}

TEST_CASE_FIXTURE(Cards, "GMRES over multigrid CG in float is replayed, also after an update" *
                             doctest::test_suite("graphs")) {
  const DeviceScope scope(first);
  const Problem<> before = laplacian(2, 24);
  Problem<> after = before;
  for (int i = 0; i < after.n; ++i) after.add(i, i, i % 3);
  Solver solver(before.matrix(),
                {.method = "gmres",
                 .rtol = 1e-12,
                 .inner = {{.method = "cg", .preconditioner = "amg", .max_iterations = 2}},
                 .preconditioner_precision = Precision::single});
  for (const Problem<>* problem : {&before, &std::as_const(after)}) {
    solver.update(problem->matrix());
    CHECK(simulated::live_objects()["executable graph"] == 0);
    const Vector exact = problem->rough_vector();
    const Vector b = problem->times(exact);
    const std::int64_t at_first = counters().graph_launches;
    const Vector first_x = solve_from(solver, b, Vector(problem->n)).second;
    CHECK(is_near(first_x, exact));

    // So far only the inner iterations were replayed. The fourth solve records each outer one
    // whole.
    CHECK(counters().graph_launches > at_first);
    for (int solve = 2; solve <= 4; ++solve) solve_from(solver, b, Vector(problem->n));
    const int graphs = simulated::live_objects()["executable graph"];
    const std::int64_t launches = counters().graph_launches;
    const auto [result, x] = solve_from(solver, b, Vector(problem->n));
    CHECK(x == first_x);
    CHECK(simulated::live_objects()["executable graph"] == graphs);
    CHECK(counters().graph_launches - launches >= result.iterations);
    CHECK(counters().graph_launches - launches <= result.iterations + 2);
  }
}

TEST_CASE_FIXTURE(Cards, "a user's preconditioner is replayed until its update" *
                             doctest::test_suite("graphs")) {
  const DeviceScope scope(first);
  const Problem<> problem = laplacian(2, 24);
  const SolverOptions polynomial{.preconditioner = "chebyshev"};
  Preconditioner shared(stencil<double>(2, 24, 40, -1, -1).matrix(), polynomial);
  Solver solver(problem.matrix(), {"cg"}, shared);
  const Vector b = problem.rough_vector();
  const std::int64_t launches = counters().graph_launches;
  const std::int64_t iterations = problem.iterations(solver, b);
  // One graph on each side of it, and its own.
  CHECK(counters().graph_launches - launches > 2 * iterations);
  shared.update(problem.matrix());
  CHECK(problem.iterations(solver, b) == problem.iterations({"cg", "chebyshev"}, b));
}

TEST_CASE_FIXTURE(Cards, "a solver's matrix gets its slices, whatever it did before" *
                             doctest::test_suite("graphs")) {
  const DeviceScope scope(first);
  const Problem<> problem = laplacian(2, 24);
  Csr<double> matrix = problem.matrix();
  const auto x = to_device(problem.rough_vector());
  auto y = zeros<double>(problem.n);
  multiply(1, matrix, x, 0, y);
  const LinearOperator<double> taken(std::move(matrix));
  const std::int64_t before = counters().bytes_allocated;
  taken.apply(x, y);
  CHECK(counters().bytes_allocated - before == sizeof(double) * 5 * problem.n);
}

TEST_CASE_FIXTURE(Cards, "a second multigrid solve builds no graph, and launches one an iteration" *
                             doctest::test_suite("graphs")) {
  const DeviceScope scope(first);
  const Problem<> problem = laplacian(2, 40);
  Solver solver(problem.matrix(), {"cg", "amg"});
  const std::int64_t iterations = problem.iterations(solver, problem.rough_vector());
  const int graphs = simulated::live_objects()["executable graph"];
  const std::int64_t launches = counters().graph_launches;
  CHECK(problem.iterations(solver, problem.rough_vector()) == iterations);
  CHECK(graphs == 1);
  CHECK(simulated::live_objects()["executable graph"] == 1);
  CHECK(counters().graph_launches - launches >= iterations);
  CHECK(counters().graph_launches - launches <= iterations + 2);
}

TEST_CASE_FIXTURE(Cards, "incomplete factors take few launches, and few more iterations" *
                             doctest::test_suite("graphs")) {
  // Sweeps suit the grids. The factors of a band are exact, and sweeps would spoil them.
  const std::pair<Problem<>, long> cases[] = {{laplacian(2, 40), 60},
                                              {laplacian(2, 300), 60},
                                              {stencil<double>(2, 40, 4, -1.3, -0.7), 60},
                                              {laplacian(1, 500), 30},
                                              {band(20000, 5), 30}};
  for (const auto& [problem, most_launches] : cases) {
    const Vector b = problem.rough_vector();
    const SolverOptions options{"bicgstab", "ilu0", problem.n > 50000 ? 1e-3 : 1e-8};
    const auto on_cpu = [&] {
      const DeviceScope scope(device("cpu"));
      return problem.iterations(options, b);
    }();
    const DeviceScope scope(first);
    Solver solver(problem.matrix(), options);
    auto x = zeros<double>(problem.n);
    const auto on_card = to_device(b);
    solver.start(on_card, x);
    const long before = simulated::launches();
    solver.step();
    const long launches = simulated::launches() - before;
    CHECK(launches <= most_launches);
    CHECK(launches >= 24);  // Each triangle has three or more, where one group would be one.
    solver.finish();
    CHECK(problem.iterations(solver, b) <= on_cpu + on_cpu / 2);
  }
}

TEST_CASE_FIXTURE(Cards, "a step of smoothing is one kernel" * doctest::test_suite("graphs")) {
  const DeviceScope scope(first);
  const Problem<> problem = laplacian(2, 24);
  const SolverOptions options{.preconditioner = "chebyshev", .chebyshev_degree = 5};
  const Preconditioner polynomial(problem.matrix(), options);
  const auto r = to_device(problem.rough_vector());
  auto z = zeros<double>(problem.n);
  polynomial.apply(r, z);
  const long before = simulated::launches();
  polynomial.apply(r, z);
  CHECK(simulated::launches() - before == 5);

  const DeviceScope on_cpu(device("cpu"));
  auto expected = zeros<double>(problem.n);
  Preconditioner(problem.matrix(), options).apply(to_device(problem.rough_vector()), expected);
  CHECK(is_near(to_host(z), to_host(expected)));
}

}  // namespace weft::test
