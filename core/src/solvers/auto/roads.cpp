#include "solvers/auto/roads.hpp"

namespace weft::detail {
namespace {

// A method's early rate says little. So it is judged only once it has cost a share of the
// alternative: at least the first, and up to the second while it is near its expected iterations.
constexpr double least_trial_share = 0.2;
constexpr double most_trial_share = 0.7;
constexpr double trusted_excess = 1.3;
constexpr double most_trial_iterations = 1000;
constexpr double most_trial_of_limit = 1.0 / 3;
// However much has been spent, a method goes on while its rest costs this share of the alternative.
constexpr double share_that_always_stays = 0.3;
// What a guess at the cost of factors may be off by.
constexpr double guess_error = 3;
// Factors are sure, and an expected number of iterations is not.
constexpr double tolerated_direct_excess = 2;
// Regularised factors are of a matrix twice the size, and unsymmetric.
constexpr double regularized_factor = 8;
// A set-up that is already paid for gives way only to one that is clearly better.
constexpr double gain_for_a_new_set_up = 0.7;
// The weight of the latest solve in the expected number of iterations.
constexpr double latest_weight = 0.5;

bool has_cost(const Road& road) { return road.cost.iteration > 0; }

// For a Hermitian matrix, coarse levels that help little still do no harm. So where those are slow,
// a preconditioner without any is no quicker, whatever was expected of it.
bool outclasses(const Road& road, const Road& other) {
  return !road.is_closed && road.method->info.needs_definite &&
         road.preconditioner->work.has_coarse_levels && other.method == road.method &&
         has_cost(other) && !other.is_cost_known;
}

void scale(RoadCost& cost, double factor) {
  cost = {cost.setup * factor, cost.update * factor, cost.iteration * factor, cost.iterations};
}

}  // namespace

Demand Roads::demand() const {
  return {std::max(expected_solves_ - solves_, columns_ + solves_), updates_};
}

const Road* Roads::cheapest(const Road* except) const {
  const auto rank = [&](const Road* road) {
    return std::pair(road->is_reserve, road->cost.total(demand()));
  };
  const Road* best = nullptr;
  for (const Road& road : roads_) {
    if (road.is_closed || &road == except || (except != nullptr && outclasses(*except, road)))
      continue;
    if (best == nullptr || rank(&road) < rank(best)) best = &road;
  }
  return best;
}

bool Roads::has_other() const {
  return std::ranges::any_of(
      roads_, [&](const Road& road) { return !road.is_closed && &road != &current(); });
}

const Road* Roads::alternative() const { return cheapest(&current()); }

double Roads::most_seconds() const {
  const Road* const other = alternative();
  if (other == nullptr || other->is_reserve || !has_cost(current()) || current().is_cost_known)
    return HUGE_VAL;
  return tolerated_direct_excess * std::max(other->cost.total(demand()), current().cost.setup);
}

bool Roads::take(const Road* road) {
  if (road != nullptr) current_ = static_cast<std::size_t>(road - roads_.data());
  return road != nullptr;
}

bool Roads::take_cheapest() { return take(cheapest(nullptr)); }
bool Roads::take_alternative() { return take(alternative()); }

void Roads::fail(SolveEnding ending) {
  Road& failed = roads_[current_];
  if (ending == SolveEnding::too_slow) return;
  failed.is_closed = true;
  if (failed.method->info.is_direct) {
    // Factors that failed would fail again, but the matrix may be singular.
    if (failed.is_regularized || ending == SolveEnding::unsuitable) return;
    failed.is_closed = false;
    failed.is_regularized = true;
    failed.is_cost_known = false;
    scale(failed.cost, regularized_factor);
    return;
  }
  const bool is_indefinite = ending == SolveEnding::indefinite_matrix;
  for (Road& road : roads_) {
    road.is_reserve = false;
    road.is_closed |= is_indefinite && road.method->info.needs_definite;
  }
}

void Roads::postpone_direct() {
  RoadCost& cost = roads_[current_].cost;
  scale(cost, tolerated_direct_excess * most_seconds() / cost.setup);
}

Roads::Verdict Roads::judge(const Outlook& outlook) const {
  const Road* const other = alternative();
  if (other == nullptr) return Verdict::stay;
  const Road& road = current();
  if (!has_cost(road) || !has_cost(*other) || other->is_reserve) {
    // A long plateau may yet end, so it is left only for something that has not been tried. A
    // reserve is a poor hope, so a road that was chosen on its merits gets its longest trial.
    const double patience = has_cost(road) ? most_trial_iterations : road.preconditioner->patience;
    return outlook.iterations_without_gain > patience ? Verdict::stalled : Verdict::stay;
  }

  // In iterations of this road, for each right-hand side.
  const Demand ahead = demand();
  const double other_cost =
      other->cost.total({ahead.solves}) / (ahead.solves * road.cost.iteration);
  const double trial = std::clamp(trusted_excess * road.cost.iterations,
                                  least_trial_share * other_cost, most_trial_share * other_cost);
  const double most_trial =
      std::min(most_trial_iterations,
               most_trial_of_limit * (outlook.iterations + outlook.iterations_allowed));
  if (outlook.iterations < std::min(trial, most_trial)) return Verdict::stay;
  // Its rate may yet rise, but not at the price of the iterations that another would need.
  const double hope = outlook.iterations_allowed > outlook.iterations ? guess_error : 1;
  const bool cannot_end = outlook.iterations >= most_trial &&
                          outlook.iterations_left > hope * outlook.iterations_allowed;
  const double patience =
      std::max(other_cost - outlook.iterations / 2, share_that_always_stays * other_cost);
  if (outlook.iterations_left <= patience && !cannot_end) return Verdict::stay;

  const bool is_guess = other->method->info.is_direct && !other->is_cost_known;
  const bool is_close = outlook.iterations_left < guess_error * other_cost;
  return is_guess && is_close ? Verdict::analyse_alternative : Verdict::too_slow;
}

void Roads::learn_alternative(const std::optional<FactorizationCost>& analysis) {
  Road& other = roads_[static_cast<std::size_t>(alternative() - roads_.data())];
  other.is_cost_known = true;
  other.is_closed = !analysis;
  if (analysis) other.cost = direct_cost(*analysis);
  if (other.is_regularized) scale(other.cost, regularized_factor);
}

// It may be taken again where all else turns out worse, and then gets longer.
void Roads::learn_current(const Outlook& outlook) {
  constexpr double most_growth = 20;
  Road& road = roads_[current_];
  const double expected = std::clamp(outlook.iterations + outlook.iterations_left,
                                     2 * outlook.iterations, most_growth * outlook.iterations);
  const double growth = std::max(expected / road.cost.iterations, 1.0);
  // What makes one preconditioner slow makes any without coarse levels slow too.
  for (Road& any : roads_) {
    const bool is_weaker = !any.method->info.is_direct && !any.is_cost_known &&
                           !any.preconditioner->work.has_coarse_levels;
    if (&any == &road || is_weaker) any.cost.iterations *= growth;
  }
  road.is_closed = outlook.iterations >= most_trial_iterations;
}

void Roads::count_solve(double iterations, bool has_converged) {
  ++solves_;
  columns_ = std::max(columns_ - 1, 1.0);
  Road& road = roads_[current_];
  if (!has_converged || road.method->info.is_direct) return;
  const double weight = std::exchange(road.is_cost_known, true) ? latest_weight : 1;
  road.cost.iterations += weight * (std::max(iterations, 1.0) - road.cost.iterations);
}

bool Roads::has_better_set_up() const {
  const Road* const other = alternative();
  if (other == nullptr || other->is_reserve || !has_cost(*other)) return false;
  return !current().method->info.is_direct &&
         other->cost.total(demand()) < gain_for_a_new_set_up * current().cost.running(demand());
}

}  // namespace weft::detail
