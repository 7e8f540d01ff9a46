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
  SolveWatcher(std::int64_t columns, double rtol, bool records_history);

  /// Whether it wants a monitor, which makes the host wait for each iteration.
  [[nodiscard]] bool is_needed() const { return records_history_ || line_.on_terminal(); }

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
