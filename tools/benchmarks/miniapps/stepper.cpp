// RK4 for a ring of neurons, from small kernels and expressions: 16 passes and a norm in each step.

#include "race.hpp"

namespace weft::miniapps {
namespace {

constexpr auto excite = [](auto i, auto u, auto v, auto rate) {
  const auto n = u.size();
  rate[i] =
      excitation(u[select(i == 0, n - 1, i - 1)], u[i], u[select(i == n - 1, 0, i + 1)], v[i]);
};

double step_neurons(double dt, std::vector<Array<double>>& arrays) {
  auto &u = arrays[0], &v = arrays[1], &u_stage = arrays[2], &v_stage = arrays[3];
  auto *ku = &arrays[4], *kv = &arrays[8];
  for (int s = 0; s < 4; ++s) {
    const auto &a = s > 0 ? u_stage : u, &b = s > 0 ? v_stage : v;
    const double h = s == 2 ? dt : dt / 2;
    parallel_for(u.size(), excite, a, b, ku[s]);
    kv[s] = 0.08 * (a + 0.7 - 0.8 * b);
    if (s == 3) break;
    u_stage = u + h * ku[s];
    v_stage = v + h * kv[s];
  }
  u += dt / 6 * (ku[0] + 2 * (ku[1] + ku[2]) + ku[3]);
  v += dt / 6 * (kv[0] + 2 * (kv[1] + kv[2]) + kv[3]);
  return weft::max(abs(u));
}

}  // namespace

void race_stepper(Race& race) {
  if (race.is_on_card()) return;  // The GPU benchmark times its parts.
  for (std::int64_t power = 4, n = 10'000; power <= 6; ++power, n *= 10) {
    std::vector<std::vector<double>> host;
    std::vector<double*> pointers;
    std::vector<Array<double>> arrays;
    for (unsigned k = 0; k < 12; ++k) {
      pointers.push_back(host.emplace_back(uniform(n, -1, 1, k)).data());
      arrays.push_back(to_device(host.back()));
    }
    double found = 0;
    double expected = 0;
    race.run(
        "RK4, 1e" + std::to_string(power), [&] { found = step_neurons(1e-3, arrays); },
        [&] { expected = by_hand::step_neurons(n, 1e-3, pointers.data()); },
        [&] {
          return std::abs(found - expected) < 1e-9 &&
                 benchmark::agree(to_host(arrays[0]), host[0], 1e-9);
        },
        false);
  }
}

}  // namespace weft::miniapps
