#include <span>
#include <weft/weft.hpp>

#include "support/support.hpp"

using weft::test::error_of;

TEST_CASE("arrays move, clone and slice") {
  static_assert(!std::is_copy_constructible_v<weft::Array<int>>);
  static_assert(!std::is_convertible_v<const weft::Array<int>&, weft::View<int>>);
  const int numbers[] = {0, 1, 2, 3, 4};
  auto first = weft::to_device(std::span(numbers));
  const auto copy = first.clone();
  auto moved = std::move(first);
  weft::copy(copy.slice(3, 5), moved.slice(0, 4).slice(1, 3));
  CHECK(weft::to_host(moved) == std::vector{0, 3, 4, 3, 4});
  CHECK(weft::to_host(copy) == std::vector{0, 1, 2, 3, 4});
  CHECK(weft::to_host(moved.slice(5, 5)).empty());
  CHECK(weft::to_host(weft::Array<int>().clone()).empty());
}

TEST_CASE("a slice of a view of several dimensions keeps its strides") {
  auto cube = weft::zeros<int>(2 * 3 * 4);
  const auto part = cube.reshape({2, 3, 4}).slice(1, 3, 1).slice(2, 3, 2);
  weft::parallel_for(
      {2, 2, 1}, [](auto p, auto r, auto c, auto v) { v(p, r, c) = 10 * v.size() + 2 * p + r; },
      part);
  std::vector<int> expected(24);
  expected[6] = 40, expected[10] = 41, expected[18] = 42, expected[22] = 43;
  CHECK(weft::to_host(cube) == expected);
}

TEST_CASE("bad sizes are refused with their numbers") {
  auto x = weft::zeros<double>(6);
  const std::size_t none = 0;
  CHECK_CONTAINS(error_of([] { weft::zeros<int>(-3); }), "cannot be negative, but one is -3");
  CHECK_CONTAINS(error_of([&] { weft::zeros<int>(none - 1); }), "18446744073709551615 is above");
  CHECK_CONTAINS(error_of([] { weft::zeros<double>(INT64_MAX / 4); }), "more bytes than 64 bits");
  CHECK_CONTAINS(error_of([] { weft::zeros<double>(INT64_MAX / 16); }), "out of memory");
  CHECK_CONTAINS(error_of([&] { (void)x.slice(4, 7); }), "4 up to 7 is not a part of 0 up to 6");
  CHECK_CONTAINS(error_of([&] { (void)x.reshape({4, 2}); }), "the sizes 6 and 8 must be equal");
  CHECK_CONTAINS(error_of([&] { (void)x.view().extent(1); }), "extent: a view of 1 dimension(s)");
  CHECK_CONTAINS(error_of([&] { (void)x.slice(0, 0).reshape({0, INT64_MAX, 2}); }), "2^63 - 1");
  CHECK_CONTAINS(error_of([&] { weft::copy(std::vector<double>(5), x); }), "the sizes 5 and 6");
  CHECK_CONTAINS(error_of([&] { weft::copy(x.slice(0, 3), x.slice(2, 5)); }), "overlap");
  CHECK_CONTAINS(error_of([] { weft::parallel_for({INT64_MAX, 2}, [](auto, auto) {}); }),
                 "2^63 - 1 items");
}

TEST_CASE("a launch with new values traces, compiles and allocates nothing") {
  auto y = weft::zeros<double>(5000);
  auto total = weft::zeros<double>(1);
  const auto step = [&](int n, double a) {
    weft::parallel_for(n, [](auto i, auto s, auto v) { v[i] += s; }, a, y);
    weft::parallel_reduce_into(total, n, weft::plus, a, [](auto i, auto v) { return v[i]; }, y);
  };
  step(10, 1);
  const weft::Counters before = weft::counters();
  for (int k = 1; k <= 10; ++k) step(500 * k, k);
  const weft::Counters after = weft::counters();
  CHECK(before.kernels_traced > 0);
  CHECK(after.kernels_traced == before.kernels_traced);
  CHECK(after.kernels_compiled + after.kernels_loaded ==
        before.kernels_compiled + before.kernels_loaded);
  CHECK(after.allocations == before.allocations);
  CHECK(after.bytes_to_host == before.bytes_to_host);
  // The initial 10, the first step's 10, and 500 k^2 from step k.
  CHECK(weft::to_host(total)[0] == 20 + 500 * 385);
}
