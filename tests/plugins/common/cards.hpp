#pragma once

// What the tests of the CUDA and HIP plugins share. Each program defines `vendor` and
// `check_nothing_leaked`.

#include <functional>
#include <string>
#include <vector>

#include "plugins/common/counting.hpp"
#include "simulated/engine/control.hpp"
#include "support/refusal.hpp"
#include "weft/weft.hpp"

namespace weft::test {

struct Vendor {
  std::string backend;
  std::string memory_error;  ///< The driver's names for the two faults.
  std::string illegal_address;
};
Vendor vendor();

/// The two simulated devices. A test that uses this fails if the plugin breaks a rule of the
/// driver, even in a call whose result it ignores.
struct Cards {
  Cards() = default;
  Cards(const Cards&) = delete;
  Cards& operator=(const Cards&) = delete;
  ~Cards() {
    simulated::inject("");
    CHECK(simulated::violations() == violations);
  }

  int violations = simulated::violations();  // First, so that the probe counts too.
  Device first = device(vendor().backend + ":0");
  Device second = device(vendor().backend + ":1");
};

/// Checks that the driver holds only what Weft keeps for later: each open device's context, pool
/// and stream, loaded kernels, and staging buffers with an event each. `scratch` counts the
/// allocations that streams keep for reductions.
void check_nothing_leaked(int scratch = 0);

/// Makes device 0 run out of memory at each chance that `work` gives in turn, until it succeeds.
/// Returns the number of failures.
int run_out_of_memory_at_each_step(const std::function<void()>& work, int scratch = 0);

}  // namespace weft::test
