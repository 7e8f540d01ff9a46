#pragma once

// What both sides share: data, constants, and formulas that serve plain numbers and Weft values.

#include <array>
#include <cstdint>

namespace weft::miniapps {

struct Atom {
  float x, y, z, radius, hydrophobicity, charge;
  int type;
#ifdef WEFT_FIELDS
  WEFT_FIELDS(x, y, z, radius, hydrophobicity, charge, type)
#endif
};

inline constexpr float softening = 1e-3F;
inline constexpr double cutoff_squared = 6.25;

/// The tail of the normal distribution over its density, for k = 1 / (1 + 0.2316419 |d|).
template <class T>
constexpr auto normal_tail(auto k) {
  return k *
         (T(0.31938153) + k * (T(-0.356563782) +
                               k * (T(1.781477937) + k * (T(-1.821255978) + k * T(1.330274429)))));
}

/// A slab that scatters and absorbs, with lengths in mean free paths.
inline constexpr double slab_width = 8;
inline constexpr double absorbed_share = 0.1;
constexpr auto first_state(auto particle) { return (particle + 1U) * 0x9e3779b97f4a7c15ULL; }
constexpr auto next_state(auto state) {
  return state * 6364136223846793005ULL + 1442695040888963407ULL;
}

inline constexpr int max_escape_time = 256;

/// D2Q9.
inline constexpr int lattice_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
inline constexpr int lattice_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
inline constexpr int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
inline constexpr double lattice_weight[9] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                             1. / 36, 1. / 36, 1. / 36, 1. / 36};
constexpr auto relaxed(int q, auto f, auto omega, auto density, auto ux, auto uy) {
  const auto along = 3 * (lattice_x[q] * ux + lattice_y[q] * uy);
  const auto expansion = 1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy);
  return f + omega * (lattice_weight[q] * density * expansion - f);
}

inline constexpr double gravity = 9.81;
/// Depth, and momentum across and along a face.
template <class T>
struct Water {
  T h, across, along;
};
/// Rusanov's flux, given the fastest wave's speed.
template <class T>
constexpr Water<T> flux(const Water<T>& l, const Water<T>& r, T ul, T ur, T speed) {
  return {0.5 * (l.across + r.across - speed * (r.h - l.h)),
          0.5 * (l.across * ul + r.across * ur + 0.5 * gravity * (l.h * l.h + r.h * r.h) -
                 speed * (r.across - l.across)),
          0.5 * (l.along * ul + r.along * ur - speed * (r.along - l.along))};
}

using Matrix3 = std::array<double, 9>;
template <class T>
constexpr std::array<T, 9> inverse(const std::array<T, 9>& a) {
  const T c0 = a[4] * a[8] - a[5] * a[7];
  const T c1 = a[5] * a[6] - a[3] * a[8];
  const T c2 = a[3] * a[7] - a[4] * a[6];
  const T s = 1 / (a[0] * c0 + a[1] * c1 + a[2] * c2);
  return {s * c0, s * (a[2] * a[7] - a[1] * a[8]), s * (a[1] * a[5] - a[2] * a[4]),
          s * c1, s * (a[0] * a[8] - a[2] * a[6]), s * (a[2] * a[3] - a[0] * a[5]),
          s * c2, s * (a[1] * a[6] - a[0] * a[7]), s * (a[0] * a[4] - a[1] * a[3])};
}

/// The points along an edge of a spectral element, and in all of it.
inline constexpr std::int64_t edge = 8;
inline constexpr std::int64_t element_points = edge * edge * edge;

/// FitzHugh and Nagumo's rate of u.
constexpr auto excitation(auto left, auto u, auto right, auto v) {
  return left - 2 * u + right + u - u * u * u / 3 - v;
}

}  // namespace weft::miniapps
