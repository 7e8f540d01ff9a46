#include <numeric>
#include <random>

#include "solvers/elastic_beam.hpp"

namespace weft::test {
namespace {

/// Bilinear elements for -u_xx - epsilon u_yy, whose couplings across x have the diagonal's sign.
Problem<> bilinear(int side, double epsilon) {
  const double stiffness[] = {-1, 2, -1};
  const double mass[] = {1.0 / 6, 4.0 / 6, 1.0 / 6};
  Problem<> problem{side * side};
  for (int i = 0; i < problem.n; ++i) {
    for (int k = 0; k < 9; ++k) {
      const int x = i % side + k % 3 - 1;
      const int y = i / side + k / 3 - 1;
      if (x < 0 || y < 0 || x == side || y == side) continue;
      problem.add(i, y * side + x,
                  stiffness[k % 3] * mass[k / 3] + epsilon * mass[k % 3] * stiffness[k / 3]);
    }
  }
  return problem;
}

/// Upwind differences for a flow that turns about the middle of a square.
Problem<> vortex(int side, double peclet) {
  Problem<> problem{side * side};
  for (int i = 0; i < problem.n; ++i) {
    const int at[] = {i % side, i / side};
    const double wind[] = {2.0 * at[1] / side - 1, 1 - 2.0 * at[0] / side};
    for (const auto& [axis, step] : {std::pair{0, -1}, {0, 1}, {1, -1}, {1, 1}}) {
      const double weight = 1 + peclet * std::max(-step * wind[axis], 0.0);
      problem.add(i, i, weight);
      if (at[axis] + step >= 0 && at[axis] + step < side)
        problem.add(i, i + step * (axis == 0 ? 1 : side), -weight);
    }
  }
  return problem;
}

/// Checks the error, and gives the iterations.
template <class T>
std::int64_t iterations_for(const Problem<T>& problem, const SolverOptions& options,
                            double tolerance = 1e-4) {
  const std::vector<T> exact = problem.rough_vector();
  Solver solver(problem.matrix(), options);
  auto x = zeros<T>(problem.n);
  const SolveResult result = solver.solve(to_device(problem.times(exact)), x);
  CHECK_MESSAGE(result.converged, result.reason);
  CHECK(std::ranges::equal(to_host(x), exact,
                           [&](T a, T b) { return std::abs(a - b) <= tolerance; }));
  return result.iterations;
}

/// Returns the iterations.
std::int64_t check_bounds(const std::string& name, Solver<double>& solver, const Problem<>& problem,
                          const Vector& b, int most_iterations, double most_complexity) {
  const std::int64_t iterations = problem.iterations(solver, b);
  MESSAGE(name, ": ", iterations, " iterations, complexity ", complexity_of(solver));
  CHECK(iterations <= most_iterations);
  CHECK(complexity_of(solver) <= most_complexity);
  return iterations;
}

void check_hierarchy(const std::string& name, const Problem<>& problem, int most_iterations,
                     double most_complexity, int block_size = 1) {
  SolverOptions options{"cg", "amg"};
  options.multigrid.block_size = block_size;
  Solver solver(problem.matrix(), options);
  check_bounds(name, solver, problem, problem.rough_vector(), most_iterations, most_complexity);
}

void check_poisson(const Csr<double>& matrix, int most_iterations, const Problem<>& problem) {
  const Vector b = problem.row_sums();
  Solver solver(matrix, {"cg", "amg"});
  const std::int64_t iterations =
      check_bounds(std::to_string(problem.n) + " rows", solver, problem, b, most_iterations, 1.7);
  if (matrix.device() == device("cpu")) return;
  Solver on_cpu(to_device(device("cpu"), matrix), {"cg", "amg"});
  CHECK(std::abs(problem.iterations(on_cpu, b) - iterations) <= 2);
}

}  // namespace

TEST_CASE("multigrid takes a matrix with nothing to coarsen, and rows that stand alone") {
  const SolverOptions options{
      .method = "cg", .preconditioner = "amg", .multigrid = {.coarsest_size = 20}};
  const auto alone = stencil<double>(1, 50, 3, 0, 0);
  CHECK(alone.iterations(options, alone.rough_vector()) == 1);
  auto mixed = laplacian(2, 15);
  for (int k = 0; k < 30; ++k, ++mixed.n) mixed.add(mixed.n, mixed.n, 1);
  CHECK(mixed.iterations(options, mixed.rough_vector()) <= 15);
}

TEST_CASE("multigrid copes with convection") {
  for (const double peclet : {0.1, 100.0}) {
    CHECK(iterations_for(vortex(16, peclet), {.method = "bicgstab",
                                              .preconditioner = "amg",
                                              .multigrid = {.coarsest_size = 20}}) <= 16);
  }
}

TEST_CASE("rigid-body modes strain nothing") {
  const auto stiffness = ElasticBeam::cube_stiffness();
  Vector corners;
  for (int k = 0; k < 24; ++k) corners.push_back(100 + (k / 3 >> k % 3 & 1));
  const auto modes = rigid_body_modes(corners, 3);
  REQUIRE(modes.size() == 6);
  for (const Vector& mode : modes) {
    for (const auto& row : stiffness) {
      CHECK(std::abs(std::inner_product(row.begin(), row.end(), mode.begin(), 0.0)) < 1e-14);
    }
  }
  CHECK(rigid_body_modes(Vector{0, 0, 2, 0}, 2).back() == Vector{0, -1, 0, 1});
}

TEST_SUITE("large") {
  TEST_CASE("multigrid beats incomplete factors on a large vortex") {
    const Problem<> problem = vortex(160, 100);
    CHECK(4 * iterations_for(problem, {"bicgstab", "amg"}) <
          iterations_for(problem, {"bicgstab", "ilu0"}));
  }

  TEST_CASE("multigrid takes complex matrices") {
    const Complex beside = std::polar(1.0, 0.01);
    CHECK(iterations_for(stencil<Complex>(2, 80, 4, -beside, -conj(beside)), {"cg", "amg"}) <= 16);
    CHECK(iterations_for(stencil<Complex>(2, 80, {4, 0.01}, -1, -1), {"gmres", "amg"}) <= 16);
  }

  TEST_CASE("multigrid follows anisotropy") {
    for (const double epsilon : {1.0, 1e-2, 1e-4}) {
      check_hierarchy("epsilon " + std::to_string(epsilon), bilinear(100, epsilon), 30, 2.5);
    }
  }

  TEST_CASE("multigrid crosses jumps in the coefficient") {
    constexpr int side = 96;
    Problem<> problem{side * side};
    for (int i = 0; i < problem.n; ++i) {
      const double weight = (i % side / 12 + i / side / 12) % 2 == 0 ? 1 : 1e5;
      if (i % side + 1 < side) problem.join(i, i + 1, weight);
      if (i + side < problem.n) problem.join(i, i + side, weight);
      if (i < side) problem.add(i, i, weight);
    }
    check_hierarchy("a checkerboard", problem, 35, 2);
  }

  TEST_CASE("hubs do not make the coarse levels dense") {
    auto grid = laplacian(2, 60);
    for (int i = 1; i < grid.n; ++i) grid.join(0, i, 1e-4);
    check_hierarchy("a dense row", grid, 30, 3, 2);

    // Each new node joins three ends of earlier edges.
    Problem<> graph{6000};
    std::mt19937 dice(1);
    std::vector ends{0};
    for (int i = 0; i < graph.n; ++i) {
      graph.add(i, i, 0.01);
      for (int edge = 0; edge < 3 && i > 0; ++edge) {
        const int other = ends[dice() % ends.size()];
        if (other != i) graph.join(i, other, 1);
        ends.insert(ends.end(), {i, other});
      }
    }
    check_hierarchy("a small world", graph, 40, 4);
  }

  TEST_CASE("rigid-body modes halve multigrid's iterations on a beam") {
    const ElasticBeam beam(40, 4);
    const Vector b = beam.problem.rough_vector();
    SolverOptions options{.method = "cg", .preconditioner = "amg", .multigrid = {.block_size = 3}};
    const std::int64_t translations = beam.problem.iterations(options, b);
    options.multigrid.near_null_space = rigid_body_modes(beam.coordinates, 3);
    const std::int64_t rigid = beam.problem.iterations(options, b);
    MESSAGE(rigid, " iterations against ", translations);
    CHECK(2 * rigid <= translations);
  }

  TEST_CASE("multigrid on poisson3d:32") {
    check_poisson(poisson3d<double>(32), 17, laplacian(3, 32));
  }
}

TEST_SUITE("huge") {
  TEST_CASE("a cycle in single precision converges as one in double does, at any scale") {
    for (const double scale : {1e-200, 1e60}) {
      // The second has an island that hangs on links which a float would lose.
      for (const double link : {1.0, 1e-11}) {
        constexpr int side = 480;
        Problem<> problem{side * side};
        for (int i = 0; i < problem.n; ++i) {
          if (i < side) problem.add(i, i, scale);
          if (i % side + 1 < side) problem.join(i, i + 1, scale);
          if (i + side < problem.n)
            problem.join(i, i + side, scale * (i / side == side / 2 ? link : 1));
        }
        const auto with = [&](bool may_be_single) {
          return iterations_for(problem,
                                {.method = "cg",
                                 .preconditioner = "amg",
                                 .multigrid = {.may_use_single_precision = may_be_single}},
                                link == 1 ? 1e-4 : 1);
        };
        CHECK(with(true) <= with(false) + 1);
      }
    }
  }

  TEST_CASE("multigrid's iterations hardly grow with the grid") {
    for (const int side : {64, 100}) check_poisson(poisson3d<double>(side), 17, laplacian(3, side));
    check_poisson(poisson2d<double>(1000), 20, laplacian(2, 1000));
  }
}

}  // namespace weft::test
