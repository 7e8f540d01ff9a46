#include <weft/weft.hpp>

#include "support/support.hpp"

namespace {

struct Lowest {
  double value;
  std::int64_t index;
  WEFT_FIELDS(value, index)
};

}  // namespace

TEST_CASE("a reduction needs no identity") {
  // Euclid's algorithm would divide by zero on a value that stands for "nothing".
  const auto gcd = [](auto a, auto b) {
    auto rest = a % b;
    weft::while_loop([&] { return rest != 0; }, [&] { a = b, b = rest, rest = a % b; });
    return b;
  };
  for (const int n : {0, 1, 2, 255, 257, 5000}) {
    const auto found =
        weft::parallel_reduce(n, gcd, std::int64_t{84}, [](auto i) { return 42 * (2 * i + 1); });
    CHECK(found == (n == 0 ? 84 : 42));
  }
}

TEST_CASE("the lowest value of a box, with its place") {
  const auto lower = [](auto a, auto b) { return weft::select(b.value < a.value, b, a); };
  const Lowest found =
      weft::parallel_reduce({7, 11, 37}, lower, Lowest{1e9, -1}, [](auto p, auto r, auto c) {
        return weft::var(p, std::pair(weft::abs(p - 5) + weft::abs(r - 3) + weft::abs(c - 36) + 0.5,
                                      10000 * p + 100 * r + c));
      });
  CHECK(found.value == 0.5);
  CHECK(found.index == 50336);
}

TEST_CASE("a NaN anywhere is the maximum") {
  for (const int at : {0, 17, 999}) {
    std::vector<float> values(1000, 1);
    values[at] = std::numeric_limits<float>::quiet_NaN();
    CHECK(std::isnan(weft::parallel_reduce(
        1000, weft::maximum, 0.0F, [](auto i, auto x) { return x[i]; }, weft::to_device(values))));
  }
}

TEST_CASE("slow: the sum of 1 over 5e9 items") {
  CHECK(weft::parallel_reduce(5'000'000'000, weft::plus, std::int64_t{0}, [](auto) { return 1; }) ==
        5'000'000'000);
}
