// Ordinary C++ in kernels. Expected values come from the same code on plain numbers.

#include <numeric>
#include <weft/weft.hpp>

#include "support/refusal.hpp"

namespace forms {

using weft::parallel_for;
using weft::to_device;
using weft::to_host;
using Floats = std::vector<float>;

template <class T>
constexpr T average(T a, T b) {
  a += b;
  return a / 2;
}

template <class T>
struct Point {
  constexpr Point() = default;
  constexpr Point(T across, T up) : x(across), y(up) {}
  [[nodiscard]] constexpr T squared() const { return x * x + y * y; }
  constexpr Point& operator+=(const Point& other) {
    x += other.x, y += other.y;
    return *this;
  }
  friend constexpr Point operator*(T factor, const Point& p) {
    return {factor * p.x, factor * p.y};
  }

  T x{}, y{};
  WEFT_FIELDS(x, y)
};

template <class T>
constexpr Point<T> operator-(const Point<T>& a, const Point<T>& b) {
  return {a.x - b.x, a.y - b.y};
}

enum class Phase : std::uint8_t { solid, liquid, gas };

struct Cell {
  Phase phase;
  int hits;
  float mass;
  WEFT_FIELDS(phase, hits, mass)
};

struct Shuffled {
  int first;
  float second;
  WEFT_FIELDS(second, first)
};

TEST_CASE("an element and a value have one type") {
  auto x = to_device(Floats{2, 6});
  parallel_for(2, [](auto i, auto v) { v[i] += average(v[i], 2 * v[i]); }, x);
  CHECK(to_host(x) == Floats{5, 15});
}

TEST_CASE("an element is a reference, and its copy is a variable") {
  auto x = to_device(Floats{1, 0, 0});
  auto cells = to_device(std::vector<Cell>{{Phase::gas, 1, 2}});
  parallel_for(
      1,
      [](auto i, auto v, auto c) {
        auto copy = v[i];
        auto& same = v[i];
        const auto& cell = c[i];
        auto own = c[i];
        copy += 10, same += 100, own.mass = 50;
        c[i].mass = 7;
        v[1] = copy;
        v[2] = cell.mass + own.mass;
      },
      x, cells);
  CHECK(to_host(x) == Floats{101, 11, 57});
}

TEST_CASE("a user's template keeps its operators and member functions") {
  auto points = to_device(std::vector<Point<float>>{{1, 2}, {4, 6}, {9, 9}, {0, 0}});
  auto squares = weft::zeros<float>(1);
  parallel_for(
      1,
      [](auto i, auto shift, auto p, auto out) {
        const auto apart = p[i + 1] - p[i];
        out[i] = apart.squared();
        p[i] += 2.0F * apart;
        p[1] = Point(out[i], shift.y);
        p[2] = Point<float>(3, 4);
        p[3] = weft::select(i == 0, shift, apart);
      },
      Point<float>(-1, -2), points, squares);
  Floats found;
  for (const Point<float>& p : to_host(points)) found.insert(found.end(), {p.x, p.y});
  CHECK(found == Floats{7, 10, 25, -2, 3, 4, -1, -2});
  const auto total = weft::parallel_reduce(
      4, [](auto a, auto b) { return a += b; }, Point<float>(), [](auto i, auto p) { return p[i]; },
      points);
  CHECK(total.x == 34);
}

TEST_CASE("structs are built in a kernel, and enums are numbers") {
  auto cells = weft::zeros<Cell>(3);
  auto phases = weft::zeros<Phase>(3);
  parallel_for(
      1,
      [](auto i, auto wanted, auto c, auto out) {
        c[0] = weft::make<Cell>(wanted, i + 4, 0.5F);
        c[1] = {Phase::solid, c[0].hits + 1, 1.5F};
        c[2] = Cell{Phase::gas, 6, 2.5F};
        for (int k = 0; k < 3; ++k) {
          out[k] = weft::select(c[k].phase == Phase::liquid, Phase::gas, c[k].phase);
        }
      },
      Phase::liquid, cells, phases);
  const std::vector<Cell> found = to_host(cells);
  for (int k = 0; k < 3; ++k) CHECK((found[k].hits == 4 + k && found[k].mass == float(k) + 0.5F));
  CHECK(to_host(phases) == std::vector{Phase::gas, Phase::solid, Phase::gas});
}

TEST_CASE("a constant table takes a value as its index") {
  static constexpr int primes[] = {2, 3, 5, 7};
  static constexpr std::array<weft::Vec<float, 2>, 2> steps{{{1, -1}, {0.5, 4}}};
  auto x = weft::zeros<float>(300);
  parallel_for(
      "tables", 300,
      [](auto i, auto v) {
        constexpr std::array<std::uint8_t, 3> local{10, 20, 30};
        v[i] = weft::lookup(primes, i % 4) * weft::lookup(steps, i % 2)[1] +
               weft::lookup(local, i % 3) + weft::lookup(primes, 3 - i % 4);
      },
      x);
  Floats expected;
  for (int i = 0; i < 300; ++i) {
    expected.push_back(float(primes[i % 4]) * steps[i % 2][1] +
                       float(10 + i % 3 * 10 + primes[3 - i % 4]));
  }
  CHECK(to_host(x) == expected);
}

TEST_CASE("atomics take any element") {
  auto counts = weft::zeros<int>({2, 3});
  auto cells = weft::zeros<Cell>(2);
  auto shuffled = weft::zeros<Shuffled>(1);
  parallel_for(
      6000,
      [](auto i, auto grid, auto c, auto s) {
        weft::atomic_add(grid(i % 2, i % 3), 1);
        weft::atomic_add(c[i % 2].mass, 0.5F);
        weft::atomic_max(c[i % 2].hits, i);
        weft::atomic_add(s[0].first, 2);
      },
      counts, cells, shuffled);
  CHECK(to_host(counts) == std::vector<int>(6, 1000));
  CHECK(to_host(cells)[0].mass == 1500);
  CHECK(to_host(cells)[0].hits == 5998);
  CHECK(to_host(shuffled)[0].first == 12000);
  const auto on_a_copy = [](auto i, auto grid) {
    auto copy = grid(i, i);
    weft::atomic_add(copy, 1);
  };
  CHECK_CONTAINS(weft::test::error_of([&] { parallel_for(1, on_a_copy, counts); }), "not a copy");
}

TEST_CASE("functions of a complex number agree with the standard's") {
  using Z = std::complex<float>;
  const std::vector<Z> given{{0.5, -1}, {-2, 0.25}, {3, 4}, {0, 0}};
  constexpr auto functions = [](auto z) {
    return std::array{sin(z),  cos(z),       tan(z),       sinh(z),         cosh(z),
                      tanh(z), pow(z, 2.5F), pow(2.0F, z), pow(z + 1.0F, z)};
  };
  auto found = weft::zeros<std::array<Z, 9>>(4);
  parallel_for(
      4, [](auto i, auto f, auto z, auto out) { out[i] = f(z[i]); }, functions, to_device(given),
      found);
  for (int i = 0; const auto& values : to_host(found)) {
    const auto expected = functions(given[i++]);
    for (int k = 0; k < 9; ++k) CHECK(abs(values[k] - expected[k]) <= 1e-5F * abs(expected[k]));
  }
}

TEST_CASE("the powers of a complex zero") {
  using Z = std::complex<float>;
  auto powers = weft::to_device(std::vector<Z>{0, {2, -3}, -1, {0, 1}});
  parallel_for(4, [](auto i, auto zero, auto w) { w[i] = pow(zero, w[i]); }, Z(), powers);
  const std::vector<Z> found = to_host(powers);
  CHECK(found[0] == Z(1));
  CHECK(found[1] == Z(0));
  CHECK_FALSE(std::isfinite(std::abs(found[2])));
  CHECK_FALSE(std::isfinite(std::abs(found[3])));
}

}  // namespace forms
