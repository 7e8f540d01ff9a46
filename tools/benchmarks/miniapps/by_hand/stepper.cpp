#include <cmath>

#include "by_hand/by_hand.hpp"

namespace weft::miniapps::by_hand {

// The same passes as Weft's side makes, with the two ends of the ring taken apart.
double step_neurons(Size n, double dt, double* const* arrays) {
  double *u = arrays[0], *v = arrays[1], *u_stage = arrays[2], *v_stage = arrays[3];
  double* const* ku = arrays + 4;
  double* const* kv = arrays + 8;
  for (int s = 0; s < 4; ++s) {
    const double *a = s > 0 ? u_stage : u, *b = s > 0 ? v_stage : v, h = s == 2 ? dt : dt / 2;
    double *da = ku[s], *db = kv[s];
    da[0] = excitation(a[n - 1], a[0], a[1], b[0]);
    da[n - 1] = excitation(a[n - 2], a[n - 1], a[0], b[n - 1]);
    for (Size i = 1; i < n - 1; ++i) da[i] = excitation(a[i - 1], a[i], a[i + 1], b[i]);
    for (Size i = 0; i < n; ++i) db[i] = 0.08 * (a[i] + 0.7 - 0.8 * b[i]);
    if (s == 3) break;
    for (Size i = 0; i < n; ++i) u_stage[i] = u[i] + h * da[i];
    for (Size i = 0; i < n; ++i) v_stage[i] = v[i] + h * db[i];
  }
  for (Size i = 0; i < n; ++i) u[i] += dt / 6 * (ku[0][i] + 2 * (ku[1][i] + ku[2][i]) + ku[3][i]);
  for (Size i = 0; i < n; ++i) v[i] += dt / 6 * (kv[0][i] + 2 * (kv[1][i] + kv[2][i]) + kv[3][i]);
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (Size i = 0; i < n; ++i) largest = std::abs(u[i]) > largest ? std::abs(u[i]) : largest;
  return largest;
}

}  // namespace weft::miniapps::by_hand
