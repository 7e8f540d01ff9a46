#pragma once

// Square matrices on the host, with random values, and the products that check Weft's.

#include <cstdint>
#include <vector>

#include "matrices.hpp"

namespace weft::benchmark {

using Indices = std::vector<std::int32_t>;
using Values = std::vector<double>;

Values transposed_times(const HostCsr<>& matrix, const Values& x);

struct HostTriplets {
  Indices rows;
  Indices columns;
  Values values;

  [[nodiscard]] Values times(const Values& x) const;
};

/// The five diagonals of a square grid's stencil, with about this many entries.
HostCsr<> grid_matrix(std::int64_t entries);

/// Both have 3 n - 2 entries: three diagonals, or one with a full first row and column.
HostCsr<> tridiagonal_matrix(std::int64_t n);
HostCsr<> arrow_matrix(std::int64_t n);

HostTriplets shuffled_triplets(const HostCsr<>& matrix);

}  // namespace weft::benchmark
