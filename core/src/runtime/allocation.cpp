#include "runtime/allocation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/counters.hpp"
#include "runtime/log.hpp"

namespace weft::detail {
namespace {

std::int64_t checked_bytes(std::int64_t elements, std::int64_t element_bytes) {
  if (elements < 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("an array cannot have {} elements", elements));
  }
  if (elements > INT64_MAX / element_bytes) {
    throw Error(
        ErrorCode::overflow,
        fmt::format("an array of {} elements has more bytes than 64 bits can count", elements));
  }
  return elements * element_bytes;
}

void attach(Allocation& allocation, weft_buffer* buffer) {
  allocation.buffer = buffer;
  count(&Counters::live_allocations);
  if (allocation.device.is_native() || allocation.device.is_understudy) {
    allocation.host = static_cast<std::byte*>(allocation.device.context().host_pointer(buffer));
  }
}

// Null where it is not known.
const void* start_address(const Allocation& allocation) {
  if (allocation.host != nullptr) return allocation.host;
  return allocation.device.has(WEFT_DEVICE_POINTER_HANDLES) ? allocation.exposed() : nullptr;
}

}  // namespace

void StreamUsers::add(StreamState& stream) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::any_of(others_, [&](const auto& other) { return other.get() == &stream; })) {
    return;
  }
  stream.follow(*maker_);
  std::erase_if(others_, [](const auto& other) { return other->retired.load(); });
  others_.push_back(stream.shared_from_this());
}

void StreamUsers::synchronize_except(const StreamState* stream) {
  std::unique_lock lock(mutex_);
  const auto others = others_;
  lock.unlock();
  if (maker_.get() != stream) maker_->synchronize();
  for (const auto& other : others) {
    if (other.get() != stream) other->synchronize();
  }
}

StreamState& StreamUsers::join() noexcept {
  StreamState& last = maker_->or_default();
  try {
    try {
      for (const auto& other : others_) last.follow(*other);
    } catch (const Error&) {
      synchronize_except(&last);  // No event could be had.
    }
  } catch (const std::exception& error) {
    log(WEFT_LOG_WARNING, error.what());  // The device is lost, and its work with it.
  }
  return last;
}

Allocation::~Allocation() {
  if (buffer == nullptr) return;
  const StreamState& last = users.join();
  last.context.free(last.handle, buffer);
  count(&Counters::live_allocations, -1);
  // An owner may hold no pointer, only a deleter. It frees at once, not in a stream's order.
  if (owner.use_count() > 0) last.drain();
}

void StreamChoice::refuse(const Allocation& allocation) const {
  throw Error(ErrorCode::invalid_argument, "a call on " + stream_->device.id +
                                               " was given an array on " + allocation.device.id +
                                               " (move it with weft::to_device)");
}

StreamState& use_together(Place place, std::initializer_list<Allocation*> allocations) {
  StreamChoice choice(place);
  for (const Allocation* allocation : allocations) choice.include(allocation);
  StreamState& stream = choice.stream();
  for (Allocation* allocation : allocations) {
    if (allocation != nullptr) allocation->users.use_on(stream);
  }
  return stream;
}

void wait_for_other_streams(Address array) {
  if (array.allocation == nullptr) return;
  array.allocation->users.synchronize_except(&array.allocation->device.default_stream());
}

bool overlap(Address a, std::int64_t a_bytes, Address b, std::int64_t b_bytes) {
  if (a_bytes == 0 || b_bytes == 0) return false;
  std::int64_t distance = b.offset - a.offset;
  const void* const a_start = start_address(*a.allocation);
  const void* const b_start = start_address(*b.allocation);
  if (a_start != nullptr && b_start != nullptr) {
    distance += reinterpret_cast<std::intptr_t>(b_start) - reinterpret_cast<std::intptr_t>(a_start);
  } else if (a.allocation != b.allocation && (a.allocation->exposed() == nullptr ||
                                              a.allocation->exposed() != b.allocation->exposed())) {
    return false;
  }
  return distance < a_bytes && -distance < b_bytes;
}

std::shared_ptr<Allocation> allocate(Place place, std::int64_t count, std::int64_t element_bytes) {
  const std::int64_t bytes = checked_bytes(count, element_bytes);
  StreamState& stream = StreamChoice(place).stream();
  const std::uint64_t limit = stream.device.info.max_allocation_bytes;
  if (limit != 0 && static_cast<std::uint64_t>(bytes) > limit) {
    throw Error(
        ErrorCode::out_of_memory,
        fmt::format("{}: out of memory: an array of {} bytes is above the device's limit of {}",
                    stream.device.id, bytes, limit));
  }
  auto allocation = std::make_shared<Allocation>(stream, bytes);
  if (bytes == 0) return allocation;
  attach(*allocation, stream.context.allocate(stream.handle, bytes));
  detail::count(&Counters::allocations);
  detail::count(&Counters::bytes_allocated, bytes);
  return allocation;
}

std::shared_ptr<Allocation> allocate_exportable(Device device, std::int64_t bytes) {
  StreamState& stream = device.weft_state().default_stream();
  auto allocation = std::make_shared<Allocation>(stream, bytes);
  weft_buffer* buffer =
      bytes > 0 ? stream.context.allocate_exportable(stream.handle, bytes) : nullptr;
  if (buffer == nullptr) return allocate(device, bytes, 1);
  attach(*allocation, buffer);
  count(&Counters::allocations);
  count(&Counters::bytes_allocated, bytes);
  return allocation;
}

std::shared_ptr<Allocation> borrow_allocation(Device device, void* native, std::int64_t count,
                                              std::int64_t element_bytes,
                                              std::shared_ptr<const void> owner) {
  StreamState& stream = device.weft_state().default_stream();
  auto allocation = std::make_shared<Allocation>(stream, checked_bytes(count, element_bytes));
  allocation->owner = std::move(owner);
  allocation->mark_exposed(native);
  if (count == 0) return allocation;
  if (native == nullptr) throw Error(ErrorCode::invalid_argument, "cannot borrow a null pointer");
  weft_buffer* buffer = stream.context.import_buffer(native, allocation->bytes);
  if (buffer == nullptr) not_offered(stream.device, "borrow memory");
  attach(*allocation, buffer);
  return allocation;
}

Device device_of(const Allocation* allocation) {
  return allocation != nullptr ? Device(allocation->device) : default_device();
}

void* expose_native_handle(Allocation* allocation) {
  if (allocation == nullptr || allocation->buffer == nullptr) return nullptr;
  void* native = require_offered(allocation->device.context().export_buffer(allocation->buffer),
                                 allocation->device, "hand out its memory");
  allocation->mark_exposed(native);
  return native;
}

}  // namespace weft::detail
