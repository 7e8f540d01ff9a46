#pragma once

#include <vector>

namespace weft::conformance {

class Trial;

/// What a check asks of a device, and of the user's patience. These combine with `|`.
enum Trait : unsigned {
  ordinary = 0,
  needs_fp64 = 1,
  needs_atomic64 = 2,
  large = 4,  ///< Too much for a device that is interpreted, or watched by a sanitizer.
};

struct Check {
  const char* name;     ///< "area.subject". Scripts depend on it, so it never changes.
  void (*run)(Trial&);  ///< The device under test is the thread's default.
  unsigned traits = ordinary;
};

using Checks = std::vector<Check>;

}  // namespace weft::conformance
