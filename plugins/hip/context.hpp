#pragma once

#include <mutex>
#include <vector>

#include "borrowed_events.hpp"
#include "common/context.hpp"
#include "vendor.hpp"

namespace weft::hip {

/// In ROCm 6 and 7, asking about an event or waiting for it reads the stream on which it was
/// recorded, even if that has been destroyed. So our own streams live as long as the context. A
/// borrowed one may go after its last synchronisation, which therefore settles its events: they
/// count as done, and the runtime is not asked again.
class HipContext final : public gpu::Context<Vendor> {
 public:
  using Context::Context;

  ~HipContext() override {
    const Current current(device_, std::nothrow);
    if (!current.may_release()) return;
    for (hipStream_t stream : spare_streams_) {
      driver_.forgive(driver_.hipStreamSynchronize(stream));
      staging_.settle(stream, staging_.mark());
      driver_.forgive(driver_.hipStreamDestroy(stream));
    }
  }

  weft_stream* create_stream() override {
    const std::lock_guard lock(streams_mutex_);
    if (spare_streams_.empty()) {
      spare_streams_.reserve(made_streams_ + 1);  // So that destroy_stream cannot fail.
      weft_stream* const made = Context::create_stream();
      ++made_streams_;
      return made;
    }
    auto* const stream = new weft_stream{spare_streams_.back(), true};
    spare_streams_.pop_back();
    return stream;
  }

  void destroy_stream(weft_stream* stream) noexcept override {
    const std::lock_guard lock(streams_mutex_);
    if (stream->owned) spare_streams_.push_back(native(stream));
    delete stream;
  }

  void synchronize_stream(weft_stream* stream) override {
    // Other threads may queue more during the wait.
    const std::uint64_t blocks = allocator_.mark();
    const std::uint64_t slots = staging_.mark();
    const std::uint64_t events = borrowed_events_.mark();
    Context::synchronize_stream(stream);
    allocator_.settle(native(stream), blocks);
    if (stream->owned) return;
    staging_.settle(native(stream), slots);
    borrowed_events_.settle(native(stream), events);
  }

  weft_event* record_event(weft_stream* stream) override {
    weft_event* const event = Context::record_event(stream);
    if (!stream->owned) borrowed_events_.add(native(event), native(stream));
    return event;
  }

  void destroy_event(weft_event* event) noexcept override {
    borrowed_events_.remove(native(event));
    Context::destroy_event(event);
  }

  void wait_event(weft_stream* stream, weft_event* event) override {
    borrowed_events_.unless_settled(native(event), [&] { Context::wait_event(stream, event); });
  }

  void synchronize_event(weft_event* event) override {
    borrowed_events_.unless_settled(native(event), [&] { Context::synchronize_event(event); });
  }

  bool copy_peer(weft_stream* stream, weft_address to, backend::Context& source, weft_address from,
                 std::uint64_t bytes) override {
    call("copy between devices", &Driver::hipMemcpyPeerAsync, pointer(to), device_.ordinal,
         pointer(from), static_cast<HipContext&>(source).device_.ordinal, bytes, native(stream));
    return true;
  }

  weft_stream* import_stream(void* handle) override {
    auto* const stream = static_cast<hipStream_t>(handle);
    if (stream == hipStreamPerThread) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot borrow hipStreamPerThread, which is another stream in each thread "
                  "(create a stream, or borrow the null stream)");
    }
    const Current current(device_);
    const int owner = driver_.hipGetStreamDeviceId(stream);
    if (owner == device_.ordinal) return new weft_stream{stream, false};
    throw Error(ErrorCode::invalid_argument,
                owner < 0 ? "cannot borrow this handle, which is not a live hipStream_t"
                          : "cannot borrow a stream of another device (borrow it on hip:" +
                                std::to_string(owner) + ')');
  }

  // HIP has deprecated its contexts: the number in the device's id is all that its calls need.
  std::optional<void*> export_context() override { return nullptr; }

 private:
  BorrowedEvents borrowed_events_;
  std::mutex streams_mutex_;
  std::vector<hipStream_t> spare_streams_;
  std::size_t made_streams_ = 0;
};

}  // namespace weft::hip
