// Options, molecules and stars: maths functions and inner loops.

#include "race.hpp"

namespace weft::miniapps {
namespace {

constexpr auto normal_distribution(auto d) {
  using T = scalar_t<decltype(d)>;
  const auto tail = T(0.3989422804014327) * weft::exp(T(-0.5) * d * d) *
                    normal_tail<T>(1 / (1 + T(0.2316419) * weft::abs(d)));
  return select(d > 0, 1 - tail, tail);
}

constexpr auto price_option = [](auto i, auto spot, auto strike, auto years, auto rate,
                                 auto volatility, auto call, auto put) {
  const auto s = spot[i];
  const auto spread = volatility * weft::sqrt(years[i]);
  const auto d =
      (weft::log(s / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
  const auto first = normal_distribution(d);
  const auto second = normal_distribution(d - spread);
  const auto discounted = strike[i] * weft::exp(-rate * years[i]);
  call[i] = s * first - discounted * second;
  put[i] = discounted * (1 - second) - s * (1 - first);
};

template <class T>
void race_options(Race& race, const char* name, double tolerance) {
  const int n = race.size(200'000, 20'000'000);
  const auto spot = uniform<T>(n, 5, 30, 1), strike = uniform<T>(n, 1, 100, 2);
  const auto years = uniform<T>(n, 0.25, 10, 3);
  std::vector<T> call(n), put(n);
  const auto s = to_device(spot), k = to_device(strike), t = to_device(years);
  auto calls = zeros<T>(n), puts = zeros<T>(n);
  race.run(name,
           Sides{[&] { parallel_for(n, price_option, s, k, t, T(0.02), T(0.3), calls, puts); },
                 [&] {
                   by_hand::price_options(n, spot.data(), strike.data(), years.data(), T(0.02),
                                          T(0.3), call.data(), put.data());
                 },
                 [&] {
                   race.cuda(sizeof(T) == 4 ? "price_floats" : "price_doubles", n, s, k, t, T(0.02),
                             T(0.3), calls, puts);
                 }},
           puts, put, tolerance);
}

// What two atoms contribute, as a function of where the first is.
constexpr auto pair_energy(const auto& a, const auto& b) {
  const auto radii = a.radius + b.radius, per_radii = 1 / radii;
  const auto reach = select(a.type == b.type, 4.F, 2.F), per_reach = 1 / reach;
  const auto charges = 45 * (a.charge * b.charge);
  const auto solvation = a.hydrophobicity + b.hydrophobicity;
  return [=, bx = var(b.x), by = var(b.y), bz = var(b.z)](auto x, auto y, auto z) {
    const auto dx = x - bx, dy = y - by, dz = z - bz;
    const auto distance = weft::sqrt(dx * dx + dy * dy + dz * dz), gap = distance - radii;
    return (1 - distance * per_radii) * select(gap < 0, 76.F, 0.F) +
           charges * select(gap < 0, 1.F, 1 - gap * per_reach) * select(gap < reach, 1.F, 0.F) +
           solvation * select(gap < 0, 1.F, 1 - gap * 0.2F) * select(gap < 5, 1.F, 0.F);
  };
}

constexpr auto dock_pose = [](auto i, auto pose, auto ligand, auto protein, auto energy) {
  const auto [sine, cosine] = weft::sincos(pose(0, i));
  auto sum = var(i, 0.F);
  for (auto l : range(0, ligand.size())) {
    const auto a = ligand[l];
    const auto x = cosine * a.x - sine * a.y + pose(1, i);
    const auto y = sine * a.x + cosine * a.y + pose(2, i);
    const auto z = a.z + pose(3, i);
    for (auto p : range(0, protein.size())) sum += pair_energy(a, protein[p])(x, y, z);
  }
  energy[i] = sum / 2;
};

// The shape of the loop by hand: the atoms outside, and a pose for each item inside.
constexpr auto dock_poses = [](auto group, auto pose, auto ligand, auto protein, auto energy) {
  auto sine = per_item(group, 0.F), cosine = per_item(group, 0.F), sum = per_item(group, 0.F);
  auto x = per_item(group, 0.F), y = per_item(group, 0.F), z = per_item(group, 0.F);
  group.for_items([&](auto w) {
    sine[w] = weft::sin(pose(0, w.index()));
    cosine[w] = weft::cos(pose(0, w.index()));
  });
  for (auto l : range(0, ligand.size())) {
    const auto a = ligand[l];
    group.for_items([&](auto w) {
      x[w] = cosine[w] * a.x - sine[w] * a.y + pose(1, w.index());
      y[w] = sine[w] * a.x + cosine[w] * a.y + pose(2, w.index());
      z[w] = a.z + pose(3, w.index());
    });
    for (auto p : range(0, protein.size())) {
      const auto energy_at = pair_energy(a, protein[p]);
      group.for_items([&](auto w) { sum[w] += energy_at(x[w], y[w], z[w]); });
    }
  }
  group.for_items([&](auto w) { energy[w.index()] = sum[w] / 2; });
};

std::vector<Atom> molecule(std::int64_t atoms, float size, unsigned seed) {
  const std::vector<float> numbers = uniform<float>(6 * atoms, -1, 1, seed);
  std::vector<Atom> all;
  for (std::int64_t k = 0; k < atoms; ++k) {
    const float* u = &numbers[6 * k];
    all.push_back(
        {size * u[0], size * u[1], size * u[2], 1.5F + 0.3F * u[3], u[4], u[5], int(k % 3)});
  }
  return all;
}

void race_docking(Race& race) {
  const std::int64_t n = race.size(256, 262'144);
  const auto pose = uniform<float>(4 * n, -3, 3, 4);
  const auto ligand = molecule(26, 4, 5), protein = molecule(938, 15, 6);
  std::vector<float> energy(n);
  const auto poses = to_device(pose, {4, n});
  const auto small = to_device(ligand), large = to_device(protein);
  auto by_items = zeros<float>(n), by_groups = zeros<float>(n);
  const auto hand = [&] {
    by_hand::dock(n, pose.data(), std::ssize(ligand), ligand.data(), std::ssize(protein),
                  protein.data(), energy.data());
  };
  const auto cuda = [&](Array<float>& to) {
    race.cuda("dock", int(n), poses, int(small.size()), small, int(large.size()), large, to);
  };
  race.run("Docking, by items",
           Sides{[&] { parallel_for(n, dock_pose, poses, small, large, by_items); }, hand,
                 [&] { cuda(by_items); }},
           by_items, energy, 1e-4);
  race.run("Docking, by groups",
           Sides{[&] {
                   launch(launch_config().size(n).group_size(64), dock_poses, poses, small, large,
                          by_groups);
                 },
                 hand, [&] { cuda(by_groups); }},
           by_groups, energy, 1e-4);
}

constexpr auto attract_body = [](auto i, auto bodies, auto pull) {
  const auto at = [&](auto j) { return Vec{bodies(0, j), bodies(1, j), bodies(2, j)}; };
  const auto own = at(i);
  auto sum = var(i, Vec<float, 3>());
  for (auto j : range(0, bodies.extent(1))) {
    const auto d = at(j) - own;
    const auto squared = dot(d, d) + softening;
    sum += bodies(3, j) / (squared * weft::sqrt(squared)) * d;
  }
  for (int k = 0; k < 3; ++k) pull(k, i) = sum[k];
};

void race_gravity(Race& race) {
  const std::int64_t n = race.size(3000, 131'072);
  const auto bodies = uniform<float>(4 * n, 0, 1, 7);
  std::vector<float> pull(3 * n);
  const auto all = to_device(bodies, {4, n});
  auto found = zeros<float>({3, n});
  race.run("All-pairs gravity",
           Sides{[&] { parallel_for(n, attract_body, all, found); },
                 [&] { by_hand::attract(n, bodies.data(), pull.data()); },
                 [&] { race.cuda("attract", int(n), all, softening, found); }},
           found, pull, 1e-4);
}

constexpr auto repel_particle = [](auto i, auto at, auto counts, auto lists, auto force) {
  const Vec own{at[i][0], at[i][1], at[i][2]};
  auto sum = var(i, Vec<double, 3>());
  for (auto k : range(0, counts[i])) {
    const auto [x, y, z] = at[lists(i, k)];
    const auto d = own - Vec{x, y, z};
    if (when(dot(d, d) >= cutoff_squared)) continue;
    const auto r2 = 1 / dot(d, d), r6 = r2 * r2 * r2;
    sum += 48 * r6 * (r6 - 0.5) * r2 * d;
  }
  force[i] = sum.elements;
};

// A shaken cubic lattice at a liquid's density, with lists that reach 0.3 beyond the cutoff.
void race_neighbours(Race& race) {
  const int per_edge = race.size(20, 64);
  const std::int64_t n = std::int64_t{per_edge} * per_edge * per_edge;
  constexpr std::int64_t room = 104;
  const std::vector<double> shake = uniform(3 * n, -0.15, 0.15, 8);
  std::vector<std::array<double, 3>> at(n), force(n);
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t d = 0, rest = i; d < 3; ++d, rest /= per_edge) {
      at[i][d] = 1.06 * static_cast<double>(rest % per_edge) + shake[3 * i + d];
    }
  }
  std::vector<int> counts(n), lists(n * room);
  for (int i = 0; i < n; ++i) {
    constexpr int reach = 3;  // In steps of the lattice.
    constexpr int width = 2 * reach + 1;
    for (int k = 0; k < width * width * width; ++k) {
      const int j =
          i + ((k / width / width - reach) * per_edge + k / width % width - reach) * per_edge +
          k % width - reach;
      if (j < 0 || j >= n) continue;
      const double dx = at[i][0] - at[j][0], dy = at[i][1] - at[j][1], dz = at[i][2] - at[j][2];
      if (i != j && dx * dx + dy * dy + dz * dz < 2.8 * 2.8) lists.at(i * room + counts[i]++) = j;
    }
  }
  const auto places = to_device(at);
  const auto lengths = to_device(counts);
  const auto neighbours = to_device(lists, {n, room});
  auto found = zeros<std::array<double, 3>>(n);
  race.run(
      "Neighbour lists",
      Sides{[&] { parallel_for(n, repel_particle, places, lengths, neighbours, found); },
            [&] { by_hand::repel(n, at.data(), counts.data(), room, lists.data(), force.data()); },
            [&] {
              race.cuda("repel", int(n), places, lengths, int(room), neighbours, cutoff_squared,
                        found);
            }},
      found, force, 1e-12);
}

}  // namespace

void race_particles(Race& race) {
  race_options<double>(race, "Black-Scholes, double", 1e-13);
  race_options<float>(race, "Black-Scholes, float", 1e-5);
  race_docking(race);
  race_gravity(race);
  race_neighbours(race);
}

}  // namespace weft::miniapps
