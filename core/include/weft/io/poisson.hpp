#pragma once

// The negative Laplacian on a grid of n unknowns a side, with Dirichlet boundaries and no scaling
// by the mesh width. Both matrices are symmetric positive definite. A size that does not fit Index
// throws Error(overflow) before anything is allocated.

#include <cstdint>

#include "weft/api.hpp"
#include "weft/partitioned/partitioned_matrix.hpp"
#include "weft/sparse/host_csr.hpp"

namespace weft {

namespace detail {
template <class T, class Index>
WEFT_API HostCsr<T, Index> host_poisson(int dimensions, std::int64_t n);
template <class T, class Index>
WEFT_API Csr<T, Index> poisson(Place place, int dimensions, std::int64_t n);
template <class T>
WEFT_API PartitionedMatrix<T> poisson(const Partition& partition, int dimensions, std::int64_t n);
}  // namespace detail

/// 5 points: 4 on the diagonal, -1 for each neighbour. Point (i, j) is row i n + j.
template <class T = double, class Index = std::int32_t>
Csr<T, Index> poisson2d(Place place, std::int64_t n) {
  return detail::poisson<T, Index>(place, 2, n);
}

template <class T = double, class Index = std::int32_t>
Csr<T, Index> poisson2d(std::int64_t n) {
  return poisson2d<T, Index>(Place(), n);
}

/// 7 points: 6 on the diagonal, -1 for each neighbour. Point (i, j, k) is row (i n + j) n + k.
template <class T = double, class Index = std::int32_t>
Csr<T, Index> poisson3d(Place place, std::int64_t n) {
  return detail::poisson<T, Index>(place, 3, n);
}

template <class T = double, class Index = std::int32_t>
Csr<T, Index> poisson3d(std::int64_t n) {
  return poisson3d<T, Index>(Place(), n);
}

/// The same two on the host, with no device.
template <class T = double, class Index = std::int32_t>
HostCsr<T, Index> host_poisson2d(std::int64_t n) {
  return detail::host_poisson<T, Index>(2, n);
}

template <class T = double, class Index = std::int32_t>
HostCsr<T, Index> host_poisson3d(std::int64_t n) {
  return detail::host_poisson<T, Index>(3, n);
}

/// Collective: each rank makes only the rows that it owns, on its default device.
template <class T = double>
PartitionedMatrix<T> poisson2d(const Partition& partition, std::int64_t n) {
  return detail::poisson<T>(partition, 2, n);
}

template <class T = double>
PartitionedMatrix<T> poisson3d(const Partition& partition, std::int64_t n) {
  return detail::poisson<T>(partition, 3, n);
}

}  // namespace weft
