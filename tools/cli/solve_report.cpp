#include "solve_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "json.hpp"
#include "output.hpp"
#include "solver_names.hpp"
#include "table.hpp"
#include "weft/solvers/catalog.hpp"

namespace weft::cli {
namespace {

// The entries of all levels over those of the finest. NaN where there are none.
double operator_complexity(const std::vector<MultigridLevel>& levels) {
  if (levels.empty()) return NAN;
  double entries = 0;
  for (const MultigridLevel& level : levels) entries += static_cast<double>(level.nnz);
  return entries / static_cast<double>(levels.front().nnz);
}

Json json_of(const std::vector<SolveAttempt>& attempts) {
  std::vector<Json> list;
  for (const SolveAttempt& attempt : attempts) {
    list.push_back(Json::object({{"method", attempt.method},
                                 {"preconditioner", attempt.preconditioner},
                                 {"regularized", attempt.is_regularized},
                                 {"iterations", attempt.iterations},
                                 {"setup_seconds", attempt.setup_seconds},
                                 {"solve_seconds", attempt.solve_seconds},
                                 {"ending", std::string(name_of(attempt.ending))},
                                 {"reason", attempt.reason}}));
  }
  return Json::array(list);
}

std::vector<std::pair<const char*, Json>> members_of(const SolveResult& result) {
  return {{"converged", result.converged},
          {"reason", result.reason},
          {"iterations", result.iterations},
          {"relative_residual", result.residual},
          {"scaled_residual", result.scaled_residual},
          {"attempts", json_of(result.attempts)}};
}

double worse_of(double a, double b) { return std::isnan(b) || b > a ? b : a; }

std::string verdict_of(const SolveResult& result) {
  return result.converged ? "converged" : "not converged: " + result.reason;
}

const char* words_for(SolveStatus status) {
  switch (status) {
    case SolveStatus::converged: return "converged";
    case SolveStatus::stagnated: return "stagnated";
    case SolveStatus::iteration_limit: return "iteration limit";
    case SolveStatus::breakdown: return "breakdown";
    case SolveStatus::inconsistent: return "inconsistent";
    case SolveStatus::cancelled: return "cancelled";
  }
  return "not converged";
}

bool has_tried(const std::vector<SolveResult>& results, std::string_view method) {
  return std::ranges::any_of(results, [&](const SolveResult& result) {
    return std::ranges::count(result.attempts, method, &SolveAttempt::method) > 0;
  });
}

/// A direct method that no column has tried, or null.
const MethodInfo* untried_direct_method(const std::vector<SolveResult>& results) {
  for (const MethodInfo& method : solver_methods()) {
    if (method.is_direct && !has_tried(results, method.name)) return &method;
  }
  return nullptr;
}

std::string method_text(const SolveReport& report) {
  return report.method +
         (is_direct(report.method) ? "" : ", preconditioner " + report.preconditioner);
}

std::string levels_table(const std::vector<MultigridLevel>& levels) {
  if (levels.empty()) return {};
  Table table = {{"Level", "Rows", "Entries", "Entries a row"}};
  for (const auto& [rows, nnz] : levels) {
    table.push_back(
        {std::to_string(table.size()), std::to_string(rows), std::to_string(nnz),
         fmt::format("{:.1f}", static_cast<double>(nnz) /
                                   static_cast<double>(std::max<std::int64_t>(rows, 1)))});
  }
  return '\n' + render(table) +
         fmt::format("Operator complexity {:.2f}\n", operator_complexity(levels));
}

std::string attempts_table(const std::vector<SolveAttempt>& attempts) {
  if (attempts.size() < 2) return {};
  Table table = {{"Attempt", "Method", "Preconditioner", "Iterations", "Time", "Ending"}};
  for (const SolveAttempt& attempt : attempts) {
    table.push_back({std::to_string(table.size()),
                     attempt.method + (attempt.is_regularized ? ", regularised" : ""),
                     attempt.preconditioner, std::to_string(attempt.iterations),
                     fmt::format("{:.3f} s", attempt.setup_seconds + attempt.solve_seconds),
                     std::string(name_of(attempt.ending))});
  }
  return '\n' + render(table);
}

std::string columns_table(const std::vector<SolveResult>& results) {
  if (results.size() == 1) return {};
  Table table = {{"Column", "Iterations", "Residual", "Scaled", "Result"}};
  for (const SolveResult& result : results) {
    table.push_back({std::to_string(table.size()), std::to_string(result.iterations),
                     fmt::format("{:.2e}", result.residual),
                     fmt::format("{:.2e}", result.scaled_residual), verdict_of(result)});
  }
  return '\n' + render(table);
}

Json json_of(const std::vector<RankReport>& ranks) {
  std::vector<Json> list;
  for (const RankReport& rank : ranks) {
    list.push_back(Json::object({{"device", rank.device_id},
                                 {"compute_units", rank.compute_units},
                                 {"rows", rank.rows},
                                 {"messages", rank.traffic.messages},
                                 {"bytes", rank.traffic.bytes},
                                 {"reductions", rank.traffic.reductions}}));
  }
  return Json::array(list);
}

Table ranks_lines(const SolveReport& report) {
  std::map<std::string, int> users;
  Traffic most;
  for (const RankReport& rank : report.ranks) {
    ++users[rank.device_id];
    most = {std::max(most.messages, rank.traffic.messages),
            std::max(most.bytes, rank.traffic.bytes), rank.traffic.reductions};
  }
  std::vector<std::string> devices;
  for (const auto& [id, count] : users) devices.push_back(fmt::format("{} on {}", count, id));
  const auto [smallest, largest] = std::ranges::minmax(report.ranks, {}, &RankReport::rows);
  return {{"Ranks", fmt::format("{}", fmt::join(devices, ", "))},
          {"Partition",
           fmt::format("{}, {} to {} rows a rank", report.partition, smallest.rows, largest.rows)},
          {"Sent in the solve",
           fmt::format("at most {} messages and {} bytes a rank, and {} reductions", most.messages,
                       most.bytes, most.reductions)}};
}

}  // namespace

SolveResult SolveReport::overall() const {
  SolveResult all = results.front();
  for (const SolveResult& result : results) {
    if (all.converged) {
      all.reason = result.reason;
      all.status = result.status;
      if (!result.converged || result.attempts.size() > all.attempts.size()) {
        all.attempts = result.attempts;
      }
    }
    all.converged &= result.converged;
    all.iterations = std::max(all.iterations, result.iterations);
    all.residual = worse_of(all.residual, result.residual);
    all.scaled_residual = worse_of(all.scaled_residual, result.scaled_residual);
    all.factored_on_host |= result.factored_on_host;
  }
  return all;
}

std::string SolveReport::json() const {
  std::vector<Json> columns;
  for (const SolveResult& result : results) columns.push_back(Json::object(members_of(result)));
  std::vector<Json> hierarchy;
  for (const MultigridLevel& level : levels) {
    hierarchy.push_back(Json::object({{"rows", level.rows}, {"entries", level.nnz}}));
  }
  const SolveResult all = overall();
  auto members = members_of(all);
  members.insert(members.end(), {{"method", method},
                                 {"preconditioner", preconditioner},
                                 {"choice", choice.empty() ? Json(nullptr) : Json(choice)},
                                 {"factored_on_host", all.factored_on_host},
                                 {"device", device_id},
                                 {"setup_seconds", setup_seconds},
                                 {"solve_seconds", solve_seconds},
                                 {"levels", Json::array(hierarchy)},
                                 {"operator_complexity", operator_complexity(levels)},
                                 {"right_hand_sides", Json::array(columns)}});
  if (!ranks.empty())
    members.insert(members.end(), {{"partition", partition}, {"ranks", json_of(ranks)}});
  return Json::object(members).text();
}

std::string SolveReport::text() const {
  const SolveResult all = overall();
  const std::string at_most = results.size() > 1 ? "at most " : "";
  Table table = {
      {"Matrix", fmt::format("{}, {} rows, {} entries", matrix, rows, entries)},
      {"Right-hand side", rhs.empty() ? "A times ones" : rhs},
      {"Device", device_id + ", " + device_name},
      {"Method", method_text(*this) + (all.factored_on_host ? ", factored on the host" : "")}};
  // It can be long, so each clause has a line.
  for (std::size_t first = 0; first < choice.size();) {
    const std::size_t last = std::min(choice.find("; ", first), choice.size());
    table.push_back({first == 0 ? "Chosen because" : "", choice.substr(first, last - first)});
    first = last + 2;
  }
  table.insert(
      table.end(),
      {{"Result", verdict_of(all)},
       {"Iterations", fmt::format("{}{}", at_most, all.iterations)},
       {"Relative residual", fmt::format("{}{:.2e}", at_most, all.residual)},
       {"Scaled residual", fmt::format("{}{:.2e}", at_most, all.scaled_residual)},
       {"Time", fmt::format("{:.3f} s set-up, {:.3f} s solve", setup_seconds, solve_seconds)}});
  if (!ranks.empty()) std::ranges::move(ranks_lines(*this), std::back_inserter(table));
  return render(table) + attempts_table(all.attempts) + columns_table(results) +
         levels_table(levels);
}

std::string SolveReport::caption() const {
  return fmt::format("{}, on {}: {}", method_text(*this), device_id, words_for(overall().status));
}

std::string SolveReport::advice(const SolverOptions& options) const {
  const SolveResult all = overall();
  const bool ran_out = all.status == SolveStatus::iteration_limit;
  const MethodInfo* const direct = untried_direct_method(results);
  std::vector<std::string> steps;
  if (ran_out)
    steps.push_back(fmt::format("raise --max-iterations from {}", options.max_iterations));
  if (options.method != automatic || options.preconditioner != automatic) {
    steps.emplace_back("leave out --method and --preconditioner, so that they are chosen");
  } else if (ran_out && direct != nullptr) {
    steps.push_back(fmt::format("give --method {}", direct->name));
  } else {
    steps.emplace_back(
        "check the matrix with 'weft inspect': if it is singular, b must lie in its range");
  }
  return fmt::format("try next: {}", fmt::join(steps, ", or "));
}

}  // namespace weft::cli
