#include <algorithm>
#include <cmath>

#include "by_hand/by_hand.hpp"

// With `omp simd`, g++ gives each lane a copy of the local arrays and then gives up.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace weft::miniapps::by_hand {
namespace {

double minmod(double a, double b) {
  return std::max(0., std::min(a, b)) + std::min(0., std::max(a, b));
}

[[gnu::always_inline]] inline Water<double> face(const double* h, const double* across,
                                                 const double* along, Size s) {
  const auto left = [s](const double* v) { return v[0] + 0.5 * minmod(v[0] - v[-s], v[s] - v[0]); };
  const auto right = [s](const double* v) {
    return v[s] - 0.5 * minmod(v[s] - v[0], v[2 * s] - v[s]);
  };
  const Water<double> l{left(h), left(across), left(along)};
  const Water<double> r{right(h), right(across), right(along)};
  const double ul = l.across / l.h, ur = r.across / r.h;
  return flux(
      l, r, ul, ur,
      std::max(std::abs(ul) + std::sqrt(gravity * l.h), std::abs(ur) + std::sqrt(gravity * r.h)));
}

}  // namespace

[[gnu::flatten]] void stream_and_collide(Size n, double omega, const int* solid, const double* f,
                                         double* next) {
  for (Size y = 1; y < n - 1; ++y) {
    INDEPENDENT
    for (Size x = 1; x < n - 1; ++x) {
      double in[9], density = 0, ux = 0, uy = 0;
#pragma GCC unroll 9
      for (int q = 0; q < 9; ++q) {
        in[q] = f[(q * n + y - lattice_y[q]) * n + x - lattice_x[q]];
        density += in[q], ux += lattice_x[q] * in[q], uy += lattice_y[q] * in[q];
      }
      ux /= density, uy /= density;
      const bool is_wall = solid[y * n + x] != 0;
#pragma GCC unroll 9
      for (int q = 0; q < 9; ++q) {
        const double out = relaxed(q, in[q], omega, density, ux, uy);
        next[(q * n + y) * n + x] = is_wall ? in[opposite[q]] : out;
      }
    }
  }
}

[[gnu::flatten]] void shallow_water(Size n, double rate, const double* q, double* next) {
  for (Size y = 2; y < n - 2; ++y) {
    INDEPENDENT
    for (Size x = 2; x < n - 2; ++x) {
      const Size i = y * n + x;
      const double *h = q + i, *u = h + n * n, *v = u + n * n;
      const Water east = face(h, u, v, 1), west = face(h - 1, u - 1, v - 1, 1);
      const Water north = face(h, v, u, n), south = face(h - n, v - n, u - n, n);
      next[i] = *h - rate * (east.h - west.h + north.h - south.h);
      next[n * n + i] = *u - rate * (east.across - west.across + north.along - south.along);
      next[2 * n * n + i] = *v - rate * (east.along - west.along + north.across - south.across);
    }
  }
}

}  // namespace weft::miniapps::by_hand
