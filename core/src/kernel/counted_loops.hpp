#pragma once

#include "kernel/raw_trace.hpp"

namespace weft::detail {

/// Replaces each constant that changes from pass to pass of a counted loop: by a formula where it
/// is an integer that grows evenly, and otherwise by a load from a new table. The bodies go.
void lower_counted_loops(RawTrace& trace, std::vector<Table>& tables);

}  // namespace weft::detail
