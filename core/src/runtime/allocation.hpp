#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "runtime/stream_state.hpp"
#include "weft/runtime/memory.hpp"

namespace weft::detail {

/// The streams on which something was used, so that it can be read or released after all of them.
class StreamUsers {
 public:
  explicit StreamUsers(StreamState& maker) : maker_(maker.shared_from_this()) {}

  /// A stream's first use follows the work of the stream that made the thing.
  void use_on(StreamState& stream) {
    if (&stream != maker_.get()) add(stream);
  }

  /// Blocks for all but one stream, whose order the caller relies on.
  void synchronize_except(const StreamState* stream);

  /// A stream that now follows all uses.
  StreamState& join() noexcept;

 private:
  void add(StreamState& stream);

  const std::shared_ptr<StreamState> maker_;
  DataMutex mutex_;
  std::vector<std::shared_ptr<StreamState>> others_;
};

struct Allocation : std::enable_shared_from_this<Allocation> {
  Allocation(StreamState& stream, std::int64_t size)
      : device(stream.device), bytes(size), users(stream) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  void mark_written() { version_.fetch_add(1, std::memory_order_relaxed); }
  void mark_exposed(void* native) { native_ = native; }
  /// The backend's own handle, where the user has it.
  [[nodiscard]] void* exposed() const { return native_; }

  /// Changes with each write; 0 where the memory may change without Weft's knowledge.
  [[nodiscard]] std::uint64_t version() const { return exposed() != nullptr ? 0 : known_writes(); }
  [[nodiscard]] std::uint64_t known_writes() const {
    return version_.load(std::memory_order_relaxed);
  }

  /// What keeps borrowed memory alive. It comes first, so that it goes last.
  std::shared_ptr<const void> owner;
  DeviceState& device;
  const std::int64_t bytes;
  weft_buffer* buffer = nullptr;  ///< Null where `bytes` is 0.
  std::byte* host = nullptr;      ///< On a native device.
  StreamUsers users;
  /// What a layer above remembers about the contents, and must check against them before use.
  std::shared_ptr<void> note;
  /// The note of the allocation that was last copied whole into this one, and `known_writes()`
  /// just before that.
  std::shared_ptr<void> note_of_source;
  std::uint64_t writes_before_copy = 0;

 private:
  std::atomic<std::uint64_t> version_ = 1;
  std::atomic<void*> native_ = nullptr;
};

inline weft_address to_abi(Address address) {
  if (address.allocation == nullptr || address.allocation->buffer == nullptr) return {};
  return {address.allocation->buffer, static_cast<std::uint64_t>(address.offset)};
}

/// Finds the stream of a call from its place and its arrays, which must agree on the device.
class StreamChoice {
 public:
  explicit StreamChoice(Place place) : stream_(place.weft_state()) {}

  void include(const Allocation* allocation) {
    if (allocation == nullptr) return;
    if (stream_ == nullptr) stream_ = &allocation->device.default_stream();
    if (&stream_->device != &allocation->device) refuse(*allocation);
  }

  [[nodiscard]] StreamState& stream() const {
    return stream_ != nullptr ? *stream_ : default_device().weft_state().default_stream();
  }

 private:
  [[noreturn]] void refuse(const Allocation& allocation) const;

  StreamState* stream_;
};

/// Memory for a library that may map it into another process.
std::shared_ptr<Allocation> allocate_exportable(Device device, std::int64_t bytes);

/// The stream of a call on these arrays, with each marked as used on it.
StreamState& use_together(Place place, std::initializer_list<Allocation*> allocations);

/// Where the host finds an array of a native device that it is about to write. It is not empty.
inline std::byte* written_on_host(Place place, Address address) {
  use_together(place, {address.allocation});
  address.allocation->mark_written();
  return address.allocation->host + address.offset;
}

/// Blocks until the work on an array is done on every stream but its device's default one. For
/// calls that block anyway, and that then use the default stream.
void wait_for_other_streams(Address array);

/// Whether two ranges of memory share a byte. Borrowed handles that differ and are no addresses
/// count as apart.
bool overlap(Address a, std::int64_t a_bytes, Address b, std::int64_t b_bytes);

}  // namespace weft::detail
