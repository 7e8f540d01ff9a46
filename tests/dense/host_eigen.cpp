#include "dense/host_eigen.hpp"

#include <algorithm>
#include <numbers>

#include "host_block.hpp"

namespace weft::test {
namespace {

using detail::largest_eigenvalue;

/// Number k, from 1, of the second difference matrix of this size.
double second_difference_eigenvalue(int k, int size) {
  return 2 - 2 * std::cos(k * std::numbers::pi / (size + 1));
}

TEST_SUITE_BEGIN("host");

TEST_CASE("the largest eigenvalue of a tridiagonal matrix, at any scale and of either sign") {
  for (const double scale : {1.0, 1e-200, 1e200, -1.0}) {
    const std::vector<double> diagonal(20, 2 * scale);
    std::vector<double> beside(20, -scale);
    beside[0] = 0;
    const double expected = second_difference_eigenvalue(scale > 0 ? 20 : 1, 20);
    CHECK(std::abs(largest_eigenvalue(diagonal, beside) / scale - expected) < 1e-14);
  }
  CHECK(largest_eigenvalue({}, {}) == 0);
  CHECK(largest_eigenvalue(std::vector{3.0}, std::vector{0.0}) == 3);
  CHECK(std::isnan(largest_eigenvalue(std::vector{1.0, std::nan("")}, std::vector{0.0, 1.0})));
}

TEST_CASE("the eigenvalues of a Hermitian matrix, from its lower triangle") {
  // The phases of the couplings do not change the eigenvalues.
  constexpr int size = 12;
  HostBlock<std::complex<double>> a(size, size);
  for (int k = 0; k < size; ++k) a(k, k) = 2;
  for (int k = 1; k < size; ++k) a(k, k - 1) = std::polar(1.0, 1.0 * k);
  const auto pairs = detail::hermitian_eigenpairs<std::complex<double>>(a.values, size);
  for (int k = 0; k < size; ++k) {
    CHECK(std::abs(pairs.values[k] - second_difference_eigenvalue(k + 1, size)) < 1e-14);
  }
  CHECK(detail::hermitian_eigenpairs<double>({}, 0).values.empty());
}

TEST_CASE_TEMPLATE("eigenvectors are orthonormal, also for a repeated eigenvalue", T, double,
                   std::complex<double>) {
  // Bᴴ B has the eigenvalue 0 five times.
  constexpr int size = 15;
  const auto b = HostBlock<T>::whole(10, size, 1);
  HostBlock<T> a(size, size);
  for (int k = 0; k < size * size; ++k) {
    a.values[k] = narrow<T>(b.times(Operation::conjugate_transpose, b, k % size, k / size));
  }
  const auto pairs = detail::hermitian_eigenpairs<T>(a.values, size);
  HostBlock<T> v(size, size);
  v.values = pairs.vectors;
  CHECK(std::ranges::is_sorted(pairs.values));
  CHECK(v.distance_from_orthonormal() < 64);
  long double residual = 0;
  for (int k = 0; k < size * size; ++k) {
    const Wide scaled = pairs.values[k / size] * v.values[k];
    residual += std::abs(a.times(Operation::plain, v, k % size, k / size) - scaled);
  }
  CHECK(residual < 1e-13 * pairs.values.back());
}

TEST_SUITE_END();

}  // namespace
}  // namespace weft::test
