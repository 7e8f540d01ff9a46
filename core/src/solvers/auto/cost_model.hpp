#pragma once

// A fixed model of the time that each road takes. It counts work and reads no clock, so a choice
// repeats. Its seconds are those of Factorization::estimate, and only their ratios matter.

#include "solvers/auto/outline.hpp"
#include "solvers/tables.hpp"
#include "weft/solvers/factorization.hpp"

namespace weft::detail {

/// What is asked of a solver.
struct Demand {
  double solves = 1;
  double updates = 0;
};

struct RoadCost {
  /// From a solver that is set up.
  [[nodiscard]] double running(const Demand& demand) const {
    return demand.updates * update + demand.solves * iterations * iteration;
  }
  [[nodiscard]] double total(const Demand& demand) const { return setup + running(demand); }

  double setup = 0;
  double update = 0;
  double iteration = 0;   ///< For one right-hand side.
  double iterations = 0;  ///< That a solve is expected to take.
};

RoadCost iterative_cost(const Outline& matrix, const MethodTraits& method,
                        const PreconditionerTraits& preconditioner, double iterations);

/// From the width of the graph, without an analysis. It is good to a factor of about 3 for a mesh.
/// For any other graph it is a few times the cost of the analysis that would tell.
RoadCost guessed_direct_cost(const Outline& matrix, bool is_symmetric);

RoadCost direct_cost(const FactorizationCost& analysis);

}  // namespace weft::detail
