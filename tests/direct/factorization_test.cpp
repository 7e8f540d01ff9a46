// What holds on every device, whether its plugin or the host factors.

#include "system.hpp"
#include "weft/runtime/counters.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::test {
namespace {

// Factors `first`, and then `second` with the same analysis.
template <class Index, class T>
void check_refactoring(const System<T>& first, const System<T>& second, double condition = 10) {
  Factorization<T> factors(first.template csr<Index>());
  first.check_solved_by(factors, condition);
  factors.update(second.template csr<Index>());
  second.check_solved_by(factors, condition);
}

template <class Matrix>
void check_named_singular(const Matrix& matrix) {
  CHECK_CONTAINS(refusal(ErrorCode::invalid_argument, [&] { return Factorization(matrix); }),
                 "the matrix is singular");
}

template <class T>
void check_sparse_factors() {
  check_refactoring<std::int32_t>(shifted<T>(40, 4), shifted<T>(40, -9));
  check_refactoring<std::int32_t>(hermitian<T>(50, 4, 3), hermitian<T>(50, 4, 7));
  check_refactoring<std::int32_t>(hermitian<T>(1, 1, 3), hermitian<T>(1, 1, -7));
  // From definite to indefinite with a positive diagonal, and on to a negative one.
  const Grid grid{6, 2};
  check_refactoring<std::int32_t>(grid.system<T>(5), grid.system<T>(2.5), 100);
  check_refactoring<std::int32_t>(grid.system<T>(2.5), grid.system<T>(-2.5), 100);
  // Complex symmetric, and then of no symmetry.
  check_refactoring<std::int32_t>(grid.system<T>({2.5, 1}), grid.system<T>({5, 1}, -1.5, -0.5),
                                  100);
}

template <class T>
void check_dense_factors() {
  // The larger is one for LAPACK.
  for (const std::int64_t n : {37, 70}) {
    Factorization<T> factors(shifted<T>(n, 4).dense(4));
    shifted<T>(n, 4).check_solved_by(factors);
    factors.update(hermitian<T>(n, n - 1, 3).dense());
    hermitian<T>(n, n - 1, 3).check_solved_by(factors);
    factors.update(hermitian<T>(n, 1, 0.4).dense(1));
    hermitian<T>(n, 1, 0.4).check_solved_by(factors, 1000);
  }
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("sparse factors solve, and follow new values") {
  check_sparse_factors<double>();
  check_refactoring<std::int64_t>(shifted<double>(40, 4), shifted<double>(40, -9));
}

TEST_CASE("dense factors solve, and follow new values") { check_dense_factors<double>(); }

// A device that compiles has kernels of its own for each type.
TEST_CASE_TEMPLATE("factors in the other types" * doctest::test_suite("host"), T, float,
                   std::complex<float>, Complex) {
  check_sparse_factors<T>();
  check_dense_factors<T>();
}

TEST_CASE("more columns than go through the factors at once") {
  const auto system = shifted<double>(30, 4);
  CHECK(system.error(Factorization(system.csr()), Operation::plain, 35) < 1e-14);
}

TEST_CASE("the inertia is that of the eigenvalues") {
  const Grid grid{6, 2};
  CHECK(Factorization(grid.system<double>(4).csr()).inertia() == Inertia{36, 0});
  CHECK(Factorization(grid.system<double>(4).dense()).inertia() == Inertia{36, 0});
  CHECK_CONTAINS(error_of([] { return Factorization(shifted<double>(9, 4).csr()).inertia(); }),
                 "not symmetric");
  const Factorization indefinite(grid.system<double>(2.5).csr());
  if (has_mumps()) {
    CHECK(indefinite.inertia() == grid.inertia(2.5));
    CHECK(Factorization(grid.system<double>(-1.3).dense()).inertia() == grid.inertia(-1.3));
  } else if (default_device() == device("cpu")) {
    CHECK_CONTAINS(refusal(ErrorCode::unsupported, [&] { return indefinite.inertia(); }),
                   "needs MUMPS");
  }
}

TEST_CASE("factors outlast their matrix, and are an operator") {
  const auto system = shifted<double>(10, 4);
  auto matrix = system.csr();
  const Factorization<double> factors(matrix);
  Solver<double> solver(matrix, {.method = "gmres"}, factors);
  weft::copy(std::vector<double>(matrix.nnz(), NAN), matrix.values());
  system.check_solved_by(factors);
  auto x = zeros<double>(10);
  const SolveResult result = solver.solve(to_device(std::vector<double>(10, 1)), x);
  CHECK(result.converged);
  CHECK(result.iterations == 1);
}

TEST_CASE("a singular matrix is named, and new values recover from it") {
  const System<double> singular{2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 2, 2, 4}};
  const System<double> definite{2, singular.rows, singular.columns, {1, 2, 2, 5}};
  check_named_singular(singular.csr());
  check_named_singular(singular.dense());
  check_named_singular(System<double>{3}.csr());
  check_named_singular(System<double>{100, {7}, {7}, {1}}.csr());
  // Here rounding leaves a pivot that is not 0.
  check_named_singular(Grid{9, 2}.floating().csr());
  check_named_singular(Grid{9, 2}.floating().dense());

  Factorization<double> factors(definite.csr());
  for (int round = 0; round < 2; ++round) {
    CHECK_CONTAINS(error_of([&] { factors.update(singular.csr()); }), "singular");
    CHECK_CONTAINS(error_of([&] { return definite.error(factors); }), "the last update failed");
    factors.update(definite.csr());
    definite.check_solved_by(factors, 40);
  }
}

TEST_CASE("a matrix with no rows") {
  const Factorization<double> factors(System<double>{0}.csr());
  factors.solve(View<const double>(), View<double>());
  CHECK(factors.inertia() == Inertia());
  CHECK(Factorization(Dense<double>::zeros(0, 0)).rows() == 0);
}

TEST_CASE("a solve allocates nothing on the device, which factors where it can") {
  const Factorization<double> factors(shifted<double>(30, 4).csr());
  const auto b = to_device(std::vector<double>(30, 1));
  auto x = uninitialized<double>(30);
  factors.solve(b, x);
  const Counters before = counters();
  factors.solve(b, x);
  CHECK(counters().allocations == before.allocations);
  if (default_device().backend() == "cpu") CHECK_FALSE(factors.is_on_host());
  if (default_device().backend() == "opencl") CHECK(factors.is_on_host());
}

TEST_CASE("wrong shapes and operands are refused") {
  const auto wide = Csr<double>::from_triplets(device("cpu"), 2, 3, {0}, {0}, {1});
  CHECK_CONTAINS(error_of([&] { return Factorization<double>(wide); }),
                 "the matrix is 2 x 3, but must be square");

  const System<double> system{2, {0, 1}, {0, 1}, {2, 3}};
  Factorization<double> factors(system.csr());
  auto three = to_device(std::vector<double>(3));
  const View<double> head = three.view().slice(0, 2);
  const View<double> tail = three.view().slice(1, 3);
  CHECK_CONTAINS(error_of([&] { factors.solve(head, tail); }), "x overlaps b");
  CHECK_CONTAINS(error_of([&] { factors.solve(head, three); }),
                 "does not fit b of 2 x 1 and x of 3 x 1");
  CHECK_CONTAINS(error_of([&] { factors.update(hermitian<double>(2, 1, 3).csr()); }),
                 "another pattern");
  CHECK_CONTAINS(error_of([&] { factors.update(system.dense()); }), "another format");
  if (default_device() != device("cpu")) {
    auto elsewhere = uninitialized<double>(device("cpu"), 2);
    CHECK_CONTAINS(error_of([&] { factors.solve(head, elsewhere); }), "an array on cpu:0");
  }
  system.check_solved_by(factors);
}

TEST_SUITE_END();

}  // namespace weft::test
