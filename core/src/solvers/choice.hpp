#pragma once

// What `auto` tries, and in which order.

#include <optional>
#include <vector>

#include "solvers/matrix_traits.hpp"
#include "solvers/tables.hpp"

namespace weft::detail {

struct Candidate {
  const MethodTraits* method;
  const PreconditionerTraits* preconditioner;
  /// A direct solver that is estimated to take longer is passed over.
  double most_seconds = HUGE_VAL;
  /// A direct solver for a matrix that another has found singular.
  bool is_regularized = false;
};

struct Choice {
  std::vector<Candidate> candidates;
  /// What it rests on. None where the options left no need to look.
  std::optional<MatrixTraits> traits{};
  /// Whether the options left the method or the preconditioner to the solver.
  bool is_automatic = false;
};

/// `survey` is called only where the choice depends on the matrix.
Choice choose(const SolverOptions& options, bool has_own_preconditioner,
              const std::function<MatrixTraits()>& survey);

}  // namespace weft::detail
