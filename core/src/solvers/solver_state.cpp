#include "solvers/solver_state.hpp"

#include <fmt/format.h>

#include "solvers/operators/shared_operator.hpp"

namespace weft::detail {

template <class T>
SolverState<T>::SolverState(LinearOperator<T> matrix, SolverOptions options,
                            LinearOperator<T> own_preconditioner, CustomMethod<T> custom)
    : Operator<T>(matrix.weft_state().shape()),
      options_(std::move(options)),
      own_(std::move(own_preconditioner)),
      custom_(std::move(custom)) {
  if (custom_.step) options_.null_space.clear();
  rebuild(std::move(matrix));
}

template <class T>
void SolverState<T>::rebuild(LinearOperator<T> matrix) {
  const Communicator ranks = ranks_of(matrix);
  setup_ = made_together(ranks, [&] {
    require_usable(matrix);
    return std::make_unique<Setup>(std::move(matrix), *this);
  });
  adjoint_.reset();
  is_hermitian_.reset();
  static_cast<OperatorShape&>(*this) = strategy().cycle().shape();
  if (custom_.update) ranks.together([&] { custom_.update(this->matrix()); });
}

template <class T>
void SolverState<T>::require_usable(const LinearOperator<T>& matrix) const {
  const std::int64_t n = matrix.rows();
  if (matrix.cols() != n) {
    refuse_solver("a solver needs a square matrix, but this one is " +
                  shape_text(n, matrix.cols()));
  }
  require_valid(options_, matrix.weft_state().blocks);
  if (!is_same_on_all_ranks(ranks_of(matrix), fmt::format("{} {}", custom_.step != nullptr,
                                                          static_cast<bool>(own_)))) {
    refuse_solver("a method or a preconditioner of your own must be given on all ranks");
  }
  if (!own_) return;
  const bool is_direct =
      options_.method != automatic && method_named(options_.method).info.is_direct;
  if (is_direct || preconditioner_in(options_) != nullptr ||
      options_.preconditioner_precision != Precision::full) {
    refuse_solver(
        "a preconditioner of your own goes with an iterative method, and with no other "
        "preconditioner, or precision for one, in the options");
  }
  if (own_.rows() != n || own_.cols() != n || own_.device() != matrix.device()) {
    refuse_solver(fmt::format("the preconditioner is {} on {}, but the matrix is {} on {}",
                              shape_text(own_.rows(), own_.cols()), own_.device().id(),
                              shape_text(n, n), matrix.device().id()));
  }
}

template <class T>
void SolverState<T>::require_idle() const {
  if (is_busy_) refuse_solver("a solver cannot be used from inside its own solve");
}

template <class T>
void SolverState<T>::update(LinearOperator<T> matrix, Reuse reuse) {
  const SparseOperator<T>* const sparse = as_sparse(matrix);
  const bool was_sparse = as_sparse(this->matrix()) != nullptr;
  if (sparse != nullptr && was_sparse) return update_values(*sparse, reuse);
  this->ranks().together([&] {
    const OperatorShape& given = matrix.weft_state();
    const bool fits = given.rows == this->rows && given.cols == this->rows &&
                      given.device == this->device && same_owners(given.partition, this->partition);
    if (fits && !was_sparse && sparse == nullptr) return;
    refuse_solver("update: the operator is of another kind, size or device: give Reuse::rebuild");
  });
  setup_->run.reset();
  this->ranks().together([&] {
    strategy().replace_matrix(std::move(matrix));
    updated(reuse, true);
  });
}

template <class T>
void SolverState<T>::update_values(const GivenValues<T>& given, Reuse reuse) {
  this->ranks().together([&] {
    if (reuse == Reuse::keep) {
      setup_->run.reset();  // Keeping uses its vectors, even where the values are then refused.
      strategy().keep_preconditioner();
    }
    take_values(matrix(), given);
    updated(reuse, false);
  });
}

template <class T>
void SolverState<T>::updated(Reuse reuse, bool replaced) {
  setup_->run.reset();
  adjoint_.reset();
  is_hermitian_.reset();
  strategy().update(reuse, replaced);
  if (custom_.update) custom_.update(matrix());
}

/// Runs a part of a solve, which calls the user's functions. An exception ends the solve.
template <class T>
void SolverState<T>::while_busy(const std::function<void()>& work) {
  require_idle();
  const ScopedValue busy(is_busy_, true);
  try {
    work();
  } catch (...) {
    setup_->run.reset();
    throw;
  }
}

template <class T>
SolveRun<T>& SolverState<T>::run() {
  std::optional<SolveRun<T>>& current = setup_->run;
  if (!current) refuse_solver("no solve is under way: call start first");
  return *current;
}

template <class T>
void SolverState<T>::require_operands(DenseView<const T> b, DenseView<T> x) const {
  const std::int64_t n = this->rows;
  if (b.rows() != n || x.rows() != n || b.cols() != x.cols()) {
    const std::string operands =
        b.cols() == 1 && x.cols() == 1
            ? fmt::format("side has {} elements and x has {}", b.rows(), x.rows())
            : fmt::format("sides are {} and x is {}", shape_text(b.rows(), b.cols()),
                          shape_text(x.rows(), x.cols()));
    refuse_solver(
        fmt::format("solve: the matrix is {}, but the right-hand {}", shape_text(n, n), operands));
  }
  if (views_overlap(b.values(), x.values())) {
    refuse_solver("solve: x overlaps the right-hand side: give it an array of its own");
  }
  use_together(this->device,
               {b.values().weft_address().allocation, x.values().weft_address().allocation});
  wait_for_other_streams(b.values().weft_address());
  wait_for_other_streams(x.values().weft_address());
}

template <class T>
void SolverState<T>::prepare_solve(std::int64_t columns) {
  require_idle();
  setup_->run.reset();
  strategy().prepare(columns);
}

template <class T>
void SolverState<T>::start_run(DenseView<const T> b, DenseView<T> x, std::int64_t first_column) {
  while_busy([&] {
    strategy().weigh_for_solve();
    setup_->run.emplace(SolveContext<T>{strategy(), options_, setup_->null_space, custom_}, b, x,
                        first_column);
  });
}

template <class T>
std::vector<SolveResult> SolverState<T>::finish_run() {
  std::vector<SolveResult> results;
  while_busy([&] { results = run().finish(); });
  setup_->run.reset();
  return results;
}

template <class T>
std::vector<SolveResult> SolverState<T>::solve(DenseView<const T> b, DenseView<T> x) {
  std::vector<SolveResult> results;
  this->ranks().together([&] {
    require_idle();
    require_operands(b, x);
    bool is_cancelled = false;
    for (std::int64_t first = 0; first < b.cols(); first = std::ssize(results)) {
      prepare_solve(b.cols() - first);
      const std::int64_t end = first + strategy().reserve_columns(b.cols() - first);
      start_run(b.slice_columns(first, end), x.slice_columns(first, end), first);
      while (!is_cancelled && !run().has_ended()) while_busy([&] { run().advance(false); });
      for (SolveResult& result : finish_run()) {
        is_cancelled = is_cancelled || result.status == SolveStatus::cancelled;
        results.push_back(std::move(result));
      }
    }
  });
  return results;
}

template <class T>
void SolverState<T>::start(View<const T> b, View<T> x) {
  require_idle();
  require_operands(DenseView(b), DenseView(x));
  prepare_solve();
  start_run(DenseView(b), DenseView(x), 0);
}

// A breakdown and the fallback after it take no iteration.
template <class T>
bool SolverState<T>::step() {
  const std::int64_t before = progress().iteration;
  guarded(this->ranks(), [&] {
    while (!run().has_ended() && progress().iteration == before)
      while_busy([&] { run().advance(true); });
  });
  return progress().iteration > before;
}

// The outer solver checks the result, so a true residual here would only cost time. It is still
// needed to restart, to fall back, or to see the small rows of an uneven system.
template <class T>
Method<T>* SolverState<T>::as_one_cycle() {
  Strategy<T>& chosen = strategy();
  if (custom_.step || !chosen.is_ready() || chosen.may_fall_back() || chosen.has_monitor())
    return nullptr;
  if (options_.atol > 0 || !options_.null_space.empty()) return nullptr;
  Method<T>& method = chosen.method();
  if (chosen.road().method->info.is_direct) return method.is_singular() ? nullptr : &method;
  if (chosen.cycle().equations.is_uneven() && !method.takes_few_iterations()) return nullptr;
  return method.restart_length() >= std::min<std::int64_t>(options_.max_iterations, INT32_MAX)
             ? &method
             : nullptr;
}

template <class T>
void SolverState<T>::approximate(DenseView<const T> b, DenseView<T> x) {
  if (Method<T>* const method = as_one_cycle()) {
    prepare_solve();
    strategy().require_columns(b.cols());
    return while_busy([&] { Sequence::run_once(this->device, [&] { method->apply(b, x); }); });
  }
  Sequence::call(this->device, [=, this] {
    const ScopedValue checked_outside(is_preconditioning(), true);
    VectorSteps<T>::clear(x);
    solve(b, x);
  });
}

template <class T>
void SolverState<T>::apply(DenseView<const T> b, DenseView<T> x) {
  const auto lock = this->lock();
  require_idle();
  require_operands(b, x);
  // A user's function may count on more than a first cycle gives, unless it asks for little anyway.
  if (const Method<T>* const method = as_one_cycle();
      is_preconditioning() && method != nullptr && method->takes_few_iterations()) {
    return approximate(b, x);
  }
  VectorSteps<T>::clear(x);
  for (const SolveResult& result : solve(b, x)) {
    if (result.converged || is_preconditioning()) continue;
    refuse_solver(fmt::format(
        "apply: the solver did not converge: {}; call solve, whose result says how far it got",
        result.reason));
  }
}

template <class T>
bool SolverState<T>::has_adjoint() {
  const auto lock = this->lock();
  return !custom_.step && matrix().has_adjoint();
}

// The preconditioner does not change the solution, so a user's own that has no adjoint still
// serves.
template <class T>
void SolverState<T>::apply_adjoint(DenseView<const T> b, DenseView<T> x) {
  const auto lock = this->lock();
  if (!adjoint_) {
    if (!is_hermitian_) is_hermitian_ = traits_of(matrix()).is_hermitian;
    if (*is_hermitian_) return apply(b, x);
    adjoint_ = std::make_unique<SolverState>(adjoint_matrix(matrix()), options_,
                                             own_ && own_.has_adjoint() ? own_.adjoint() : own_);
  }
  adjoint_->apply(b, x);
}

template <class T>
std::vector<MultigridLevel> SolverState<T>::levels() const {
  const OwnedOperator<T>& preconditioner = setup_->strategy.cycle().preconditioner;
  return preconditioner ? preconditioner->levels() : std::vector<MultigridLevel>();
}

#define INSTANTIATE(T) template class SolverState<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
