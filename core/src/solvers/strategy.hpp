#pragma once

#include "solvers/choice.hpp"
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

  /// Sets up again after an update or a set-up that threw, or after every candidate failed.
  void prepare();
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

  [[nodiscard]] bool may_fall_back() const { return choice_.candidates.size() > 1; }
  [[nodiscard]] bool has_fallback() const { return current_ + 1 < choice_.candidates.size(); }
  /// Moves on to the next candidate that can be set up. False where there is none.
  bool fall_back(const SolveAttempt& failed);
  /// Room for the initial guess of one right-hand side, where it may fall back.
  [[nodiscard]] View<T> guess(std::int64_t column);

  /// The set-ups that no solve has reported yet. The last is the start of an attempt with the
  /// present candidate, where there is one.
  std::vector<SolveAttempt> take_set_ups();

  [[nodiscard]] Cycle<T>& cycle() { return cycle_; }
  [[nodiscard]] Method<T>& method() { return *method_; }
  [[nodiscard]] const Candidate& candidate() const { return choice_.candidates[current_]; }
  [[nodiscard]] bool is_ready() const { return is_ready_; }
  /// Whether it solves with factors that take the matrix for nonsingular.
  [[nodiscard]] bool trusts_factors() const {
    return candidate().method->info.is_direct && !candidate().is_regularized;
  }
  [[nodiscard]] bool factors_on_host() const { return method_ && method_->on_host(); }
  /// On any rank.
  [[nodiscard]] bool has_monitor() const { return has_monitor_; }

  /// For people: why it chose as it did, and what it gave up on.
  [[nodiscard]] std::string describe_choice() const;

 private:
  [[nodiscard]] Choice current_choice() const;
  void choose_afresh();
  bool set_up_from(std::size_t first);
  void set_up(const Candidate& candidate);
  void refresh(Reuse reuse);
  void weigh();
  void rule_out_direct(std::size_t after);
  void abandon_set_up(const Candidate& candidate, SolveEnding ending, std::string reason);
  [[nodiscard]] std::int64_t most_columns() const;

  const SolverOptions& options_;
  LinearOperator<T> own_;
  bool has_own_method_;
  /// What the preconditioner was built from: the cycle's matrix, or one with earlier values.
  LinearOperator<T> source_;
  Cycle<T> cycle_;
  std::vector<Array<T>> guesses_;
  Choice choice_;
  std::size_t current_ = 0;
  std::unique_ptr<Method<T>> method_;

  std::vector<SolveAttempt> abandoned_;   ///< Since the choice was made.
  std::vector<SolveAttempt> unreported_;  ///< Set-ups that failed.
  double unreported_seconds_ = 0;         ///< Of the present candidate's set-up.

  bool is_ready_ = false;
  bool is_weighed_ = false;
  bool has_monitor_;
};

}  // namespace weft::detail
