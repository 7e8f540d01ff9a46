// What the conformance suite and the random kernels leave out. These run with the compiled form
// forced.

#include <random>

#include "support/support.hpp"
#include "weft/weft.hpp"

namespace weft::test {
namespace {

// Every size of number, the neighbourhood of 1 and of where functions overflow, and the special
// ones.
template <class T>
std::vector<T> arguments(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> x{0,
                   1,
                   Limits::infinity(),
                   Limits::quiet_NaN(),
                   Limits::max(),
                   Limits::min(),
                   Limits::denorm_min()};
  std::mt19937_64 engine(seed);
  const auto fraction = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53; };
  const int lowest = Limits::min_exponent - Limits::digits;
  for (int k = 0; k < 4000; ++k) {
    const int exponent = lowest + static_cast<int>(engine() % (Limits::max_exponent - lowest));
    x.push_back(T(std::ldexp(1 + fraction(), exponent)));
    x.push_back(T(8 * fraction()));
    x.push_back(T(1 + std::ldexp(fraction() - 0.5, -k % Limits::digits)));
    x.push_back(
        T(std::log(double{Limits::max()}) * (0.99 + 0.2 * fraction() * (k % 2) + fraction() / 50)));
  }
  for (std::size_t k = 0, count = x.size(); k < count; ++k) x.push_back(-x[k]);
  std::ranges::shuffle(x, engine);
  return x;
}

template <class T>
double ulps_between(T found, long double exact) {
  const auto nearest = static_cast<T>(exact);
  if (std::isnan(exact) || std::isnan(found))
    return std::isnan(exact) == std::isnan(found) ? 0 : INFINITY;
  if (found == nearest) return std::signbit(found) == std::signbit(nearest) ? 0 : INFINITY;
  if (std::isinf(exact)) return INFINITY;
  const int exponent = std::max(std::ilogb(exact), std::numeric_limits<T>::min_exponent - 1);
  return static_cast<double>(std::fabs(found - exact) /
                             std::ldexp(1.0L, exponent + 1 - std::numeric_limits<T>::digits));
}

template <class T, class Function>
void check_function(const std::string& name, double bound, Function /*function*/,
                    long double (*exact)(long double, long double)) {
  const std::vector<T> x = arguments<T>(1);
  const std::vector<T> y = arguments<T>(2);
  auto values = zeros<T>(x.size());
  parallel_for(
      x.size(), [](auto i, auto a, auto b, auto to) { to[i] = Function()(a[i], b[i]); },
      to_device(x), to_device(y), values);
  const std::vector<T> found = to_host(values);
  std::vector<double> errors;
  for (std::size_t k = 0; k < x.size(); ++k)
    errors.push_back(ulps_between(found[k], exact(x[k], y[k])));
  const auto worst = std::ranges::max_element(errors) - errors.begin();
  CHECK_MESSAGE(errors[worst] <= bound, name, " of ", x[worst], " and ", y[worst], " gives ",
                found[worst]);
}

}  // namespace

TEST_SUITE_BEGIN("results");

// The bounds are those of the conformance suite, except for the two functions that are written out.
TEST_CASE_TEMPLATE("the maths functions keep their bounds over the whole range", T, float, double) {
#define CHECK_FUNCTION(name, bound, ...)                                                           \
  check_function<T>(                                                                               \
      #name, bound, [](auto x, [[maybe_unused]] auto y) { return weft::name(x __VA_OPT__(, y)); }, \
      [](long double x, [[maybe_unused]] long double y) { return std::name(x __VA_OPT__(, y)); })
  // clang-format off
  CHECK_FUNCTION(exp, 1.5);  CHECK_FUNCTION(log, 1.5);  CHECK_FUNCTION(cbrt, 2);
  CHECK_FUNCTION(exp2, 3);   CHECK_FUNCTION(expm1, 3);  CHECK_FUNCTION(log2, 3);
  CHECK_FUNCTION(log10, 3);  CHECK_FUNCTION(log1p, 2);  CHECK_FUNCTION(sin, 4);
  CHECK_FUNCTION(cos, 4);    CHECK_FUNCTION(tan, 5);    CHECK_FUNCTION(asin, 4);
  CHECK_FUNCTION(acos, 4);   CHECK_FUNCTION(atan, 5);   CHECK_FUNCTION(sinh, 4);
  CHECK_FUNCTION(cosh, 4);   CHECK_FUNCTION(tanh, 5);   CHECK_FUNCTION(asinh, 4);
  CHECK_FUNCTION(acosh, 4);  CHECK_FUNCTION(atanh, 5);  CHECK_FUNCTION(erf, 16);
  CHECK_FUNCTION(erfc, 16);  CHECK_FUNCTION(pow, 16, y);  CHECK_FUNCTION(atan2, 6, y);
  CHECK_FUNCTION(hypot, 4, y);
  // clang-format on
#undef CHECK_FUNCTION
}

// A lane that has had no item has no value, and 0 would win this maximum.
TEST_CASE("a reduction takes each item once, whatever its rows and blocks") {
  constexpr auto both = [](auto a, auto b) {
    return std::array{a[0] + b[0], weft::max(a[1], b[1])};
  };
  const std::int64_t before = counters().kernels_compiled + counters().kernels_loaded;
  for (const auto [planes, rows, columns] :
       std::vector<std::array<std::int64_t, 3>>{{1, 1, 1},
                                                {1, 1, 63},
                                                {2, 3, 5},
                                                {1, 2, 65},
                                                {3, 1000, 7},
                                                {5, 70, 333},
                                                {1, 1, 300'001}}) {
    const std::int64_t n = planes * rows * columns;
    const auto found = parallel_reduce(
        {planes, rows, columns}, both, std::array<std::int64_t, 2>{7, -n - 9},
        [](auto i, auto j, auto k, auto height, auto width) {
          const auto item = (i * height + j) * width + k;
          return std::array{item * item, -item - 2};
        },
        rows, columns);
    CHECK(found[0] == 7 + (n - 1) * n * (2 * n - 1) / 6);
    CHECK(found[1] == -2);
  }
  CHECK(counters().kernels_compiled + counters().kernels_loaded == before + 1);
}

TEST_CASE("a local array outlives a phase, in a group that fills no whole vector") {
  auto found = zeros<int>(21 * 5);
  launch(
      launch_config().size(21 * 5).group_size(21),
      [](auto group, auto to) {
        auto table = local<4>(group, 0);
        for (int k = 0; k < 4; ++k) table[k] = cast<int>(group.index()) * k;
        auto first = per_item(group, 0);
        group.for_items([&](auto item) { first[item] = table[item.lane() % 4]; });
        group.inclusive_scan(first, plus);
        group.for_items([&](auto item) { to[item.index()] = first[item] + table[3]; });
      },
      found);
  std::vector<int> expected;
  for (int group = 0; group < 5; ++group) {
    for (int lane = 0, sum = 0; lane < 21; ++lane)
      expected.push_back((sum += group * (lane % 4)) + 3 * group);
  }
  CHECK(to_host(found) == expected);
}

TEST_SUITE_END();

}  // namespace weft::test
