#include "solver_names.hpp"

#include <algorithm>
#include <iterator>

#include "table.hpp"
#include "weft/error.hpp"
#include "weft/solvers/catalog.hpp"

namespace weft::cli {
namespace {

// A nested solver, for one, needs options for which there are no flags.
bool works_by_name_alone(const PreconditionerInfo& preconditioner) {
  try {
    check_options({.preconditioner = std::string(preconditioner.name)});
    return true;
  } catch (const Error&) {
    return false;
  }
}

const std::vector<PreconditionerInfo>& offered_preconditioners() {
  static const std::vector<PreconditionerInfo> offered = [] {
    std::vector<PreconditionerInfo> rows;
    std::ranges::copy_if(preconditioners(), std::back_inserter(rows), works_by_name_alone);
    return rows;
  }();
  return offered;
}

std::vector<std::string> automatic_or_one_of(const auto& rows) {
  std::vector<std::string> names = {std::string(automatic)};
  for (const auto& row : rows) names.emplace_back(row.name);
  return names;
}

std::string summaries_of(const auto& rows) {
  Table table;
  for (const auto& row : rows)
    table.push_back({"", std::string(row.name), std::string(row.summary)});
  return render(table);
}

}  // namespace

std::vector<std::string> method_choices() { return automatic_or_one_of(solver_methods()); }

std::vector<std::string> preconditioner_choices() {
  return automatic_or_one_of(offered_preconditioners());
}

std::vector<std::string> local_solver_choices() {
  std::vector<std::string> names;
  for (const PreconditionerInfo& row : preconditioners()) {
    if (row.is_local_solver) names.emplace_back(row.name);
  }
  return names;
}

std::string describe_choices() {
  return "Methods:\n" + summaries_of(solver_methods()) + "\nPreconditioners:\n" +
         summaries_of(offered_preconditioners());
}

bool is_direct(std::string_view method) {
  return std::ranges::any_of(
      solver_methods(), [&](const MethodInfo& row) { return row.name == method && row.is_direct; });
}

}  // namespace weft::cli
