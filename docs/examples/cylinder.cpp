// Lattice-Boltzmann flow past a cylinder at a Reynolds number of 100, which sheds a street of
// vortices. Usage: cylinder [PICTURE.ppm [STEPS]]. It draws the vorticity, and measures how often a
// vortex is shed.

#include <cstdio>

#include "picture.hpp"

namespace {

using weft::range;
using weft::Vec;

constexpr int height = 160, width = 480, diameter = 20;
constexpr float inflow = 0.1F, viscosity = inflow * diameter / 100;

// The nine velocities of the D2Q9 lattice, as (y, x). Number 8 - q is the opposite of q.
constexpr int down(int q) { return q / 3 - 1; }
constexpr int right(int q) { return q % 3 - 1; }
constexpr Vec<float, 2> direction(int q) { return {float(down(q)), float(right(q))}; }
constexpr float weight(int q) { return q == 4 ? 4 / 9.F : q % 2 == 1 ? 1 / 9.F : 1 / 36.F; }

constexpr auto equilibrium(int q, auto density, auto u) {
  const auto along = 3 * dot(direction(q), u);
  return weight(q) * density * (1 + along + along * along / 2 - 1.5F * dot(u, u));
}

// A little off the middle, so that the wake becomes unsteady soon.
constexpr auto is_solid(auto y, auto x) {
  const Vec offset{y - (height / 2.F + 0.3F), x - width / 5.F};
  return dot(offset, offset) < diameter * diameter / 4;
}

constexpr auto stream_and_collide = [](auto y, auto x, auto f, auto next, auto velocity) {
  auto arriving = weft::var(y, std::array<float, 9>());
  auto density = weft::var(y, 0.F);
  auto momentum = weft::var(y, Vec<float, 2>());
  for (int q = 0; q < 9; ++q) {
    arriving[q] = f(q, y - down(q), x - right(q));
    density += arriving[q];
    momentum += arriving[q] * direction(q);
  }
  const auto bounce_back = [&] {
    for (int q = 0; q < 9; ++q) next(q, y, x) = arriving[8 - q];
  };
  if (weft::when(is_solid(y, x), bounce_back)) return;

  const auto u = momentum / density;
  velocity(y, x) = u;
  for (int q = 0; q < 9; ++q) {
    next(q, y, x) =
        arriving[q] + (equilibrium(q, density, u) - arriving[q]) / (3 * viscosity + 0.5F);
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string name = argc > 1 ? argv[1] : "cylinder.ppm";
  const int steps = argc > 2 ? std::stoi(argv[2]) : 20000;

  // The outermost cells keep the free stream. The rest start with a push sideways.
  auto f = weft::uninitialized<float>({9, height, width});
  for (int q = 0; q < 9; ++q) weft::fill(f[q], equilibrium(q, 1.F, Vec{0.F, inflow}));
  auto next = f.clone();
  for (int q = 0; q < 9; ++q) {
    weft::fill(f[q].slice(height / 4, height / 2).slice(1, width / 2, 1),
               equilibrium(q, 1.F, Vec{inflow / 2, inflow}));
  }
  auto velocity = weft::zeros<Vec<float, 2>>({height, width});
  const auto rows = range(1, height - 1), columns = range(1, width - 1);

  std::vector<int> swings;  // The steps at which the flow behind the cylinder turns upwards.
  float before = 0;
  for (int step = 0; step < steps; ++step) {
    weft::parallel_for("stream and collide", {rows, columns}, stream_and_collide, f, next,
                       velocity);
    std::swap(f, next);
    if (step < steps / 2 || step % 20 != 0) continue;
    const int probe = width / 5 + 3 * diameter;
    const float sideways = weft::to_host(velocity[height / 2].slice(probe, probe + 1))[0][0];
    if (std::exchange(before, sideways) < 0 && sideways >= 0) swings.push_back(step);
  }

  auto vorticity = weft::zeros<float>({height, width});
  weft::parallel_for(
      {range(2, height - 2), range(2, width - 2)},
      [](auto y, auto x, auto u, auto curl) {
        curl(y, x) = 40 * (u(y, x + 1)[0] - u(y, x - 1)[0] - u(y + 1, x)[1] + u(y - 1, x)[1]);
      },
      velocity, vorticity);
  write_picture(name, vorticity);

  if (swings.size() < 2) {
    std::printf("%s: too few steps to shed vortices\n", name.c_str());
    return std::isfinite(weft::norm(vorticity)) ? 0 : 1;
  }
  // Experiments give 0.165 in an open stream, and a little more between walls.
  const double period = double(swings.back() - swings.front()) / double(swings.size() - 1);
  const double strouhal = diameter / (inflow * period);
  std::printf("%s: the Strouhal number is %.3f\n", name.c_str(), strouhal);
  return strouhal > 0.155 && strouhal < 0.19 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
