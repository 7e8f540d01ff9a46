#pragma once

// The words for what happened. Nothing but these makes them, and nothing reads them.

#include "weft/solvers/options.hpp"

namespace weft::detail {

SolveStatus status_of(SolveEnding ending);

/// The status in words, and then its cause and what to try.
std::string reason_for(SolveEnding ending);

/// As in "gave up on cg with amg (stagnated: the residual has stopped falling)".
std::string describe_failure(const SolveAttempt& attempt);

}  // namespace weft::detail
