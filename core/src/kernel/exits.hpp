#pragma once

#include "kernel/raw_trace.hpp"

namespace weft::detail {

[[noreturn]] void refuse_exit();

/// Turns the jumps of a trace into the IR's structured control flow.
void lower_exits(RawTrace& trace);

}  // namespace weft::detail
