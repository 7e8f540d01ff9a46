#pragma once

#include "solvers/auto/choice.hpp"
#include "solvers/methods/method.hpp"

namespace weft::detail {

/// The method and the preconditioner that a solver has set up, and those that it can fall back on.
template <class T>
class Strategy {
 public:
  /// The options outlive it. Without a user's own preconditioner, `own` is empty. With a user's own
  /// method there is nothing to set up but the cycle.
  Strategy(LinearOperator<T> matrix, const SolverOptions& options, LinearOperator<T> own,
           bool has_own_method);

  /// Sets up again after an update or a set-up that threw, or after every road failed. It may also
  /// move to a set-up that suits this many further right-hand sides.
  void prepare(std::int64_t columns = 1);
  void count_solve(const SolveResult& result);
  void start_over_next_time() { is_ready_ = false; }

  /// Makes room for solving some of these right-hand sides together, and says how many.
  std::int64_t reserve_columns(std::int64_t wanted);
  /// Makes room for just that many.
  void require_columns(std::int64_t count);

  /// Call before the cycle's matrix gets values that the preconditioner is not to see.
  void keep_preconditioner();

  /// Another operator of the same shape. An update must follow.
  void replace_matrix(LinearOperator<T> matrix);

  /// The cycle's matrix has new values; with `replaced`, it is another operator.
  void update(Reuse reuse, bool replaced);

  /// Finds the sizes of the rows again, where they may have changed unseen.
  void weigh_for_solve();

  [[nodiscard]] bool may_fall_back() const { return choice_.roads.all().size() > 1; }
  /// How the present attempt is to end, if it is not to go on.
  std::optional<SolveEnding> judge(const Outlook& outlook);
  /// Moves on to the next road that can be set up. False where there is none.
  bool fall_back(const SolveAttempt& failed);
  /// Room for the initial guess of one right-hand side, where it may fall back.
  [[nodiscard]] View<T> guess(std::int64_t column);

  /// The set-ups that no solve has reported yet. The last is the start of an attempt with the
  /// present road, where there is one.
  std::vector<SolveAttempt> take_set_ups();

  [[nodiscard]] Cycle<T>& cycle() { return cycle_; }
  [[nodiscard]] Method<T>& method() { return *method_; }
  [[nodiscard]] const Road& road() const { return choice_.roads.current(); }
  /// As `invert_fixed_rows` gives them. Empty unless the road skips them.
  [[nodiscard]] View<const T> fixed_rows() const { return fixed_rows_; }
  [[nodiscard]] bool is_ready() const { return is_ready_; }
  /// Whether it solves with factors that take the matrix for nonsingular.
  [[nodiscard]] bool trusts_factors() const {
    return road().method->info.is_direct && !road().is_regularized;
  }
  [[nodiscard]] bool factors_on_host() const { return method_ && method_->on_host(); }
  /// On any rank.
  [[nodiscard]] bool has_monitor() const { return has_monitor_; }

  /// For people: why it chose as it did, and what it gave up on.
  [[nodiscard]] std::string describe_choice() const;

 private:
  [[nodiscard]] MatrixTraits survey() const;
  [[nodiscard]] Choice current_choice() const;
  void choose_afresh();
  bool set_up_from_here();
  bool try_set_up();
  void set_up();
  [[nodiscard]] std::optional<FactorizationCost> analyse() const;
  void refresh(Reuse reuse);
  void weigh();
  void abandon_set_up(SolveEnding ending, std::string reason);
  [[nodiscard]] std::int64_t most_columns() const;

  const SolverOptions& options_;
  LinearOperator<T> own_;
  bool has_own_method_;
  /// What the preconditioner was built from: the cycle's matrix, or one with earlier values.
  LinearOperator<T> source_;
  Cycle<T> cycle_;
  std::vector<Array<T>> guesses_;
  Choice choice_;
  Array<T> fixed_rows_;
  std::unique_ptr<Method<T>> method_;

  std::vector<SolveAttempt> abandoned_;   ///< Since the choice was made.
  std::vector<SolveAttempt> unreported_;  ///< Set-ups that failed.
  double unreported_seconds_ = 0;         ///< Of the present road's set-up.

  bool is_ready_ = false;
  bool is_weighed_ = false;
  bool has_monitor_;
};

}  // namespace weft::detail
