#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "values.hpp"

namespace weft::benchmark {
namespace {

/// `list(row, put)` puts the row's columns in order. Those outside the matrix are dropped.
template <class List>
HostCsr<> rows_from(std::int64_t n, List list) {
  HostCsr<> matrix{static_cast<std::int32_t>(n)};
  for (std::int64_t row = 0; row < n; ++row) {
    list(row, [&](std::int64_t column) {
      if (column >= 0 && column < n) matrix.columns.push_back(static_cast<std::int32_t>(column));
    });
    matrix.offsets.push_back(static_cast<std::int32_t>(matrix.columns.size()));
  }
  matrix.values = random_values(std::ssize(matrix.columns), 1);
  return matrix;
}

template <class Visit>
void for_each_entry(const HostCsr<>& matrix, Visit visit) {
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    for (auto k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      visit(row, matrix.columns[k], matrix.values[k]);
    }
  }
}

}  // namespace

Values transposed_times(const HostCsr<>& matrix, const Values& x) {
  Values y(x.size());
  for_each_entry(matrix, [&](auto row, auto column, double value) { y[column] += value * x[row]; });
  return y;
}

Values HostTriplets::times(const Values& x) const {
  Values y(x.size());
  for (std::size_t k = 0; k < values.size(); ++k) y[rows[k]] += values[k] * x[columns[k]];
  return y;
}

HostCsr<> grid_matrix(std::int64_t entries) {
  const std::int64_t n = entries / 5;
  const std::int64_t side = std::llround(std::sqrt(n));
  return rows_from(n, [side](std::int64_t row, auto put) {
    for (const std::int64_t column : {row - side, row - 1, row, row + 1, row + side}) put(column);
  });
}

HostCsr<> tridiagonal_matrix(std::int64_t n) {
  return rows_from(n, [](std::int64_t row, auto put) {
    for (const std::int64_t column : {row - 1, row, row + 1}) put(column);
  });
}

HostCsr<> arrow_matrix(std::int64_t n) {
  return rows_from(n, [n](std::int64_t row, auto put) {
    for (std::int64_t column = 0; column < (row == 0 ? n : 1); ++column) put(column);
    if (row > 0) put(row);
  });
}

HostTriplets shuffled_triplets(const HostCsr<>& matrix) {
  struct Entry {
    std::int32_t row;
    std::int32_t column;
    double value;
  };
  std::vector<Entry> entries;
  entries.reserve(matrix.values.size());
  for_each_entry(matrix, [&](auto row, auto column, double value) {
    entries.push_back({row, column, value});
  });
  std::ranges::shuffle(entries, std::mt19937_64(2));
  HostTriplets triplets{Indices(entries.size()), Indices(entries.size()), Values(entries.size())};
  for (std::size_t k = 0; k < entries.size(); ++k) {
    triplets.rows[k] = entries[k].row;
    triplets.columns[k] = entries[k].column;
    triplets.values[k] = entries[k].value;
  }
  return triplets;
}

}  // namespace weft::benchmark
