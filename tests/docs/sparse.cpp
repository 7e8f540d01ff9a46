#include <iostream>

#include "solvers/problems.hpp"

namespace manual {
namespace {

using weft::test::is_near;
using weft::test::Vector;

// The working folder holds [[4, -1], [-1, 3]] and a right-hand side whose solution is (1, 2).
struct Files {
  Files() {
    const char* matrix = "%%MatrixMarket matrix array real general\n2 2\n4\n-1\n-1\n3\n";
    for (const char* name : {"system.mtx", "many.mtx", "large.mtx"}) folder.write(name, matrix);
    folder.write("rhs.mtx", "%%MatrixMarket matrix array real general\n2 1\n2\n5\n");
    std::filesystem::current_path(folder.path());
  }
  ~Files() { std::filesystem::current_path(before); }

  std::filesystem::path before = std::filesystem::current_path();
  weft::test::ScratchFolder folder;
};

// The same system.
struct System {
  [[nodiscard]] bool is_solved() const { return is_near(weft::to_host(x), {1, 2}, 1e-6); }

  weft::Csr<double> A = weft::test::dense_problem({{4, -1}, {-1, 3}}).matrix();
  weft::Array<double> b = weft::to_device(Vector{2, 5});
  weft::Array<double> x = weft::zeros<double>(2);
};

}  // namespace

TEST_SUITE_BEGIN("any_device");

TEST_CASE("eigenvalues.md and least-squares.md") {
  const auto K = weft::poisson2d(5);
  const auto M = weft::diagonal_matrix(weft::full(25, 2.0));
#include "eigenvalues_1.cpp"
  CHECK(lowest == doctest::Approx(2 - std::sqrt(3)));
  // Nearest to 2.5 are 4 − √3 twice, and then two of the three values that lie 0.5 from it.
  CHECK(std::count(inner.values.begin(), inner.values.end(), doctest::Approx(4 - std::sqrt(3))) ==
        2);
  const auto A = weft::Csr<double>::from_triplets(2, 1, {0, 1}, {0, 0}, {1, 1});
  const auto b = weft::to_device(std::vector{1.0, 3.0});
#include "least-squares_1.cpp"
  CHECK((fit.converged && ridge.converged));
  CHECK(weft::to_host(x)[0] == doctest::Approx(4 / 2.01));
}

TEST_CASE("dense.md") {
#include "dense_1.cpp"
  CHECK(weft::to_host(y) == Vector{5, 7, 9});
  CHECK(weft::to_host(G.values()) == Vector{13, 28, 28, 61});
}

TEST_CASE_FIXTURE(Files, "matrix-files.md") {
  SUBCASE("reading and writing") {
#include "matrix-files_1.cpp"
    CHECK(weft::to_host(weft::read_matrix_market<double>("copy.mtx.gz").values()) ==
          Vector{4, -1, -1, 3});
    CHECK(weft::to_host(weft::read_matrix_market_vector<double>("rhs_copy.mtx")) == Vector{2, 5});
    CHECK(B.cols() == 2);
    CHECK(P.rows() == 1'000'000);
    CHECK(Q.rows() == 1'000'000);
  }
  SUBCASE("progress") {
#include "matrix-files_2.cpp"
    CHECK(A.nnz() == 4);
  }
  SUBCASE("the header first") {
#include "matrix-files_3.cpp"
    CHECK(weft::to_host(A.values()) == Vector{4, -1, -1, 3});
  }
  SUBCASE("bytes from elsewhere") {
#include "matrix-files_4.cpp"
    CHECK(b.values == Vector{2, 5});
  }
}

TEST_CASE_FIXTURE(Files, "sparse.md: products and kernels") {
  const auto x = weft::to_device(Vector{1, 2});
  auto y = weft::zeros<double>(2);
#include "sparse_1.cpp"
  CHECK(weft::to_host(y) == Vector{2, 5});
  CHECK(size == doctest::Approx(std::sqrt(17 * 17 + 2 * 7 * 7 + 10 * 10)));
  const auto& d = x;
#include "sparse_2.cpp"
  CHECK(weft::to_host(A.values()) == Vector{4, -1, -0.5, 1.5});
}

TEST_CASE("sparse.md: assembly") {
  const int n = 2;
  const auto row_ids = weft::to_device(std::vector{0, 0, 1, 1, 1});
  const auto col_ids = weft::to_device(std::vector{0, 1, 0, 1, 1});
  const auto values = weft::to_device(Vector{4, -1, -1, 1, 2});
  const auto fixed_ids = weft::to_device(std::vector{0});
  const auto fixed_values = weft::to_device(Vector{7});
  auto b = weft::to_device(Vector{2, 5});
#include "sparse_3.cpp"
  CHECK(weft::to_host(A.values()) == Vector{1, 0, 0, 3});
  CHECK(weft::to_host(b) == Vector{7, 12});
}

TEST_CASE_FIXTURE(System, "sparse.md: element by element") {
  const auto& other = A;
  const auto& norms = b;
#include "sparse_4.cpp"
  CHECK(weft::to_host(B.values()) == Vector{8, 3, 3, 3});
  CHECK(is_near(weft::to_host(C.values()), {2, -0.5, -0.2, 0.6}));
}

TEST_CASE_FIXTURE(System, "solvers.md") {
  SUBCASE("a solve") {
#include "solvers_1.cpp"
    CHECK(result.converged);
  }
  SUBCASE("step by step") {
    weft::Solver<double> solver(A, {.method = "cg"});
    const auto show = [](double residual, const auto& /*x*/) { CHECK(residual < 1); };
#include "solvers_2.cpp"
    CHECK(result.iterations == 2);
  }
  SUBCASE("a nest") {
#include "solvers_4.cpp"
    CHECK(solver.solve(b, x).converged);
  }
  SUBCASE("an operator") {
    const int n = 2;
    const auto& nearby_matrix = A;
    const auto apply_stencil = [&](auto from, auto to) { weft::multiply(1.0, A, from, 0.0, to); };
#include "solvers_5.cpp"
    solver.solve(b, x);
  }
  SUBCASE("a method") {
    weft::Solver<double> exact(A, {.method = "direct"});
    const auto prepare = [](const weft::LinearOperator<double>& given) {
      CHECK(given.rows() == 2);
    };
    const auto improve = [&](auto rhs, auto guess) { exact.solve(rhs, guess); };
#include "solvers_6.cpp"
    solver.solve(b, x);
  }
  SUBCASE("Newton's method") {
    weft::Solver<double> solver(A);
    const auto evaluate = [&](auto at, auto f) {
      weft::copy(b, f);
      weft::multiply(1.0, A, at, -1.0, f);
    };
    const auto jacobian = [&](auto /*at*/) -> const weft::Csr<double>& { return A; };
#include "solvers_7.cpp"
    CHECK(result.converged);
  }
  CHECK(is_solved());
}

TEST_CASE("solvers.md, on saddle points") {
  const auto A = weft::Csr<double>::from_triplets(2, 2, {0, 0, 1}, {0, 1, 0}, {2, 1, 1});
#include "solvers_3.cpp"
  CHECK(is_near(weft::test::solve_from(solver, {4, 1}, {0, 0}).second, {1, 2}));
}

TEST_CASE_FIXTURE(System, "direct-solvers.md") {
  const weft::Dense<double> B(2, 1, b.clone());
  auto X = weft::Dense<double>::zeros(2, 1);
#include "direct-solvers_1.cpp"
  CHECK(is_solved());
  CHECK(weft::to_host(X.values())[0] == doctest::Approx(weft::to_host(x)[0]));
  CHECK(signs == weft::Inertia{2, 0});
}

TEST_SUITE_END();

}  // namespace manual
