#include "solvers/strategy.hpp"

#include "solvers/endings.hpp"
#include "solvers/operators/shared_operator.hpp"
#include "solvers/preconditioners/preconditioner.hpp"
#include "solvers/stopwatch.hpp"

namespace weft::detail {
namespace {

// With this many columns the matrix is a small part of what a product moves.
constexpr std::int64_t usual_columns = 8;
// Several right-hand sides may take this share of a device's memory.
constexpr double memory_share = 0.25;
// A generous count of the vectors that a preconditioner keeps for each of them.
constexpr std::int64_t preconditioner_vectors = 4;

SolveAttempt attempt_with(const Candidate& candidate, double setup_seconds) {
  return {.method = std::string(candidate.method->info.name),
          .preconditioner = std::string(candidate.preconditioner->info.name),
          .setup_seconds = setup_seconds,
          .is_regularized = candidate.is_regularized};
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
  if (has_entries(cycle_.matrix())) weigh();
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
  if (device.is_native() && keeps_basis(*candidate().method, options_)) return 1;

  std::int64_t vectors = 0;
  for (const Candidate& any : choice_.candidates)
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
  if (!acting_part(*candidate().preconditioner, options_).reads_matrix) return;
  replace_matrix(made_together(cycle_.ranks(), [&] { return unshared(cycle_.matrix()); }));
}

template <class T>
void Strategy<T>::replace_matrix(LinearOperator<T> matrix) {
  if (method_) method_->forget_recordings();
  cycle_.replace_matrix(std::move(matrix));
}

template <class T>
void Strategy<T>::prepare() {
  if (!is_ready_) choose_afresh();
}

template <class T>
Choice Strategy<T>::current_choice() const {
  if (has_own_method_) return {{{&custom_method, &no_preconditioner()}}};
  return choose(options_, static_cast<bool>(own_), [&] { return traits_of(cycle_.matrix()); });
}

template <class T>
void Strategy<T>::choose_afresh() {
  is_ready_ = false;
  Stopwatch watch;
  // The room for several columns was measured out for the earlier choice.
  method_.reset();
  cycle_.columns.resize(1);
  choice_ = current_choice();
  current_ = 0;
  abandoned_.clear();
  unreported_.clear();
  if (may_fall_back()) static_cast<void>(guess(0));
  unreported_seconds_ = watch.lap();
  is_ready_ = has_own_method_ || set_up_from(0);
}

template <class T>
void Strategy<T>::update(Reuse reuse, bool replaced) {
  Stopwatch watch;
  const bool was_ready = std::exchange(is_ready_, has_own_method_);
  if (method_) method_->forget_recordings();
  is_weighed_ = false;
  if (has_entries(cycle_.matrix())) weigh();
  if (has_own_method_) return;
  const Candidate& now = candidate();
  const bool uses_matrix =
      now.method->info.is_direct ||
      (now.preconditioner != &no_preconditioner() && !own_ && reuse != Reuse::keep);
  if (!was_ready || now.is_regularized || (replaced && uses_matrix)) return choose_afresh();
  // The new values may be of another kind. Cholesky, for one, would read only half of them.
  if (choice_.traits) {
    const MatrixTraits traits = traits_of(cycle_.matrix());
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
  method_->refresh();
}

template <class T>
bool Strategy<T>::fall_back(const SolveAttempt& failed) {
  abandoned_.push_back(failed);
  if (candidate().method->info.is_direct) rule_out_direct(current_);
  is_ready_ = false;
  try {
    is_ready_ = set_up_from(current_ + 1);
  } catch (const Error& error) {
    if (!is_unsuitable(error)) throw;
  }
  return is_ready_;
}

// The last candidate's error is the caller's.
template <class T>
bool Strategy<T>::set_up_from(std::size_t first) {
  for (std::size_t k = first; k < choice_.candidates.size(); ++k) {
    const Candidate& next = choice_.candidates[k];
    const bool is_last = k + 1 == choice_.candidates.size();
    Stopwatch watch;
    try {
      cycle_.ranks().together([&] { set_up(next); });
    } catch (const Error& error) {
      if (!is_unsuitable(error)) throw;
      unreported_seconds_ += watch.lap();
      abandon_set_up(next, SolveEnding::unsuitable, error.what());
      if (is_last) throw;
      continue;
    }
    unreported_seconds_ += watch.lap();
    if (!method_->is_singular() || (is_last && first == 0)) {
      current_ = k;
      return true;
    }
    abandon_set_up(next, SolveEnding::singular, reason_for(SolveEnding::singular));
    rule_out_direct(k);
  }
  return false;
}

template <class T>
void Strategy<T>::set_up(const Candidate& candidate) {
  method_.reset();
  cycle_.preconditioner.reset();
  source_ = cycle_.matrix();
  cycle_.preconditioner =
      make_preconditioner(*candidate.preconditioner, source_,
                          {options_, candidate.method->needs_definite_preconditioner}, own_);
  cycle_.is_preconditioned = candidate.preconditioner != &no_preconditioner();
  const Factoring factoring = candidate.is_regularized
                                  ? Factoring::regularized
                                  : choice_.traits.value_or(MatrixTraits()).factoring();
  method_ = factory_of<T>(*candidate.method)(
      cycle_, {options_, {factoring, FactorUse::method, candidate.most_seconds}});
}

// Factors that failed would fail again, however much was spent on them. But the matrix may be
// singular, so regularised ones come next, and take their later place.
template <class T>
void Strategy<T>::rule_out_direct(std::size_t after) {
  auto& list = choice_.candidates;
  const Candidate failed = list[after];
  const auto next = list.begin() + static_cast<std::ptrdiff_t>(after) + 1;
  if (failed.is_regularized) {
    list.erase(std::remove_if(next, list.end(), std::mem_fn(&Candidate::is_regularized)),
               list.end());
    return;
  }
  list.insert(next, failed);
  for (Candidate& later : std::span(list).subspan(after + 1)) {
    later.is_regularized = later.method->info.is_direct;
  }
}

template <class T>
void Strategy<T>::abandon_set_up(const Candidate& candidate, SolveEnding ending,
                                 std::string reason) {
  SolveAttempt attempt = attempt_with(candidate, std::exchange(unreported_seconds_, 0));
  attempt.ending = ending;
  attempt.reason = std::move(reason);
  abandoned_.push_back(attempt);
  unreported_.push_back(std::move(attempt));
}

template <class T>
std::vector<SolveAttempt> Strategy<T>::take_set_ups() {
  std::vector<SolveAttempt> list = std::exchange(unreported_, {});
  if (is_ready_) list.push_back(attempt_with(candidate(), std::exchange(unreported_seconds_, 0)));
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
