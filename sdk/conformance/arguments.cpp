// What a kernel can be handed beside numbers and whole arrays.

#include "areas.hpp"
#include "weft/parallel/parallel_for.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft::conformance {
namespace {

// Wrong where a compiler is told that the two do not alias, or that one is read-only memory.
constexpr auto update_twice = [](auto i, auto to, auto from) {
  to[i] = from[i] + 1;
  to[i] += 2 * from[i];
};

void check_aliases(Trial& trial) {
  const auto before = small_numbers<int>(300);
  auto array = to_device(before);
  parallel_for(array.size(), update_twice, array, std::as_const(array));
  trial.expect_equal("one array passed twice", to_host(array),
                     tabulate<int>(300, [&](auto i) { return 3 * (before[i] + 1); }));
}

void check_slices(Trial& trial) {
  auto expected = small_numbers<int>(300);
  auto array = to_device(expected);
  parallel_for(100, update_twice, array.slice(3, 103), std::as_const(array).slice(151, 251));
  for (int i = 0; i < 100; ++i) expected[3 + i] = 3 * expected[151 + i] + 1;
  trial.expect_equal("two slices of one array", to_host(array), expected);
}

void check_empty_array(Trial& trial) {
  constexpr auto last_or_size = [](auto i, auto in, auto out) {
    out[i] = select(in.size() > 0, [&] { return in[in.size() - 1]; }, -1);
  };
  auto out = zeros<int>(2);
  parallel_for(1, last_or_size, zeros<int>(0), out.slice(0, 1));
  parallel_for(1, last_or_size, to_device(std::vector{4, 5}), out.slice(1, 2));
  trial.expect_equal("the last element, or -1", to_host(out), {-1, 5});
}

void check_views(Trial& trial) {
  const auto flat = small_numbers<int>(std::int64_t{7} * 9);
  auto expected = small_numbers<int>(std::int64_t{4} * 6 * 11, 1);
  const auto plane = to_device(flat);
  auto box = to_device(expected);
  constexpr auto add_transposed = [](auto p, auto r, auto c, auto from, auto to) {
    to(p, r, c) += from(c, r) * cast<int>(p + from.extent(0) * to.extent(1));
  };
  parallel_for({2, 3, 5}, add_transposed, plane.reshape({7, 9}).slice(1, 6).slice(4, 7, 1),
               box.reshape({4, 6, 11}).slice(1, 3).slice(2, 5, 1).slice(3, 8, 2));
  for (int p = 0; p < 2; ++p) {
    for (int r = 0; r < 3; ++r) {
      for (int c = 0; c < 5; ++c) {
        expected[((1 + p) * 6 + 2 + r) * 11 + 3 + c] += flat[(1 + c) * 9 + 4 + r] * (p + 15);
      }
    }
  }
  trial.expect_equal("a window in 3 dimensions, from one in 2", to_host(box), expected);
}

// With padding after the first member and after the last.
struct Particle {
  std::int8_t kind;
  std::int64_t id;
  std::array<float, 2> position;
  std::uint16_t age;
  WEFT_FIELDS(kind, id, position, age)
};

struct Swarm {
  std::vector<Particle> particles;
  float step;
  std::vector<float> speeds;
  WEFT_FIELDS(particles, step, speeds)
};

std::vector<double> members_of(const std::vector<Particle>& particles) {
  std::vector<double> members;
  for (const Particle& p : particles) {
    members.insert(members.end(), {1.0 * p.kind, static_cast<double>(p.id), p.position[0],
                                   p.position[1], 1.0 * p.age});
  }
  return members;
}

void check_structs(Trial& trial) {
  constexpr int count = 70;
  const Particle newborn{-3, -(std::int64_t{1} << 40), {0.5F, -0.25F}, 65535};
  Swarm host{{}, 0.5F, small_numbers<float>(count)};
  for (int k = 0; k < count; ++k) {
    host.particles.push_back({static_cast<std::int8_t>(k % 5 - 2),
                              k + (std::int64_t{k} << 33),
                              {static_cast<float>(k), 1},
                              static_cast<std::uint16_t>(900 * k)});
  }
  auto on_device = to_device(host);
  constexpr auto advance = [](auto i, auto swarm, auto fresh) {
    auto choices = local<2>(i, fresh);
    choices[0] = swarm.particles[i];
    swarm.particles[i] = choices[cast<int>(choices[0].kind < 0)];
    swarm.particles[i].position[1] += swarm.step * swarm.speeds[i];
    swarm.particles[i].age += 1;
  };
  parallel_for(count, advance, on_device, newborn);
  for (int k = 0; k < count; ++k) {
    Particle& particle = host.particles[k];
    if (particle.kind < 0) particle = newborn;
    particle.position[1] += host.step * host.speeds[k];
    ++particle.age;
  }
  trial.expect_equal("the 5 members of each struct", members_of(to_host(on_device.particles)),
                     members_of(host.particles));
}

// At these sizes the squares of the parts leave the type's range.
template <class T>
void check_complex_range(Trial& trial) {
  using Z = std::complex<T>;
  using Limits = std::numeric_limits<T>;
  const std::vector<T> units = {Limits::max() / 8, 4 * Limits::min()};
  constexpr auto compute = [](auto i, auto unit, auto out) {
    out(i, 0) =
        weft::make_complex(7 * unit[i], 7 * unit[i]) / weft::make_complex(5 * unit[i], 2 * unit[i]);
    out(i, 1) = weft::abs(weft::make_complex(3 * unit[i], 4 * unit[i])) / unit[i];
  };
  auto results = zeros<Z>(2 * units.size());
  parallel_for(units.size(), compute, to_device(units), results.reshape({units.size(), 2}));
  const std::vector<Z> got = to_host(results);
  for (std::size_t k = 0; k < got.size(); ++k) {
    const bool is_quotient = k % 2 == 0;
    const Z exact = is_quotient ? Z(49, 21) / T(29) : Z(5);
    trial.expect_between(std::string("the error of ") + (is_quotient ? "a quotient" : "abs") +
                             " near an end of the range",
                         std::abs(got[k] - exact) / std::abs(exact), 0, 16 * Limits::epsilon());
  }
}

template <class T>
void check_complex(Trial& trial) {
  check_complex_range<T>(trial);
  using Z = std::complex<T>;
  constexpr int count = 40;
  const auto parts = small_numbers<T>(2 * count);
  const auto in = tabulate<Z>(count, [&](auto k) { return Z(parts[k] / 3, parts[count + k] / 5); });
  const Z factor(T(0.75), T(-2.5));
  constexpr const char* names[] = {"a + z", "a - conj(z)", "a z", "a / z", "sqrt", "exp", "log"};
  constexpr auto compute = [](auto i, auto a, auto z, auto out) {
    out(i, 0) = a + z[i];
    out(i, 1) = a - weft::conj(z[i]);
    out(i, 2) = a * z[i];
    out(i, 3) = a / z[i];
    out(i, 4) = weft::sqrt(z[i]);
    out(i, 5) = weft::exp(z[i]);
    out(i, 6) = weft::log(z[i]);
  };
  auto results = zeros<Z>(count * std::size(names));
  parallel_for(count, compute, factor, to_device(in), results.reshape({count, std::size(names)}));
  const std::vector<Z> got = to_host(results);
  for (std::size_t k = 0; k < got.size(); ++k) {
    using Precise = std::complex<long double>;
    const Precise a = factor;
    const Precise z = in[k / std::size(names)];
    const Precise exact[] = {a + z,        a - std::conj(z), a * z,      a / z,
                             std::sqrt(z), std::exp(z),      std::log(z)};
    const std::size_t which = k % std::size(names);
    const auto error = std::abs(Precise(got[k]) - exact[which]) / (1 + std::abs(exact[which]));
    trial.expect_between(std::string("the error of ") + names[which], static_cast<double>(error), 0,
                         16 * std::numeric_limits<T>::epsilon());
    if (!trial.failures().empty()) return;
  }
}

}  // namespace

Checks argument_checks() {
  return {{"arguments.aliases", check_aliases},
          {"arguments.slices", check_slices},
          {"arguments.empty_array", check_empty_array},
          {"arguments.views", check_views},
          {"arguments.structs", check_structs},
          {"arguments.complex_float", check_complex<float>},
          {"arguments.complex_double", check_complex<double>, needs_fp64}};
}

}  // namespace weft::conformance
