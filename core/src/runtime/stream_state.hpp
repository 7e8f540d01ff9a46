#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "runtime/device_state.hpp"
#include "weft/runtime/stream.hpp"

namespace weft::detail {

struct Allocation;

struct StreamState : std::enable_shared_from_this<StreamState> {
  /// Takes over the handle.
  StreamState(DeviceState& owner, backend::Context& opened, weft_stream* stream)
      : device(owner), context(opened), handle(stream) {}
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  void synchronize() const;
  /// The same for a destructor: a failure, with which the work is lost too, is only logged.
  void drain() const noexcept;

  /// A stream that follows this one's work and may still be used.
  StreamState& or_default() { return retired ? device.default_stream() : *this; }

  /// Makes later work wait for what is now queued on another stream of the device.
  void follow(const StreamState& other) const;

  DeviceState& device;
  backend::Context& context;
  weft_stream* const handle;

  /// Set once the last Stream is gone and the work is done. Arrays may still point here.
  std::atomic<bool> retired = false;

  /// Workspace for a sequence of launches, which holds the mutex throughout.
  WorkMutex scratch_mutex;
  std::shared_ptr<Allocation> scratch;
};

struct EventState {
  explicit EventState(const StreamState& stream)
      : device(stream.device), handle(stream.context.record_event(stream.handle)) {}
  EventState(const EventState&) = delete;
  EventState& operator=(const EventState&) = delete;
  ~EventState() { device.context().destroy_event(handle); }

  DeviceState& device;
  weft_event* const handle;
};

/// Throws Error(unsupported): "the plugin of ID cannot ABILITY".
[[noreturn]] void not_offered(const DeviceState& device, const char* ability);

template <class T>
T require_offered(std::optional<T> answer, const DeviceState& device, const char* ability) {
  if (!answer) not_offered(device, ability);
  return *answer;
}

}  // namespace weft::detail
