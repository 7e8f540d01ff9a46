#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>
#include <variant>

#include "backend/text.hpp"
#include "solvers/operators/operator.hpp"
#include "weft/solvers/catalog.hpp"

namespace weft {
namespace {

using OptionMember = std::variant<std::string*, double*, int*, std::int64_t*, bool*, Precision*,
                                  std::vector<SolverOptions>*>;

std::map<std::string_view, OptionMember> members_by_name(SolverOptions& options) {
  MultigridOptions& multigrid = options.multigrid;
  return {{"method", &options.method},
          {"preconditioner", &options.preconditioner},
          {"rtol", &options.rtol},
          {"atol", &options.atol},
          {"max_iterations", &options.max_iterations},
          {"restart", &options.restart},
          {"chebyshev_degree", &options.chebyshev_degree},
          {"local_solver", &options.local_solver},
          {"preconditioner_precision", &options.preconditioner_precision},
          {"columns_at_once", &options.columns_at_once},
          {"expected_solves", &options.expected_solves},
          {"multigrid.block_size", &multigrid.block_size},
          {"multigrid.strength", &multigrid.strength},
          {"multigrid.coarsest_size", &multigrid.coarsest_size},
          {"multigrid.smoother_degree", &multigrid.smoother_degree},
          {"multigrid.may_use_single_precision", &multigrid.may_use_single_precision},
          {"inner.", &options.inner},
          {"for_primal.", &options.for_primal},
          {"for_complement.", &options.for_complement}};
}

}  // namespace

void set_option(SolverOptions& options, std::string_view name, std::string_view value) {
  const auto members = members_by_name(options);
  auto found = members.find(name.substr(0, name.find('.') + 1));
  if (found == members.end()) found = members.find(name);
  if (found == members.end()) {
    detail::refuse_solver(fmt::format("there is no option '{}': the options are {}", name,
                                      fmt::join(std::views::keys(members), ", ")));
  }
  const auto require = [&](bool holds, const char* kind) {
    if (!holds) detail::refuse_solver(fmt::format("{} takes {}, not '{}'", name, kind, value));
  };
  const std::string word = detail::lower_case(value);
  std::visit(
      [&]<class M>(M* member) {
        if constexpr (std::is_same_v<M, std::string>) {
          *member = value;
        } else if constexpr (std::is_same_v<M, bool>) {
          require(word == "true" || word == "false", "true or false");
          *member = word == "true";
        } else if constexpr (std::is_same_v<M, Precision>) {
          require(word == "full" || word == "single", "full or single");
          *member = word == "full" ? Precision::full : Precision::single;
        } else if constexpr (std::is_arithmetic_v<M>) {
          require(detail::parse_number(value, *member) == detail::NumberStatus::ok,
                  std::is_integral_v<M> ? "a whole number" : "a number");
        } else {
          SolverOptions nested = member->empty() ? SolverOptions() : member->front();
          set_option(nested, name.substr(found->first.size()), value);
          *member = {std::move(nested)};
        }
      },
      found->second);
}

}  // namespace weft
