#include "solvers/solve_run.hpp"

#include "solvers/operators/shared_operator.hpp"

namespace weft::detail {

template <class T>
SolveRun<T>::SolveRun(const SolveContext<T>& context, DenseView<const T> b, DenseView<T> x,
                      std::int64_t first_column)
    : context_(context),
      strategy_(context.strategy),
      b_memory_(retain(b.values().weft_address())),
      x_memory_(retain(x.values().weft_address())),
      first_column_(first_column) {
  const std::vector<SolveAttempt> set_ups = strategy_.take_set_ups();
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    residual_of_.push_back(&columns_.emplace_back(context, b.column(j), x.column(j), j, set_ups));
  }
  if (!context.custom.step) schedule();
}

template <class T>
bool SolveRun<T>::has_ended() const {
  return std::ranges::all_of(columns_,
                             [](const Column& column) { return column.state() == State::ended; });
}

template <class T>
std::int64_t SolveRun<T>::number_of(const Column& column) const {
  return std::ranges::find(columns_, &column, [](const Column& any) { return &any; }) -
         columns_.begin();
}

template <class T>
SolveProgress SolveRun<T>::progress_of(const Column& column) const {
  return {column.result().iterations, column.estimate(), first_column_ + number_of(column)};
}

// The strategy moves on only once no column has any more use for its present road.
template <class T>
void SolveRun<T>::schedule() {
  if (!running_.empty()) return;
  begin_cycle();
  while (running_.empty() && fall_back()) begin_cycle();
}

template <class T>
void SolveRun<T>::begin_cycle() {
  Cycle<T>& cycle = strategy_.cycle();
  cycle.is_weighted = cycle.equations.is_uneven() && strategy_.road().method->takes_weights;
  for (Column& column : columns_) {
    if (column.state() != State::needs_cycle) continue;
    const std::size_t place = running_.size();
    column.move_to(static_cast<std::int64_t>(place));
    if (std::exchange(residual_of_[place], nullptr) != &column) column.restore_residual();
    column.begin_cycle();
    if (column.state() == State::in_cycle) running_.push_back(&column);
  }
  if (running_.empty()) return;
  cycle.columns.width = std::ssize(running_);
  strategy_.method().begin_cycle();
}

template <class T>
bool SolveRun<T>::fall_back() {
  const auto failed = std::ranges::find(columns_, State::needs_fallback, &Column::state);
  if (failed == columns_.end()) return false;
  has_fallen_back_ = true;
  strategy_.fall_back(failed->result().attempts.back());
  const std::vector<SolveAttempt> set_ups = strategy_.take_set_ups();
  std::size_t place = 0;
  for (Column& column : columns_) {
    if (column.state() != State::needs_fallback) continue;
    column.move_to(static_cast<std::int64_t>(place));
    column.resume_after_fallback(set_ups);
    residual_of_[place++] = &column;
  }
  return true;
}

template <class T>
void SolveRun<T>::advance(bool one_step) {
  if (context_.custom.step) return step_custom();
  iterate(one_step);
  const auto seen = strategy_.cycle().look();
  std::vector<const Column*> moved;
  for (std::size_t place = 0; place < running_.size(); ++place) {
    if (running_[place]->observe(seen[place])) moved.push_back(running_[place]);
  }
  if (is_cancelled(moved)) {
    for (Column& column : columns_) column.cancel();
    return;
  }
  for (Column* column : running_) {
    if (column->state() == State::in_cycle) column->check_cycle();
    if (column->state() == State::in_cycle && one_step) column->update_x();
  }
  release_columns();
  schedule();
}

template <class T>
void SolveRun<T>::iterate(bool one_step) {
  std::vector<Progress<RealOf<T>>> seen;
  std::int64_t most = INT64_MAX;
  for (const Column* column : running_) {
    seen.push_back(column->progress());
    most = std::min(most, context_.options.max_iterations - column->result().iterations);
  }
  strategy_.method().advance(seen, most, !one_step && !strategy_.has_monitor());
}

// The last running column takes the place of each that has ended its cycle.
template <class T>
void SolveRun<T>::release_columns() {
  for (std::size_t place = running_.size(); place-- > 0;) {
    if (running_[place]->state() == State::in_cycle) continue;
    const bool is_last = place + 1 == running_.size();
    residual_of_[place] = is_last ? running_[place] : nullptr;
    strategy_.cycle().columns.remove(static_cast<std::int64_t>(place));
    running_[place] = running_.back();
    running_[place]->move_to(static_cast<std::int64_t>(place));
    running_.pop_back();
  }
}

template <class T>
void SolveRun<T>::step_custom() {
  Column& column = columns_.front();
  if (column.step_custom()) return;
  if (is_cancelled({&column})) return column.cancel();
  column.check_custom();
}

template <class T>
bool SolveRun<T>::is_cancelled(const std::vector<const Column*>& moved) const {
  if (!strategy_.has_monitor() || moved.empty()) return false;
  const auto& monitor = context_.options.monitor;
  const auto goes_on = [&](const Column* column) { return monitor(progress_of(*column)); };
  return strategy_.cycle().ranks().maximum(monitor && !std::ranges::all_of(moved, goes_on)) != 0;
}

template <class T>
std::vector<SolveResult> SolveRun<T>::finish() {
  std::vector<SolveResult> results;
  for (Column& column : columns_) {
    column.cancel();
    results.push_back(column.result());
    strategy_.count_solve(results.back());
  }
  // One bad right-hand side should not leave all later solves to a weaker road.
  const auto has_failed = [](const SolveResult& result) {
    return !result.converged &&
           !(is_preconditioning() && result.status == SolveStatus::iteration_limit);
  };
  if (has_fallen_back_ && std::ranges::any_of(results, has_failed)) {
    strategy_.start_over_next_time();
  }
  return results;
}

#define INSTANTIATE(T) template class SolveRun<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
