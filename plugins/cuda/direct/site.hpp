#pragma once

// What the wrappers of cuDSS and cuSOLVER share.

#include <algorithm>
#include <string>

#include "allocator.hpp"
#include "common/exit_watch.hpp"
#include "weft/error.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cuda {

/// Where a set of factors lives and works.
struct Site {
  void copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) const {
    device.driver.check(device.driver.cuMemcpyDtoDAsync(to, from, bytes, stream), "copy an array");
  }

  /// Also reports a lost device, which only the driver can.
  void synchronize(const char* action) const {
    device.driver.check(device.driver.cuStreamSynchronize(stream), action);
  }

  const Device& device;
  Allocator& allocator;
  CUstream stream;
};

/// Device memory for the work of one site.
class Workspace {
 public:
  Workspace(const Site& site, std::size_t bytes)
      : site_(site),
        address_(site.allocator.allocate(site.stream, std::max<std::size_t>(bytes, 1))) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { site_.allocator.free(site_.stream, address_); }

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  template <class T = void>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(address_);
  }

 private:
  const Site& site_;
  CUdeviceptr address_;
};

/// Not measured: a card that is slow in double precision, at a part of its peak.
inline constexpr double operations_per_second = 2e11;

inline void log_declined(const std::string& reason) {
  sdk::log(WEFT_LOG_INFO, "cuda: the direct solver declines: " + reason);
}

/// An optional library, opened at its first use and kept to the end.
template <class Api>
class Optional {
 public:
  /// Null where it is missing, and once its own static objects may be gone.
  static const Api* get() {
    static const Api* const api = []() -> const Api* {
      try {
        return new Api;
      } catch (const Error& error) {
        log_declined(error.what());
        return nullptr;
      }
    }();
    return gpu::ExitWatch<Api>::is_exiting() ? nullptr : api;
  }

  static const Api& require() {
    if (const Api* api = get()) return *api;
    throw Error(ErrorCode::device_failed, "cannot use a direct solver while the process exits");
  }
};

}  // namespace weft::cuda
