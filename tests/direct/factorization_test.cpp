// What holds on every device, whether its plugin or the host factors.

#include "system.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::test {
namespace {

// Factors `first`, and then `second` with the same analysis.
template <class Index, class T>
void check_refactoring(FactorKind kind, const System<T>& first, const System<T>& second) {
  auto matrix = first.template csr<Index>();
  Factorization<T> factors(matrix, kind);
  first.check_solved_by(factors);
  CHECK(to_host(matrix.values()) == to_host(first.csr().values()));
  weft::copy(second.csr().values(), matrix.values());
  second.check_solved_by(factors);
}

template <class T>
FactorStatus outcome_of(const System<T>& system, FactorKind kind) {
  const auto matrix = system.csr();
  return Factorization<T>(matrix, kind).factor();
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE_TEMPLATE("sparse factors solve, and follow new values", T, float, double,
                   std::complex<float>, Complex) {
  check_refactoring<std::int32_t>(FactorKind::lu, shifted<T>(40, 4), shifted<T>(40, -9));
  check_refactoring<std::int64_t>(FactorKind::lu, shifted<T>(40, 4), shifted<T>(40, -9));
  for (const FactorKind kind : {FactorKind::lu, FactorKind::cholesky}) {
    check_refactoring<std::int32_t>(kind, hermitian<T>(50, 4, 3), hermitian<T>(50, 4, 7));
    check_refactoring<std::int64_t>(kind, hermitian<T>(1, 1, 3), hermitian<T>(1, 1, 7));
  }
}

TEST_CASE_TEMPLATE("dense factors solve, and follow new values", T, float, double,
                   std::complex<float>, Complex) {
  for (const std::int64_t leading_dimension : {37, 41}) {
    auto values = to_device(shifted<T>(37, 4).dense(leading_dimension));
    Factorization<T> factors(values, 37, leading_dimension);
    shifted<T>(37, 4).check_solved_by(factors);
    shifted<T>(37, 4).check_solved_by(factors);  // so the values are as they were
    weft::copy(hermitian<T>(37, 36, 3).dense(leading_dimension), values);
    hermitian<T>(37, 36, 3).check_solved_by(factors);
  }
}

TEST_CASE("Cholesky uses only the lower triangle") {
  const auto system = hermitian<double>(20, 3, 3);
  auto spoiled = system;
  for (std::size_t k = 0; k < spoiled.values.size(); ++k) {
    if (spoiled.columns[k] > spoiled.rows[k]) spoiled.values[k] = 1000;
  }
  const auto matrix = spoiled.csr();
  Factorization<double> factors(matrix, FactorKind::cholesky);
  system.check_solved_by(factors);
}

TEST_CASE("factors outlast a change of values, and a move") {
  const auto system = shifted<double>(10, 4);
  auto matrix = system.csr();
  Factorization<double> first(matrix, FactorKind::lu);
  REQUIRE(first.factor() == FactorStatus::ok);
  weft::copy(std::vector<double>(matrix.nnz(), NAN), matrix.values());
  Factorization<double> second = std::move(first);
  CHECK(system.residual(second, std::vector<double>(10, 1)) < 1e-14);
}

TEST_CASE("a failure is an outcome, from which new values recover") {
  const System<double> singular{2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 2, 2, 4}};
  const System<double> indefinite{2, singular.rows, singular.columns, {1, 2, 2, 3}};
  const System<double> definite{2, singular.rows, singular.columns, {1, 2, 2, 5}};
  CHECK(outcome_of(indefinite, FactorKind::lu) == FactorStatus::ok);
  CHECK(outcome_of(indefinite, FactorKind::cholesky) == FactorStatus::not_definite);

  const auto fails_and_recovers = [&](Factorization<double> factors, View<double> values,
                                      FactorStatus failure) {
    for (int round = 0; round < 2; ++round) {
      weft::copy(singular.values, values);
      CHECK(factors.factor() == failure);
      CHECK_CONTAINS(error_of([&] { singular.residual(factors, {1, 1}); }), "there are no factors");
      weft::copy(definite.values, values);
      definite.check_solved_by(factors);
    }
  };
  auto matrix = singular.csr();
  fails_and_recovers({matrix, FactorKind::lu}, matrix.values(), FactorStatus::singular);
  fails_and_recovers({matrix, FactorKind::cholesky}, matrix.values(), FactorStatus::not_definite);
  fails_and_recovers({matrix.values(), 2, 2}, matrix.values(), FactorStatus::singular);
}

TEST_CASE("matrices with no rows, no entries, or hardly any") {
  const auto empty = System<double>{0}.csr();
  const Csr<double> unplaced;
  for (const FactorKind kind : {FactorKind::lu, FactorKind::cholesky}) {
    for (const Csr<double>* matrix : {&empty, &unplaced}) {
      Factorization<double> factors(*matrix, kind);
      CHECK(factors.factor() == FactorStatus::ok);
      factors.solve({}, {});
    }
    CHECK(outcome_of(System<double>{3}, kind) == FactorStatus::singular);
    CHECK(outcome_of(System<double>{100, {7}, {7}, {1}}, kind) != FactorStatus::ok);
  }
  CHECK(Factorization<double>(View<const double>(), 0, 0).factor() == FactorStatus::ok);
}

TEST_CASE("a solve allocates nothing, and copies only where the host factors") {
  const auto matrix = shifted<double>(30, 4).csr();
  const auto b = to_device(std::vector<double>(30, 1));
  auto x = uninitialized<double>(30);
  Factorization<double> factors(matrix, FactorKind::lu);
  REQUIRE(factors.factor() == FactorStatus::ok);
  const Counters before = counters();
  factors.solve(b, x);
  const Counters after = counters();
  const std::int64_t copied = factors.on_host() ? 30 * sizeof(double) : 0;
  CHECK(after.allocations == before.allocations);
  CHECK(after.bytes_to_host - before.bytes_to_host == copied);
  CHECK(after.bytes_to_device - before.bytes_to_device == copied);
  if (default_device().backend() == "cpu") CHECK_FALSE(factors.on_host());
  if (default_device().backend() == "opencl") CHECK(factors.on_host());
}

TEST_CASE("wrong shapes and operands are refused") {
  const auto wide = Csr<double>::from_triplets(device("cpu"), 2, 3, {0}, {0}, {1});
  CHECK_CONTAINS(error_of([&] { return Factorization<double>(wide, FactorKind::lu); }),
                 "the matrix is 2 x 3, but must be square");

  auto values = to_device(std::vector<double>{2, 0, 0, 0, 3});
  const auto dense_error = [&](std::int64_t n, std::int64_t leading_dimension) {
    return error_of([&] { return Factorization<double>(values, n, leading_dimension); });
  };
  CHECK_CONTAINS(dense_error(2, 4), "5 values do not hold a 2 x 2 matrix with leading dimension 4");
  CHECK_CONTAINS(dense_error(2, 1), "do not hold");
  CHECK_CONTAINS(dense_error(-1, 0), "do not hold");
  CHECK_CONTAINS(dense_error(3, std::numeric_limits<std::int64_t>::max()), "do not hold");

  Factorization<double> factors(values, 2, 3);
  auto three = to_device(std::vector<double>(3));
  const View<double> head = three.view().slice(0, 2);
  const View<double> tail = three.view().slice(1, 3);
  CHECK_CONTAINS(error_of([&] { factors.solve(head, tail); }), "there are no factors");
  REQUIRE(factors.factor() == FactorStatus::ok);
  CHECK_CONTAINS(error_of([&] { factors.solve(head, tail); }), "x overlaps b");
  CHECK_CONTAINS(error_of([&] { factors.solve(head, three); }), "does not fit b of 2 and x of 3");
  if (default_device() != device("cpu")) {
    auto elsewhere = uninitialized<double>(device("cpu"), 2);
    CHECK_CONTAINS(error_of([&] { factors.solve(head, elsewhere); }), "an array on cpu:0");
  }
}

TEST_SUITE_END();

}  // namespace weft::test
