#pragma once

// The matrices that the benchmarks generate. All have random values.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "weft/sparse/csr.hpp"

namespace weft::benchmark {

template <class T = double>
struct HostCsr {
  [[nodiscard]] std::int32_t rows() const { return static_cast<std::int32_t>(offsets.size()) - 1; }
  template <class Index = std::int32_t>
  [[nodiscard]] Csr<T, Index> on_device() const {
    return {rows(), cols, to_device(std::vector<Index>(offsets.begin(), offsets.end())),
            to_device(std::vector<Index>(columns.begin(), columns.end())), to_device(values)};
  }

  /// The reference for every product.
  [[nodiscard]] std::vector<T> times(const std::vector<T>& x) const {
    std::vector<T> y(rows());
    for (std::int32_t row = 0; row < rows(); ++row) {
      for (std::int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        y[row] += values[k] * x[columns[k]];
      }
    }
    return y;
  }

  /// The same for a column-major block.
  [[nodiscard]] std::vector<T> times_block(const std::vector<T>& x) const {
    std::vector<T> y;
    for (auto column = x.begin(); column != x.end(); column += cols) {
      const std::vector<T> product = times({column, column + cols});
      y.insert(y.end(), product.begin(), product.end());
    }
    return y;
  }

  std::int32_t cols = 0;
  std::vector<std::int32_t> offsets{0};
  std::vector<std::int32_t> columns;
  std::vector<T> values;
};

template <class T>
HostCsr<T> host_copy(const Csr<T>& matrix) {
  return {static_cast<std::int32_t>(matrix.cols()), to_host(matrix.row_offsets()),
          to_host(matrix.columns()), to_host(matrix.values())};
}

/// 7 or 27 points on a cube. A node has `block` unknowns, each coupled to all of its neighbours'.
HostCsr<> stencil_matrix(int side, int points, int block = 1);

/// Rows of 2 to 50 entries, anywhere within `reach` of the diagonal.
HostCsr<> band_matrix(int size, int reach);

/// As from an unstructured mesh of side^3 nodes that is numbered along its axes: a node is coupled
/// to about 15 others, at random among those within two steps.
HostCsr<> mesh_matrix(int side);

/// Row lengths follow a power law from 5 to 20,000, with a mean near 14. Three quarters of the
/// entries lie within 4096 columns of the diagonal, and the others anywhere.
HostCsr<> power_law_matrix(int size);

/// R-MAT (Chakrabarti, Zhan and Faloutsos, 2004) with Graph500's parameters: 2^scale vertices in
/// random order, and 16 edges drawn for each.
HostCsr<> rmat_matrix(int scale);

}  // namespace weft::benchmark
