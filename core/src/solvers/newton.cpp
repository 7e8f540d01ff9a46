// Newton's method with Armijo's rule, backtracking along a parabola (Kelley, 1995, chapter 8).

#include "weft/solvers/newton.hpp"

#include "solvers/equations.hpp"
#include "solvers/vector_steps.hpp"

namespace weft {
namespace {

// A step must gain this much of what the linear model promises.
constexpr double sufficient_decrease = 1e-4;
constexpr double shortest_step = 1e-10;

/// Where the parabola for the squared residual has its minimum, kept from a tenth to a half of the
/// step that gave `ratio` times the residual.
double shortened(double step, double ratio) {
  const double minimum = step * step / (ratio * ratio - 1 + 2 * step);
  return std::isfinite(ratio) ? std::clamp(minimum, step / 10, step / 2) : step / 10;
}

/// A linear solve's test of convergence, with the first F as b and the latest Jacobian as A. The
/// user's functions may rebuild the solver at any time, so it keeps no part of that.
template <class T>
class NewtonTest {
 public:
  NewtonTest(const Solver<T>& solver, const Array<T>& first_f, const NewtonOptions& options,
             double first_norm)
      : solver_(solver),
        first_f_(first_f.clone()),
        tolerance_(
            detail::Tolerance::of<detail::RealOf<T>>(options.rtol, options.atol / first_norm)),
        first_{first_norm, HUGE_VALL} {}

  /// Call it before the next residual, on which a Jacobian without a matrix may depend. A linear
  /// solve that converged shows that what is left of F can be removed.
  void take_jacobian(View<const T> x, bool is_solved, View<T> work) {
    // A Jacobian that was once nearly singular must not make the test trivial.
    const long double scaled = norms(first_f_).scaled;
    if (scaled > 0) first_.scaled = std::min(first_.scaled, scaled);
    rounding_ = detail::equations_of(solver_).rounding_of(x, work).over(first_);
    is_solved_ = is_solved;
  }

  [[nodiscard]] detail::Norms norms(View<const T> f) const {
    return detail::equations_of(solver_).norms(f);
  }

  [[nodiscard]] bool needs_scaled_norm(const detail::Norms& f) const {
    return detail::equations_of(solver_).is_uneven() ||
           f.plain <= tolerance_.relative * first_.plain;
  }

  [[nodiscard]] bool is_met(View<const T> f, const detail::Norms& f_norms) const {
    detail::Residual residual{f_norms.over(first_), rounding_};
    if (is_solved_) residual.unrounded = {};
    return tolerance_.is_met_absolutely(residual) ||
           (tolerance_.is_met_relatively(residual) && !detail::equations_of(solver_).contradict(f));
  }

 private:
  const Solver<T>& solver_;
  Array<T> first_f_;
  detail::Tolerance tolerance_;
  detail::Norms first_;
  detail::Norms rounding_;
  bool is_solved_ = false;
};

template <class T>
NewtonResult newton_steps(Solver<T>& solver,
                          const std::function<void(View<const T> x, View<T> f)>& residual,
                          const std::function<void(View<const T> x)>& linearize, View<T> x,
                          const NewtonOptions& options) {
  using Steps = detail::VectorSteps<T>;
  const Communicator ranks = detail::ranks_of(solver);
  if (!residual || !linearize) detail::refuse_call("newton", "a function is empty");
  if (!(options.rtol >= 0 && options.atol >= 0) || options.max_iterations < 0) {
    detail::refuse_call("newton", "rtol, atol and max_iterations must be 0 or more");
  }
  detail::require_same_size("newton", x.size(), solver.rows());
  detail::wait_for_other_streams(x.weft_address());
  auto f = zeros<T>(solver.device(), x.size());
  auto direction = f.clone();
  auto trial = f.clone();
  residual(x, f);
  const auto [first_norm, first_scale] = detail::norm_over_ranks<T>(ranks, f);
  NewtonResult result{.residual = double{first_norm} / first_scale};
  using enum SolveStatus;
  const auto ended = [&](SolveStatus status, std::string reason) {
    result.converged = status == converged;
    result.reason = std::move(reason);
    result.status = status;
    return result;
  };
  if (!std::isfinite(result.residual))
    return ended(breakdown, "breakdown: F is not finite at the initial x");
  if (result.residual <= options.atol || options.rtol >= 1) return ended(converged, "converged");

  NewtonTest<T> test(solver, f, options, result.residual);
  while (result.iterations < options.max_iterations) {
    linearize(x);
    Steps::clear(DenseView(direction.view()));
    const SolveResult linear = solver.solve(f, direction);
    result.linear_iterations += linear.iterations;
    test.take_jacobian(x, linear.converged, trial);
    const detail::Norms before = test.norms(f);
    // Only now is the rounding at x known, which may be all that is left.
    if (result.iterations > 0 && test.is_met(f, before)) return ended(converged, "converged");

    // Any direction that lowers the linear residual leads downhill, in the same norm.
    const bool is_scaled = test.needs_scaled_norm(before);
    const double left = is_scaled ? linear.scaled_residual : linear.residual;
    if (!(left < 1))
      return ended(breakdown, "breakdown: the linear solve failed: " + linear.reason);

    detail::Norms after;
    for (double step = 1;;) {
      copy(x, trial);
      Steps::combine(static_cast<detail::RealOf<T>>(-step), direction, 1, trial);
      residual(trial, f);
      after = test.norms(f);
      const detail::Norms ratios = after.over(before);
      const auto ratio = static_cast<double>(is_scaled ? ratios.scaled : ratios.plain);
      if (ratio < 1 - sufficient_decrease * step * (1 - left)) break;
      step = shortened(step, ratio);
      if (step < shortest_step) {
        return ended(stagnated,
                     "stagnated: no step along Newton's direction lowers the residual (check the "
                     "Jacobian, or start nearer a solution)");
      }
    }
    copy(trial, x);
    ++result.iterations;
    result.residual = static_cast<double>(after.plain);
    const bool is_met = test.is_met(f, after);
    const bool cancels = options.monitor && !options.monitor({result.iterations, result.residual});
    const bool is_cancelled = ranks.maximum(cancels) != 0;
    if (is_met) return ended(converged, "converged");
    if (is_cancelled) return ended(cancelled, "cancelled");
  }
  return ended(iteration_limit, "iteration limit");
}

}  // namespace

template <class T>
NewtonResult newton(
    Solver<T>& solver,
    const std::type_identity_t<std::function<void(View<const T> x, View<T> f)>>& residual,
    const std::type_identity_t<std::function<void(View<const T> x)>>& linearize,
    std::type_identity_t<View<T>> x, const NewtonOptions& options) {
  return detail::made_together(detail::ranks_of(solver), [&] {
    return newton_steps<T>(solver, residual, linearize, x, options);
  });
}

#define INSTANTIATE(T)                                                                            \
  template NewtonResult newton<T>(Solver<T>&, const std::function<void(View<const T>, View<T>)>&, \
                                  const std::function<void(View<const T>)>&, View<T>,             \
                                  const NewtonOptions&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
