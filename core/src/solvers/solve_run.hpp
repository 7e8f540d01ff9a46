#pragma once

#include "runtime/recording.hpp"
#include "solvers/ending.hpp"
#include "solvers/null_space.hpp"
#include "solvers/strategy.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::detail {

/// One solve, from its first true residual to its result. It runs the method's cycles, judges each
/// by the true residual, and restarts, falls back or ends. x only ever takes finite values.
template <class T>
class SolveRun {
 public:
  SolveRun(Strategy<T>& strategy, const SolverOptions& options, NullSpace<T>& null_space,
           const CustomMethod<T>& custom, View<const T> b, View<T> x);

  [[nodiscard]] bool has_ended() const { return !result_.reason.empty(); }

  /// Does one iteration and writes x, or else as many as are safe to do unwatched.
  void advance(bool one_step);

  [[nodiscard]] SolveProgress progress() const { return {result_.iterations, estimate_}; }

  /// Cancels a solve that has not ended.
  const SolveResult& finish();

 private:
  using R = RealOf<T>;
  /// Why a cycle ended. A failure also ends the candidate, and a final one the solve.
  enum class End { reached, restart, stuck, failed, final };

  /// What starts afresh with each candidate.
  struct Attempt {
    /// The share of the tolerance that a cycle aims for.
    long double margin = 1;
    Norms best{HUGE_VALL, HUGE_VALL};
    int fruitless = 0;
    /// When the estimate last fell tenfold, and to what.
    std::int64_t milestone_iteration = 0;
    double milestone = HUGE_VAL;
  };

  /// The best of the attempts that failed.
  struct Remembered {
    Array<T> x;
    Residual residual;
    const Ending* reason;
  };

  Residual measure(View<const T> x);
  void take(const Residual& residual);
  [[nodiscard]] bool is_met() const;
  [[nodiscard]] bool ends_here();
  [[nodiscard]] bool is_inconsistent() const;

  void begin_cycle();
  void aim_at(long double target);
  bool extend_cycle();
  void iterate();
  [[nodiscard]] std::int64_t batch_size() const;
  [[nodiscard]] Progress<R> agreed_progress() const;
  bool is_stalled();
  bool is_cancelled();
  const Ending* take_correction(End end);
  void end_cycle(End end, const Ending* reason = nullptr);
  void give_up(const Ending* reason);
  void conclude(const Ending* reason);
  void step_custom();

  Strategy<T>& strategy_;
  Cycle<T>& cycle_;
  Equations<T>& equations_;
  const SolverOptions& options_;
  NullSpace<T>& null_space_;
  const CustomMethod<T>& custom_;
  View<const T> b_;
  View<T> x_;
  std::shared_ptr<Allocation> b_memory_;
  std::shared_ptr<Allocation> x_memory_;

  Norms b_norms_;
  Tolerance tolerance_;
  bool is_contradictory_ = false;
  bool is_from_zero_ = false;
  Residual residual_;  ///< Of x, as it was when the cycle began.
  /// The part of the relative residual that lies in the null space, and that no x can remove.
  long double unreachable_ = 0;
  double estimate_ = 0;
  SolveResult result_;
  Attempt attempt_;
  std::optional<Remembered> remembered_;

  std::int64_t in_cycle_ = 0;
  std::optional<Sequence> replay_;  ///< Of one iteration of this cycle.
  /// A cycle's residual is held times this, so that its squares stay in range.
  R scale_ = 1;
  /// The norms of that residual in the method's own terms: at first, now, and at the cycle's end.
  long double first_ = 0;
  long double latest_ = 0;
  long double target_ = 0;
  /// What the first of them is of ‖b‖.
  long double first_share_ = 0;
};

}  // namespace weft::detail
