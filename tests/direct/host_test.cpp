// The CPU plugin's own promises.

#include <sys/resource.h>
#include <unistd.h>

#include <random>

#include "system.hpp"
#include "weft/io/poisson.hpp"

namespace weft::test {
namespace {

// The smallest full matrix that the plugin eliminates by supernodes is a little below this.
constexpr std::int64_t full_size = 320;

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("the ordering spares an arrow its fill, and the cost says so") {
  System<double> arrow{1000, {0}, {0}, {2000}};
  for (std::int64_t i = 1; i < arrow.n; ++i) {
    arrow.add(i, i, 2);
    arrow.add(i, 0, 1);
    arrow.add(0, i, 1);
  }
  const auto matrix = arrow.csr();
  const auto cholesky = Factorization<double>(matrix, FactorKind::cholesky).cost();
  CHECK(cholesky.entries == 1999);
  CHECK(cholesky.operations == 999 * 4 + 1);
  CHECK(Factorization<double>(matrix, FactorKind::lu).cost().entries == 2998);
  const auto dense = Factorization<double>(matrix.values(), 30, 30).cost();
  CHECK(dense.entries == 900);
  CHECK(dense.operations == 18000);
}

TEST_CASE_TEMPLATE("Cholesky by supernodes solves, and finds what is not definite", T, double,
                   Complex) {
  const auto system = hermitian<T>(full_size, full_size, 3);
  auto matrix = system.csr();
  Factorization<T> factors(matrix, FactorKind::cholesky);
  REQUIRE(factors.cost().entries == full_size * full_size);
  system.check_solved_by(factors);
  for (const double diagonal : {-5.0, 0.0}) {
    weft::copy(hermitian<T>(full_size, full_size, diagonal).csr().values(), matrix.values());
    CHECK(factors.factor() == FactorStatus::not_definite);
  }

  // Exchanging the rows of each pair would give the identity, whose pivots are positive.
  System<T> exchange = system;
  for (std::size_t k = 0; k < exchange.values.size(); ++k) {
    exchange.values[k] = exchange.rows[k] == (exchange.columns[k] ^ 1) ? 1 : 0;
  }
  weft::copy(exchange.csr().values(), matrix.values());
  CHECK(factors.factor() == FactorStatus::not_definite);
}

TEST_CASE("values or pivots that are not finite are a failure") {
  const auto check_fails = [](const System<double>& system) {
    const auto matrix = system.csr();
    const auto dense = to_device(system.dense(2));
    CHECK(Factorization<double>(matrix, FactorKind::lu).factor() == FactorStatus::singular);
    CHECK(Factorization<double>(dense, 2, 2).factor() == FactorStatus::singular);
    CHECK(Factorization<double>(matrix, FactorKind::cholesky).factor() ==
          FactorStatus::not_definite);
  };
  check_fails({2, {0, 1, 1}, {0, 0, 1}, {1, NAN, 1}});
  check_fails({2, {0, 1}, {0, 1}, {1, INFINITY}});
  check_fails({2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1e308, 1e308, 1e308, -1e308}});
}

TEST_CASE("random patterns, most of them singular") {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> value(1, 2);
  int solved = 0;
  for (int trial = 0; trial < 500; ++trial) {
    System<double> system{static_cast<std::int64_t>(1 + random() % 30)};
    for (auto count = random() % (5 * system.n); count > 0; --count) {
      const auto row = static_cast<std::int64_t>(random() % system.n);
      system.add(row, static_cast<std::int64_t>(random() % system.n), value(random));
    }
    const auto matrix = system.csr();
    Factorization<double> factors(matrix, FactorKind::lu);
    if (factors.factor() != FactorStatus::ok) continue;
    ++solved;
    CHECK(system.residual(factors, std::vector<double>(system.n, 1)) < 1e-12);
  }
  CHECK(solved > 50);
  CHECK(solved < 250);
}

TEST_SUITE_END();

TEST_CASE("lack of memory is an error, after which the factors still work" *
          doctest::test_suite("no_memory")) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("a sanitizer cannot work under a limit on the address space");
#endif
  const auto matrix = poisson2d<double>(100);
  rlimit unlimited{};
  REQUIRE(getrlimit(RLIMIT_AS, &unlimited) == 0);
  for (const FactorKind kind : {FactorKind::cholesky, FactorKind::lu}) {
    Factorization<double> factors(matrix, kind);
    const rlim_t used = std::stoull(read_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
    // Ever more room, so that it runs out at each stage.
    int failures = 0;
    for (;; ++failures) {
      const rlimit tight{used + (rlim_t{1} << 19) * failures, unlimited.rlim_max};
      REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
      const std::string error = error_of([&] { factors.factor(); });
      REQUIRE(setrlimit(RLIMIT_AS, &unlimited) == 0);
      if (error == error_of([] {})) break;
      CHECK_CONTAINS(error, "out of memory: the factors of this matrix take about");
      REQUIRE(failures < 200);
    }
    CHECK(failures > 0);
    system_of(matrix).check_solved_by(factors);
  }
}

}  // namespace weft::test
