#include "weft/io/poisson.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <string>

#include "dense/instantiate.hpp"
#include "host_memory.hpp"
#include "partitioned/communicator_state.hpp"
#include "sparse/host_csr.hpp"

namespace weft::detail {
namespace {

std::string poisson_name(int dimensions, std::int64_t n) {
  std::string name = fmt::format("poisson{}d:{}", dimensions, n);
  if (n < 0) throw Error(ErrorCode::invalid_argument, name + ": the size is negative");
  return name;
}

// Sizes are counted in floating point, which cannot wrap, and is exact for all that fit in memory.
template <class T, class Index>
HostCsr<T, Index> with_room_for(const std::string& name, double rows, double entries) {
  if (entries >= std::ldexp(1.0, std::numeric_limits<Index>::digits)) {
    throw Error(ErrorCode::overflow,
                fmt::format("{} has too many entries for {}-bit indices", name, 8 * sizeof(Index)));
  }
  const std::string shortfall =
      memory_shortfall(entries * (sizeof(Index) + sizeof(T)) + rows * sizeof(Index));
  if (!shortfall.empty()) throw Error(ErrorCode::out_of_memory, name + ' ' + shortfall);
  HostCsr<T, Index> matrix{static_cast<std::int64_t>(rows), static_cast<std::int64_t>(rows)};
  matrix.row_offsets.reserve(matrix.rows + 1);
  matrix.columns.reserve(static_cast<std::size_t>(entries));
  matrix.values.reserve(static_cast<std::size_t>(entries));
  return matrix;
}

template <class T, class Index>
void append_poisson_row(HostCsr<T, Index>& matrix, int dimensions, std::int64_t n,
                        std::int64_t row) {
  const auto put = [&](std::int64_t column, int value) {
    matrix.columns.push_back(static_cast<Index>(column));
    matrix.values.push_back(static_cast<RealOf<T>>(value));
  };
  const std::int64_t i = row / n / n;
  const std::int64_t j = row / n % n;
  const std::int64_t k = row % n;
  if (i > 0) put(row - n * n, -1);
  if (j > 0) put(row - n, -1);
  if (k > 0) put(row - 1, -1);
  put(row, 2 * dimensions);
  if (k + 1 < n) put(row + 1, -1);
  if (j + 1 < n) put(row + n, -1);
  if (dimensions == 3 && i + 1 < n) put(row + n * n, -1);
  matrix.row_offsets.push_back(static_cast<Index>(matrix.values.size()));
}

}  // namespace

template <class T, class Index>
HostCsr<T, Index> host_poisson(int dimensions, std::int64_t n) {
  const auto side = static_cast<double>(n);
  const double face = dimensions == 2 ? side : side * side;
  auto matrix = with_room_for<T, Index>(poisson_name(dimensions, n), face * side,
                                        face * (side + 2 * dimensions * (side - 1)));
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    append_poisson_row(matrix, dimensions, n, row);
  }
  return matrix;
}

template <class T>
PartitionedMatrix<T> poisson(const Partition& partition, int dimensions, std::int64_t n) {
  return made_together(partition.communicator(), [&] {
    const std::string name = poisson_name(dimensions, n);
    if (std::pow(static_cast<double>(n), dimensions) !=
        static_cast<double>(partition.global_size())) {
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format("{} does not have the partition's {} rows", name, partition.global_size()));
    }
    const auto owned = static_cast<double>(partition.owned_size());
    auto rows = with_room_for<T, std::int64_t>(name, owned, (2 * dimensions + 1) * owned);
    for (std::int64_t local = 0; local < rows.rows; ++local) {
      append_poisson_row(rows, dimensions, n, partition.global_index(local));
    }
    return PartitionedMatrix<T>::weft_from_rows(partition, std::move(rows));
  });
}

template <class T, class Index>
Csr<T, Index> poisson(Place place, int dimensions, std::int64_t n) {
  return upload(place, host_poisson<T, Index>(dimensions, n));
}

#define INSTANTIATE(T, Index)                                 \
  template HostCsr<T, Index> host_poisson(int, std::int64_t); \
  template Csr<T, Index> poisson(Place, int, std::int64_t);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE
#define INSTANTIATE(T) \
  template PartitionedMatrix<T> poisson<T>(const Partition&, int, std::int64_t);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
