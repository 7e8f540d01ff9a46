#pragma once

#include "runtime/device_state.hpp"

namespace weft::detail {

/// A device with the same description, whose memory is the host's and which runs native forms on
/// the calling thread. It is in no list, and lives until the process ends. See
/// kernel/rehearsal.hpp.
DeviceState& understudy_of(DeviceState& device);

/// Whether this thread works for an understudy. What it does is neither counted nor logged.
inline bool& is_rehearsing() {
  thread_local bool is_so = false;
  return is_so;
}

}  // namespace weft::detail
