#pragma once

// Which roads `auto` considers for a matrix, and how many iterations it expects of each.

#include "solvers/auto/roads.hpp"
#include "solvers/matrix_traits.hpp"

namespace weft::detail {

struct Choice {
  Roads roads;
  /// What it rests on. None where the options left no need to look.
  std::optional<MatrixTraits> traits{};
  /// Whether the options left the method or the preconditioner to the solver.
  bool is_automatic = false;
};

/// Each of the two functions is called only where the choice depends on it.
Choice choose(const SolverOptions& options, bool has_own_preconditioner,
              const std::function<MatrixTraits()>& survey, const std::function<Outline()>& outline);

}  // namespace weft::detail
