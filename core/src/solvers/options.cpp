#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/tables.hpp"

namespace weft {
namespace detail {
namespace {

void require_tolerance(const char* name, double value) {
  if (!(value >= 0) || std::isinf(value)) {
    refuse_solver(fmt::format("{} must be a finite number, 0 or more", name));
  }
}

void require_between(const char* name, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value >= low && value <= high) return;
  refuse_solver(fmt::format("{} is {}, but must be from {} to {}", name, value, low, high));
}

void require_finite(const char* name, const std::vector<std::vector<double>>& vectors) {
  for (const auto& vector : vectors) {
    if (!std::ranges::all_of(vector, [](double x) { return std::isfinite(x); })) {
      refuse_call(name, "a vector has an element that is not finite");
    }
  }
}

void require_lengths(const char* name, const std::vector<std::vector<double>>& vectors,
                     std::int64_t rows) {
  for (const auto& vector : vectors) {
    if (std::ssize(vector) == rows) continue;
    refuse_call(name, fmt::format("a vector has {} elements, but the matrix has {} rows",
                                  vector.size(), rows));
  }
}

void check_names(const SolverOptions& options) {
  const bool is_direct = options.method != automatic && method_named(options.method).info.is_direct;
  const PreconditionerTraits* preconditioner = preconditioner_in(options);
  local_solver_named(options.local_solver);
  if (is_direct && preconditioner != nullptr && preconditioner != &no_preconditioner()) {
    refuse_solver(fmt::format("the method {} takes no preconditioner, but {} was asked for",
                              options.method, preconditioner->info.name));
  }
  if (options.inner.size() != (preconditioner == &inner_solver() ? 1 : 0)) {
    refuse_solver(
        fmt::format("inner takes the options of one solver, which is then the preconditioner '{}'",
                    inner_solver().info.name));
  }
}

void check_multigrid(const MultigridOptions& multigrid) {
  require_between("multigrid.block_size", multigrid.block_size, 0, 64);
  require_finite("multigrid.near_null_space", multigrid.near_null_space);
  if (!(multigrid.strength >= 0 && multigrid.strength < 1)) {
    refuse_solver("multigrid.strength must be from 0 up to 1");
  }
  require_between("multigrid.coarsest_size", multigrid.coarsest_size, 1, 2000);
  require_between("multigrid.smoother_degree", multigrid.smoother_degree, 1, 1000);
}

void check_blocks(const SolverOptions& outer) {
  for (const auto* block : {&outer.for_primal, &outer.for_complement}) {
    if (block->size() > 1 || (block->size() == 1 && preconditioner_in(block->front()) == nullptr)) {
      refuse_solver(
          "for_primal and for_complement each take the options of one preconditioner, "
          "as in {{.preconditioner = \"amg\"}}");
    }
    for (const SolverOptions& options : *block) check_options(options);
  }
}

void require_fitting(const SolverOptions& options, std::int64_t rows) {
  require_lengths("null_space", options.null_space, rows);
  require_lengths("multigrid.near_null_space", options.multigrid.near_null_space, rows);
  if (options.multigrid.block_size > 0 && rows % options.multigrid.block_size != 0) {
    refuse_solver(fmt::format("multigrid.block_size is {}, which does not divide the {} rows",
                              options.multigrid.block_size, rows));
  }
  for (const std::int64_t row : options.schur.constraints) {
    require_between("a row in schur.constraints", row, 0, rows - 1);
  }
  for (const SolverOptions& inner : options.inner) require_fitting(inner, rows);
}

/// All that decides which steps a solve takes.
std::string steering_of(const SolverOptions& options) {
  const MultigridOptions& multigrid = options.multigrid;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}; {} {} {} {} {};", options.method,
                  options.preconditioner, options.local_solver, options.rtol, options.atol,
                  options.max_iterations, options.restart, options.chebyshev_degree,
                  options.null_space.size(), static_cast<int>(options.preconditioner_precision),
                  options.columns_at_once, multigrid.block_size, multigrid.near_null_space.size(),
                  multigrid.strength, multigrid.coarsest_size, multigrid.smoother_degree);
  text += fmt::format("{} {};", options.expected_solves, multigrid.may_use_single_precision);
  for (const auto* nested : {&options.inner, &options.for_primal, &options.for_complement}) {
    text += nested->empty() ? "none;" : steering_of(nested->front());
  }
  return text;
}

}  // namespace

void require_valid(const SolverOptions& options, const Blocks& rows) {
  check_options(options);
  require_fitting(options, rows.size());
  if (rows.is_split() && !is_same_on_all_ranks(rows.communicator(), steering_of(options))) {
    refuse_solver("the ranks give the solver different options (only the monitor may differ)");
  }
}

}  // namespace detail

void check_options(const SolverOptions& options) {
  using namespace detail;
  check_names(options);
  require_tolerance("rtol", options.rtol);
  require_tolerance("atol", options.atol);
  if (options.max_iterations < 0) refuse_solver("max_iterations must be 0 or more");
  if (options.columns_at_once < 0) refuse_solver("columns_at_once must be 0 or more");
  require_between("restart", options.restart, 1, 10000);
  require_between("chebyshev_degree", options.chebyshev_degree, 1, 1000);
  require_finite("null_space", options.null_space);
  if (options.expected_solves < 1) refuse_solver("expected_solves must be 1 or more");
  check_multigrid(options.multigrid);
  check_blocks(options);
  for (const SolverOptions& inner : options.inner) check_options(inner);
}

}  // namespace weft
