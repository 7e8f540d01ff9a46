#include "dense/host_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <complex>
#include <limits>
#include <numeric>
#include <utility>

namespace weft::detail {
namespace {

// Each halving of the interval gives one bit. It starts as wide as twice the norm.
constexpr int eigenvalue_bisections = std::numeric_limits<double>::digits + 2;

// The QL method takes about two steps for each eigenvalue. This limit only ends it on NaN.
constexpr int most_ql_steps = 60;

/// Whether x I - T is positive definite, which it is where all its pivots are positive.
bool is_above_eigenvalues(double x, std::span<const double> diagonal,
                          std::span<const double> beside) {
  double pivot = 1;
  for (std::size_t k = 0; k < diagonal.size(); ++k) {
    pivot = x - diagonal[k] - beside[k] * (beside[k] / pivot);
    if (pivot <= 0) return false;
  }
  return true;
}

double conjugate_of(double x) { return x; }
std::complex<double> conjugate_of(std::complex<double> z) { return std::conj(z); }

/// A = Q T Qᴴ, with a real T in which `beside[k]` couples k and k + 1.
template <class T>
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;
  std::vector<T> q;
};

/// x -= u (uᴴ x).
template <class T>
void reflect(std::span<const T> u, T* x) {
  T along = 0;
  for (std::size_t i = 0; i < u.size(); ++i) along += conjugate_of(u[i]) * x[i];
  for (std::size_t i = 0; i < u.size(); ++i) x[i] -= along * u[i];
}

/// By Householder's reflections (Golub and Van Loan, section 8.3.1), on the lower triangle. Each is
/// I − u uᴴ, and its u takes the place of the column that it clears.
template <class T>
Tridiagonal<T> tridiagonal_form(std::vector<T> a, std::int64_t n) {
  Tridiagonal<T> form{std::vector<double>(n), std::vector<double>(n), std::vector<T>(n * n)};
  std::vector<T> phases(n, 1);
  for (std::int64_t k = 0; k < n; ++k) {
    form.diagonal[k] = std::real(a[k * n + k]);
    const std::int64_t m = n - k - 1;
    T* const u = a.data() + k * n + k + 1;
    double length = 0;
    for (std::int64_t i = 0; i < m; ++i) length += std::norm(u[i]);
    length = std::sqrt(length);
    if (length < 1e-150) {
      std::fill_n(u, m, 0);
      continue;
    }
    const T phase = u[0] == T(0) ? T(1) : u[0] / std::abs(u[0]);
    const double scale = 1 / std::sqrt(length * (length + std::abs(u[0])));
    u[0] += phase * length;
    for (std::int64_t i = 0; i < m; ++i) u[i] *= scale;
    form.beside[k] = length;
    phases[k + 1] = -phases[k] * phase;

    const auto column = [&](std::int64_t j) { return a.data() + (k + 1 + j) * n + k + 1; };
    std::vector<T> w(m);
    for (std::int64_t j = 0; j < m; ++j) {
      const T* const below = column(j);
      T sum = std::real(below[j]) * u[j];
      for (std::int64_t i = j + 1; i < m; ++i) {
        w[i] += below[i] * u[j];
        sum += conjugate_of(below[i]) * u[i];
      }
      w[j] += sum;
    }
    double half = 0;
    for (std::int64_t i = 0; i < m; ++i) half += std::real(conjugate_of(u[i]) * w[i]) / 2;
    for (std::int64_t i = 0; i < m; ++i) w[i] -= half * u[i];
    for (std::int64_t j = 0; j < m; ++j) {
      T* const below = column(j);
      const T of_u = conjugate_of(w[j]);
      const T of_w = conjugate_of(u[j]);
      for (std::int64_t i = j; i < m; ++i) below[i] -= u[i] * of_u + w[i] * of_w;
    }
  }
  for (std::int64_t j = 0; j < n; ++j) {
    form.q[j * n + j] = phases[j];
    for (std::int64_t k = j; k-- > 0;) {
      reflect<T>(std::span(a).subspan(k * n + k + 1, n - k - 1), &form.q[j * n + k + 1]);
    }
  }
  return form;
}

/// One implicit QL step on rows `first` to `last`, with Wilkinson's shift.
template <class T>
void ql_step(Tridiagonal<T>& form, std::int64_t first, std::int64_t last) {
  auto& [d, e, q] = form;
  const std::int64_t n = std::ssize(d);
  const double half_gap = (d[first + 1] - d[first]) / 2;
  const double shift =
      d[first] -
      e[first] * (e[first] / (half_gap + std::copysign(std::hypot(half_gap, e[first]), half_gap)));
  double pivot = d[last] - shift;
  double bulge = e[last - 1];
  for (std::int64_t k = last; k-- > first;) {
    const double length = std::hypot(pivot, bulge);
    const double c = length == 0 ? 1 : pivot / length;
    const double s = length == 0 ? 0 : bulge / length;
    if (k + 1 < last) e[k + 1] = length;
    const double t = (d[k] - d[k + 1]) * s + 2 * c * e[k];
    d[k] -= s * t;
    d[k + 1] += s * t;
    pivot = e[k] = c * t - e[k];
    if (k > first) {
      bulge = s * e[k - 1];
      e[k - 1] *= c;
    }
    T* const left = &q[k * n];
    T* const right = left + n;
    for (std::int64_t i = 0; i < n; ++i) {
      const T x = left[i];
      left[i] = c * x - s * right[i];
      right[i] = s * x + c * right[i];
    }
  }
}

template <class T>
void diagonalize(Tridiagonal<T>& form) {
  const auto& [d, e, q] = form;
  const std::int64_t n = std::ssize(d);
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const auto is_negligible = [&](std::int64_t k) {
    return std::abs(e[k]) <= epsilon / 2 * (std::abs(d[k]) + std::abs(d[k + 1]) + epsilon);
  };
  for (std::int64_t first = 0; first < n; ++first) {
    for (int step = 0; step < most_ql_steps; ++step) {
      std::int64_t last = first;
      while (last + 1 < n && !is_negligible(last)) ++last;
      if (last == first) break;
      ql_step(form, first, last);
    }
  }
}

}  // namespace

double largest_eigenvalue(std::span<const double> diagonal, std::span<const double> beside) {
  // Gershgorin's discs bound the eigenvalues.
  double bound = 0;
  for (std::size_t k = 0; k < diagonal.size(); ++k) {
    const double next = k + 1 < beside.size() ? beside[k + 1] : 0;
    const double reach = std::abs(diagonal[k]) + std::abs(beside[k]) + std::abs(next);
    if (!std::isfinite(reach)) return std::numeric_limits<double>::quiet_NaN();
    bound = std::max(bound, reach);
  }
  double low = -bound;
  double high = bound;
  for (int step = 0; step < eigenvalue_bisections; ++step) {
    const double middle = std::midpoint(low, high);
    if (is_above_eigenvalues(middle, diagonal, beside)) {
      high = middle;
    } else {
      low = middle;
    }
  }
  return high;
}

template <class T>
HostEigenpairs<T> hermitian_eigenpairs(std::span<const T> matrix, std::int64_t n) {
  std::vector<T> lower(n * n);
  double largest = std::numeric_limits<double>::min();
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = j; i < n; ++i) largest = std::max(largest, std::abs(matrix[j * n + i]));
  }
  const double unit = std::ldexp(1.0, std::min(std::ilogb(largest), 1022));
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = j; i < n; ++i) lower[j * n + i] = matrix[j * n + i] / unit;
  }
  Tridiagonal<T> form = tridiagonal_form(std::move(lower), n);
  diagonalize(form);

  std::vector<std::int64_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::int64_t i, std::int64_t j) {
    return std::is_lt(std::strong_order(form.diagonal[i], form.diagonal[j]));
  });
  HostEigenpairs<T> pairs;
  for (const std::int64_t j : order) {
    pairs.values.push_back(form.diagonal[j] * unit);
    pairs.vectors.insert(pairs.vectors.end(), &form.q[j * n], &form.q[j * n] + n);
  }
  return pairs;
}

template HostEigenpairs<double> hermitian_eigenpairs(std::span<const double>, std::int64_t);
template HostEigenpairs<std::complex<double>> hermitian_eigenpairs(
    std::span<const std::complex<double>>, std::int64_t);

}  // namespace weft::detail
