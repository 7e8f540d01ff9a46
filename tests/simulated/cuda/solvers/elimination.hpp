#pragma once

// The arithmetic of the stand-ins for cuDSS and cuSOLVER: dense elimination in complex doubles.

#include <complex>
#include <cstdint>
#include <vector>

namespace weft::simulated::cuda {

using Number = std::complex<double>;

/// A column-major matrix that becomes its own factors.
struct Elimination {
  Number& at(std::int64_t row, std::int64_t column) { return values[column * n + row]; }

  /// 0, or the number from 1 of the first pivot that is 0 or, for a definite matrix, not positive.
  /// With `least_pivot`, it replaces and counts the smaller ones.
  int factor(bool definite, double least_pivot = 0) {
    perturbed = 0;
    exchanges.assign(n, 0);
    for (std::int64_t k = 0; k < n; ++k) {
      std::int64_t& best = exchanges[k] = k;
      for (std::int64_t i = k; i < n && !definite; ++i) {
        if (std::norm(at(i, k)) > std::norm(at(best, k))) best = i;
      }
      for (std::int64_t j = 0; j < n; ++j) std::swap(at(k, j), at(best, j));
      if (std::abs(at(k, k)) < least_pivot) {
        at(k, k) = least_pivot;
        ++perturbed;
      }
      if (definite ? !(at(k, k).real() > 0) : at(k, k) == 0.0) return static_cast<int>(k + 1);
      for (std::int64_t i = k + 1; i < n; ++i) {
        if (at(i, k) == 0.0) continue;
        at(i, k) /= at(k, k);
        for (std::int64_t j = k + 1; j < n; ++j) at(i, j) -= at(i, k) * at(k, j);
      }
    }
    return 0;
  }

  std::vector<Number> solve(std::vector<Number> x) {
    for (std::int64_t k = 0; k < n; ++k) std::swap(x[k], x.at(exchanges[k]));
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j < i; ++j) x[i] -= at(i, j) * x[j];
    }
    for (std::int64_t i = n; i-- > 0;) {
      for (std::int64_t j = i + 1; j < n; ++j) x[i] -= at(i, j) * x[j];
      x[i] /= at(i, i);
    }
    return x;
  }

  std::vector<Number> solve_adjoint(std::vector<Number> x) {
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j < i; ++j) x[i] -= std::conj(at(j, i)) * x[j];
      x[i] /= std::conj(at(i, i));
    }
    for (std::int64_t i = n; i-- > 0;) {
      for (std::int64_t j = i + 1; j < n; ++j) x[i] -= std::conj(at(j, i)) * x[j];
    }
    for (std::int64_t k = n; k-- > 0;) std::swap(x[k], x.at(exchanges[k]));
    return x;
  }

  /// Of a Hermitian matrix that has not been factored, by the signs of the pivots of A + δ I.
  [[nodiscard]] std::int64_t negative_eigenvalues() const {
    Elimination rest = *this;
    std::int64_t count = 0;
    for (std::int64_t k = 0; k < n; ++k) {
      const Number pivot = rest.at(k, k) + 1e-7;
      count += pivot.real() < 0 ? 1 : 0;
      for (std::int64_t i = k + 1; i < n; ++i) {
        if (rest.at(i, k) == 0.0) continue;
        for (std::int64_t j = k + 1; j < n; ++j)
          rest.at(i, j) -= rest.at(i, k) / pivot * rest.at(k, j);
      }
    }
    return count;
  }

  std::int64_t n = 0;
  std::vector<Number> values;
  std::vector<std::int64_t> exchanges;
  std::int64_t perturbed = 0;
};

}  // namespace weft::simulated::cuda
