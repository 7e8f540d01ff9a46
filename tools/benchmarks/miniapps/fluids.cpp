// Stencils with many arrays: a lattice-Boltzmann step, and a MUSCL step for shallow water.

#include "race.hpp"

namespace weft::miniapps {
namespace {

constexpr auto stream_and_collide = [](auto y, auto x, auto omega, auto solid, auto f, auto next) {
  auto in = var(x, std::array<double, 9>());
  auto density = var(x, 0.0), ux = density, uy = density;
  for (int q = 0; q < 9; ++q) {
    in[q] = f(q, y - lattice_y[q], x - lattice_x[q]);
    density += in[q], ux += lattice_x[q] * in[q], uy += lattice_y[q] * in[q];
  }
  ux /= density, uy /= density;
  const auto is_wall = solid(y, x) != 0;
  for (int q = 0; q < 9; ++q) {
    next(q, y, x) = select(is_wall, in[opposite[q]], relaxed(q, in[q], omega, density, ux, uy));
  }
};

constexpr auto minmod(auto a, auto b) {
  return weft::max(0., weft::min(a, b)) + weft::min(0., weft::max(a, b));
}

// The flux from cell (y, x) to the next in direction (dy, dx).
constexpr auto face(auto q, auto y, auto x, int dy, int dx) {
  const auto at = [&](int k, int s) { return q(k, y + s * dy, x + s * dx); };
  const auto left = [&](int k) {
    return at(k, 0) + 0.5 * minmod(at(k, 0) - at(k, -1), at(k, 1) - at(k, 0));
  };
  const auto right = [&](int k) {
    return at(k, 1) - 0.5 * minmod(at(k, 1) - at(k, 0), at(k, 2) - at(k, 1));
  };
  const Water<decltype(left(0))> l{left(0), left(1 + dy), left(2 - dy)},
      r{right(0), right(1 + dy), right(2 - dy)};
  const auto ul = l.across / l.h, ur = r.across / r.h;
  return flux(l, r, ul, ur,
              weft::max(weft::abs(ul) + weft::sqrt(gravity * l.h),
                        weft::abs(ur) + weft::sqrt(gravity * r.h)));
}

constexpr auto shallow_water = [](auto y, auto x, auto rate, auto q, auto next) {
  const auto east = face(q, y, x, 0, 1), west = face(q, y, x - 1, 0, 1);
  const auto north = face(q, y, x, 1, 0), south = face(q, y - 1, x, 1, 0);
  next(0, y, x) = q(0, y, x) - rate * (east.h - west.h + north.h - south.h);
  next(1, y, x) = q(1, y, x) - rate * (east.across - west.across + north.along - south.along);
  next(2, y, x) = q(2, y, x) - rate * (east.along - west.along + north.across - south.across);
};

bool is_in_disc(std::int64_t cell, std::int64_t side, std::int64_t centre_x, std::int64_t radius) {
  return std::hypot(cell % side - centre_x, cell / side - side / 2) < static_cast<double>(radius);
}

void race_lattice(Race& race) {
  const std::int64_t side = race.size(300, 3000), cells = side * side;
  std::vector<double> f = uniform(9 * cells, 0.95, 1.05, 9);
  for (std::int64_t k = 0; k < 9 * cells; ++k) f[k] *= lattice_weight[k / cells];
  std::vector<int> solid(cells);
  for (std::int64_t k = 0; k < cells; ++k) solid[k] = is_in_disc(k, side, side / 3, side / 8);
  std::vector<double> next = f;
  const auto walls = to_device(solid, {side, side});
  const auto from = to_device(f, {9, side, side});
  auto to = from.clone();
  const auto inner = range(1, side - 1);
  race.run(
      "Lattice Boltzmann",
      Sides{[&] { parallel_for({inner, inner}, stream_and_collide, 1.2, walls, from, to); },
            [&] { by_hand::stream_and_collide(side, 1.2, solid.data(), f.data(), next.data()); },
            [&] { race.cuda_on_square("stream_and_collide", int(side), 1.2, walls, from, to); }},
      to, next, 1e-13);
}

void race_dam_break(Race& race) {
  const std::int64_t side = race.size(300, 3000), cells = side * side;
  std::vector<double> q = uniform(3 * cells, -0.01, 0.01, 10);
  for (std::int64_t k = 0; k < cells; ++k) q[k] += is_in_disc(k, side, side / 2, side / 5) ? 2 : 1;
  std::vector<double> next = q;
  const auto from = to_device(q, {3, side, side});
  auto to = from.clone();
  const auto inner = range(2, side - 2);
  race.run("Shallow water",
           Sides{[&] { parallel_for({inner, inner}, shallow_water, 0.02, from, to); },
                 [&] { by_hand::shallow_water(side, 0.02, q.data(), next.data()); },
                 [&] { race.cuda_on_square("shallow_water", int(side), 0.02, gravity, from, to); }},
           to, next, 1e-13);
}

}  // namespace

void race_fluids(Race& race) {
  race_lattice(race);
  race_dam_break(race);
}

}  // namespace weft::miniapps
