// Small vectors and matrices, and random numbers.

#include <weft/weft.hpp>

#include "support/support.hpp"

namespace kit {

using weft::Mat;
using weft::to_host;
using weft::Vec;

TEST_CASE("vectors") {
  auto v = weft::to_device(std::vector<Vec<float, 3>>{{1, 2, 3}, {4, 6, 3}, {}, {}});
  weft::parallel_for(
      1,
      [](auto i, auto up, auto p) {
        const auto apart = p[i + 1] - p[i];
        p[2] = cross(p[0], p[1]);
        p[3] = Vec{norm(apart), dot(p[0], p[1]), weft::rsqrt(p[1][0])};
        p[0] += 2 * apart / 4 - up;
        p[1] = -(outer(up, p[1]) * Vec<float, 3>{1, 0, 0});
      },
      Vec<float, 3>{0, 0, 1}, v);
  const std::vector<Vec<float, 3>> found = to_host(v);
  const std::array<float, 3> expected[] = {{2.5, 4, 2}, {0, 0, -4}, {-12, 9, -2}, {5, 25, 0.5}};
  for (int k = 0; k < 12; ++k) {
    CHECK(found[k / 3][k % 3] == doctest::Approx(expected[k / 3][k % 3]));
  }
}

template <int N>
void check_inverse(Mat<float, N, N> a, float expected_determinant) {
  auto product = weft::zeros<Mat<float, N, N>>(1);
  auto found = weft::zeros<float>(1);
  weft::parallel_for(
      1,
      [](auto i, auto m, auto unit, auto out) {
        unit[i] = m * inverse(m);
        out[i] = determinant(transpose(m));
      },
      a, product, found);
  CHECK(to_host(found)[0] == doctest::Approx(expected_determinant));
  CHECK(determinant(a) == doctest::Approx(expected_determinant));
  const Mat<float, N, N> unit = to_host(product)[0];
  for (int k = 0; k < N * N; ++k) CHECK(unit(k / N, k % N) == doctest::Approx(k / N == k % N));
}

TEST_CASE("matrices") {
  check_inverse<2>({1, 2, 3, 4}, -2);
  check_inverse<3>({2, 0, 1, 1, 3, 2, 1, 1, 4}, 18);
  check_inverse<4>({0, 2, 0, 1, 3, 1, 0, 0, 0, 0, 0, 5, 1, 0, 4, 0}, 120);
  CHECK(determinant(Mat<float, 4, 4>{}) == 0);
}

TEST_CASE("Philox gives the known answers that its authors publish with Random123") {
  using Words = std::array<std::uint32_t, 4>;
  constexpr std::uint32_t ones = 0xffffffff;
  auto words = weft::to_device(std::vector<Words>{
      {}, {ones, ones, ones, ones}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}});
  const std::vector<std::array<std::uint32_t, 2>> keys{{}, {ones, ones}, {0xa4093822, 0x299f31d0}};
  weft::parallel_for(
      3, [](auto i, auto x, auto key) { x[i] = weft::philox(x[i], key[i]); }, words,
      weft::to_device(keys));
  CHECK(to_host(words) == std::vector<Words>{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                             {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                             {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}});
  weft::Random first(0, 0);
  CHECK(first.bits() == 0xe169c58d6627e8d5);
  CHECK(first.bits() == 0x9b00dbd8bc57ac4c);
}

TEST_CASE("a device draws the host's numbers, to the bit") {
  if (!weft::default_device().fp64()) {
    MESSAGE("skipped: this device has no double");
    return;
  }
  constexpr int streams = 2000;
  constexpr auto draw = [](auto seed, auto i) {
    weft::Random random(seed, i);
    for ([[maybe_unused]] auto k : weft::range(0, i % 3)) random.bits();
    return std::array{random.uniform(), random.normal(), random.normal(),
                      weft::cast<double>(random.template uniform<float>())};
  };
  auto found = weft::zeros<std::array<double, 4>>(streams);
  weft::parallel_for(
      streams, [](auto i, auto f, auto seed, auto out) { out[i] = f(seed, i); }, draw, 42, found);
  std::vector<std::array<double, 4>> expected;
  for (int i = 0; i < streams; ++i) expected.push_back(draw(42, i));
  CHECK(to_host(found) == expected);
}

TEST_CASE_TEMPLATE("a normal number is Box and Muller's of two uniform ones", T, float, double) {
  weft::Random normals(7, 1), uniforms(7, 1);
  constexpr int count = 100'000;
  double worst = 0, mean = 0, variance = 0;
  for (int k = 0; k < count; ++k) {
    const double x = normals.template normal<T>();
    const double u = uniforms.template uniform<T>(), v = uniforms.template uniform<T>();
    const double exact = std::sqrt(-2 * std::log(u)) * std::sin((v - 0.5) * std::numbers::pi);
    worst = std::max(worst, std::abs(x / exact - 1));
    mean += x / count, variance += x * x / count;
  }
  CHECK(worst < 8 * std::numeric_limits<T>::epsilon());
  CHECK(std::abs(mean) < 0.013);  // Four standard errors.
  CHECK(std::abs(variance - 1) < 0.018);
}

}  // namespace kit
