// The solver that users hold. Each call takes its lock.

#include "solvers/solver_state.hpp"

namespace weft {
namespace detail {
namespace {

/// A solver's state, which no other thread uses while this lives.
template <class T>
class Locked {
 public:
  explicit Locked(const Solver<T>& solver)
      : state_(dynamic_cast<SolverState<T>&>(solver.weft_state())), lock_(state_.lock()) {}

  SolverState<T>* operator->() const { return &state_; }

 private:
  SolverState<T>& state_;
  std::unique_lock<RecursiveWorkMutex> lock_;
};

template <class T>
LinearOperator<T> own_copy(LinearOperator<T> matrix) {
  const Communicator ranks = ranks_of(matrix);
  return made_together(ranks, [&] { return unshared(std::move(matrix)); });
}

template <class T, class Matrix>
void update_solver(const Solver<T>& solver, Matrix&& matrix, Reuse reuse) {
  const Locked state(solver);
  state->require_idle();
  if (reuse == Reuse::rebuild) {
    state->rebuild(own_copy<T>(std::forward<Matrix>(matrix)));
  } else if constexpr (std::is_same_v<Matrix, LinearOperator<T>>) {
    state->update(std::forward<Matrix>(matrix), reuse);
  } else {
    state->update_values(matrix, reuse);
  }
}

template <class T>
CustomMethod<T> with_step(CustomMethod<T> method) {
  if (!method.step) refuse_solver("a CustomMethod needs a step");
  return method;
}

}  // namespace

template <class T>
Equations<T>& equations_of(const Solver<T>& solver) {
  return Locked(solver)->strategy().cycle().equations;
}

}  // namespace detail

template <class T>
Solver<T>::Solver(LinearOperator<T> matrix, SolverOptions options, LinearOperator<T> preconditioner)
    : LinearOperator<T>(std::make_shared<detail::SolverState<T>>(
          detail::own_copy(std::move(matrix)), std::move(options), std::move(preconditioner))) {}

template <class T>
Solver<T>::Solver(CustomMethod<T> method, LinearOperator<T> matrix, SolverOptions options)
    : LinearOperator<T>(std::make_shared<detail::SolverState<T>>(
          detail::own_copy(std::move(matrix)), std::move(options), LinearOperator<T>(),
          detail::with_step(std::move(method)))) {}

template <class T>
void Solver<T>::update(const Csr<T, std::int32_t>& matrix, Reuse reuse) {
  detail::update_solver(*this, matrix, reuse);
}

template <class T>
void Solver<T>::update(const Csr<T, std::int64_t>& matrix, Reuse reuse) {
  detail::update_solver(*this, matrix, reuse);
}

template <class T>
void Solver<T>::update(const PartitionedMatrix<T>& matrix, Reuse reuse) {
  detail::update_solver(*this, matrix, reuse);
}

template <class T>
void Solver<T>::update(LinearOperator<T> matrix, Reuse reuse) {
  detail::update_solver(*this, std::move(matrix), reuse);
}

template <class T>
SolveResult Solver<T>::solve(View<const T> b, View<T> x) {
  return detail::Locked(*this)->solve(DenseView(b), DenseView(x)).front();
}

template <class T>
std::vector<SolveResult> Solver<T>::solve(DenseView<const T> b, DenseView<T> x) {
  const detail::Locked state(*this);
  state->ranks().together([&] {
    if (detail::is_same_on_all_ranks(state->ranks(), std::to_string(b.cols()))) return;
    detail::refuse_solver("solve: the ranks have different numbers of right-hand sides");
  });
  return state->solve(b, x);
}

template <class T>
void Solver<T>::start(View<const T> b, View<T> x) {
  const detail::Locked state(*this);
  state->ranks().together([&] { state->start(b, x); });
}

template <class T>
bool Solver<T>::step() {
  return detail::Locked(*this)->step();
}

template <class T>
SolveProgress Solver<T>::progress() const {
  return detail::Locked(*this)->progress();
}

template <class T>
SolveResult Solver<T>::finish() {
  const detail::Locked state(*this);
  return detail::made_together(state->ranks(), [&] { return state->finish(); });
}

template <class T>
std::string Solver<T>::method() const {
  return std::string(detail::Locked(*this)->strategy().road().method->info.name);
}

template <class T>
std::string Solver<T>::preconditioner() const {
  return std::string(detail::Locked(*this)->strategy().road().preconditioner->info.name);
}

template <class T>
std::string Solver<T>::choice() const {
  return detail::Locked(*this)->strategy().describe_choice();
}

template <class T>
std::vector<MultigridLevel> Solver<T>::levels() const {
  return detail::Locked(*this)->levels();
}

#define INSTANTIATE(T)      \
  template class Solver<T>; \
  template detail::Equations<T>& detail::equations_of(const Solver<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
