#pragma once

#include <functional>
#include <string>

#include "runtime/device_state.hpp"

namespace weft::detail {

struct KernelSource {
  std::string language;
  std::string code;
  std::string entry;
  std::string label;      ///< For people: not part of the cache's key.
  bool is_ahead = false;  ///< No launch waits for it yet. It only changes the log.

  /// Points into this object.
  [[nodiscard]] weft_source to_abi() const;
};

/// The kernel from memory, from the disk, or else from the device's compiler. It lives until the
/// process ends.
backend::BuiltKernel cached_kernel(DeviceState& device, const KernelSource& source);

/// Called, unless empty, before this thread has a device's compiler build a kernel.
std::function<void(const DeviceState&)>& before_compiling();

}  // namespace weft::detail
