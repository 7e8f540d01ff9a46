// Exits, chains of conditions and long loops. Each body also runs on plain numbers, where `when`
// and `range` are C++'s own `if` and `for`, and that gives the expected values.

#include <weft/weft.hpp>

#include "support/refusal.hpp"

namespace exits {

using weft::range;
using weft::when;
using weft::test::error_of;

constexpr int items = 300;

template <class Body>
void check_body(Body body) {
  auto found = weft::zeros<std::int64_t>(items);
  weft::parallel_for(items, [](auto i, auto f, auto y) { f(i, y[i]); }, body, found);
  std::vector<std::int64_t> expected(items);
  for (std::int64_t i = 0; i < items; ++i) body(i, expected[i]);
  CHECK(weft::to_host(found) == expected);
}

constexpr void add_until_seven(auto i, auto& y) {
  for (auto j : range(0, i % 5)) {
    for (auto k : range(0, i % 4)) {
      if (when(j * k + i % 3 == 4)) return;
      if (when(k > j)) break;
      y += 1;
    }
    y *= 3;
  }
  y += 1000;
}

TEST_CASE("return leaves the kernel, or the helper in which it stands") {
  check_body([](auto i, auto& y) {
    if (when(i % 7 == 0)) return;
    const auto twice = 2 * i;
    if (when(i % 5 == 0, [&] { y = -twice; })) return;
    y = twice;
  });
  check_body([](auto i, auto& y) {
    add_until_seven(i, y);
    y = 2 * y + 1;
    add_until_seven(i / 2, y);
  });
}

TEST_CASE("break and continue, in any order") {
  check_body([](auto i, auto& y) {
    for (auto k : range(0, i)) {
      if (when(k > 40)) break;
      const auto mixed = k * i % 11;
      if (when(mixed == 3)) continue;
      if (when(mixed == 7 && k > 9, [&] { y = -y; })) break;
      y += mixed;
      if (when(y > 150)) break;
      when(mixed > 5, [&] {
        if (when(k % 2 == 0)) return;
        y += 2;
      });
    }
    y += 1000;
  });
}

TEST_CASE("exits from a plain loop, also inside one on values") {
  check_body([](auto i, auto& y) {
    for (auto j : range(0, i % 3)) {
      for (int k = 1; k < 6; ++k) {
        if (when((i + j) % k == 1)) continue;
        const auto term = k * i;
        if (when(term % 13 == 0)) break;
        y += term;
      }
      y *= 2;
    }
  });
}

TEST_CASE("a loop that only an exit ends") {
  auto steps = weft::zeros<int>(28);
  weft::parallel_for(
      range(1, 28),
      [](auto n, auto out) {
        auto x = n;
        for (auto pass : weft::forever(n)) {
          if (when(x == 1, [&] { out[n] = pass; })) break;
          x = weft::select(x % 2 == 0, x / 2, 3 * x + 1);
        }
      },
      steps);
  const std::vector<int> collatz = weft::to_host(steps);
  CHECK(std::vector{collatz[1], collatz[6], collatz[7], collatz[27]} == std::vector{0, 8, 16, 111});
}

TEST_CASE("a chain takes its first true branch") {
  check_body([](auto i, auto& y) {
    y = i % 10;
    when(i % 2 == 0, [&] { y += 10; })
        .else_when(i % 3 == 0, [&] { y += 20; })
        .else_when([&] { return y > 5; }, [&] { y = 0; })
        .else_when(false, [&] { y = 1; })
        .otherwise([&] { y += 40; });
    when(false, [&] { y = 0; }).else_when(i > 100, [&] { y = -y; });
  });
}

TEST_CASE("a group leaves as a whole, and an item leaves its phase") {
  auto sums = weft::zeros<int>(4);
  weft::launch(
      weft::launch_config().group_count(4).group_size(32),
      [](auto group, auto out) {
        if (when(group.index() == 1)) return;
        auto own = weft::per_item(group, 0);
        for (auto pass : range(0, group.count())) {
          if (when(pass > group.index())) break;
          group.for_items([&](auto item) {
            if (when(item.lane() >= 10)) return;
            own[item] += 1;
          });
        }
        const auto total = group.reduce(own, weft::plus);
        group.single([&] { out[group.index()] = total; });
      },
      sums);
  CHECK(weft::to_host(sums) == std::vector{10, 0, 30, 40});
}

TEST_CASE("a range with large plain bounds is one loop") {
  check_body([](auto i, auto& y) {
    int odd = 1;
    for (const int k : range(-7, 30000)) {
      if (when(k > 90 * i)) break;
      y += (i ^ k) + k * k % 17;
    }
    for (const int k : range(40000, 0, -3)) y += i * (odd += 2) % 5 + k;
  });
  check_body([](auto i, auto& y) {
    for (const int j : range(0, 100)) {
      for (const int k : range(0, 300)) {
        if (when((i + k) % 3 == 0)) continue;
        y += weft::cast<int>(weft::cast<float>(i % 4) * (float(j) + 0.5F)) + k;
      }
    }
  });
  check_body([](auto i, auto& y) {
    for (const int j : range(0, 65)) {
      for (const int k : range(0, 66)) {
        for (const int m : range(0, 67)) y += i * j + k - m;
      }
    }
  });
  // Passes that differ in more than numbers are unrolled.
  check_body([](auto i, auto& y) {
    for (const int k : range(0, 100)) k % 7 == 0 ? y ^= i : y += k;
  });
}

TEST_CASE("only the probe cuts a long range short") {
  constexpr int sum = [] {
    int total = 0;
    for (const int k : range(0, 2000)) total += k;
    return total;
  }();
  CHECK(sum == 1999 * 1000);
}

template <class Kernel>
std::string refusal(Kernel kernel) {
  return error_of([&] { weft::parallel_for(8, kernel, weft::zeros<int>(1000)); });
}

TEST_CASE("what is no exit is refused") {
  const std::string cure = "may only `break`, `continue` or `return`";
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   if (when(i > 3)) y[i] = 1;
                 }),
                 cure);
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   if (when(i > 3)) {
                     y[i] = 1;
                     return;
                   }
                   y[i] = 2 * i;
                 }),
                 cure);
  const auto counts_passes = [](auto i, auto y) {
    int kept = 0;
    for (int k = 0; k < 4; ++k) {
      if (when(i == k)) continue;
      y[4 * i + kept++] = k;
    }
  };
  CHECK_CONTAINS(refusal(counts_passes), cure);
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   int kept = 0;
                   for (const int k : range(0, 100)) {
                     if (when(i == k)) continue;
                     y[100 * i + kept++] = k;
                   }
                 }),
                 cure);
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   for (auto k : range(0, i)) y[i] += k++;
                 }),
                 "assigns to the variable of a weft::range");
  CHECK_CONTAINS(refusal([](auto i, auto y) {
                   when(i > 3, [&] { y[i] = 1; }).else_when(y[i] > 0, [&] { y[i] = 2; });
                 }),
                 "make it a lambda");
}

}  // namespace exits
