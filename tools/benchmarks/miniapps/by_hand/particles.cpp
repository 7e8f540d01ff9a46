#include <cmath>

#include "by_hand/by_hand.hpp"

namespace weft::miniapps::by_hand {
namespace {

template <class T>
T normal_distribution(T d) {
  const T tail = T(0.3989422804014327) * std::exp(T(-0.5) * d * d) *
                 normal_tail<T>(1 / (1 + T(0.2316419) * std::abs(d)));
  return d > 0 ? 1 - tail : tail;
}

}  // namespace

template <class T>
void price_options(Size n, const T* spot, const T* strike, const T* years, T rate, T volatility,
                   T* call, T* put) {
#pragma omp simd
  for (Size i = 0; i < n; ++i) {
    const T s = spot[i];
    const T spread = volatility * std::sqrt(years[i]);
    const T d =
        (std::log(s / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
    const T first = normal_distribution(d);
    const T second = normal_distribution(d - spread);
    const T discounted = strike[i] * std::exp(-rate * years[i]);
    call[i] = s * first - discounted * second;
    put[i] = discounted * (1 - second) - s * (1 - first);
  }
}
template void price_options(Size, const float*, const float*, const float*, float, float, float*,
                            float*);
template void price_options(Size, const double*, const double*, const double*, double, double,
                            double*, double*);

// A block of poses is the innermost loop.
void dock(Size poses, const float* pose, Size ligand_atoms, const Atom* ligand, Size protein_atoms,
          const Atom* protein, float* energy) {
  constexpr int block = 64;
  for (Size first = 0; first < poses; first += block) {
    const float* own = pose + first;
    float sine[block], cosine[block], x[block], y[block], z[block], sum[block] = {};
    for (int w = 0; w < block; ++w) sine[w] = std::sin(own[w]), cosine[w] = std::cos(own[w]);
    for (Size l = 0; l < ligand_atoms; ++l) {
      const Atom a = ligand[l];
#pragma omp simd
      for (int w = 0; w < block; ++w) {
        x[w] = cosine[w] * a.x - sine[w] * a.y + own[poses + w];
        y[w] = sine[w] * a.x + cosine[w] * a.y + own[2 * poses + w];
        z[w] = a.z + own[3 * poses + w];
      }
      for (Size p = 0; p < protein_atoms; ++p) {
        const Atom b = protein[p];
        const float radii = a.radius + b.radius, per_radii = 1 / radii;
        const float reach = a.type == b.type ? 4.F : 2.F, per_reach = 1 / reach;
        const float charges = 45 * (a.charge * b.charge);
        const float solvation = a.hydrophobicity + b.hydrophobicity;
#pragma omp simd
        for (int w = 0; w < block; ++w) {
          const float dx = x[w] - b.x, dy = y[w] - b.y, dz = z[w] - b.z;
          const float distance = std::sqrt(dx * dx + dy * dy + dz * dz), gap = distance - radii;
          sum[w] += (1 - distance * per_radii) * (gap < 0 ? 76.F : 0.F) +
                    charges * (gap < 0 ? 1.F : 1 - gap * per_reach) * (gap < reach ? 1.F : 0.F) +
                    solvation * (gap < 0 ? 1.F : 1 - gap * 0.2F) * (gap < 5 ? 1.F : 0.F);
        }
      }
    }
    for (int w = 0; w < block; ++w) energy[first + w] = sum[w] / 2;
  }
}

void attract(Size n, const float* bodies, float* pull) {
  const float *x = bodies, *y = x + n, *z = y + n, *mass = z + n;
  for (Size i = 0; i < n; ++i) {
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (Size j = 0; j < n; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      const float squared = dx * dx + dy * dy + dz * dz + softening;
      const float scale = mass[j] / (squared * std::sqrt(squared));
      ax += scale * dx, ay += scale * dy, az += scale * dz;
    }
    pull[i] = ax, pull[n + i] = ay, pull[2 * n + i] = az;
  }
}

void repel(Size n, const std::array<double, 3>* at, const int* counts, Size room, const int* lists,
           std::array<double, 3>* force) {
  const double* flat = at->data();
  for (Size i = 0; i < n; ++i) {
    const double x = at[i][0], y = at[i][1], z = at[i][2];
    double fx = 0, fy = 0, fz = 0;
#pragma omp simd reduction(+ : fx, fy, fz)
    for (int k = 0; k < counts[i]; ++k) {
      const int j = 3 * lists[i * room + k];
      const double dx = x - flat[j], dy = y - flat[j + 1], dz = z - flat[j + 2];
      const double squared = dx * dx + dy * dy + dz * dz;
      const double r2 = 1 / squared, r6 = r2 * r2 * r2;
      const double scale = 48 * r6 * (r6 - 0.5) * r2 * (squared < cutoff_squared ? 1. : 0.);
      fx += scale * dx, fy += scale * dy, fz += scale * dz;
    }
    force[i] = {fx, fy, fz};
  }
}

}  // namespace weft::miniapps::by_hand
