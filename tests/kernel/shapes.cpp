// Arrays of several dimensions, launches over ranges, and numbers from expressions.

#include <numeric>
#include <weft/weft.hpp>

#include "support/refusal.hpp"

namespace shapes {

using weft::range;
using weft::to_host;
using weft::test::error_of;
using Ints = std::vector<int>;

Ints counting(int size) {
  Ints numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST_CASE("six dimensions, with the last as the fastest") {
  auto x = weft::zeros<int>({2, 3, 2, 4, 3, 5});
  weft::parallel_for(
      {2, 3, 2, 4, 3, 5},
      [](auto a, auto b, auto c, auto d, auto e, auto f, auto v) {
        v(a, b, c, d, e, f) = ((((a * 3 + b) * 2 + c) * 4 + d) * 3 + e) * 5 + f;
      },
      x);
  CHECK(to_host(x) == counting(720));
  CHECK(x.extent(3) == 4);
  CHECK(to_host(x[1][2][0][3][1]) == Ints{650, 651, 652, 653, 654});
  CHECK(to_host(x.clone()) == counting(720));
}

TEST_CASE("launches over ranges") {
  auto x = weft::zeros<int>({3, 4});
  weft::parallel_for(
      {range(1, 3), range(-1, 1)}, [](auto r, auto c, auto v) { v(r, c + 2) = 10 * r + c; }, x);
  CHECK(to_host(x) == Ints{0, 0, 0, 0, 0, 9, 10, 0, 0, 19, 20, 0});
  const auto element = [](auto i, auto v) { return v[i]; };
  CHECK(weft::parallel_reduce(range(6, 10), weft::plus, 0, element, x.flat()) == 29);
  CHECK(weft::parallel_reduce("none", range(6, 2), weft::plus, 7, element, x.flat()) == 7);
  CHECK(weft::parallel_reduce(
            {range(1, 3), range(0, 2), range(5, 7), range(2, 5)}, weft::plus, std::int64_t{0},
            [](auto a, auto b, auto c, auto d) { return a * b * c * d; }) == 3 * 11 * 9);
  CHECK_CONTAINS(error_of([&] { weft::parallel_for(range(0, 4, 2), element, x.flat()); }),
                 "a step of 1, not 2");
}

TEST_CASE("slices with gaps are copied, filled and computed with") {
  auto x = weft::to_device(counting(12), {3, 4});
  CHECK(to_host(x.slice(1, 3, 1)) == Ints{1, 2, 5, 6, 9, 10});
  CHECK(to_host(weft::to_device(x.slice(1, 2, 1))) == Ints{1, 5, 9});
  CHECK(weft::sum(2 * x.slice(1, 3, 1)) == 66);
  weft::assign(x.slice(0, 1, 1), -x.slice(3, 4, 1));
  weft::fill(x.slice(3, 4, 1), 0);
  weft::copy(Ints{50, 60, 70}, x.slice(2, 3, 1));
  CHECK(to_host(x) == Ints{-3, 1, 50, 0, -7, 5, 60, 0, -11, 9, 70, 0});
  x.slice(1, 4, 1) += x.slice(0, 3, 1);  // The right side is read first.
  CHECK(to_host(x[0]) == Ints{-3, -2, 51, 50});
  x = weft::full({3, 4}, 2) * x;
  CHECK(to_host(weft::evaluate(x + 1))[2] == 103);
  weft::copy(x.slice(0, 2, 1), x.slice(1, 3, 1));
  CHECK(to_host(x[0]) == Ints{-6, -6, -4, 100});
}

TEST_CASE("shapes that do not fit are refused") {
  auto x = weft::zeros<int>({3, 4}), y = weft::zeros<int>({4, 3});
  CHECK_CONTAINS(error_of([&] { x = y + 1; }), "the shapes 3 x 4 and 4 x 3 must be equal");
  CHECK_CONTAINS(error_of([&] { weft::copy(x, y); }), "the shapes 3 x 4 and 4 x 3");
  CHECK_CONTAINS(error_of([&] { (void)x.slice(0, 2, 1).flat(); }), "gaps");
  CHECK_CONTAINS(error_of([&] { (void)x[3]; }), "not a part of 0 up to 3");
  CHECK_CONTAINS(error_of([] { weft::zeros<int>({1 << 30, 1 << 30, 1 << 30, 2}); }), "2^63");
  CHECK(to_host(weft::zeros<int>({3, 0, 2})).empty());
}

TEST_CASE("max, min, norm and dot") {
  using Floats = std::vector<float>;
  using Z = std::complex<float>;
  const auto x = weft::to_device(Floats{3, -4, 0}), y = weft::to_device(Floats{1, 2, 3});
  CHECK(weft::max(abs(x - y)) == 6);
  CHECK(weft::min(x) == -4);
  CHECK(weft::dot(x, 2 * y) == -10);
  CHECK(to_host(weft::evaluate(weft::max(x, y) * weft::max(x))) == Floats{9, 6, 9});
  for (const float scale : {1.0F, 1e30F, 1e-30F}) {
    CHECK(weft::norm(scale * x) / scale == doctest::Approx(5));
  }
  const auto z = weft::to_device(std::vector<Z>{{0, 3}, {4, 0}});
  CHECK(weft::norm(z) == doctest::Approx(5));
  CHECK(weft::dot(z, z) == Z(25));
  CHECK(std::isnan(weft::max(weft::to_device(Floats{1, NAN, 2}))));
  CHECK_CONTAINS(error_of([&] { weft::max(x.slice(0, 0)); }), "max: there are no elements");
}

}  // namespace shapes
