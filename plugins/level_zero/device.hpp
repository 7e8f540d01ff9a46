#pragma once

#include <string>
#include <vector>

#include "api.hpp"
#include "weft/backend/abi.h"

namespace weft::level_zero {

struct Device {
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t handle = nullptr;
  ze_device_properties_t properties{};
  weft_device_info info{};
  std::uint32_t queue_group = 0;  ///< The ordinal of one that both computes and copies.
  bool has_in_order_lists = false;
  std::string identity;  ///< The model and the driver's version.
  std::string build_flags;
};

/// The usable GPUs of all drivers. Throws Error(unavailable) where there is none.
std::vector<Device> find_devices();

}  // namespace weft::level_zero
