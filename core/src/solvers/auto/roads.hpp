#pragma once

// The roads that a solver may take, what each is expected to cost, and when to leave one for
// another.

#include <optional>
#include <vector>

#include "solvers/auto/cost_model.hpp"

namespace weft::detail {

/// A method with a preconditioner.
struct Road {
  const MethodTraits* method;
  const PreconditionerTraits* preconditioner;
  /// All zeros for a road that is taken in its turn, and left only when it stalls.
  RoadCost cost{};
  /// It is taken only once an iterative method has failed, or where nothing else is left.
  bool is_reserve = false;
  /// It solves the fixed rows first, so that the method sees only the others.
  bool skips_fixed_rows = false;
  /// A direct solver in its form for singular matrices.
  bool is_regularized = false;
  /// Its cost is from a solve, or from a direct solver's analysis.
  bool is_cost_known = false;
  bool is_closed = false;
};

/// How far a method has come with one right-hand side.
struct Outlook {
  double iterations = 0;
  double iterations_left = 0;  ///< As foreseen. It may be infinite.
  double iterations_allowed = 0;
  double iterations_without_gain = 0;
};

class Roads {
 public:
  Roads() = default;
  /// Those of equal cost go in this order.
  explicit Roads(std::vector<Road> roads, double expected_solves = 1)
      : roads_(std::move(roads)), expected_solves_(expected_solves) {}

  [[nodiscard]] const std::vector<Road>& all() const { return roads_; }
  [[nodiscard]] const Road& current() const { return roads_[current_]; }
  [[nodiscard]] bool has_other() const;
  /// The cheapest open one that could do better than the current, or null.
  [[nodiscard]] const Road* alternative() const;
  /// What a direct solver on the current road may cost before another is the better.
  [[nodiscard]] double most_seconds() const;

  /// Each gives false where there is none.
  bool take_cheapest();
  bool take_alternative();

  /// The current road has ended so.
  void fail(SolveEnding ending);
  /// Its direct solver has found that it would cost more than `most_seconds`.
  void postpone_direct();

  enum class Verdict { stay, analyse_alternative, too_slow, stalled };
  [[nodiscard]] Verdict judge(const Outlook& outlook) const;
  /// The answer to `analyse_alternative`. None where the matrix cannot be factored.
  void learn_alternative(const std::optional<FactorizationCost>& analysis);
  /// For a verdict of `too_slow`.
  void learn_current(const Outlook& outlook);

  // A dearer set-up pays once there are enough right-hand sides. As many are taken to come as have
  // been.
  void expect_solves(double columns) { columns_ = columns; }
  void count_solve(double iterations, bool has_converged);
  void count_update() { ++updates_; }
  [[nodiscard]] bool has_better_set_up() const;

 private:
  [[nodiscard]] Demand demand() const;
  [[nodiscard]] const Road* cheapest(const Road* except) const;
  bool take(const Road* road);

  std::vector<Road> roads_;
  std::size_t current_ = 0;
  double expected_solves_ = 1;
  double columns_ = 1;  ///< That the present call has still to solve.
  double solves_ = 0;
  double updates_ = 0;
};

}  // namespace weft::detail
