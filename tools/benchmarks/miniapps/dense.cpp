// Small dense algebra: arrays of structs, shared memory and tiles.

#include "race.hpp"

namespace weft::miniapps {
namespace {

void race_inverses(Race& race) {
  const std::int64_t n = race.size(50'000, 3'000'000);
  const std::vector<double> numbers = uniform(9 * n, -1, 1, 11);
  std::vector<Matrix3> a(n), inverses(n);
  for (std::int64_t k = 0; k < 9 * n; ++k) a[k / 9][k % 9] = numbers[k] + (k % 9 % 4 == 0 ? 4 : 0);
  const auto given = to_device(a);
  auto found = zeros<Matrix3>(n);
  race.run("3x3 inverses",
           Sides{[&] {
                   parallel_for(
                       n, [](auto i, auto x, auto y) { y[i] = inverse(x[i]); }, given, found);
                 },
                 [&] { by_hand::invert(n, a.data(), inverses.data()); },
                 [&] { race.cuda("invert", int(n), given, found); }},
           found, inverses, 1e-14);
}

constexpr auto spectral_laplacian = [](auto group, auto derivative, auto metric, auto u, auto w) {
  constexpr std::int64_t n = edge;
  const auto e = group.index(0);
  auto own = shared<element_points>(group, 0.0), ur = shared<element_points>(group, 0.0);
  auto us = shared<element_points>(group, 0.0), ut = shared<element_points>(group, 0.0);
  auto d = shared<n * n>(group, 0.0), transposed = shared<n * n>(group, 0.0);
  group.for_items([&](auto item) {
    const auto k = item.local(0), j = item.local(1), i = item.local(2);
    own[item.lane()] = u(e, item.lane());
    when(k == 0,
         [&] { d[j * n + i] = derivative(j, i), transposed[j * n + i] = derivative(i, j); });
  });
  group.for_items([&](auto item) {
    const auto k = item.local(0), j = item.local(1), i = item.local(2), p = item.lane();
    auto r = var(i, 0.0), s = r, t = r;
    for (int l = 0; l < n; ++l) {
      r += transposed[l * n + i] * own[(k * n + j) * n + l];
      s += d[j * n + l] * own[(k * n + l) * n + i];
      t += d[k * n + l] * own[(l * n + j) * n + i];
    }
    ur[p] = metric(e, 0, p) * r, us[p] = metric(e, 1, p) * s, ut[p] = metric(e, 2, p) * t;
  });
  group.for_items([&](auto item) {
    const auto k = item.local(0), j = item.local(1), i = item.local(2);
    auto sum = var(i, 0.0);
    for (int l = 0; l < n; ++l) {
      sum += d[l * n + i] * ur[(k * n + j) * n + l] + d[l * n + j] * us[(k * n + l) * n + i] +
             d[l * n + k] * ut[(l * n + j) * n + i];
    }
    w(e, item.lane()) = sum;
  });
};

void race_spectral(Race& race) {
  const std::int64_t n = race.size(256, 16'384);
  constexpr std::int64_t points = element_points;
  const auto d = uniform(edge * edge, -1, 1, 12), metric = uniform(3 * points * n, 1, 2, 13);
  const auto u = uniform(points * n, -1, 1, 14);
  std::vector<double> w(points * n);
  const auto derivative = to_device(d, {edge, edge}), given = to_device(u, {n, points});
  const auto metrics = to_device(metric, {n, 3, points});
  auto found = zeros<double>({n, points});
  race.run(
      "Spectral element",
      Sides{[&] {
              launch(launch_config().group_count({n, 1, 1}).group_size({edge, edge, edge}),
                     spectral_laplacian, derivative, metrics, given, found);
            },
            [&] { by_hand::spectral_laplacian(n, d.data(), metric.data(), u.data(), w.data()); },
            [&] {
              race.cuda("spectral_laplacian", launch_config().group_count(n).group_size(points),
                        derivative, metrics, given, found);
            }},
      found, w, 1e-13);
}

constexpr auto multiply_naively = [](auto i, auto j, auto a, auto b, auto c) {
  auto sum = var(i, 0.F);
  for (auto k : range(0, a.extent(1))) sum += a(i, k) * b(k, j);
  c(i, j) = sum;
};

constexpr std::int64_t tile = 16;
constexpr auto multiply_in_tiles = [](auto group, auto a, auto b, auto c) {
  auto left = shared<tile * tile>(group, 0.F), right = shared<tile * tile>(group, 0.F);
  auto sum = per_item(group, 0.F);
  for (auto first : range(0, a.extent(1), tile)) {
    group.for_items([&](auto item) {
      left[item.lane()] = a(item.index(0), first + item.local(1));
      right[item.lane()] = b(first + item.local(0), item.index(1));
    });
    group.for_items([&](auto item) {
      for (int k = 0; k < tile; ++k) {
        sum[item] += left[item.local(0) * tile + k] * right[k * tile + item.local(1)];
      }
    });
  }
  group.for_items([&](auto item) { c(item.index(0), item.index(1)) = sum[item]; });
};

void race_products(Race& race) {
  const std::int64_t n = race.size(240, 2048);
  const auto a = uniform<float>(n * n, -1, 1, 15), b = uniform<float>(n * n, -1, 1, 16);
  std::vector<float> c(n * n);
  const auto left = to_device(a, {n, n}), right = to_device(b, {n, n});
  auto naive = zeros<float>({n, n}), tiled = zeros<float>({n, n});
  const auto hand = [&] { by_hand::multiply(n, a.data(), b.data(), c.data()); };
  race.run("Matrix product, naive",
           Sides{[&] { parallel_for({n, n}, multiply_naively, left, right, naive); }, hand,
                 [&] { race.cuda_on_square("multiply_naively", int(n), left, right, naive); }},
           naive, c, 1e-5);
  race.run("Matrix product, tiled",
           Sides{[&] {
                   launch(launch_config().size({n, n}).group_size({tile, tile}), multiply_in_tiles,
                          left, right, tiled);
                 },
                 hand,
                 [&] {
                   race.cuda("multiply_in_tiles",
                             launch_config().size({n, n}).group_size({tile, tile}), int(n), left,
                             right, tiled);
                 }},
           tiled, c, 1e-5);
}

}  // namespace

void race_dense(Race& race) {
  race_products(race);
  race_inverses(race);
  race_spectral(race);
}

}  // namespace weft::miniapps
