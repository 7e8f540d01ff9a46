#pragma once

#include "solvers/operators/matrix_operator.hpp"
#include "solvers/solve_run.hpp"

namespace weft::detail {

/// What a user's Solver is, and a solver that is nested in another. Its user holds its lock.
template <class T>
class SolverState final : public Operator<T> {
 public:
  /// No one else changes the matrix's values.
  SolverState(LinearOperator<T> matrix, SolverOptions options,
              LinearOperator<T> own_preconditioner = {}, CustomMethod<T> custom = {});

  /// Solves from zero. It throws where that fails, unless it serves as a preconditioner.
  void apply(DenseView<const T> b, DenseView<T> x) override;
  [[nodiscard]] bool has_adjoint() override;
  void apply_adjoint(DenseView<const T> b, DenseView<T> x) override;
  void refresh() override { updated(Reuse::refresh, false); }
  /// Any call of a user's may change it.
  [[nodiscard]] bool is_recordable() override { return false; }
  [[nodiscard]] std::vector<MultigridLevel> levels() const override;

  /// The method, where one cycle of it is all that another solver needs as its preconditioner.
  [[nodiscard]] Method<T>* as_one_cycle();
  /// Applies that, or else solves from zero for as long as the options allow.
  void approximate(DenseView<const T> b, DenseView<T> x);

  /// The matrix is no one else's.
  void rebuild(LinearOperator<T> matrix);
  void update(LinearOperator<T> matrix, Reuse reuse);
  void update_values(const GivenValues<T>& given, Reuse reuse);

  std::vector<SolveResult> solve(DenseView<const T> b, DenseView<T> x);

  // A solve by hand.
  void start(View<const T> b, View<T> x);
  bool step();
  [[nodiscard]] SolveProgress progress() { return run().progress(); }
  SolveResult finish() { return finish_run().front(); }

  [[nodiscard]] Strategy<T>& strategy() { return setup_->strategy; }
  void require_idle() const;

 private:
  /// All that depends on the matrix's pattern.
  struct Setup {
    Setup(LinearOperator<T> matrix, const SolverState& solver)
        : null_space(matrix.weft_state(), solver.options_.null_space),
          strategy(std::move(matrix), solver.options_, solver.own_,
                   solver.custom_.step != nullptr) {}

    NullSpace<T> null_space;
    Strategy<T> strategy;
    std::optional<SolveRun<T>> run;
  };

  [[nodiscard]] const LinearOperator<T>& matrix() { return strategy().cycle().matrix(); }
  void require_usable(const LinearOperator<T>& matrix) const;
  void require_operands(DenseView<const T> b, DenseView<T> x) const;
  void updated(Reuse reuse, bool replaced);
  void prepare_solve(std::int64_t columns = 1);
  void start_run(DenseView<const T> b, DenseView<T> x, std::int64_t first_column);
  std::vector<SolveResult> finish_run();
  SolveRun<T>& run();
  void while_busy(const std::function<void()>& work);

  SolverOptions options_;
  LinearOperator<T> own_;
  CustomMethod<T> custom_;
  std::unique_ptr<Setup> setup_;
  // Found at their first need.
  std::optional<bool> is_hermitian_;
  OwnedOperator<T> adjoint_;
  bool is_busy_ = false;
};

}  // namespace weft::detail
