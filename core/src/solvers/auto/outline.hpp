#pragma once

#include "solvers/row_balance.hpp"

namespace weft::detail {

/// What the cost of solving with a sparse matrix depends on. It is the same on all ranks.
struct Outline {
  double rows = 0;
  double entries = 0;
  double value_bytes = 0;
  bool is_complex = false;

  /// The steps from one end of the matrix's graph to the other, and the rows in a cut across it.
  /// The width is 0 where the graph is not known to be a mesh.
  double depth = 0;
  double width = 0;
  /// Some rows that are joined only to each other all sum to zero, so the matrix is singular.
  bool has_floating_part = false;

  int block_size = 1;
  double share_beside_diagonal = 0;
  bool is_balanced = false;
  bool is_dominant = false;
  bool is_surely_indefinite = false;

  bool is_on_gpu = false;    ///< On all ranks.
  double compute_units = 0;  ///< Of all ranks.
  double least_memory = 0;   ///< In bytes, on any rank's device.
};

/// Collective. It costs a few products.
template <class T>
Outline outline_of(const SparseOperator<T>& matrix);

}  // namespace weft::detail
