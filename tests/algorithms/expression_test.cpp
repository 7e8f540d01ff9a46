#include <random>

#include "support/support.hpp"
#include "weft/weft.hpp"

namespace {

using weft::test::error_of;

template <class T>
std::vector<T> drawn_numbers(std::size_t n, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<T> between(1, 2);
  std::vector<T> numbers(n);
  for (T& number : numbers) number = between(engine);
  return numbers;
}

template <class T, class Expected>
void check_near(const weft::Array<T>& array, Expected expected) {
  const std::vector<T> got = weft::to_host(array);
  REQUIRE(!got.empty());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!(std::abs(got[i] - expected(i)) <= 1e-13 * std::abs(expected(i)))) ++wrong;
  }
  CHECK(wrong == 0);
}

template <class X>
using Evaluated = typename decltype(weft::evaluate(std::declval<X>()))::value_type;
template <class T>
const weft::Array<T>& some();

static_assert(std::is_same_v<Evaluated<decltype(some<float>() * 2.0)>, double>);
static_assert(std::is_same_v<Evaluated<decltype(some<float>() * 2)>, float>);
static_assert(std::is_same_v<Evaluated<decltype(some<std::int8_t>() + some<std::int8_t>())>, int>);
static_assert(std::is_same_v<Evaluated<decltype(sqrt(some<int>()))>, double>);
static_assert(std::is_same_v<Evaluated<decltype(some<int>() < 1 || !some<bool>())>, bool>);
static_assert(std::is_same_v<Evaluated<decltype(abs(some<std::complex<float>>()))>, float>);
static_assert(!std::is_copy_assignable_v<weft::Array<int>>);

}  // namespace

TEST_CASE("an expression is one kernel with no temporary, and new numbers compile nothing") {
  const auto hx = drawn_numbers<double>(1001, 1);
  const auto hz = drawn_numbers<double>(1001, 2);
  const auto x = weft::to_device(hx);
  const auto z = weft::to_device(hz);
  auto y = weft::zeros<double>(1001);

  const weft::Counters before = weft::counters();
  for (const double a : {2.0, -7.5, 0.25}) y = a * x + sqrt(z);
  const weft::Counters after = weft::counters();
  CHECK(after.kernels_traced == before.kernels_traced + 1);
  CHECK(after.allocations == before.allocations);
  CHECK(after.bytes_to_device == before.bytes_to_device);
  CHECK(after.bytes_to_host == before.bytes_to_host);
  check_near(y, [&](std::size_t i) { return 0.25 * hx[i] + std::sqrt(hz[i]); });

  y = -1.0 * y + sqrt(y);
  check_near(y, [&](std::size_t i) {
    const double old = 0.25 * hx[i] + std::sqrt(hz[i]);
    return std::sqrt(old) - old;
  });
}

TEST_CASE("comparisons, select, min, max, abs and cast work for each element") {
  const auto x = weft::to_device(std::vector{-2.5F, -1.0F, 0.5F, 3.75F, 9.0F});
  const auto k = weft::to_device(std::vector{7, -3, 4, 10, 11});
  const auto y =
      weft::evaluate(select(x < 0 || k % 2 != 0, min(abs(k), 8), -max(weft::cast<int>(x), 1) / 2));
  CHECK(weft::to_host(y) == std::vector{7, 3, 0, -1, 8});
}

TEST_CASE("a float array times a double is computed in double") {
  auto x = weft::to_device(std::vector{1e-30F, 2e-30F});
  x *= 1e50;  // As a float, the factor would be infinite.
  CHECK(weft::to_host(x) ==
        std::vector{static_cast<float>(1e-30F * 1e50), static_cast<float>(2e-30F * 1e50)});
}

TEST_CASE("expressions mix complex and real operands") {
  using Z = std::complex<double>;
  const std::vector<Z> hz{{1, 2}, {-3, 0.5}, {0.25, -4}};
  const auto hx = drawn_numbers<double>(3, 3);
  const auto z = weft::to_device(hz);
  const auto x = weft::to_device(hx);
  auto y = z.clone();
  y -= Z(0, 2) * conj(z) / x + exp(z) * abs(z);
  check_near(y, [&](std::size_t i) {
    return hz[i] - (Z(0, 2) * std::conj(hz[i]) / hx[i] + std::exp(hz[i]) * std::abs(hz[i]));
  });
}

TEST_CASE("the magnitude of a complex number neither overflows nor hides a NaN") {
  const auto z = weft::to_device(std::vector<std::complex<float>>{
      {3, -4}, {0, 0}, {3e30F, 4e30F}, {3e-30F, 4e-30F}, {NAN, INFINITY}, {1, NAN}, {0, NAN}});
  const std::vector<float> found = weft::to_host(weft::evaluate(abs(z)));
  CHECK(std::abs(found[0] / 5 - 1) < 1e-6);
  CHECK(found[1] == 0);
  CHECK(std::abs(found[2] / 5e30F - 1) < 1e-6);
  CHECK(std::abs(found[3] / 5e-30F - 1) < 1e-6);
  CHECK(found[4] == INFINITY);
  CHECK(std::isnan(found[5]));
  CHECK(std::isnan(found[6]));
}

TEST_CASE("a view is written through by assign and by +=, and rebound by =") {
  auto x = weft::to_device(std::vector{1, 2, 3, 4, 5, 6});
  weft::View<int> part = x.slice(0, 2);
  part = x.slice(2, 4);
  const weft::Stream stream;
  weft::assign(stream, part, x.slice(4, 6) - x.slice(0, 2));
  stream.synchronize();
  x.slice(0, 2) += part;
  CHECK(weft::to_host(x) == std::vector{5, 6, 4, 4, 5, 6});
}

TEST_CASE("a kept expression holds its arrays, and reads them when it is assigned") {
  const std::int64_t live = weft::counters().live_allocations;
  {
    auto x = weft::to_device(std::vector{10, 20});
    const auto kept = [&] {
      const auto gone = weft::to_device(std::vector{1, 2, 3});
      return x - gone.slice(1, 3);
    }();
    weft::copy(std::vector{30, 40}, x);
    x = weft::zeros<int>(2);
    CHECK(weft::counters().live_allocations == live + 3);
    x = kept;
    CHECK(weft::to_host(x) == std::vector{28, 37});
  }
  CHECK(weft::counters().live_allocations == live);
}

TEST_CASE("sum reduces an expression in 64 bits") {
  const auto x = weft::to_device(std::vector(1000, 40'000));
  CHECK(weft::sum(x * x) == 1'600'000'000'000);
  CHECK(weft::sum(x.slice(0, 0) * x.slice(5, 5)) == 0);
}

TEST_CASE("an expression with other sizes or a shifted overlap is refused, and writes nothing") {
  auto x = weft::to_device(std::vector{1, 2, 3, 4});
  const std::string line = std::to_string(__LINE__ + 1);
  CHECK_CONTAINS(error_of([&] { x = x - x.slice(0, 3); }),
                 "expression_test.cpp:" + line + ": assignment: the sizes 4 and 3");
  CHECK_CONTAINS(error_of([&] { weft::sum(x * x.slice(0, 3)); }), "the sizes 4 and 3");
  CHECK_CONTAINS(error_of([&] { x.slice(1, 4) += x.slice(0, 3); }), "overlaps");
  CHECK_CONTAINS(error_of([&] { x.slice(0, 3) += x.slice(1, 4); }), "overlaps");
  CHECK(weft::to_host(x) == std::vector{1, 2, 3, 4});

  x.slice(1, 4) += weft::evaluate(x.slice(0, 3));
  CHECK(weft::to_host(x) == std::vector{1, 3, 5, 7});
}
