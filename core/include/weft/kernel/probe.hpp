#pragma once

// The compiler runs each kernel once, to prove that it is pure. A long plain loop would exceed what
// it is willing to evaluate, and must be cut short. But the same loop in a constant expression of
// the user's must not, and has no value by which to tell the two apart. So the probe runs deep in
// the evaluator's stack of 512 calls, and a loop asks how much of that stack is left.

namespace weft::detail {

inline constexpr int probe_depth = 256;

// The address keeps g++ from answering out of its cache.
constexpr bool can_descend(int levels, const void* /*caller*/) {
  return levels == 0 || can_descend(levels - 1, &levels);
}

/// Only for constant evaluation. `caller` is the address of any local variable.
constexpr bool is_in_probe(const void* caller) {
  return __builtin_constant_p(can_descend(512 - probe_depth, caller)) == 0;
}

template <class K, class... Parameter>
constexpr bool run_probe(int levels = probe_depth) {
  if (levels > 0) return run_probe<K, Parameter...>(levels - 1);
  K()(Parameter()...);
  return true;
}

}  // namespace weft::detail
