#include "solvers/strategy.hpp"

#include "solvers/direct/matrix_factors.hpp"
#include "solvers/endings.hpp"
#include "solvers/fixed_rows.hpp"
#include "solvers/operators/shared_operator.hpp"
#include "solvers/preconditioners/preconditioner.hpp"
#include "solvers/rehearsals.hpp"
#include "solvers/stopwatch.hpp"

namespace weft::detail {
namespace {

// With this many columns the matrix is a small part of what a product moves.
constexpr std::int64_t usual_columns = 8;
// Several right-hand sides may take this share of a device's memory.
constexpr double memory_share = 0.25;
// A generous count of the vectors that a preconditioner keeps for each of them.
constexpr std::int64_t preconditioner_vectors = 4;

SolveAttempt attempt_with(const Road& road, double setup_seconds) {
  return {.method = std::string(road.method->info.name),
          .preconditioner = std::string(road.preconditioner->info.name),
          .setup_seconds = setup_seconds,
          .is_regularized = road.is_regularized};
}

/// The one with the most vectors that `auto` could come to stands for that.
const MethodTraits& inner_method(const SolverOptions& inner) {
  return method_named(inner.method == automatic ? "gmres" : inner.method);
}

/// For one right-hand side, with those of the solvers that are nested in it.
std::int64_t vectors_kept(const MethodTraits& method, const SolverOptions& options) {
  std::int64_t count = method.vectors + preconditioner_vectors +
                       std::int64_t{method.vectors_per_restart} * options.restart;
  for (const SolverOptions& inner : options.inner)
    count += vectors_kept(inner_method(inner), inner);
  return count;
}

bool keeps_basis(const MethodTraits& method, const SolverOptions& options) {
  return method.vectors_per_restart > 0 ||
         std::ranges::any_of(options.inner, [](const SolverOptions& inner) {
           return keeps_basis(inner_method(inner), inner);
         });
}

}  // namespace

template <class T>
Strategy<T>::Strategy(LinearOperator<T> matrix, const SolverOptions& options, LinearOperator<T> own,
                      bool has_own_method)
    : options_(options),
      own_(std::move(own)),
      has_own_method_(has_own_method),
      cycle_(std::move(matrix)),
      has_monitor_(cycle_.ranks().maximum(options.monitor != nullptr) != 0) {
  if (has_entries(cycle_.matrix())) {
    const Rehearsal ahead = rehearse_choice(cycle_.matrix(), options_);
    weigh();
  }
  prepare();
}

template <class T>
void Strategy<T>::weigh() {
  cycle_.weigh_equations();
  is_weighed_ = true;
}

// A function may change between solves without an update. An inner solve needs no such care.
template <class T>
void Strategy<T>::weigh_for_solve() {
  if (!is_weighed_ || (!has_entries(cycle_.matrix()) && !is_preconditioning())) weigh();
}

template <class T>
std::int64_t Strategy<T>::most_columns() const {
  // A monitor that does not expect several columns would mix up their histories.
  if (has_own_method_ || (has_monitor_ && options_.columns_at_once == 0)) return 1;
  // A CPU gains less on the products than it loses once a basis for each column has left its cache.
  const DeviceState& device = cycle_.shape().device.weft_state();
  if (device.is_native() && keeps_basis(*road().method, options_)) return 1;

  std::int64_t vectors = 0;
  for (const Road& any : choice_.roads.all())
    vectors = std::max(vectors, vectors_kept(*any.method, options_));
  const double column_bytes =
      static_cast<double>(vectors) * static_cast<double>(bytes_of<T>(cycle_.rows() + 1));
  const double fitting =
      memory_share * static_cast<double>(device.info.memory_bytes) / column_bytes;
  const std::int64_t allowed =
      options_.columns_at_once == 0 ? usual_columns : options_.columns_at_once;
  return std::llround(
      std::clamp(std::floor(fitting), 1.0, static_cast<double>(std::min(allowed, usual_columns))));
}

template <class T>
std::int64_t Strategy<T>::reserve_columns(std::int64_t wanted) {
  if (wanted == 1) return 1;
  const std::int64_t most =
      std::llround(cycle_.ranks().minimum(static_cast<double>(most_columns())));
  // Groups of even size, so that no last one is left nearly alone.
  const std::int64_t count = divide_up(wanted, divide_up(wanted, most));
  try {
    cycle_.ranks().together([&] { require_columns(count); });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return 1;
  }
  return count;
}

template <class T>
void Strategy<T>::require_columns(std::int64_t count) {
  if (count <= cycle_.columns.capacity()) return;
  if (method_) method_->forget_recordings();
  cycle_.columns.resize(count);
}

template <class T>
View<T> Strategy<T>::guess(std::int64_t column) {
  while (std::ssize(guesses_) <= column)
    guesses_.push_back(uninitialized<T>(cycle_.shape().device, cycle_.rows()));
  return guesses_[column];
}

// One that multiplies by the matrix would turn indefinite with new values under its old diagonal.
// So the new ones go into a copy.
template <class T>
void Strategy<T>::keep_preconditioner() {
  if (!is_ready_ || has_own_method_ || &source_.weft_state() != &cycle_.matrix().weft_state())
    return;
  if (!acting_part(*road().preconditioner, options_).reads_matrix) return;
  replace_matrix(made_together(cycle_.ranks(), [&] { return unshared(cycle_.matrix()); }));
}

template <class T>
void Strategy<T>::replace_matrix(LinearOperator<T> matrix) {
  if (method_) method_->forget_recordings();
  cycle_.replace_matrix(std::move(matrix));
}

template <class T>
void Strategy<T>::prepare(std::int64_t columns) {
  if (!is_ready_) choose_afresh();
  choice_.roads.expect_solves(static_cast<double>(columns));
  if (!choice_.roads.has_better_set_up()) return;
  is_ready_ = false;
  cycle_.columns.resize(1);
  choice_.roads.take_alternative();
  is_ready_ = set_up_from_here();
}

template <class T>
void Strategy<T>::count_solve(const SolveResult& result) {
  if (!is_ready_) return;
  const SolveAttempt& last = result.attempts.back();
  const bool is_of_this_road = last.method == road().method->info.name &&
                               last.preconditioner == road().preconditioner->info.name;
  choice_.roads.count_solve(static_cast<double>(last.iterations),
                            result.converged && is_of_this_road);
}

template <class T>
MatrixTraits Strategy<T>::survey() const {
  return probable_traits_of(cycle_.matrix(), cycle_.equations.weights());
}

template <class T>
Choice Strategy<T>::current_choice() const {
  if (has_own_method_) return {Roads({{&custom_method, &no_preconditioner()}})};
  return choose(
      options_, static_cast<bool>(own_), [&] { return survey(); },
      [&] { return outline_of(*as_sparse(cycle_.matrix())); });
}

template <class T>
void Strategy<T>::choose_afresh() {
  is_ready_ = false;
  Stopwatch watch;
  // The room for several columns was measured out for the earlier choice.
  method_.reset();
  cycle_.columns.resize(1);
  choice_ = current_choice();
  choice_.roads.take_cheapest();
  abandoned_.clear();
  unreported_.clear();
  if (may_fall_back()) static_cast<void>(guess(0));
  unreported_seconds_ = watch.lap();
  is_ready_ = has_own_method_ || set_up_from_here();
}

template <class T>
void Strategy<T>::update(Reuse reuse, bool replaced) {
  Stopwatch watch;
  const bool was_ready = std::exchange(is_ready_, has_own_method_);
  if (method_) method_->forget_recordings();
  is_weighed_ = false;
  if (has_entries(cycle_.matrix())) weigh();
  if (has_own_method_) return;
  choice_.roads.count_update();
  const Road& now = road();
  const bool uses_matrix =
      now.method->info.is_direct ||
      (now.preconditioner != &no_preconditioner() && !own_ && reuse != Reuse::keep);
  if (!was_ready || now.is_regularized || (replaced && uses_matrix)) return choose_afresh();
  // The new values may be of another kind. Cholesky, for one, would read only half of them.
  if (choice_.traits) {
    const MatrixTraits traits = survey();
    const bool is_alike = choice_.is_automatic ? traits == *choice_.traits
                                               : traits.factoring() == choice_.traits->factoring();
    if (!is_alike) return choose_afresh();
  }
  try {
    cycle_.ranks().together([&] { refresh(reuse); });
  } catch (const Error& error) {
    if (!is_unsuitable(error) || !choice_.is_automatic) throw;
    return choose_afresh();
  }
  unreported_seconds_ += watch.lap();
  is_ready_ = true;
}

template <class T>
void Strategy<T>::refresh(Reuse reuse) {
  if (reuse == Reuse::refresh) {
    const SparseOperator<T>* const newest = as_sparse(cycle_.matrix());
    if (newest != nullptr && newest != as_sparse(source_)) take_values(source_, *newest);
    cycle_.preconditioner->refresh();
  }
  if (road().skips_fixed_rows) fixed_rows_ = invert_fixed_rows(*as_sparse(cycle_.matrix()));
  method_->refresh();
}

template <class T>
std::optional<FactorizationCost> Strategy<T>::analyse() const {
  try {
    return made_together(cycle_.ranks(), [&] { return cost_of_factors(cycle_.matrix()); });
  } catch (const Error& error) {
    if (!is_unsuitable(error)) throw;
    return {};
  }
}

// Factors are analysed before the method is dropped for them, since they may turn out too dear.
template <class T>
std::optional<SolveEnding> Strategy<T>::judge(const Outlook& outlook) {
  Roads& roads = choice_.roads;
  switch (roads.judge(outlook)) {
    case Roads::Verdict::stay: break;
    case Roads::Verdict::stalled: return SolveEnding::no_progress;
    case Roads::Verdict::too_slow: roads.learn_current(outlook); return SolveEnding::too_slow;
    case Roads::Verdict::analyse_alternative:
      roads.learn_alternative(analyse());
      return judge(outlook);
  }
  return {};
}

template <class T>
bool Strategy<T>::fall_back(const SolveAttempt& failed) {
  abandoned_.push_back(failed);
  Roads& roads = choice_.roads;
  roads.fail(failed.ending);
  is_ready_ = false;
  try {
    const bool has_next = (failed.ending == SolveEnding::too_slow && roads.take_alternative()) ||
                          roads.take_cheapest();
    is_ready_ = has_next && set_up_from_here();
  } catch (const Error& error) {
    if (!is_unsuitable(error)) throw;
  }
  return is_ready_;
}

template <class T>
bool Strategy<T>::set_up_from_here() {
  while (!try_set_up()) {
    if (!choice_.roads.take_cheapest()) return false;
  }
  return true;
}

// The last road's error is the caller's.
template <class T>
bool Strategy<T>::try_set_up() {
  Roads& roads = choice_.roads;
  Stopwatch watch;
  try {
    cycle_.ranks().together([&] { set_up(); });
  } catch (const Error& error) {
    if (!is_unsuitable(error)) throw;
    unreported_seconds_ += watch.lap();
    abandon_set_up(SolveEnding::unsuitable, error.what());
    if (!roads.has_other()) throw;
    const bool is_too_dear = road().method->info.is_direct &&
                             error.code() == ErrorCode::unsupported &&
                             roads.most_seconds() < HUGE_VAL;
    if (is_too_dear) {
      roads.postpone_direct();
    } else {
      roads.fail(SolveEnding::unsuitable);
    }
    return false;
  }
  unreported_seconds_ += watch.lap();
  if (!method_->is_singular() || !may_fall_back()) return true;
  abandon_set_up(SolveEnding::singular, reason_for(SolveEnding::singular));
  roads.fail(SolveEnding::singular);
  return false;
}

template <class T>
void Strategy<T>::set_up() {
  const Road& next = road();
  method_.reset();
  cycle_.preconditioner.reset();
  source_ = cycle_.matrix();
  const Rehearsal ahead = rehearse_road(source_, options_, next);
  fixed_rows_ = next.skips_fixed_rows ? invert_fixed_rows(*as_sparse(source_)) : Array<T>();
  cycle_.preconditioner = make_preconditioner(*next.preconditioner, source_,
                                              {options_, next.method->needs_definite_preconditioner,
                                               next.method->info.needs_hermitian, choice_.traits},
                                              own_);
  cycle_.is_preconditioned = next.preconditioner != &no_preconditioner();
  const Factoring factoring = next.is_regularized
                                  ? Factoring::regularized
                                  : choice_.traits.value_or(MatrixTraits()).factoring();
  method_ = factory_of<T>(*next.method)(
      cycle_, {options_, {factoring, FactorUse::method, choice_.roads.most_seconds()}});
}

template <class T>
void Strategy<T>::abandon_set_up(SolveEnding ending, std::string reason) {
  SolveAttempt attempt = attempt_with(road(), std::exchange(unreported_seconds_, 0));
  attempt.ending = ending;
  attempt.reason = std::move(reason);
  abandoned_.push_back(attempt);
  unreported_.push_back(std::move(attempt));
}

template <class T>
std::vector<SolveAttempt> Strategy<T>::take_set_ups() {
  std::vector<SolveAttempt> list = std::exchange(unreported_, {});
  if (is_ready_) list.push_back(attempt_with(road(), std::exchange(unreported_seconds_, 0)));
  return list;
}

template <class T>
std::string Strategy<T>::describe_choice() const {
  if (!choice_.is_automatic || !choice_.traits) return {};
  std::string text = describe(*choice_.traits);
  for (const SolveAttempt& attempt : abandoned_) text += "; " + describe_failure(attempt);
  return text;
}

#define INSTANTIATE(T) template class Strategy<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
