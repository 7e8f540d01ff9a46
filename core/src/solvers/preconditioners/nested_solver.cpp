// A solver for the same matrix, as the preconditioner of another.

#include "solvers/solver_state.hpp"

namespace weft::detail {
namespace {

template <class T>
class NestedSolver final : public Operator<T> {
 public:
  NestedSolver(const LinearOperator<T>& matrix, const SolverOptions& options)
      : Operator<T>(matrix.weft_state().shape()), solver_(matrix, options) {}

  void apply(DenseView<const T> r, DenseView<T> z) override { solver_.approximate(r, z); }
  void refresh() override { solver_.refresh(); }

  [[nodiscard]] bool is_recordable() override {
    Method<T>* const method = solver_.as_one_cycle();
    return method != nullptr && method->is_recordable();
  }
  [[nodiscard]] std::vector<MultigridLevel> levels() const override { return solver_.levels(); }

 private:
  SolverState<T> solver_;
};

}  // namespace

template <class T>
OwnedOperator<T> nested_solver(const LinearOperator<T>& matrix,
                               const PreconditionerRequest& request) {
  return std::make_unique<NestedSolver<T>>(matrix, request.options.inner.front());
}

#define INSTANTIATE(T) template PreconditionerFactory<T> nested_solver<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
