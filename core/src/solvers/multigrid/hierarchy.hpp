#pragma once

#include <deque>
#include <optional>

#include "solvers/multigrid/coarse_inverse.hpp"
#include "solvers/multigrid/galerkin.hpp"
#include "solvers/multigrid/prolongator.hpp"
#include "solvers/operators/matrix_operator.hpp"
#include "solvers/tables.hpp"

namespace weft::detail {

template <class T>
struct Level {
  explicit Level(SplitView<T> a)
      : matrix(a),
        size{a.rows().total(), a.total_nnz()},
        inverse_diagonal(uninitialized<T>(a.own.device(), a.own.rows())) {}

  /// The transfers to the next level, and that level's matrix.
  struct Coarsening {
    SplitMatrix<T> prolongator;
    SplitMatrix<T> restrictor;
    Galerkin<T> galerkin;
    SplitMatrix<T> matrix;
  };

  SplitView<T> matrix;
  MultigridLevel size;        ///< Of all ranks.
  Array<T> inverse_diagonal;  ///< 0 for a row that is to be left alone.
  double largest = 1;         ///< The largest eigenvalue of D⁻¹A, or else a bound on its magnitude.
  std::optional<Coarsening> next;
  bool has_plain_transfers = false;  ///< They are not smoothed, to save time.
};

/// The levels of smoothed-aggregation multigrid, in the matrix's own precision. All calls are
/// collective.
template <class T>
class Hierarchy {
 public:
  Hierarchy(SparseOperator<T>& matrix, const PreconditionerRequest& request, bool is_hermitian);

  /// The transfers stay, and the coarse matrices follow the new values. False where it had to make
  /// the levels anew instead.
  bool refresh();

  [[nodiscard]] const std::deque<Level<T>>& levels() const { return levels_; }
  /// None where coarsening ended early: the last level is then only smoothed.
  [[nodiscard]] std::optional<CoarseInverse<T>>& coarsest() { return coarsest_; }
  [[nodiscard]] bool is_hermitian() const { return is_hermitian_; }

  /// A power of 2 that brings the matrices into the range of a float. None where that would not pay
  /// or cannot be done, or where the rounding of floats would spoil the cycle.
  [[nodiscard]] std::optional<double> scale_for_single_precision() const;

 private:
  using R = RealOf<T>;

  void build();
  [[nodiscard]] Modes<R> finest_modes() const;
  /// Gives the inverse diagonal, with 0 for each row that has nothing beside it.
  Array<T> prepare(Level<T>& level, Array<R>& gross);
  [[nodiscard]] bool suits_single_precision() const;
  void coarsen(Level<T>& level, View<const T> coupled, Modes<R>& modes) const;
  [[nodiscard]] bool is_coarsest(const Level<T>& level) const;

  SparseOperator<T>& matrix_;
  MultigridOptions options_;
  bool skips_zeros_;
  bool is_hermitian_;
  std::deque<Level<T>> levels_;  // Each refers to the one before, so none may move.
  std::optional<CoarseInverse<T>> coarsest_;
  /// The most that a coarse level magnifies a residual, beside what the finest diagonal would.
  double magnification_ = 1;
};

}  // namespace weft::detail
