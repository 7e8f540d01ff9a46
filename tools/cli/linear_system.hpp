#pragma once

// The system that `weft solve` is given, on one device or split over ranks.

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "system_input.hpp"
#include "weft/partitioned/partitioned_vector.hpp"
#include "weft/solvers/linear_operator.hpp"
#include "weft/solvers/options.hpp"

namespace weft::cli {

/// This rank's part, on its default device.
template <class T>
struct LinearSystem {
  LinearOperator<T> matrix;
  Dense<T> b;
  std::int64_t entries;
  std::optional<Partition> partition{};
  Dense<T> x{};  ///< The initial guess.
  std::vector<std::vector<double>> null_space{};
  std::vector<std::vector<double>> rigid_modes{};
  int block_size = 0;
};

// A times a vector of ones, so that the exact solution is known.
template <class T>
HostDense<T> row_sums(const HostCsr<T>& matrix, const std::string& name) {
  std::vector<T> sums(matrix.rows);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (auto k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      sums[row] += matrix.values[k];
    }
    if (!std::isfinite(std::abs(sums[row]))) {
      throw Error(
          ErrorCode::bad_input,
          fmt::format("{}: the sum of row {} is not finite (scale the matrix, or give --rhs)", name,
                      row + 1));
    }
  }
  return {matrix.rows, 1, std::move(sums)};
}

/// The matrix and the right-hand sides, where this rank has their files.
template <class T>
std::pair<HostCsr<T>, HostDense<T>> read_system(SystemInput& input) {
  if (!input.matrix) return {};
  auto matrix = input.matrix->load<T, std::int32_t>();
  auto b = input.rhs ? input.rhs->load<T>() : row_sums(matrix, input.files.matrix);
  return {std::move(matrix), std::move(b)};
}

template <class T>
LinearSystem<T> whole_system(SystemInput& input) {
  auto [matrix, b] = read_system<T>(input);
  const std::int64_t entries = std::ssize(matrix.values);
  Dense<T> on_device = to_device(std::exchange(b, {}));
  return {to_device(std::move(matrix)), std::move(on_device), entries};
}

/// Collective: this rank's rows of the columns that rank 0 has.
template <class T>
Dense<T> own_rows(const std::optional<Partition>& partition, const HostDense<T>& whole,
                  std::int64_t columns) {
  if (!partition) return to_device(whole);
  auto own = Dense<T>::zeros(partition->owned_size(), columns);
  PartitionedVector<T> column(*partition);
  for (std::int64_t j = 0; j < columns; ++j) {
    column.distribute(std::span(whole.values).subspan(j * whole.rows, whole.rows));
    copy(column.owned(), own.column(j));
  }
  return own;
}

template <class T>
LinearSystem<T> with_columns_of_rank_0(PartitionedMatrix<T> matrix, const HostDense<T>& whole,
                                       std::int64_t columns) {
  const Partition partition = matrix.partition();
  const std::int64_t entries = matrix.global_nnz();
  return {std::move(matrix), own_rows(partition, whole, columns), entries, partition};
}

/// Each rank generates its own rows. A file is dealt out by rank 0.
template <class T>
LinearSystem<T> partitioned_system(const Communicator& ranks, SystemInput& input, bool by_metis) {
  const int unit = std::max(input.block_size, 1);
  if (!input.matrix || !MatrixInput::is_generated(input.files.matrix)) {
    auto [whole, b] = read_system<T>(input);
    const Partition partition = by_metis ? Partition::metis(ranks, whole, unit)
                                         : Partition::uniform(ranks, input.rows, unit);
    return with_columns_of_rank_0(PartitionedMatrix<T>::distribute(partition, std::move(whole)), b,
                                  input.columns);
  }
  const Partition partition = Partition::uniform(ranks, input.rows, unit);
  auto matrix = input.matrix->generate<T>(partition);
  if (!input.files.rhs.empty()) {
    return with_columns_of_rank_0(std::move(matrix),
                                  input.rhs ? input.rhs->load<T>() : HostDense<T>(), input.columns);
  }
  auto b = Dense<T>::zeros(partition.owned_size(), 1);
  const Array<T> ones = to_device(std::vector<T>(b.rows(), 1));
  multiply(1, matrix, ones, 0, b.column(0));
  const std::int64_t entries = matrix.global_nnz();
  return {std::move(matrix), std::move(b), entries, partition};
}

/// Collective: gives a system its guess, and what the files say about its unknowns.
template <class T>
void add_vectors(const Communicator& ranks, SystemInput& input, LinearSystem<T>& system) {
  const std::int64_t n = system.b.rows();
  system.x = input.files.guess.empty()
                 ? Dense<T>::zeros(n, input.columns)
                 : own_rows(system.partition, input.guess ? input.guess->load<T>() : HostDense<T>(),
                            input.columns);
  system.block_size = input.block_size;
  if (input.files.has_constant_null_space()) system.null_space.emplace_back(n, 1.0);
  if (input.null_vectors > 0) {
    const Dense<double> basis = own_rows(
        system.partition, input.null_space ? input.null_space->load<double>() : HostDense<double>(),
        input.null_vectors);
    for (std::int64_t j = 0; j < basis.cols(); ++j)
      system.null_space.push_back(to_host(basis.column(j)));
  }
  if (input.files.coordinates.empty()) return;
  const Dense<double> coordinates = own_rows(system.partition, input.load_coordinates(), 1);
  system.rigid_modes = rigid_body_modes(ranks, to_host(coordinates.values()), input.block_size);
}

/// Collective: all rows of x on rank 0, in the input's order, and none on the others.
template <class T>
Dense<T> collected(const Partition& partition, const Dense<T>& x) {
  auto whole =
      Dense<T>::zeros(partition.communicator().rank() == 0 ? partition.global_size() : 0, x.cols());
  PartitionedVector<T> column(partition);
  for (std::int64_t j = 0; j < x.cols(); ++j) {
    copy(x.column(j), column.owned());
    copy(column.collect(), whole.column(j));
  }
  return whole;
}

}  // namespace weft::cli
