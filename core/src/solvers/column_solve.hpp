#pragma once

#include "solvers/auto/forecast.hpp"
#include "solvers/null_space.hpp"
#include "solvers/stopwatch.hpp"
#include "solvers/strategy.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::detail {

/// What the right-hand sides of a solve share.
template <class T>
struct SolveContext {
  Strategy<T>& strategy;
  const SolverOptions& options;
  NullSpace<T>& null_space;
  const CustomMethod<T>& custom;
};

/// The solve of one right-hand side, as iterative refinement around a method:
///
///   repeat:
///     r = b - A x, and end if that meets the tolerance
///     run one cycle of the method on A e = r
///     x += e, unless that is a loss
///     give up on the method if it broke down, gains too little, or is slower than another
///
/// x only ever takes finite values. A SolveRun takes several of these through their cycles
/// together.
template <class T>
class ColumnSolve {
 public:
  using R = RealOf<T>;
  enum class State { needs_cycle, in_cycle, needs_fallback, ended };

  /// `number` is its place among those that are solved together, and its first column of the cycle.
  ColumnSolve(const SolveContext<T>& context, View<const T> b, View<T> x, std::int64_t number,
              std::vector<SolveAttempt> set_ups);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const SolveResult& result() const { return result_; }
  /// The method's running estimate of the relative residual.
  [[nodiscard]] double estimate() const { return estimate_; }
  [[nodiscard]] const Progress<R>& progress() const { return progress_; }

  /// Which column of the cycle it has. A move does not copy anything.
  void move_to(std::int64_t column) { column_ = column; }
  /// For a column of the cycle whose r does not hold its residual.
  void restore_residual() { measure(x_); }
  void begin_cycle();

  /// Takes what the host has seen, and says whether that includes a further iteration.
  bool observe(const Progress<R>& seen);
  /// Ends the cycle, where one of the rules for that applies.
  void check_cycle();
  /// Brings x up to date in the middle of a cycle.
  void update_x();

  /// The strategy has tried to fall back.
  void resume_after_fallback(const std::vector<SolveAttempt>& set_ups);

  /// One step of the user's own method, and then whether it has ended the solve.
  bool step_custom();
  void check_custom();

  /// Unless it has ended.
  void cancel();

 private:
  /// Why a cycle ended. A failure also ends the attempt, and a cancellation the solve.
  enum class CycleEnd { reached, restart, stuck, failed, cancelled };

  /// What starts afresh with each attempt.
  struct History {
    /// The share of the tolerance that a cycle aims for.
    long double margin = 1;
    Norms best{HUGE_VALL, HUGE_VALL};
    int fruitless_cycles = 0;
    Forecast forecast;
    bool has_solved_fixed_rows = false;
  };

  /// The best of the attempts that failed.
  struct Remembered {
    Array<T> x;
    Residual residual;
    SolveEnding ending;
  };

  [[nodiscard]] View<T> r() const { return cycle_.r.column(column_); }
  [[nodiscard]] View<T> e() const { return cycle_.e.column(column_); }
  [[nodiscard]] SolveAttempt& attempt() { return result_.attempts[attempt_index_]; }

  Residual measure(View<const T> x);
  void take(const Residual& residual);
  [[nodiscard]] bool is_met() const;
  bool end_if_met();
  [[nodiscard]] bool is_inconsistent() const;

  Norms reachable_part();
  void aim_at(long double target);
  bool extend_cycle();
  void solve_fixed_rows();
  std::optional<SolveEnding> judge_progress();
  void end_cycle(CycleEnd end, std::optional<SolveEnding> failure = {});
  std::optional<SolveEnding> take_correction(CycleEnd end);
  bool is_worth_restarting(CycleEnd end);
  void give_up(SolveEnding ending);
  void end_attempt(SolveEnding ending);
  void conclude(SolveEnding ending);

  Strategy<T>& strategy_;
  Cycle<T>& cycle_;
  Equations<T>& equations_;
  const SolverOptions& options_;
  NullSpace<T>& null_space_;
  const CustomMethod<T>& custom_;
  View<const T> b_;
  View<T> x_;
  std::optional<View<T>> guess_;  ///< A copy of it, unless it is zero.
  std::int64_t column_;
  State state_ = State::needs_cycle;

  Norms b_norms_;
  Tolerance tolerance_;
  bool is_contradictory_ = false;
  bool is_zero_ = false;  ///< x is.
  Residual residual_;     ///< Of x, as it was when the cycle began.
  /// The part of the relative residual that lies in the null space, and that no x can remove.
  long double unreachable_ = 0;
  double estimate_ = 0;

  SolveResult result_;
  std::size_t attempt_index_;
  Stopwatch attempt_watch_;
  History history_;
  std::optional<Remembered> remembered_;

  Progress<R> progress_{};
  /// A cycle's residual is held times this, so that its squares stay in range.
  R scale_ = 1;
  /// What the cycle's first residual is of ‖b‖.
  long double first_share_ = 0;
};

}  // namespace weft::detail
