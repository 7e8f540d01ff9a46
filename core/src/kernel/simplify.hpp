#pragma once

#include <string>
#include <vector>

#include "kernel/tracer.hpp"

namespace weft::detail {

struct TracedKernel {
  ir::Kernel ir;
  /// For each parameter of the IR, which of the trace's it is: a slot, a GridParameter after
  /// them, or a table after those.
  std::vector<std::uint32_t> parameters;
  std::vector<Table> tables;
};

/// Turns a raw trace into valid IR. Variables that never change become values, and whatever is not
/// needed goes.
TracedKernel simplify(RawTrace trace, Literals literals, const TraceShape& shape);

}  // namespace weft::detail
