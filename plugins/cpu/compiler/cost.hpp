#pragma once

#include "compiler/plan.hpp"

namespace weft::cpu::spmd {

/// Cycles for one item, from a fixed model of a processor.
struct Cost {
  double scalar = 0;
  double compiled = 0;
  bool has_unknown_loop = false;  ///< Then both may be far too low.
};

Cost estimate_cost(const Plan& plan);

/// Whether the kernel is better left to the native form. The user's compiler vectorises a plain
/// stream as well as this one could, and lanes do not help a kernel that mostly gathers.
bool is_better_native(const Plan& plan, const Cost& cost, bool is_reduction);

}  // namespace weft::cpu::spmd
