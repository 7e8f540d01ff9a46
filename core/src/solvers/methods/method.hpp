#pragma once

#include <map>

#include "parallel/sequence.hpp"
#include "solvers/methods/cycle.hpp"
#include "solvers/tables.hpp"

namespace weft::detail {

/// A Krylov or a direct method. A solver drives it cycle by cycle, and checks each against the true
/// residual. As an operator it is one cycle from zero, which ends by its own estimate.
///
/// Once a column has stopped, further iterations leave its e and its Progress alone, and may turn
/// all else to garbage. Each method takes two sums over all ranks in an iteration.
template <class T>
class Method : public Operator<T> {
 public:
  using R = RealOf<T>;

  /// Both outlive it.
  Method(Cycle<T>& cycle, const SolverOptions& options)
      : Operator<T>(cycle.shape()), cycle_(cycle), options_(options), sizes_(cycle.shape()) {}

  /// B has no more columns than the cycle has room for.
  void apply(DenseView<const T> b, DenseView<T> x) final;
  /// Whether it is to take a few iterations, with no tolerance that is meant to end it sooner.
  [[nodiscard]] bool takes_few_iterations() const;
  [[nodiscard]] bool is_recordable() override;

  /// Each column of the cycle has its r, an e of zeros, and its Progress.
  void begin_cycle();
  /// Queues iterations: one, or with `may_run_ahead` as many as are worth it before the host looks
  /// again. `seen` is what it saw last.
  void advance(std::span<const Progress<R>> seen, std::int64_t most, bool may_run_ahead);
  /// Brings one column's e up to date, where the iterations do not.
  virtual void form_correction(std::int64_t /*column*/, std::int64_t /*iterations*/) {}
  /// The iterations after which a cycle must end.
  [[nodiscard]] virtual std::int64_t restart_length() const { return INT32_MAX; }
  [[nodiscard]] bool must_restart() const { return queued_ >= restart_length(); }

  /// Call when anything that an iteration uses has changed.
  void forget_recordings() { sequences_.clear(); }

  /// Whether it has found that it cannot solve with these values.
  [[nodiscard]] virtual bool is_singular() const { return false; }
  [[nodiscard]] virtual bool on_host() const { return false; }

 protected:
  virtual void start() = 0;
  /// Queues one iteration, and changes nothing on the host. `phase` counts the iterations of the
  /// cycle, and starts again at 0 after `period` of them.
  virtual void iterate(std::int64_t phase) = 0;
  [[nodiscard]] virtual std::int64_t period() const { return 1; }

  Cycle<T>& cycle_;

 private:
  void queue_iteration();
  void solve_from_zero(DenseView<const T> b, DenseView<T> x, bool looks);

  const SolverOptions& options_;
  ColumnSizes<T> sizes_;
  Scalars<Sums<T>> squares_{cycle_.columns};
  std::int64_t queued_ = 0;
  std::int64_t widest_ = 1;
  /// By the number of columns, the phase, and whether the equations are weighted.
  std::map<std::array<std::int64_t, 3>, Sequence> sequences_;
};

}  // namespace weft::detail
