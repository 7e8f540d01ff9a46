#include <numeric>

#include "solvers/elastic_beam.hpp"

namespace weft::test {
namespace {

/// The largest gap between L U and A where A stores an entry, by dense arithmetic on the host.
template <class T>
double gap_on_pattern(const Problem<T>& problem, const Csr<T>& lower, const Csr<T>& upper) {
  const int n = problem.n;
  const auto a = to_host(to_dense(problem.matrix()).values());
  const auto l = to_host(to_dense(lower).values());
  const auto u = to_host(to_dense(upper).values());
  double gap = 0;
  for (std::size_t entry = 0; entry < problem.values.size(); ++entry) {
    const int i = problem.rows[entry];
    const int j = problem.cols[entry];
    T product = 0;
    for (int k = 0; k <= std::min(i, j); ++k) product += l[k * n + i] * u[j * n + k];
    const double here = std::abs(product - a[j * n + i]);
    if (std::isnan(here)) return here;  // std::max would drop it.
    gap = std::max(gap, here);
  }
  return gap;
}

void check_multigrid(const Csr<double>& matrix, int most_iterations, const Problem<>& problem) {
  Solver solver(matrix, {"cg", "amg"});
  const SolveResult result = problem.solve(solver, problem.row_sums());

  MESSAGE(problem.n, " rows: ", result.iterations, " iterations, complexity ",
          complexity_of(solver));
  CHECK(result.converged);
  CHECK(result.iterations <= most_iterations);
  CHECK(complexity_of(solver) <= 1.7);
  if (matrix.device() == device("cpu")) return;
  Solver on_cpu(to_device(device("cpu"), matrix), {"cg", "amg"});
  CHECK(std::abs(problem.iterations(on_cpu, problem.row_sums()) - result.iterations) <= 2);
}

}  // namespace

TEST_CASE_TEMPLATE("incomplete factors reproduce the matrix on its pattern", T, float, double,
                   Complex) {
  T beside = -1;
  if constexpr (detail::is_complex<T>) beside = std::polar(1.0, 0.7);
  // Diagonal neighbours make triangles, so that elimination also changes entries off the diagonal.
  auto problem = stencil<T>(2, 6, 7, beside, weft::conj(beside));
  for (int i = 0; i + 7 < problem.n; ++i) {
    problem.add(i, i + 7, -0.5);
    problem.add(i + 7, i, -0.5);
  }
  const double rounding = 50 * std::numeric_limits<detail::RealOf<T>>::epsilon();
  const Csr<T> factor = incomplete_cholesky(problem.matrix());
  CHECK(factor.nnz() == lower_triangle(problem.matrix()).nnz());
  CHECK(gap_on_pattern(problem, factor, conjugate_transpose(factor)) < rounding);

  for (int i = 0; i + 3 < problem.n; i += 2) problem.add(i + 3, i, 0.75);
  const auto [lower, upper] = incomplete_lu(problem.matrix());
  CHECK(lower.nnz() + upper.nnz() == problem.matrix().nnz() + problem.n);
  CHECK(gap_on_pattern(problem, lower, upper) < rounding);
}

TEST_CASE("a missing diagonal or a bad pivot names its row") {
  const auto absent = dense_problem({{1, 1}, {1, 0}}).matrix();
  for (const char* name : {"jacobi", "chebyshev", "ilu0", "ic0", "amg"}) {
    CHECK_CONTAINS(error_of([&] { return Solver(absent, {"gmres", name}); }), "row 1");
  }
  Solver unaided(absent, {"gmres"});
  CHECK(is_near(solve_from(unaided, {3, 1}, {0, 0}).second, {1, 2}));
  CHECK_CONTAINS(error_of([] { incomplete_lu(dense_problem({{1, 1}, {1, 1}}).matrix()); }),
                 "zero or not finite in row 1");

  // Kershaw's matrix is definite, and yet its last pivot is negative; the solver shifts it.
  const auto kershaw =
      dense_problem({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
  CHECK_CONTAINS(error_of([&] { incomplete_cholesky(kershaw.matrix()); }), "wrong sign in row 3");
  CHECK(kershaw.iterations({"cg", "ic0"}, kershaw.rough_vector()) <= 4);
}

TEST_CASE("a null space makes a pure Neumann problem solvable") {
  Solver tiny(dense_problem({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}).matrix(),
              {.preconditioner = "amg", .null_space = {Vector(3, 1)}});
  CHECK(is_near(solve_from(tiny, {1, 0, -1}, {0, 0, 0}).second, {1, 0, -1}));
  CHECK(is_near(solve_from(tiny, {1, 0, -1}, {5, 5, 5}).second, {1, 0, -1}));
  const auto [result, x] = solve_from(tiny, {2, 1, 0}, {0, 0, 0});
  CHECK_FALSE(result.converged);
  CHECK(result.status == SolveStatus::inconsistent);
  CHECK(is_near(x, {1, 0, -1}));

  const auto grid = neumann(20);
  Vector b(grid.n);
  b.front() = 1;
  b.back() = -1;
  CHECK(grid.iterations({.method = "cg",
                         .preconditioner = "amg",
                         .null_space = {Vector(grid.n, 1)},
                         .multigrid = {.coarsest_size = 20}},
                        b) <= 15);
}

TEST_CASE("rounding in float is not taken for an inconsistent or a singular system") {
  const Problem<> wide = neumann(12);
  Problem<float> grid{wide.n, wide.rows, wide.cols, {wide.values.begin(), wide.values.end()}};
  std::vector<float> b(grid.n);
  b.front() = 1;
  b.back() = -1;
  Solver too_strict(grid.matrix(), {.preconditioner = "amg", .null_space = {Vector(grid.n, 1)}});
  CHECK(grid.solve(too_strict, b).status == SolveStatus::stagnated);

  for (int i = 0; i < grid.n; ++i) grid.add(i, i, 1e-6F);
  CHECK(grid.iterations({"cg", "amg", 1e-4}, b) <= 5);
}

TEST_CASE("multigrid takes a matrix with nothing to coarsen, and rows that stand alone") {
  const SolverOptions options{
      .method = "cg", .preconditioner = "amg", .multigrid = {.coarsest_size = 20}};
  const auto alone = stencil<double>(1, 50, 3, 0, 0);
  CHECK(alone.iterations(options, alone.rough_vector()) == 1);
  auto mixed = laplacian(2, 15);
  for (int k = 0; k < 30; ++k, ++mixed.n) mixed.add(mixed.n, mixed.n, 1);
  CHECK(mixed.iterations(options, mixed.rough_vector()) <= 15);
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
  TEST_CASE("IC(0) and Chebyshev halve Jacobi's iterations") {
    const auto problem = laplacian(3, 32);
    const Vector b = problem.row_sums();
    const std::int64_t jacobi = problem.iterations({"cg", "jacobi"}, b);
    for (const std::string name : {"ic0", "chebyshev"}) {
      const std::int64_t iterations = problem.iterations({"cg", name}, b);
      MESSAGE(name, " ", iterations, ", jacobi ", jacobi);
      CHECK(2 * iterations <= jacobi);
    }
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
    check_multigrid(poisson3d<double>(32), 17, laplacian(3, 32));
  }
}

TEST_SUITE("huge") {
  TEST_CASE("multigrid's iterations hardly grow with the grid") {
    for (const int side : {64, 100})
      check_multigrid(poisson3d<double>(side), 17, laplacian(3, side));
    check_multigrid(poisson2d<double>(1000), 20, laplacian(2, 1000));
  }
}

}  // namespace weft::test
