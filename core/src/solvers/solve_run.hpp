#pragma once

#include <deque>

#include "solvers/column_solve.hpp"

namespace weft::detail {

/// One solve of one or more right-hand sides. They go through their cycles together, so that each
/// product serves all that are still running. One that ends its cycle early waits for the others.
template <class T>
class SolveRun {
 public:
  /// The cycle has room for the columns. The monitor is told that they count from `first_column`.
  SolveRun(const SolveContext<T>& context, DenseView<const T> b, DenseView<T> x,
           std::int64_t first_column);

  [[nodiscard]] bool has_ended() const;

  /// Does one iteration and writes x, or else as many as are safe to do unwatched.
  void advance(bool one_step);

  [[nodiscard]] SolveProgress progress() const { return progress_of(columns_.front()); }

  /// Cancels those that have not ended.
  std::vector<SolveResult> finish();

 private:
  using Column = ColumnSolve<T>;
  using State = typename Column::State;

  [[nodiscard]] std::int64_t number_of(const Column& column) const;
  [[nodiscard]] SolveProgress progress_of(const Column& column) const;
  void schedule();
  void begin_cycle();
  bool fall_back();
  void iterate(bool one_step);
  void step_custom();
  [[nodiscard]] bool is_cancelled(const std::vector<const Column*>& moved) const;
  void release_columns();

  SolveContext<T> context_;
  Strategy<T>& strategy_;
  std::shared_ptr<Allocation> b_memory_;
  std::shared_ptr<Allocation> x_memory_;
  std::int64_t first_column_;
  std::deque<Column> columns_;
  std::vector<Column*> running_;  ///< By their column of the cycle.
  /// Whose true residual each column of the cycle holds, if any.
  std::vector<const Column*> residual_of_;
  bool has_fallen_back_ = false;
};

}  // namespace weft::detail
