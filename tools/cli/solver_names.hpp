#pragma once

// What --method, --preconditioner and --local-solver take, from the library's own tables.

#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

/// Leaves a choice to the solver.
inline constexpr std::string_view automatic = "auto";

std::vector<std::string> method_choices();
std::vector<std::string> preconditioner_choices();
std::vector<std::string> local_solver_choices();

/// For the help: a line on each method and preconditioner.
std::string describe_choices();

/// Whether the method of this name factors the matrix.
bool is_direct(std::string_view method);

}  // namespace weft::cli
