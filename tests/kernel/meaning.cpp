// What the hazard table allows must mean on every device what it means in plain C++.

#include <complex>
#include <weft/weft.hpp>

#include "support/support.hpp"

namespace {

using weft::range;
using weft::when;

// Runs a kernel that fills one row for each item, and compares with a plain function.
template <class T, std::size_t N, class Kernel, class Reference>
void check_rows(int items, Kernel kernel, Reference reference) {
  auto out = weft::zeros<T>(items * N);
  weft::parallel_for(items, kernel, out.reshape({items, N}));
  const std::vector<T> found = weft::to_host(out);
  for (int i = 0; i < items; ++i) {
    const std::array<T, N> expected = reference(i);
    for (std::size_t k = 0; k < N; ++k) {
      CAPTURE(i);
      CAPTURE(k);
      if constexpr (std::is_integral_v<T>) {
        CHECK(found[i * N + k] == expected[k]);
      } else {
        CHECK(std::abs(found[i * N + k] - expected[k]) <= 1e-14 * std::abs(expected[k]));
      }
    }
  }
}

constexpr auto twice(auto x) { return x + x; }
constexpr void bump(auto& x) { ++x; }

struct Body {
  std::array<float, 2> position;
  double mass;
  std::uint8_t kind;
  WEFT_FIELDS(position, mass, kind)
};

struct Scene {
  std::vector<Body> bodies;
  std::vector<bool> moving;
  Body step;
  WEFT_FIELDS(bodies, moving, step)
};

}  // namespace

TEST_CASE("variables, elements and the order of evaluation") {
  check_rows<std::int64_t, 12>(
      6,
      [](auto i, auto y) {
        y(i, 0) = 5;
        const auto before = y(i, 0);
        y(i, 1) = y(i, 0) = 7;
        y(i, 2) = before;
        y(i, 3) = y(i, 2);
        auto a = twice(i);
        auto b = a;  // A variable of its own.
        bump(b);
        y(i, 4) = a++;
        y(i, 5) = a * b;

        auto last = i + 1;
        for (auto k : range(0, last)) {
          last += 1;  // The bound was read on entry.
          auto copy = k;
          copy += 10;
          y(i, 6) += copy;
        }
        auto even = i % 2 == 0;
        when(even, [&] { even = false, y(i, 7) += 1; }).otherwise([&] { y(i, 7) += 10; });
        for (auto k : range(i, -1, -2)) y(i, 8) = 10 * y(i, 8) + k;
        for (auto k : range(0, 4, i - 7)) y(i, 8) = k;
        for (const int k : range(1, 4)) y(i, 9) += k * i;
        y(i, 10) = i;
        weft::swap(y(i, 10), y(i, 11));
      },
      [](std::int64_t i) {
        std::int64_t digits = 0;
        for (std::int64_t k = i; k >= 0; k -= 2) digits = 10 * digits + k;
        return std::array<std::int64_t, 12>{7,
                                            7,
                                            5,
                                            5,
                                            2 * i,
                                            (2 * i + 1) * (2 * i + 1),
                                            i * (i + 1) / 2 + 10 * (i + 1),
                                            i % 2 == 0 ? 1 : 10,
                                            digits,
                                            6 * i,
                                            0,
                                            i};
      });
}

TEST_CASE("lambdas are lazy, and harmless right operands are allowed") {
  check_rows<int, 7>(
      4,
      [](auto i, auto y) {
        const auto counted = [&] { return ++y(i, 0) > 0; };
        y(i, 1) = i > 0 && counted;
        y(i, 2) = i > 1 || counted;
        y(i, 3) = weft::select(i == 0, -1, [&] { return 12 / weft::cast<int>(i); });
        const auto inside = i < 3;
        const auto read = y(i, 3);
        y(i, 4) = inside && read > 0 && i % 2 == 0;
        const bool yes = true;
        y(i, 5) = (inside && yes) || (!yes && i > 0);
        y(i, 6) = !i;
      },
      [](int i) {
        return std::array<int, 7>{
            (i > 0) + (i <= 1), i > 0, 1, i == 0 ? -1 : 12 / i, i == 2, i < 3, i == 0};
      });
}

TEST_CASE("numbers convert as in C++") {
  using Int = weft::Value<int, weft::detail::Native>;
  using Byte = weft::Value<std::uint8_t, weft::detail::Native>;
  using Float = weft::Value<float, weft::detail::Native>;
  static_assert(std::is_same_v<weft::scalar_t<decltype(Byte() + Byte())>, int>);
  static_assert(std::is_same_v<weft::scalar_t<decltype(Int() * 1U)>, unsigned>);
  static_assert(std::is_same_v<weft::scalar_t<decltype(Float() * 2)>, float>);
  static_assert(std::is_same_v<weft::scalar_t<decltype(Float() * 2.0)>, double>);
  static_assert(std::is_same_v<weft::scalar_t<decltype(weft::sqrt(Int()))>, double>);
  static_assert(std::numeric_limits<Float>::digits == 24);

  check_rows<std::int64_t, 8>(
      3,
      [](auto i, auto y) {
        auto byte = weft::var(i, std::uint8_t{254});
        byte += i;
        y(i, 0) = byte;
        auto whole = weft::var(i, 7);
        whole *= 1.5;
        y(i, 1) = whole;
        y(i, 2) = weft::cast<int>(i) - 1 < 1U;
        y(i, 3) = (i - 8) / 3;
        y(i, 4) = (i - 8) % 3;
        y(i, 5) = weft::numeric_limits<decltype(y)>::lowest() + i;
        y(i, 6) = abs(i - 1) + weft::clamp(i, 1, 1);
        y(i, 7) = weft::countr_zero(4 * i);
      },
      [](std::int64_t i) {
        return std::array<std::int64_t, 8>{(254 + i) % 256,
                                           10,
                                           i == 1,
                                           (i - 8) / 3,
                                           (i - 8) % 3,
                                           INT64_MIN + i,
                                           std::abs(i - 1) + 1,
                                           i == 0 ? 64 : i + 1};
      });
}

TEST_CASE("complex values agree with std::complex") {
  using Z = std::complex<double>;
  check_rows<Z, 8>(
      4,
      [](auto i, auto y) {
        const auto z = weft::make_complex(1.5 - i, i % 2 * 3 - 2.0);
        y(i, 0) = z * z - 2 * conj(z) + Z(0, 1);
        y(i, 1) = (z * 1e300) / Z(3e300, -4e300);
        y(i, 2) = 1 / z;
        y(i, 3) = sqrt(z);
        y(i, 4) = exp(z);
        y(i, 5) = log(z);
        y(i, 6) = abs(z) + norm(z);
        y(i, 7) = weft::select(z == Z(1.5, -2), -z, 4.0);
        y(i, 7) *= z;
      },
      [](int i) {
        const Z z(1.5 - i, i % 2 * 3 - 2);
        return std::array<Z, 8>{z * z - 2.0 * conj(z) + Z(0, 1),
                                z / Z(3, -4),
                                1.0 / z,
                                sqrt(z),
                                exp(z),
                                log(z),
                                abs(z) + norm(z),
                                (i == 0 ? -z : 4.0) * z};
      });
}

TEST_CASE("a struct moves in one call and passes as one argument") {
  const Scene host{
      {{{1, 2}, 3, 4}, {{5, 6}, 7, 8}, {{9, 10}, 11, 12}}, {true, false, true}, {{0.5F, -1}, 2, 1}};
  weft::OnDevice<Scene> scene = weft::to_device(host);
  weft::parallel_for(
      3,
      [](auto i, auto s) {
        auto body = weft::var(s.bodies[i]);
        const auto [x, y] = s.bodies[i].position;
        body.position = {y + s.step.position[0], x + s.step.position[1]};
        body.mass *= s.step.mass;
        when(s.moving[i], [&] { s.bodies[i] = body; });
        s.bodies[i].kind += s.step.kind;
        s.bodies[i].position[1] *= 10;
        s.moving[i] = !s.moving[i];
      },
      scene);
  const auto back = weft::to_host(scene);
  CHECK(back.moving == std::vector{false, true, false});
  const Body expected[] = {{{2.5F, 0}, 6, 5}, {{5, 60}, 7, 9}, {{10.5F, 80}, 22, 13}};
  for (int i = 0; i < 3; ++i) {
    CHECK(back.bodies[i].position == expected[i].position);
    CHECK(back.bodies[i].mass == expected[i].mass);
    CHECK(back.bodies[i].kind == expected[i].kind);
  }
}

TEST_CASE("a scalar argument is fresh for each item, and arrays may alias") {
  auto y = weft::to_device(std::vector<int>(100, 1));
  weft::parallel_for(
      100,
      [](auto i, auto&& step, auto a, auto b) {
        step += 1;
        a[i] += step;
        b[i] *= 10;
        a[i] += b[i];
      },
      2, y, y);
  CHECK(weft::to_host(y) == std::vector<int>(100, 80));
}

TEST_CASE("a group's own load comes before the stores of the next phase") {
  auto y = weft::to_device(std::vector<int>(128, 1));
  weft::launch(
      weft::launch_config().group_count(2).group_size(64),
      [](auto group, auto data, auto rounds) {
        for ([[maybe_unused]] auto round : range(0, rounds)) {
          const auto first = data[group.index() * 64];
          group.for_items([&](auto item) { data[item.index()] += first; });
        }
      },
      y, 3);
  CHECK(weft::to_host(y) == std::vector<int>(128, 8));
}

TEST_CASE("a kernel uses the constexpr variables of its function without a capture") {
  [[maybe_unused]] constexpr int two = 2;  // g++ 12 misses a use in a generic lambda.
  check_rows<int, 3>(
      3,
      [](auto i, auto y) {
        auto sum = weft::var(i, two);
        for (auto k : range(two, i * two, two)) sum += weft::max(k, two) + two;
        y(i, 0) = two;
        y(i, 1) = weft::select(two < i + 1, sum, weft::local<1>(i, two)[0]);
        y(i, two) = weft::pow(two, i) + 0.5;
      },
      [](int i) { return std::array<int, 3>{2, i == 2 ? 6 : 2, 1 << i}; });
}

TEST_CASE("operands are read at one time, and have one size, in both modes") {
  const auto kernel = [](auto i, auto y) {
    const auto next = [](auto& state) { return state = 3 * state + 1; };
    auto state = i;
    y[i] = 1000 * next(state) + state + 1'000'000 * static_cast<int>(sizeof(state));
  };
  // C++ leaves the order open, so the machine code is the reference.
  auto native = weft::zeros<std::int64_t>(weft::device("cpu"), 4);
  auto here = weft::zeros<std::int64_t>(4);
  weft::parallel_for({4}, kernel, native);
  weft::parallel_for({4}, kernel, here);
  CHECK(weft::to_host(here) == weft::to_host(native));
  CHECK(weft::to_host(here)[1] / 1000 == 8004);
}

TEST_CASE("select on structs converts as on their members, and std's names do not intrude") {
  const auto [sum, count] = weft::parallel_reduce(
      {4}, weft::plus, std::pair(0.0, std::int64_t{0}),
      [](auto i, auto x, auto low, auto high) {
        using std::clamp;
        return weft::select(x[i] < 0, std::pair{0, 0},
                            std::pair{clamp(weft::var(x[i]), low, high), i});
      },
      weft::to_device(std::vector{1.5, 2.5, -1.0, 9.0}), 0.0, 4.25);
  CHECK(sum == 8.25);
  CHECK(count == 4);
}

TEST_CASE("a load in a collective's operator comes before the stores of the next phase") {
  auto x = weft::to_device(std::vector{3, 9, 4, 1, 8, 2, 7, 5});
  weft::launch(
      weft::launch_config().group_count({1}).group_size({32}),
      [](auto group, auto data) {
        auto best = weft::per_item(group, 0);
        group.for_items([&](auto item) { best[item] = item.lane() % 8; });
        group.reduce_lanes(
            best, [&](auto a, auto b) { return weft::select(data[a] > data[b], a, b); }, 4);
        group.for_items(
            [&](auto item) { when(item.lane() < 8, [&] { data[item.lane()] = best[item]; }); });
      },
      x);
  CHECK(weft::to_host(x) == std::vector{1, 1, 1, 1, 4, 4, 4, 4});
}

TEST_CASE("an unsigned range ends where a step down would wrap around") {
  check_rows<std::uint32_t, 2>(
      12,
      [](auto i, auto out) {
        const auto first = weft::cast<std::uint32_t>(i);
        for (auto k : range(first, 0U, -3)) out(i, 0) += k;
        for (auto k : range(first, 1U, -2 - weft::cast<int>(i) % 3)) out(i, 1) += k;
      },
      [](int i) {
        std::array<std::uint32_t, 2> sums{};
        for (int k = i; k > 0; k -= 3) sums[0] += k;
        for (int k = i; k > 1; k -= 2 + i % 3) sums[1] += k;
        return sums;
      });
  std::vector<std::size_t> plain;
  for (const std::size_t k : range(std::size_t{5}, 0, -2)) plain.push_back(k);
  CHECK(plain == std::vector<std::size_t>{5, 3, 1});
}
