#pragma once

// What `weft solve` tells of a solve.

#include <cstdint>
#include <string>
#include <vector>

#include "ranks.hpp"
#include "weft/solvers/options.hpp"

namespace weft::cli {

struct SolveReport {
  std::string matrix;
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  std::string rhs;  ///< Empty for A times ones.
  std::string device_id;
  std::string device_name;
  std::string partition;
  std::vector<RankReport> ranks;  ///< None without --mpi.
  std::string method;
  std::string preconditioner;
  std::string choice;
  std::vector<MultigridLevel> levels;
  std::vector<SolveResult> results;  ///< One for each right-hand side.
  double setup_seconds = 0;
  double solve_seconds = 0;

  /// The first failure's reason, the most iterations and the largest residual. The attempts are
  /// that failure's, or else the longest list.
  [[nodiscard]] SolveResult overall() const;

  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string text() const;
  /// The method and the outcome, in one short line.
  [[nodiscard]] std::string caption() const;
  /// After a failure with these options, which to change.
  [[nodiscard]] std::string advice(const SolverOptions& options) const;
};

}  // namespace weft::cli
