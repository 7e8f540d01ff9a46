#include "solvers/endings.hpp"

#include <fmt/format.h>

#include "solvers/tables.hpp"

namespace weft {
namespace {

struct EndingRow {
  std::string_view name;
  SolveStatus status;
  std::string_view cause;
  std::string_view advice{};
};

constexpr EndingRow row_of(SolveEnding ending) {
  using enum SolveStatus;
  using Ending = SolveEnding;
  switch (ending) {
    case Ending::converged: return {"converged", converged, "converged"};
    case Ending::iteration_limit: return {"iteration_limit", iteration_limit, "iteration limit"};
    case Ending::cancelled: return {"cancelled", cancelled, "cancelled"};
    case Ending::no_progress:
      return {"no_progress", stagnated, "stagnated: the residual has stopped falling",
              "check whether the matrix is singular, or try a stronger preconditioner"};
    case Ending::rounding:
      return {"rounding", stagnated,
              "stagnated: rounding keeps the true residual above the tolerance",
              "the system is too ill-conditioned for it in this precision: check for a nearly "
              "singular matrix"};
    case Ending::not_finite:
      return {"not_finite", breakdown, "breakdown: a value is not finite or overflowed",
              "check A, b and the initial x; scale them, or start from x = 0"};
    case Ending::indefinite_matrix:
      return {"indefinite_matrix", breakdown, "breakdown: the matrix is not positive definite",
              "cg needs one that is symmetric and definite: try minres, gmres or direct"};
    case Ending::indefinite_preconditioner:
      return {"indefinite_preconditioner", breakdown,
              "breakdown: the preconditioner is not positive definite", "try another, or gmres"};
    case Ending::stuck:
      return {"stuck", breakdown,
              "breakdown: the method can go no further, as on a singular matrix",
              "check that b lies in its range, and name any null space; or try gmres"};
    case Ending::singular:
      return {"singular", breakdown,
              "breakdown: the matrix is singular, or has a value that is not finite",
              "where b lies in its range, the method auto finds a solution"};
    case Ending::lost_in_rounding:
      return {"lost_in_rounding", breakdown, "breakdown: x grew until the rounding of A x hid b",
              "the matrix is singular or nearly so: check that b lies in its range"};
    case Ending::empty_row:
      return {"empty_row", breakdown,
              "breakdown: the matrix is singular, with an empty row where b is not zero",
              "there is no solution: check the assembly"};
    case Ending::outside_range:
      return {"outside_range", inconsistent,
              "inconsistent: b has a part in the null space, so x is only a least-squares solution",
              "take that part out of b"};
    case Ending::too_slow:
      return {"too_slow", stagnated, "too slow: another method promised to end sooner"};
    case Ending::unsuitable:
      return {"unsuitable", breakdown, "breakdown: the method cannot be set up for this matrix"};
  }
  throw Error(ErrorCode::invalid_argument, "that is no SolveEnding");
}

}  // namespace

std::string_view name_of(SolveEnding ending) { return row_of(ending).name; }

SolveStatus detail::status_of(SolveEnding ending) { return row_of(ending).status; }

std::string detail::reason_for(SolveEnding ending) {
  const EndingRow row = row_of(ending);
  if (row.advice.empty()) return std::string(row.cause);
  return fmt::format("{} ({})", row.cause, row.advice);
}

std::string detail::describe_failure(const SolveAttempt& attempt) {
  const bool is_preconditioned = attempt.preconditioner != no_preconditioner().info.name;
  return fmt::format(
      "gave up on {}{}{} ({})", attempt.method, attempt.is_regularized ? ", regularised" : "",
      is_preconditioned ? " with " + attempt.preconditioner : "",
      attempt.ending == SolveEnding::unsuitable ? attempt.reason : row_of(attempt.ending).cause);
}

}  // namespace weft
