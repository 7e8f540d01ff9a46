#pragma once

#include <level_zero/ze_api.h>

#include <string>
#include <vector>

#include "plugins/common/counting.hpp"
#include "simulated/engine/control.hpp"
#include "support/refusal.hpp"
#include "weft/kernel/launch.hpp"
#include "weft/parallel/array.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft::test {

/// The test driver's GPUs. A test that uses this fails if a rule of the driver is broken, even in
/// a call whose result the plugin ignores.
struct TestGpus {
  TestGpus() = default;
  TestGpus(const TestGpus&) = delete;
  TestGpus& operator=(const TestGpus&) = delete;
  ~TestGpus();

  int expected_violations = simulated::violations();  // First, so that the probe counts too.
  Device large = device("level_zero:0");
  Device without_fp64 = device("level_zero:1");
  Device of_second_driver = device("level_zero:2");
};

/// A program's own use of Level Zero, in the context of a Weft device.
struct OwnCalls {
  explicit OwnCalls(Device on);

  [[nodiscard]] void* allocate(std::size_t bytes) const;
  [[nodiscard]] ze_command_list_handle_t create_list() const;
  [[nodiscard]] ze_event_handle_t create_event() const;
  void finish(ze_command_list_handle_t list) const;

  ze_context_handle_t context;
  ze_device_handle_t device = nullptr;
};

}  // namespace weft::test
