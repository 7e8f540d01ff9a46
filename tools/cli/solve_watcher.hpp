#pragma once

#include <cstdint>
#include <vector>

#include "history.hpp"
#include "progress_line.hpp"
#include "weft/solvers/options.hpp"

namespace weft::cli {

/// Follows a solve, for the terminal and the history. The iterations of several right-hand sides
/// may arrive in any order.
class SolveWatcher {
 public:
  SolveWatcher(std::int64_t columns, double rtol, bool records_history, bool has_guess = false);

  /// Empty where nobody is watching, since a monitor makes the host wait for each iteration.
  [[nodiscard]] std::function<bool(const SolveProgress&)> monitor();

  void observe(const SolveProgress& progress);

  /// Each curve ends with its column's true residual, in place of the last estimate.
  History finish(const std::vector<SolveResult>& results);

 private:
  void show();

  double rtol_;
  bool records_history_;
  History history_;
  std::vector<double> residuals_;  ///< The latest of each column.
  SolveProgress slowest_;          ///< Of the columns that are still running.
  ProgressLine line_;
};

}  // namespace weft::cli
