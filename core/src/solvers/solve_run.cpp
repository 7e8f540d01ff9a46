#include "solvers/solve_run.hpp"

namespace weft::detail {
namespace {

// Rounding lets a method's own residual drift from b - Ax. Where it has, the method restarts from
// the true one, until this many restarts in a row have gained too little.
constexpr int max_fruitless_restarts = 3;
constexpr std::int64_t max_batch = 32;
// A relative residual that rounding alone may well leave.
template <class R>
constexpr long double rounding_level = 100 * std::numeric_limits<R>::epsilon();
// Past this reduction a recurrence says nothing of the true residual, and its dots may underflow.
template <class R>
constexpr long double deepest_reduction = std::numeric_limits<R>::epsilon() / 16;

// In a row of a penalty, the rounding of b alone may outweigh all that the other rows have left.
constexpr auto drop_rounding = [](auto i, auto b, auto r) {
  const auto rounding = 16 * numeric_limits<decltype(abs(b[i]))>::epsilon() * abs(b[i]);
  when(abs(r[i]) <= rounding, [&] { r[i] = 0; });
};

constexpr auto rescale = [](auto i, auto scale, auto r) { r[i] *= scale; };

// What rounding leaves of the correction stays in e.
constexpr auto hand_over = [](auto i, auto unscale, auto e, auto x) {
  const auto sum = x[i] + unscale * e[i];
  when(is_finite(sum), [&] {
    e[i] -= (sum - x[i]) / unscale;
    x[i] = sum;
  });
};

}  // namespace

template <class T>
SolveRun<T>::SolveRun(Strategy<T>& strategy, const SolverOptions& options, NullSpace<T>& null_space,
                      const CustomMethod<T>& custom, View<const T> b, View<T> x)
    : strategy_(strategy),
      cycle_(strategy.cycle()),
      equations_(cycle_.equations),
      options_(options),
      null_space_(null_space),
      custom_(custom),
      b_(b),
      x_(x),
      b_memory_(retain(b.weft_address())),
      x_memory_(retain(x.weft_address())),
      b_norms_(equations_.norms(b)) {
  if (b_norms_.plain == 0) {
    VectorSteps<T>::clear(x);
    conclude(&endings::solved);
    return;
  }
  tolerance_ = Tolerance::of<R>(options.rtol, options.atol / b_norms_.plain);
  is_contradictory_ = equations_.contradict(b);
  const double guess_size = equations_.largest(x);
  is_from_zero_ = guess_size == 0;
  if (std::isfinite(guess_size)) null_space_.remove_from(x);
  take(measure(x));
  if (ends_here()) return;
  if (!residual_.size.is_finite()) {
    conclude(&endings::not_finite);
  } else if (options.max_iterations == 0) {
    conclude(&endings::limit);
  } else if (!custom.step) {
    if (!is_from_zero_ && strategy_.may_fall_back()) copy(x, strategy_.guess());
    begin_cycle();
  }
}

// Leaves the residual of x in r.
template <class T>
Residual SolveRun<T>::measure(View<const T> x) {
  return equations_.measure(b_, b_norms_, x, cycle_.r, tolerance_.relative);
}

template <class T>
void SolveRun<T>::take(const Residual& residual) {
  residual_ = residual;
  estimate_ = static_cast<double>(residual.size.plain);
}

template <class T>
bool SolveRun<T>::is_met() const {
  return tolerance_.is_met_absolutely(residual_) ||
         (tolerance_.is_met_relatively(residual_) && !is_contradictory_);
}

// Where the tolerance is met, or would be but for an empty row.
template <class T>
bool SolveRun<T>::ends_here() {
  if (is_met() || tolerance_.is_met_relatively(residual_)) conclude(&endings::empty_row);
  return has_ended();
}

template <class T>
bool SolveRun<T>::is_inconsistent() const {
  return unreachable_ > std::max(tolerance_.relative, rounding_level<R>);
}

template <class T>
void SolveRun<T>::begin_cycle() {
  Method<T>& method = strategy_.method();
  if (method.is_singular()) return give_up(&endings::singular);
  const std::int64_t n = x_.size();
  Norms left = residual_.size;
  if (equations_.is_uneven()) parallel_for(n, drop_rounding, b_, cycle_.r);
  if (!null_space_.empty()) {
    null_space_.remove_from(cycle_.r);
    unreachable_ = null_space_.last_removed() / b_norms_.plain;
  }
  if (equations_.is_uneven() || !null_space_.empty()) {
    left = equations_.norms(cycle_.r).over(b_norms_);
  }
  const Norms aim = tolerance_.aim(residual_);
  if (is_inconsistent() && !aim.has_one_below(left)) return conclude(&endings::outside_range);
  if (left.scaled == 0) return give_up(&endings::rounding);

  cycle_.is_weighted = equations_.is_uneven() && method.takes_weights();
  const long double norm =
      cycle_.is_weighted ? left.scaled * b_norms_.scaled : left.plain * b_norms_.plain;
  scale_ = scale_to_one<R>(norm);
  cycle_.weigh(cycle_.r);
  parallel_for(n, rescale, scale_, cycle_.r);
  first_ = latest_ = norm * scale_;
  first_share_ = left.plain;

  const long double reduction = std::max(std::min(aim.plain / left.plain, aim.scaled / left.scaled),
                                         tolerance_.absolute / left.plain);
  in_cycle_ = 0;
  aim_at(first_ * attempt_.margin * std::min(reduction, 1.0L));
  VectorSteps<T>::clear(cycle_.e);
  replay_.reset();
  method.start(cycle_);
}

template <class T>
void SolveRun<T>::aim_at(long double target) {
  target_ = std::max(target, first_ * deepest_reduction<R>);
  copy(std::array{Progress<R>{stop::running, static_cast<std::int32_t>(in_cycle_),
                              static_cast<R>(latest_), static_cast<R>(target_)}},
       cycle_.progress);
}

// A method watches only the plain residual. Where the scaled one lags, going on keeps the Krylov
// space that a restart would lose.
template <class T>
bool SolveRun<T>::extend_cycle() {
  if (!strategy_.method().can_resume() || latest_ <= first_ * deepest_reduction<R> * 2)
    return false;
  const Norms left = equations_.norms(cycle_.r).times(1.0L / scale_).over(b_norms_);
  const long double reduction = attempt_.margin * tolerance_.aim(residual_).scaled / left.scaled;
  if (!(reduction < 1) || left.plain <= tolerance_.absolute) return false;
  aim_at(latest_ * reduction);
  return true;
}

// A look at the progress makes the host wait, and an iteration past the stop is wasted. So a device
// gets half of those that the rate so far says are left. Ranks wait at every sum anyway, and a
// user's function must not see what the iterations past the stop make of the vectors.
template <class T>
std::int64_t SolveRun<T>::batch_size() const {
  if (options_.monitor || in_cycle_ == 0 || cycle_.rows().is_split() ||
      cycle_.r.device().weft_state().is_native() || !strategy_.takes_any_values()) {
    return 1;
  }
  const auto done = static_cast<long double>(in_cycle_);
  const long double left = latest_ < first_
                               ? done * std::log(target_ / latest_) / std::log(latest_ / first_)
                               : HUGE_VALL;
  return std::min(
      {static_cast<std::int64_t>(std::clamp(std::min(left / 2, 2 * done), 1.0L, 1.0L * max_batch)),
       options_.max_iterations - result_.iterations,
       strategy_.method().cycle_length() - in_cycle_});
}

// Devices of one kind make the same of the same sums. Others might part ways at a threshold.
template <class T>
auto SolveRun<T>::agreed_progress() const -> Progress<R> {
  const Progress<R> own = read_element(Place(), read_only(cycle_.progress), 0);
  if (!strategy_.has_mixed_devices()) return own;
  std::array<double, 3> most{1.0 * own.stop, 1.0 * own.iterations, own.residual};
  all_reduce(cycle_.ranks(), most, Combine::maximum);
  return {static_cast<std::int32_t>(most[0]), static_cast<std::int32_t>(most[1]),
          static_cast<R>(most[2]), own.target};
}

// The first iterations may still compile kernels and make plans.
template <class T>
void SolveRun<T>::iterate() {
  const auto work = [&] { strategy_.method().iterate(cycle_); };
  if (!strategy_.repeats()) return work();
  if (!replay_) replay_.emplace();
  replay_->run(cycle_.r.device(), work);
}

template <class T>
void SolveRun<T>::advance(bool one_step) {
  if (custom_.step) return step_custom();
  Method<T>& method = strategy_.method();
  for (std::int64_t k = one_step ? 1 : batch_size(); k > 0; --k) iterate();
  const Progress<R> now = agreed_progress();
  const bool has_moved = now.iterations > in_cycle_;
  result_.iterations += now.iterations - std::exchange(in_cycle_, now.iterations);
  if (now.residual < 0) {
    end_cycle(End::reached);
    if (is_cancelled() && !has_ended()) conclude(&endings::called_off);
    return;
  }
  if (has_moved) {
    latest_ = now.residual;
    estimate_ = static_cast<double>(first_share_ * latest_ / first_);
    if (is_cancelled()) return end_cycle(End::final, &endings::called_off);
  }

  switch (now.stop) {
    case stop::running: break;
    case stop::reached:
      if (extend_cycle()) break;
      return end_cycle(End::reached);
    case stop::stuck: return end_cycle(End::stuck);
    case stop::indefinite_matrix: return end_cycle(End::failed, &endings::indefinite_matrix);
    case stop::indefinite_preconditioner:
      return end_cycle(End::failed, &endings::indefinite_preconditioner);
    default: return end_cycle(End::failed, &endings::not_finite);
  }
  if (is_stalled()) return end_cycle(End::failed, &endings::no_progress);
  if (in_cycle_ == method.cycle_length() || result_.iterations == options_.max_iterations) {
    return end_cycle(End::restart);
  }
  if (!one_step) return;
  method.settle(cycle_);
  parallel_for(x_.size(), hand_over, 1 / scale_, cycle_.e, x_);
}

// Only where there is something else to try: a long plateau may yet end.
template <class T>
bool SolveRun<T>::is_stalled() {
  // A plain residual may rise while a method lowers the weighted one.
  const long double unit = cycle_.is_weighted ? b_norms_.scaled : b_norms_.plain;
  const auto watched = static_cast<double>(latest_ / scale_ / unit);
  if (watched < attempt_.milestone / 10) {
    attempt_.milestone = watched;
    attempt_.milestone_iteration = result_.iterations;
  }
  const std::string& preconditioner = strategy_.candidate().preconditioner;
  const std::int64_t patience = preconditioner == "amg"    ? 100
                                : preconditioner == "ilu0" ? 300
                                                           : 1000;
  return strategy_.has_fallback() && result_.iterations - attempt_.milestone_iteration > patience;
}

template <class T>
bool SolveRun<T>::is_cancelled() {
  return strategy_.has_monitor() &&
         cycle_.ranks().maximum(options_.monitor && !options_.monitor(progress())) != 0;
}

// Adds e to x where that is a gain. Gives the reason where it would spoil x.
template <class T>
const Ending* SolveRun<T>::take_correction(End end) {
  strategy_.method().settle(cycle_);
  Norms unrounded{HUGE_VALL, HUGE_VALL};
  R unscale = 1 / scale_;
  if (tolerance_.is_below_rounding(residual_)) {
    parallel_for(x_.size(), rescale, std::exchange(unscale, R(1)), cycle_.e);
    unrounded = equations_.unrounded_residual(b_, x_, cycle_.e, cycle_.r).over(b_norms_);
  }
  VectorSteps<T>::combine(1, x_, unscale, cycle_.e);
  null_space_.remove_from(cycle_.e);
  Residual trial = measure(cycle_.e);
  trial.unrounded = unrounded;
  const Ending* fault = !trial.size.is_finite()               ? &endings::not_finite
                        : trial.is_lost && !residual_.is_lost ? &endings::lost_in_rounding
                                                              : nullptr;
  // CG lowers the error even while its residual rises somewhat. Any other rise is a loss.
  const bool may_rise =
      strategy_.candidate().method == "cg" && (end == End::final || end == End::restart);
  const bool is_gain = trial.size.has_one_below(residual_.size.times(may_rise ? 100 : 1)) ||
                       tolerance_.leaves_only_rounding(trial);
  if (fault == nullptr && is_gain) {
    copy(cycle_.e, x_);
    take(trial);
  } else {
    take(measure(x_));
  }
  return fault;
}

template <class T>
void SolveRun<T>::end_cycle(End end, const Ending* reason) {
  const Ending* fault = take_correction(end);
  if (ends_here()) return;
  if (end == End::final) return conclude(reason);
  if (reason != nullptr || fault != nullptr) return give_up(reason != nullptr ? reason : fault);
  if (result_.iterations >= options_.max_iterations) return conclude(&endings::limit);

  const Norms& now = residual_.size;
  const bool gained = now.has_one_below(attempt_.best.times(end == End::reached ? 0.9 : 0.999));
  attempt_.fruitless = gained ? 0 : attempt_.fruitless + 1;
  attempt_.best = {std::min(attempt_.best.plain, now.plain),
                   std::min(attempt_.best.scaled, now.scaled)};
  if (end == End::reached) {
    attempt_.margin /= 2;
    attempt_.milestone = HUGE_VAL;
  }
  if (attempt_.fruitless < max_fruitless_restarts && !tolerance_.leaves_only_rounding(residual_)) {
    return begin_cycle();
  }
  if (is_inconsistent()) return conclude(&endings::outside_range);
  give_up(end == End::stuck ? &endings::stuck : &endings::no_progress);
}

// The next candidate starts from the user's guess: a failed one may have left x far out along a
// null vector, which no residual shows.
template <class T>
void SolveRun<T>::give_up(const Ending* reason) {
  // No other method would get past rounding, unless that is large because x is spoiled.
  const long double root = std::sqrt(std::numeric_limits<R>::epsilon());
  if (residual_.is_at_rounding() && residual_.size.scaled < 100 * root) reason = &endings::rounding;
  const bool is_best = !remembered_ || residual_.size.scaled < remembered_->residual.size.scaled;
  // The factors of a singular matrix spoil it by any amount.
  const bool is_final = (is_best ? reason : remembered_->reason) == &endings::rounding &&
                        !(strategy_.trusts_factors() && residual_.rounding.scaled > root / 16);
  if (is_final) return conclude(&endings::rounding);
  if (result_.iterations >= options_.max_iterations || !strategy_.may_fall_back()) {
    return conclude(reason);
  }
  if (is_best) remembered_ = {copy_of<T>(x_), residual_, reason};
  if (!strategy_.fall_back(reason->reason)) return conclude(reason);
  if (is_from_zero_) {
    VectorSteps<T>::clear(x_);
  } else {
    copy(strategy_.guess(), x_);
  }
  take(measure(x_));
  attempt_ = {};
  begin_cycle();
}

template <class T>
void SolveRun<T>::conclude(const Ending* reason) {
  result_.converged = is_met();
  if (remembered_ && !result_.converged) {
    if (!(residual_.size.scaled <= remembered_->residual.size.scaled)) {
      copy(remembered_->x, x_);
      take(remembered_->residual);
    }
    // One bad right-hand side should not leave all later solves to a weaker candidate.
    strategy_.start_over_next_time();
  }
  if (is_contradictory_ && reason->status != SolveStatus::cancelled) reason = &endings::empty_row;
  const Ending& ending = result_.converged ? endings::solved : *reason;
  result_.status = ending.status;
  result_.reason = ending.reason;
  result_.residual = static_cast<double>(residual_.size.plain);
  result_.scaled_residual =
      static_cast<double>(std::max(residual_.size.scaled, is_contradictory_ ? 1.0L : 0.0L));
  result_.factored_on_host = strategy_.factors_on_host();
}

template <class T>
void SolveRun<T>::step_custom() {
  copy(x_, cycle_.e);
  {
    const Approximating judged_here;
    custom_.step(b_, x_);
  }
  ++result_.iterations;
  Residual reached = measure(x_);
  if (!reached.size.is_finite()) {
    copy(cycle_.e, x_);
    return conclude(&endings::not_finite);
  }
  // A step leaves no unrounded x to prove that a residual is only rounding. That is taken on trust
  // only where it is small.
  constexpr long double trusted_rounding = 1e-3;
  if (reached.size.plain <= trusted_rounding && reached.size.scaled <= tolerance_.at_rounding) {
    reached.unrounded = {};
  }
  take(reached);
  if (is_cancelled()) return conclude(&endings::called_off);
  if (ends_here()) return;
  if (result_.iterations == options_.max_iterations) conclude(&endings::limit);
}

template <class T>
const SolveResult& SolveRun<T>::finish() {
  if (!has_ended() && custom_.step) conclude(&endings::called_off);
  if (!has_ended()) end_cycle(End::final, &endings::called_off);
  return result_;
}

#define INSTANTIATE(T) template class SolveRun<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
