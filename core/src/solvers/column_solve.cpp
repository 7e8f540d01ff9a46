#include "solvers/column_solve.hpp"

#include "solvers/endings.hpp"
#include "solvers/operators/shared_operator.hpp"

namespace weft::detail {
namespace {

// Rounding lets a method's own residual drift from b - Ax. Where it has, the method restarts from
// the true one, until this many cycles in a row have gained too little.
constexpr int most_fruitless_cycles = 3;
// What a cycle must leave of the best residual so far to count as a gain: one that claims to have
// reached its target, and one that was cut short.
constexpr long double gain_of_whole_cycle = 0.9;
constexpr long double gain_of_cut_cycle = 0.999;
// A method that lowers the error may raise the residual this many times.
constexpr long double harmless_rise = 100;
// A relative residual that rounding alone may well leave.
template <class R>
constexpr long double rounding_level = 100 * std::numeric_limits<R>::epsilon();

// In a row of a penalty, the rounding of b alone may outweigh all that the other rows have left.
constexpr auto drop_rounding = [](auto i, auto b, auto r) {
  const auto rounding = 16 * numeric_limits<decltype(abs(b[i]))>::epsilon() * abs(b[i]);
  when(abs(r[i]) <= rounding, [&] { r[i] = 0; });
};

constexpr auto solve_fixed_row = [](auto i, auto inverse, auto b, auto x) {
  const auto solution = inverse[i] * b[i];
  when((inverse[i] != 0) & is_finite(solution), [&] { x[i] = solution; });
};

constexpr auto clear_fixed_row = [](auto i, auto inverse, auto r) {
  when(inverse[i] != 0, [&] { r[i] = 0; });
};

constexpr auto rescale = [](auto i, auto scale, auto r) { r[i] *= scale; };

// x += e. What rounding leaves of the correction stays in e.
constexpr auto move_correction = [](auto i, auto unscale, auto e, auto x) {
  const auto sum = x[i] + unscale * e[i];
  when(is_finite(sum), [&] {
    e[i] -= (sum - x[i]) / unscale;
    x[i] = sum;
  });
};

}  // namespace

template <class T>
ColumnSolve<T>::ColumnSolve(const SolveContext<T>& context, View<const T> b, View<T> x,
                            std::int64_t number, std::vector<SolveAttempt> set_ups)
    : strategy_(context.strategy),
      cycle_(strategy_.cycle()),
      equations_(context.strategy.cycle().equations),
      options_(context.options),
      null_space_(context.null_space),
      custom_(context.custom),
      b_(b),
      x_(x),
      column_(number),
      b_norms_(context.strategy.cycle().equations.norms(b)),
      result_{.attempts = std::move(set_ups)},
      attempt_index_(result_.attempts.size() - 1) {
  if (b_norms_.plain == 0) {
    VectorSteps<T>::clear(DenseView(x));
    conclude(SolveEnding::converged);
    return;
  }
  tolerance_ = Tolerance::of<R>(options_.rtol, options_.atol / b_norms_.plain);
  is_contradictory_ = equations_.contradict(b);
  const double guess_size = equations_.largest(x);
  is_zero_ = guess_size == 0;
  if (guess_size > 0 && std::isfinite(guess_size)) null_space_.remove_from(x);
  take(is_zero_ ? equations_.measure_zero(b_, b_norms_, r()) : measure(x));
  if (end_if_met()) return;
  if (!residual_.size.is_finite()) {
    conclude(SolveEnding::not_finite);
  } else if (options_.max_iterations == 0) {
    conclude(SolveEnding::iteration_limit);
  } else if (guess_size > 0 && strategy_.may_fall_back()) {
    guess_ = strategy_.guess(number);
    copy(x, *guess_);
  }
}

// Leaves the residual of x in r.
template <class T>
Residual ColumnSolve<T>::measure(View<const T> x) {
  return equations_.measure(b_, b_norms_, x, r(), tolerance_.relative);
}

template <class T>
void ColumnSolve<T>::take(const Residual& residual) {
  residual_ = residual;
  estimate_ = static_cast<double>(residual.size.plain);
}

template <class T>
bool ColumnSolve<T>::is_met() const {
  return tolerance_.is_met_absolutely(residual_) ||
         (tolerance_.is_met_relatively(residual_) && !is_contradictory_);
}

template <class T>
bool ColumnSolve<T>::end_if_met() {
  if (is_met()) {
    conclude(SolveEnding::converged);
  } else if (tolerance_.is_met_relatively(residual_)) {
    conclude(SolveEnding::empty_row);
  }
  return state_ == State::ended;
}

template <class T>
bool ColumnSolve<T>::is_inconsistent() const {
  return unreachable_ > std::max(tolerance_.relative, rounding_level<R>);
}

// Takes out of r what no correction could remove, and gives the relative norms of the rest.
template <class T>
Norms ColumnSolve<T>::reachable_part() {
  const View<const T> fixed = strategy_.fixed_rows();
  if (!equations_.is_uneven() && null_space_.empty() && !strategy_.road().skips_fixed_rows)
    return residual_.size;
  if (fixed.size() > 0) parallel_for(fixed.size(), clear_fixed_row, fixed, r());
  if (equations_.is_uneven()) parallel_for(x_.size(), drop_rounding, b_, r());
  if (!null_space_.empty()) {
    null_space_.remove_from(r());
    unreachable_ = null_space_.last_removed() / b_norms_.plain;
  }
  return equations_.norms(r()).over(b_norms_);
}

template <class T>
void ColumnSolve<T>::solve_fixed_rows() {
  history_.has_solved_fixed_rows = true;
  is_zero_ = false;
  parallel_for(x_.size(), solve_fixed_row, strategy_.fixed_rows(), b_, x_);
  take(measure(x_));
}

template <class T>
void ColumnSolve<T>::begin_cycle() {
  if (strategy_.method().is_singular()) return give_up(SolveEnding::singular);
  if (strategy_.road().skips_fixed_rows && !history_.has_solved_fixed_rows) {
    solve_fixed_rows();
    if (end_if_met()) return;
  }
  const Norms left = reachable_part();
  const Norms aim = tolerance_.aim(residual_);
  if (is_inconsistent() && !aim.has_one_below(left)) return conclude(SolveEnding::outside_range);
  if (left.scaled == 0) return give_up(SolveEnding::rounding);

  const long double norm =
      cycle_.is_weighted ? left.scaled * b_norms_.scaled : left.plain * b_norms_.plain;
  scale_ = scale_to_one<R>(norm);
  if (cycle_.is_weighted) VectorSteps<T>::weigh(equations_.weights(), DenseView(r()));
  parallel_for(x_.size(), rescale, scale_, r());
  VectorSteps<T>::clear(DenseView(e()));

  const auto first = static_cast<R>(norm * scale_);
  progress_ = {stop::running, 0, first, first, 0};
  first_share_ = left.plain;
  const long double for_rtol = std::min(aim.plain / left.plain, aim.scaled / left.scaled) /
                               cycle_.preconditioner->hidden_error();
  const long double for_atol = tolerance_.absolute / left.plain;
  aim_at(first * history_.margin * std::min(std::max(for_rtol, for_atol), 1.0L));
  state_ = State::in_cycle;
}

template <class T>
void ColumnSolve<T>::aim_at(long double target) {
  progress_.stop = stop::running;
  progress_.target = static_cast<R>(std::max(target, progress_.first * deepest_reduction<R>));
  copy(std::array{progress_}, cycle_.progress.column(column_));
}

template <class T>
bool ColumnSolve<T>::observe(const Progress<R>& seen) {
  const std::int64_t further = seen.iterations - progress_.iterations;
  progress_ = seen;
  result_.iterations += further;
  attempt().iterations += further;
  if (strategy_.road().method->info.is_direct) {
    end_cycle(CycleEnd::reached);  // It has no estimate.
  } else if (further > 0) {
    estimate_ = static_cast<double>(first_share_ * seen.residual / seen.first);
  }
  return further > 0;
}

template <class T>
void ColumnSolve<T>::check_cycle() {
  using enum SolveEnding;
  switch (progress_.stop) {
    case stop::running: break;
    case stop::reached:
      if (extend_cycle()) break;
      return end_cycle(CycleEnd::reached);
    case stop::stuck: return end_cycle(CycleEnd::stuck);
    case stop::indefinite_matrix: return end_cycle(CycleEnd::failed, indefinite_matrix);
    case stop::indefinite_preconditioner:
      return end_cycle(CycleEnd::failed, indefinite_preconditioner);
    default: return end_cycle(CycleEnd::failed, not_finite);
  }
  if (const auto ending = judge_progress()) return end_cycle(CycleEnd::failed, ending);
  if (strategy_.method().must_restart() || result_.iterations == options_.max_iterations) {
    end_cycle(CycleEnd::restart);
  }
}

// A method watches only the plain residual. Where the scaled one lags, going on keeps the Krylov
// space that a restart would lose.
template <class T>
bool ColumnSolve<T>::extend_cycle() {
  const bool is_exhausted = progress_.residual <= 2 * progress_.first * deepest_reduction<R>;
  if (!strategy_.road().method->can_resume || is_exhausted) return false;
  const Norms left = equations_.norms(r()).times(1.0L / scale_).over(b_norms_);
  const long double reduction = history_.margin * tolerance_.aim(residual_).scaled / left.scaled;
  if (!(reduction < 1) || left.plain <= tolerance_.absolute) return false;
  aim_at(progress_.residual * reduction);
  return true;
}

template <class T>
std::optional<SolveEnding> ColumnSolve<T>::judge_progress() {
  if (!strategy_.may_fall_back() || result_.iterations >= options_.max_iterations) return {};
  // A plain residual may rise while a method lowers the weighted one.
  const long double unit = cycle_.is_weighted ? b_norms_.scaled : b_norms_.plain;
  Forecast& forecast = history_.forecast;
  forecast.observe(attempt().iterations, static_cast<double>(progress_.residual / unit / scale_));
  return strategy_.judge(
      {.iterations = static_cast<double>(attempt().iterations),
       .iterations_left = forecast.iterations_for(progress_.target / progress_.residual),
       .iterations_allowed = static_cast<double>(options_.max_iterations - result_.iterations),
       .iterations_without_gain = forecast.iterations_without_gain()});
}

template <class T>
void ColumnSolve<T>::update_x() {
  strategy_.method().form_correction(column_, progress_.iterations);
  parallel_for(x_.size(), move_correction, 1 / scale_, e(), x_);
}

template <class T>
void ColumnSolve<T>::end_cycle(CycleEnd end, std::optional<SolveEnding> failure) {
  const std::optional<SolveEnding> spoiled = take_correction(end);
  if (end_if_met()) return;
  if (end == CycleEnd::cancelled) return conclude(SolveEnding::cancelled);
  if (failure) return give_up(*failure);
  if (spoiled) return give_up(*spoiled);
  if (result_.iterations >= options_.max_iterations) return conclude(SolveEnding::iteration_limit);
  if (is_worth_restarting(end)) {
    state_ = State::needs_cycle;
  } else if (is_inconsistent()) {
    conclude(SolveEnding::outside_range);
  } else {
    give_up(end == CycleEnd::stuck ? SolveEnding::stuck : SolveEnding::no_progress);
  }
}

// x += e, where that is a gain. Says how it would spoil x, if it would.
template <class T>
std::optional<SolveEnding> ColumnSolve<T>::take_correction(CycleEnd end) {
  strategy_.method().form_correction(column_, progress_.iterations);
  Norms unrounded{HUGE_VALL, HUGE_VALL};
  R unscale = 1 / scale_;
  if (tolerance_.is_below_rounding(residual_)) {
    parallel_for(x_.size(), rescale, unscale, e());
    unscale = 1;
    unrounded = equations_.unrounded_residual(b_, x_, e(), r()).over(b_norms_);
  }
  const View<T> trial_x = e();
  VectorSteps<T>::combine(1, x_, unscale, trial_x);
  null_space_.remove_from(trial_x);
  Residual trial = measure(trial_x);
  trial.unrounded = unrounded;

  std::optional<SolveEnding> spoiled;
  if (trial.is_lost && !residual_.is_lost) spoiled = SolveEnding::lost_in_rounding;
  if (!trial.size.is_finite()) spoiled = SolveEnding::not_finite;
  const bool was_cut_short = end == CycleEnd::cancelled || end == CycleEnd::restart;
  const bool may_rise = strategy_.road().method->lowers_error && was_cut_short;
  const bool is_gain =
      trial.size.has_one_below(residual_.size.times(may_rise ? harmless_rise : 1)) ||
      tolerance_.leaves_only_rounding(trial);
  // An outer solver can use any direction, but not a vector of zeros.
  const bool is_only_one =
      is_preconditioning() && is_zero_ && result_.iterations >= options_.max_iterations;
  if ((is_gain || is_only_one) && !spoiled) {
    is_zero_ = false;
    copy(trial_x, x_);
    take(trial);
  } else {
    take(measure(x_));
  }
  return spoiled;
}

template <class T>
bool ColumnSolve<T>::is_worth_restarting(CycleEnd end) {
  const Norms& now = residual_.size;
  const bool was_whole = end == CycleEnd::reached;
  const bool gained =
      now.has_one_below(history_.best.times(was_whole ? gain_of_whole_cycle : gain_of_cut_cycle));
  history_.fruitless_cycles = gained ? 0 : history_.fruitless_cycles + 1;
  history_.best = {std::min(history_.best.plain, now.plain),
                   std::min(history_.best.scaled, now.scaled)};
  if (was_whole) {
    // Its estimate was too hopeful, so the next one aims lower.
    history_.margin /= 2;
    history_.forecast.restart();
  }
  return history_.fruitless_cycles < most_fruitless_cycles &&
         !tolerance_.leaves_only_rounding(residual_);
}

template <class T>
void ColumnSolve<T>::give_up(SolveEnding ending) {
  // No other method would get past rounding, unless that is large because x is spoiled.
  const long double root = std::sqrt(std::numeric_limits<R>::epsilon());
  if (residual_.is_at_rounding() && residual_.size.scaled < 100 * root)
    ending = SolveEnding::rounding;
  const bool is_best = !remembered_ || residual_.size.scaled < remembered_->residual.size.scaled;
  const SolveEnding best_ending = is_best || !remembered_ ? ending : remembered_->ending;
  // The factors of a singular matrix spoil it by any amount.
  const bool may_be_spoiled = strategy_.trusts_factors() && residual_.rounding.scaled > root / 16;
  end_attempt(ending);
  if (best_ending == SolveEnding::rounding && !may_be_spoiled)
    return conclude(SolveEnding::rounding);
  if (result_.iterations >= options_.max_iterations || !strategy_.may_fall_back())
    return conclude(ending);
  if (is_best) remembered_ = {copy_of<T>(x_), residual_, ending};
  state_ = State::needs_fallback;
}

// The next road starts from the user's guess: a failed one may have left x far out along a
// null vector, which no residual shows.
template <class T>
void ColumnSolve<T>::resume_after_fallback(const std::vector<SolveAttempt>& set_ups) {
  const SolveEnding failure = attempt().ending;
  result_.attempts.insert(result_.attempts.end(), set_ups.begin(), set_ups.end());
  if (!strategy_.is_ready()) return conclude(failure);
  attempt_index_ = result_.attempts.size() - 1;
  attempt_watch_ = {};
  is_zero_ = !guess_;
  if (guess_) {
    copy(*guess_, x_);
  } else {
    VectorSteps<T>::clear(DenseView(x_));
  }
  take(measure(x_));
  history_ = {};
  state_ = State::needs_cycle;
}

template <class T>
void ColumnSolve<T>::end_attempt(SolveEnding ending) {
  SolveAttempt& last = attempt();
  if (!last.reason.empty()) return;
  last.solve_seconds = attempt_watch_.lap();
  last.ending = ending;
  last.reason = reason_for(ending);
}

template <class T>
void ColumnSolve<T>::conclude(SolveEnding ending) {
  result_.converged = is_met();
  if (is_contradictory_ && ending != SolveEnding::cancelled) ending = SolveEnding::empty_row;
  if (result_.converged) ending = SolveEnding::converged;
  end_attempt(ending);
  if (remembered_ && !result_.converged &&
      !(residual_.size.scaled <= remembered_->residual.size.scaled)) {
    copy(remembered_->x, x_);
    take(remembered_->residual);
  }
  result_.status = status_of(ending);
  result_.reason = reason_for(ending);
  result_.residual = static_cast<double>(residual_.size.plain);
  result_.scaled_residual =
      static_cast<double>(std::max(residual_.size.scaled, is_contradictory_ ? 1.0L : 0.0L));
  result_.factored_on_host = strategy_.factors_on_host();
  state_ = State::ended;
}

template <class T>
bool ColumnSolve<T>::step_custom() {
  copy(x_, e());
  {
    const ScopedValue checked_here(is_preconditioning(), true);
    custom_.step(b_, x_);
  }
  ++result_.iterations;
  ++attempt().iterations;
  Residual reached = measure(x_);
  if (!reached.size.is_finite()) {
    copy(e(), x_);
    conclude(SolveEnding::not_finite);
    return true;
  }
  // A step leaves no unrounded x to prove that a residual is only rounding. That is taken on trust
  // only where it is small.
  constexpr long double trusted_rounding = 1e-3;
  if (reached.size.plain <= trusted_rounding && reached.size.scaled <= tolerance_.at_rounding) {
    reached.unrounded = {};
  }
  take(reached);
  return false;
}

template <class T>
void ColumnSolve<T>::check_custom() {
  if (end_if_met()) return;
  if (result_.iterations == options_.max_iterations) conclude(SolveEnding::iteration_limit);
}

template <class T>
void ColumnSolve<T>::cancel() {
  if (state_ == State::in_cycle) return end_cycle(CycleEnd::cancelled);
  if (state_ != State::ended) conclude(SolveEnding::cancelled);
}

#define INSTANTIATE(T) template class ColumnSolve<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
