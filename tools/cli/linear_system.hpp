#pragma once

// The system that `weft solve` is given, on one device or split over ranks.

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "input.hpp"
#include "ranks.hpp"
#include "weft/partitioned/partitioned_vector.hpp"
#include "weft/solvers/linear_operator.hpp"

namespace weft::cli {

/// Files are opened on rank 0 alone, so the others need not see them.
struct SystemInput {
  SystemInput(const Communicator& ranks, const std::string& matrix_name,
              const std::string& rhs_name)
      : name(matrix_name), has_rhs(!rhs_name.empty()) {
    if (ranks.rank() == 0 || MatrixInput::is_generated(name)) matrix.emplace(name).require_square();
    rows = from_rank_0(ranks, matrix ? matrix->rows() : 0);
    if (ranks.rank() == 0 && has_rhs) rhs.emplace(rhs_name, rows);
    columns = from_rank_0(ranks, rhs ? rhs->count() : 1);
    is_complex =
        from_rank_0(ranks, (matrix && matrix->is_complex()) || (rhs && rhs->is_complex())) != 0;
  }

  std::string name;
  bool has_rhs;
  std::optional<MatrixInput> matrix;
  std::optional<RightHandSides> rhs;
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  bool is_complex = false;
};

/// This rank's part, on its default device.
template <class T>
struct LinearSystem {
  LinearOperator<T> matrix;
  Dense<T> b;
  std::int64_t entries;
  std::optional<Partition> partition{};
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
  auto b = input.rhs ? input.rhs->load<T>() : row_sums(matrix, input.name);
  return {std::move(matrix), std::move(b)};
}

template <class T>
LinearSystem<T> whole_system(SystemInput& input) {
  auto [matrix, b] = read_system<T>(input);
  const std::int64_t entries = std::ssize(matrix.values);
  Dense<T> on_device = to_device(std::exchange(b, {}));
  return {to_device(std::move(matrix)), std::move(on_device), entries};
}

template <class T>
LinearSystem<T> with_columns_of_rank_0(PartitionedMatrix<T> matrix, const HostDense<T>& whole,
                                       std::int64_t columns) {
  const Partition partition = matrix.partition();
  auto b = Dense<T>::zeros(partition.owned_size(), columns);
  PartitionedVector<T> column(partition);
  for (std::int64_t j = 0; j < columns; ++j) {
    column.distribute(std::span(whole.values).subspan(j * whole.rows, whole.rows));
    copy(column.owned(), b.column(j));
  }
  const std::int64_t entries = matrix.global_nnz();
  return {std::move(matrix), std::move(b), entries, partition};
}

/// Each rank generates its own rows. A file is dealt out by rank 0.
template <class T>
LinearSystem<T> partitioned_system(const Communicator& ranks, SystemInput& input, bool by_metis) {
  if (!input.matrix || !MatrixInput::is_generated(input.name)) {
    auto [whole, b] = read_system<T>(input);
    const Partition partition =
        by_metis ? Partition::metis(ranks, whole) : Partition::uniform(ranks, input.rows);
    return with_columns_of_rank_0(PartitionedMatrix<T>::distribute(partition, std::move(whole)), b,
                                  input.columns);
  }
  const Partition partition = Partition::uniform(ranks, input.rows);
  auto matrix = input.matrix->generate<T>(partition);
  if (input.has_rhs) {
    return with_columns_of_rank_0(std::move(matrix),
                                  input.rhs ? input.rhs->load<T>() : HostDense<T>(), input.columns);
  }
  auto b = Dense<T>::zeros(partition.owned_size(), 1);
  const Array<T> ones = to_device(std::vector<T>(b.rows(), 1));
  multiply(1, matrix, ones, 0, b.column(0));
  const std::int64_t entries = matrix.global_nnz();
  return {std::move(matrix), std::move(b), entries, partition};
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
