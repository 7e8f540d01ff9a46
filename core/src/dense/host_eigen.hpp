#pragma once

// Small Hermitian eigenproblems on the host, such as a Krylov method projects a large one onto.

#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail {

/// Of a symmetric tridiagonal matrix, in which `beside[k]` couples k - 1 and k, and `beside[0]` is
/// 0. It is 0 for an empty matrix, and NaN where an element is not finite.
double largest_eigenvalue(std::span<const double> diagonal, std::span<const double> beside);

template <class T>
struct HostEigenpairs {
  std::vector<double> values;  ///< Ascending.
  std::vector<T> vectors;      ///< Orthonormal and column-major, with a column for each value.
};

/// Of a column-major n x n matrix of finite `double` or `std::complex<double>`. It reads the
/// elements on and below the diagonal, and takes about 9 n³ operations.
template <class T>
HostEigenpairs<T> hermitian_eigenpairs(std::span<const T> matrix, std::int64_t n);

}  // namespace weft::detail
