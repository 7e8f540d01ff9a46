#include <limits>

#include "plugins/common/cards.hpp"

namespace weft::test {
namespace {

// [[1, 0, 2], [0, 0, 0], [0, 3, 4]]
template <class T = double, class Index = std::int32_t>
Csr<T, Index> small_matrix(Device card) {
  return {3, 3, to_device(card, std::vector<Index>{0, 2, 2, 4}),
          to_device(card, std::vector<Index>{0, 2, 1, 2}),
          to_device(card, std::vector<T>{1, 2, 3, 4})};
}

/// Checks two products, the second on a stream of its own. Returns how many the plugin did.
template <class T = double, class Index = std::int32_t>
std::int64_t check_products(Device card) {
  const std::int64_t before = counters().plugin_products;
  const auto a = small_matrix<T, Index>(card);
  const auto x = to_device(card, std::vector<T>{1, 10, 100});
  auto y = to_device(card, std::vector<T>(3, std::numeric_limits<T>::quiet_NaN()));
  multiply(T{2}, a, x, T{0}, y);
  const Stream stream(card);
  stream.wait(default_stream(card).record());
  multiply(stream, T{1}, a, x, T{3}, y);
  CHECK(to_host(y) == std::vector<T>{7 * 201, 0, 7 * 430});
  return counters().plugin_products - before;
}

}  // namespace

TEST_SUITE_BEGIN("cusparse");

TEST_CASE_FIXTURE(Cards, "cuSPARSE multiplies on both devices") {
  CHECK(check_products(first) == 2);
  CHECK(check_products(second) == 2);
  CHECK(check_products<float, std::int64_t>(first) == 2);
}

TEST_CASE_FIXTURE(Cards, "one matrix may multiply on two streams with no wait between them") {
  const auto a = small_matrix(first);
  const auto x = to_device(first, std::vector<double>{1, 10, 100});
  const Stream streams[] = {Stream(first), Stream(first)};
  Array<double> y[] = {zeros<double>(streams[0], 3), zeros<double>(streams[1], 3)};
  for (int i = 0; i < 4; ++i) multiply(streams[i % 2], 1.0, a, x, 1.0, y[i % 2]);
  CHECK(to_host(y[1]) == std::vector<double>{402, 0, 860});
  CHECK(to_host(y[0]) == std::vector<double>{402, 0, 860});
}

TEST_CASE_FIXTURE(Cards, "a solver's small matrix stays with Weft's kernels, and so in its graph") {
  const auto a = poisson2d<double>(first, 4);
  const auto b = full(first, a.rows(), 1.0);
  auto x = zeros<double>(first, a.rows());
  const std::int64_t before = counters().plugin_products;
  multiply(1.0, a, b, 0.0, x);
  CHECK(counters().plugin_products == before + 1);
  Solver<double> solver(a, {.method = "cg", .preconditioner = "jacobi"});
  CHECK(solver.solve(b, x).converged);
  CHECK(counters().plugin_products == before + 1);
}

TEST_CASE_FIXTURE(Cards, "memory may run out at any step of a product") {
  CHECK(check_products(first) == 2);
  CHECK(check_products(second) == 2);
  constexpr int scratch = 2;  // Checking a matrix is a reduction, on each default stream.
  CHECK(run_out_of_memory_at_each_step([&] { CHECK(check_products(first) == 2); }, scratch) >= 6);
  check_nothing_leaked(scratch);
}

TEST_SUITE_END;

TEST_CASE_FIXTURE(Cards, "Weft's own kernel multiplies" * doctest::test_suite("generic")) {
  CHECK(check_products(first) == 0);
  CHECK(simulated::live_objects()["cuSPARSE handle"] == 0);
}

}  // namespace weft::test
