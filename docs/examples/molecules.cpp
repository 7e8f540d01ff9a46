// Molecular dynamics: a square crystal of Lennard-Jones atoms in a periodic box collapses into
// droplets. Usage: molecules [PICTURE.ppm [STEPS]]. It draws the atoms, red where they are tightly
// bound, and checks that the energy is conserved.

#include <cstdio>

#include "picture.hpp"

namespace {

using weft::range;
using weft::when;
using Point = weft::Vec<float, 2>;

constexpr int per_edge = 40, atoms = per_edge * per_edge;
constexpr float box = 1.5F * per_edge, cutoff = 2.5F, dt = 0.004F;
constexpr int cells = int(box / cutoff), room = 32;  // Neighbours lie in the nine nearest cells.

struct Atom {
  Point position, velocity, force;
  float potential;
  WEFT_FIELDS(position, velocity, force, potential)
};

constexpr auto cell_of(auto coordinate) {
  return weft::min(weft::cast<int>(coordinate * (cells / box)), cells - 1);
}

constexpr auto pair_potential(auto squared) {
  const auto r6 = 1 / (squared * squared * squared);
  return 4 * r6 * (r6 - 1);
}

// The first half of a step of Verlet's method. Each atom then enters its cell's list.
constexpr auto drift = [](auto i, auto all, auto counts, auto members) {
  auto& atom = all[i];
  atom.velocity += dt / 2 * atom.force;
  atom.position += dt * atom.velocity;
  for (auto& x : atom.position.elements) x -= box * weft::floor(x / box);
  const auto row = cell_of(atom.position[0]), column = cell_of(atom.position[1]);
  const auto place = weft::atomic_add(counts(row, column), 1);
  when(place < room, [&] { members(row, column, place) = i; });
};

constexpr auto kick = [](auto i, auto all, auto counts, auto members) {
  const auto own = all[i].position;
  auto force = weft::var(i, Point());
  auto potential = weft::var(i, 0.F);
  for (int near = 0; near < 9; ++near) {
    const auto row = (cell_of(own[0]) + near / 3 - 1 + cells) % cells;
    const auto column = (cell_of(own[1]) + near % 3 - 1 + cells) % cells;
    for (auto k : range(0, weft::min(counts(row, column), room))) {
      const auto j = members(row, column, k);
      auto d = own - all[j].position;
      for (auto& x : d.elements) x -= box * weft::rint(x / box);
      const auto squared = dot(d, d);
      if (when(j == i || squared > cutoff * cutoff)) continue;
      const auto r6 = 1 / (squared * squared * squared);
      force += 48 * r6 * (r6 - 0.5F) / squared * d;
      potential += (pair_potential(squared) - pair_potential(cutoff * cutoff)) / 2;
    }
  }
  all[i].force = force;
  all[i].potential = potential;
  all[i].velocity += dt / 2 * force;
};

constexpr int pixels = 600;
constexpr auto draw = [](auto i, auto dy, auto dx, auto all, auto picture) {
  if (when(dy * dy + dx * dx > 20)) return;
  const auto centre = all[i].position * (pixels / box);
  const auto wrapped = [](auto x) { return (weft::cast<int>(x) + pixels) % pixels; };
  weft::atomic_max(picture(wrapped(centre[0] + dy), wrapped(centre[1] + dx)),
                   0.15F - all[i].potential / 4);
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string name = argc > 1 ? argv[1] : "molecules.ppm";
  const int steps = argc > 2 ? std::stoi(argv[2]) : 5000;

  auto all = weft::zeros<Atom>(atoms);
  weft::parallel_for(
      atoms,
      [](auto i, auto atom) {
        weft::Random random(2024, i);
        atom[i].position = weft::Vec{i / per_edge + 0.5F, i % per_edge + 0.5F} * (box / per_edge);
        for (auto& v : atom[i].velocity.elements) v = 0.2F * random.template normal<float>();
      },
      all);

  auto members = weft::zeros<int>({cells, cells, room});
  auto counts = weft::zeros<int>({cells, cells});
  const auto advance = [&] {
    weft::fill(counts, 0);
    weft::parallel_for("drift", atoms, drift, all, counts, members);
    weft::parallel_for("kick", atoms, kick, all, counts, members);
  };
  const auto energy = [&] {
    const auto of_atom = [](auto i, auto a) {
      return a[i].potential + dot(a[i].velocity, a[i].velocity) / 2;
    };
    return weft::parallel_reduce(atoms, weft::plus, 0.F, of_atom, all) / atoms;
  };
  advance();
  const float first = energy();
  for (int step = 1; step < steps; ++step) advance();
  const float last = energy();

  auto picture = weft::zeros<float>({pixels, pixels});
  weft::parallel_for({range(0, atoms), range(-4, 5), range(-4, 5)}, draw, all, picture);
  write_picture(name, picture);
  std::printf("%s: the energy of an atom went from %.4f to %.4f\n", name.c_str(), first, last);
  return std::abs(last - first) < 2e-3F ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
