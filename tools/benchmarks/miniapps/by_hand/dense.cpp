#include "by_hand/by_hand.hpp"

namespace weft::miniapps::by_hand {

[[gnu::flatten]] void invert(Size n, const Matrix3* a, Matrix3* b) {
  for (Size i = 0; i < n; ++i) b[i] = inverse(a[i]);
}

void spectral_laplacian(Size elements, const double* __restrict d, const double* __restrict metric,
                        const double* __restrict u, double* __restrict w) {
  constexpr Size n = edge;
  constexpr Size points = element_points;
  double transposed[n * n];
  for (Size i = 0; i < n * n; ++i) transposed[i] = d[i % n * n + i / n];
  for (Size e = 0; e < elements; ++e, u += points, w += points, metric += 3 * points) {
    double ur[points], us[points], ut[points];
    for (Size k = 0; k < n; ++k) {
      for (Size j = 0; j < n; ++j) {
#pragma omp simd
        for (Size i = 0; i < n; ++i) {
          double r = 0, s = 0, t = 0;
#pragma GCC unroll 8
          for (Size l = 0; l < n; ++l) {
            r += transposed[l * n + i] * u[(k * n + j) * n + l];
            s += d[j * n + l] * u[(k * n + l) * n + i];
            t += d[k * n + l] * u[(l * n + j) * n + i];
          }
          const Size p = (k * n + j) * n + i;
          ur[p] = metric[p] * r, us[p] = metric[points + p] * s, ut[p] = metric[2 * points + p] * t;
        }
      }
    }
    for (Size k = 0; k < n; ++k) {
      for (Size j = 0; j < n; ++j) {
#pragma omp simd
        for (Size i = 0; i < n; ++i) {
          double sum = 0;
#pragma GCC unroll 8
          for (Size l = 0; l < n; ++l) {
            sum += d[l * n + i] * ur[(k * n + j) * n + l] + d[l * n + j] * us[(k * n + l) * n + i] +
                   d[l * n + k] * ut[(l * n + j) * n + i];
          }
          w[(k * n + j) * n + i] = sum;
        }
      }
    }
  }
}

// The textbook's order of loops for rows, with no blocking.
void multiply(Size n, const float* __restrict a, const float* __restrict b, float* __restrict c) {
  for (Size i = 0; i < n; ++i) {
    for (Size j = 0; j < n; ++j) c[i * n + j] = 0;
    for (Size k = 0; k < n; ++k) {
      for (Size j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

}  // namespace weft::miniapps::by_hand
