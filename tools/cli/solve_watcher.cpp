#include "solve_watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace weft::cli {

// From x = 0 the residual is b itself. No method reports that of a guess.
SolveWatcher::SolveWatcher(std::int64_t columns, double rtol, bool records_history, bool has_guess)
    : rtol_(rtol),
      records_history_(records_history),
      history_(columns,
               std::vector(has_guess ? 0 : 1, HistoryPoint{.iteration = 0, .residual = 1})),
      residuals_(columns, 1.0) {}

std::function<bool(const SolveProgress&)> SolveWatcher::monitor() {
  if (!records_history_ && !line_.on_terminal()) return nullptr;
  return [this](const SolveProgress& progress) {
    observe(progress);
    return true;
  };
}

void SolveWatcher::observe(const SolveProgress& progress) {
  if (records_history_)
    history_[progress.column].push_back({progress.iteration, progress.residual});
  residuals_[progress.column] = progress.residual;
  // Columns that run together keep in step, so one that has lost step has ended.
  const bool has_ended = std::abs(progress.iteration - slowest_.iteration) > 1;
  if (has_ended || progress.column == slowest_.column || progress.residual > slowest_.residual) {
    slowest_ = progress;
  }
  if (line_.due()) show();
}

History SolveWatcher::finish(const std::vector<SolveResult>& results) {
  for (std::size_t column = 0; column < results.size(); ++column) {
    std::vector<HistoryPoint>& curve = history_[column];
    if (!curve.empty() && curve.back().iteration == results[column].iterations) curve.pop_back();
    curve.push_back({results[column].iterations, results[column].residual});
  }
  return std::move(history_);
}

// The bar has the digits that all columns have gained, out of those that they need.
void SolveWatcher::show() {
  double done = 0;
  for (const double residual : residuals_) {
    const double share = std::log(residual) / std::log(rtol_);
    if (share > 0) done += std::min(share, 1.0);
  }
  const std::size_t columns = residuals_.size();
  const std::string task =
      columns > 1 ? fmt::format("solving {}/{}", slowest_.column + 1, columns) : "solving";
  line_.show(task, done / static_cast<double>(columns),
             fmt::format("iteration {}, residual {:.1e}", slowest_.iteration, slowest_.residual));
}

}  // namespace weft::cli
