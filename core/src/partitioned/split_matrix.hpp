#pragma once

// A rank's rows of a matrix in the form for products: the entries in its own columns, and those in
// its ghosts'. A matrix on one device is the case with no coupling.

#include <map>

#include "partitioned/ghosts.hpp"
#include "sparse/fused_product.hpp"
#include "weft/sparse/csr.hpp"

namespace weft::detail {

template <class T>
class Coupling {
 public:
  Coupling(Blocks row_blocks, SharedGhosts ghosts, Csr<T> entries);

  [[nodiscard]] std::unique_ptr<Coupling> clone() const {
    return std::make_unique<Coupling>(rows, columns, matrix.clone());
  }

  /// Collective: sends off the rows of X that other ranks need, in one message to each.
  /// `meanwhile` is as for a Halo.
  void start(DenseView<const T> x, const std::function<void()>& meanwhile = {});
  /// Waits for their rows, and gives them one after the other.
  View<const T> ghosts();
  /// Waits for their rows, and adds alpha times this part of the product to Y.
  void finish(T alpha, DenseView<T> y);

  const Blocks rows;
  const SharedGhosts columns;
  Csr<T> matrix;  ///< With a column for each ghost.
  /// The longest run of rows that need no ghost.
  std::int64_t inner_begin = 0;
  std::int64_t inner_end = 0;

 private:
  Array<std::int32_t> rows_with_entries_;
  std::map<std::int64_t, Halo> halos_;  ///< By the number of columns.
  Halo* started_ = nullptr;
};

/// Borrows both parts.
template <class T>
struct SplitView {
  [[nodiscard]] Blocks rows() const { return coupling ? coupling->rows : Blocks(own.rows()); }
  /// Collective.
  [[nodiscard]] std::int64_t total_nnz() const {
    if (coupling == nullptr) return own.nnz();
    return total_of(coupling->rows.communicator(), own.nnz() + coupling->matrix.nnz());
  }

  /// Collective: Y = alpha A X + beta Y, for operands that have been checked. The messages travel
  /// during the product with `own`.
  void multiply(T alpha, DenseView<const T> x, T beta, DenseView<T> y) const;

  const Csr<T>& own;
  Coupling<T>* coupling;
};

template <class T>
struct SplitMatrix {
  SplitMatrix() = default;
  SplitMatrix(Csr<T> own_part, std::unique_ptr<Coupling<T>> coupling_part)
      : own(std::move(own_part)), coupling(std::move(coupling_part)) {}
  /// On one rank it keeps only `own_part`.
  SplitMatrix(Csr<T> own_part, const Blocks& rows, SharedGhosts columns, Csr<T> coupling_part)
      : own(std::move(own_part)) {
    if (!rows.is_split()) return;
    coupling = std::make_unique<Coupling<T>>(rows, std::move(columns), std::move(coupling_part));
  }

  [[nodiscard]] SplitView<T> view() const { return {own, coupling.get()}; }

  Csr<T> own;
  std::unique_ptr<Coupling<T>> coupling;
};

}  // namespace weft::detail
