#include "dense/host_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <complex>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

namespace weft::detail {
namespace {

// Each halving of the interval gives one bit. It starts as wide as twice the norm.
constexpr int eigenvalue_bisections = std::numeric_limits<double>::digits + 2;

// Jacobi's method converges quadratically, within about ten sweeps. This limit only ends it on NaN.
constexpr int most_jacobi_sweeps = 60;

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

/// The cyclic Jacobi method (Golub and Van Loan, section 8.5). Each plane rotation J zeroes one
/// pair of elements by A = Jᴴ A J, and V = V J gathers the eigenvectors.
template <class T>
class JacobiEigensolver {
 public:
  JacobiEigensolver(std::span<const T> matrix, std::int64_t n) : n_(n), a_(n * n), v_(n * n) {
    for (std::int64_t j = 0; j < n; ++j) {
      v_[j * n + j] = 1;
      for (std::int64_t i = j; i < n; ++i) set_pair(i, j, matrix[j * n + i]);
    }
  }

  /// Rotates away each element that is not negligible, and says whether there was one.
  bool sweep() {
    bool has_rotated = false;
    for (std::int64_t p = 0; p < n_; ++p) {
      for (std::int64_t q = p + 1; q < n_; ++q) {
        const double mean = std::sqrt(std::abs(diagonal(p))) * std::sqrt(std::abs(diagonal(q)));
        if (std::abs(a(p, q)) <= std::numeric_limits<double>::epsilon() * mean) continue;
        rotate(p, q);
        has_rotated = true;
      }
    }
    return has_rotated;
  }

  [[nodiscard]] HostEigenpairs<T> sorted_pairs() const {
    std::vector<std::int64_t> order(n_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::int64_t i, std::int64_t j) {
      return std::is_lt(std::strong_order(diagonal(i), diagonal(j)));
    });
    HostEigenpairs<T> pairs;
    for (const std::int64_t j : order) {
      pairs.values.push_back(diagonal(j));
      pairs.vectors.insert(pairs.vectors.end(), v_.begin() + j * n_, v_.begin() + (j + 1) * n_);
    }
    return pairs;
  }

 private:
  [[nodiscard]] T a(std::int64_t i, std::int64_t j) const { return a_[j * n_ + i]; }
  [[nodiscard]] double diagonal(std::int64_t i) const { return std::real(a(i, i)); }
  void set_pair(std::int64_t i, std::int64_t j, T value) {
    a_[j * n_ + i] = value;
    a_[i * n_ + j] = conjugate_of(value);
  }

  void rotate(std::int64_t p, std::int64_t q) {
    // The tangent is the smaller root of t² + 2 tau t = 1, so the angle is at most 45°.
    const double coupling = std::abs(a(p, q));
    const double tau = (diagonal(q) - diagonal(p)) / (2 * coupling);
    const double tangent = std::copysign(1 / (std::abs(tau) + std::hypot(1.0, tau)), tau);
    const double cosine = 1 / std::hypot(1.0, tangent);
    const T sine = tangent * cosine * (a(p, q) / coupling);
    const auto rotated = [&](T x, T y) {
      return std::pair<T, T>(cosine * x - conjugate_of(sine) * y, sine * x + cosine * y);
    };

    for (std::int64_t i = 0; i < n_; ++i) {
      std::tie(v_[p * n_ + i], v_[q * n_ + i]) = rotated(v_[p * n_ + i], v_[q * n_ + i]);
      if (i == p || i == q) continue;
      const auto [in_p, in_q] = rotated(a(i, p), a(i, q));
      set_pair(i, p, in_p);
      set_pair(i, q, in_q);
    }
    set_pair(p, p, diagonal(p) - tangent * coupling);
    set_pair(q, q, diagonal(q) + tangent * coupling);
    set_pair(p, q, 0);
  }

  std::int64_t n_;
  std::vector<T> a_;
  std::vector<T> v_;
};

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
  JacobiEigensolver<T> solver(matrix, n);
  for (int sweep = 0; sweep < most_jacobi_sweeps; ++sweep) {
    if (!solver.sweep()) break;
  }
  return solver.sorted_pairs();
}

template HostEigenpairs<double> hermitian_eigenpairs(std::span<const double>, std::int64_t);
template HostEigenpairs<std::complex<double>> hermitian_eigenpairs(
    std::span<const std::complex<double>>, std::int64_t);

}  // namespace weft::detail
