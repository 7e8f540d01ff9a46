#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "runtime/fork.hpp"
#include "weft/backend/backend.hpp"
#include "weft/runtime/device.hpp"

namespace weft::detail {

class Plugin;
struct StreamState;

/// A probed device. It is opened at its first use, and lives until the process ends.
struct DeviceState {
  DeviceState(Plugin& owner, std::string plugin_name, std::uint32_t number,
              const weft_device_info& description);
  /// An understudy, which is open.
  DeviceState(const DeviceState& real, std::unique_ptr<backend::Context> on_host);

  [[nodiscard]] bool has(std::uint32_t flag) const { return (info.flags & flag) != 0; }
  [[nodiscard]] bool is_native() const { return has(WEFT_DEVICE_NATIVE); }

  /// Both open the device where it is not open yet.
  StreamState& default_stream() { return *default_stream_owner(); }
  const std::shared_ptr<StreamState>& default_stream_owner() {
    if (!open_.load(std::memory_order_acquire)) open();
    return default_stream_;
  }
  backend::Context& context() {
    default_stream();
    return *context_;
  }

  /// Takes the sizes that vary from process to process from a later description, before the device
  /// is opened. Says whether that is of the same device; otherwise nothing changes.
  bool update(const weft_device_info& description);

  void add_stream(const std::shared_ptr<StreamState>& stream);

  /// Waits for all its streams; at once where the device was never opened.
  void synchronize();

  Plugin& plugin;
  const std::string backend_name;
  const std::uint32_t index;
  const std::string id;
  const weft_device_info listed;  ///< As the probe gave it.
  weft_device_info info;          ///< As Weft uses it. It is final once the device is open.
  const bool is_checked;          ///< By WEFT_CHECK.
  const bool is_profiled;         ///< By WEFT_PROFILE.
  const bool is_understudy = false;

  /// Whether the program has lent it a stream, or taken the handle of one.
  std::atomic<bool> shares_streams = false;

 private:
  void open();

  DataMutex mutex_;
  std::atomic<bool> open_ = false;
  std::unique_ptr<backend::Context> context_;
  std::shared_ptr<StreamState> default_stream_;
  std::vector<std::weak_ptr<StreamState>> streams_;
};

/// `info`, for the conformance suite: programs link that in, so it must not know this layout.
WEFT_API const weft_device_info& description_of(Device device);

}  // namespace weft::detail
