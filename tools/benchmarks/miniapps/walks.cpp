// Loops that take each item another number of passes.

#include "race.hpp"

namespace weft::miniapps {
namespace {

constexpr auto walk_particle = [](auto i, auto depth) {
  auto state = first_state(cast<std::uint64_t>(i));
  const auto uniform = [&] {
    state = next_state(state);
    return (cast<int>(state >> 33) + 0.5) * 0x1p-31;
  };
  auto x = var(i, 0.0), cosine = var(i, 1.0);
  for ([[maybe_unused]] auto flight : forever(i)) {
    x -= cosine * weft::log(uniform());
    if (when((x < 0) | (x > slab_width) | (uniform() < absorbed_share))) break;
    cosine = 2 * uniform() - 1;
  }
  depth[i] = x;
};

constexpr auto escape_time = [](auto row, auto column, auto step, auto times) {
  const auto cx = step * column - 2, cy = step * row - 1.25;
  auto x = var(row, 0.0), y = x;
  auto time = var(row, 0);
  while_loop([&] { return time < max_escape_time && x * x + y * y < 4; },
             [&] {
               const auto next = x * x - y * y + cx;
               y = 2 * x * y + cy;
               x = next;
               ++time;
             });
  times(row, column) = time;
};

}  // namespace

void race_walks(Race& race) {
  const int particles = race.size(100'000, 10'000'000);
  std::vector<double> depth(particles);
  auto depths = zeros<double>(particles);
  race.run("Particle transport",
           Sides{[&] { parallel_for(particles, walk_particle, depths); },
                 [&] { by_hand::transport(particles, depth.data()); },
                 [&] { race.cuda("transport", particles, slab_width, absorbed_share, depths); }},
           depths, depth, 1e-12);

  const std::int64_t n = race.size(300, 4000);
  const double step = 2.5 / static_cast<double>(n);
  std::vector<int> expected(n * n);
  auto times = zeros<int>({n, n});
  race.run(
      "Mandelbrot",
      Sides{[&] { parallel_for({n, n}, escape_time, step, times); },
            [&] { by_hand::escape_times(n, expected.data()); },
            [&] { race.cuda_on_square("escape_times", int(n), step, max_escape_time, times); }},
      times, expected, 0, n * n / 1000);  // Rounding decides a few points on the set's edge.
}

}  // namespace weft::miniapps
