#include "weft/runtime/stream.hpp"

#include "runtime/log.hpp"
#include "runtime/stream_state.hpp"

namespace weft {
namespace detail {
namespace {

// The pointer that Streams share. When the last one goes, the work is waited for, so that the
// arrays which still point to the state need never wait for it again.
std::shared_ptr<StreamState> adopt_stream(DeviceState& device, weft_stream* handle) {
  auto state = std::make_shared<StreamState>(device, device.context(), handle);
  device.add_stream(state);
  return {state.get(), [state](StreamState* stream) mutable {
            stream->drain();
            stream->retired = true;
            stream->scratch.reset();
            state.reset();
          }};
}

}  // namespace

StreamState::~StreamState() { context.destroy_stream(handle); }

void StreamState::synchronize() const {
  if (!retired) context.synchronize_stream(handle);
}

void StreamState::drain() const noexcept {
  try {
    synchronize();
  } catch (const std::exception& error) {
    log(WEFT_LOG_WARNING, error.what());
  }
}

void StreamState::follow(const StreamState& other) const {
  if (&other == this || other.retired) return;
  const EventState event(other);
  context.wait_event(handle, event.handle);
}

void refuse_moved_from(const char* type) {
  throw Error(ErrorCode::invalid_argument, std::string("a weft::") + type +
                                               " is used after it was moved from: assign to it "
                                               "first, or use the one that it was moved to");
}

void not_offered(const DeviceState& device, const char* ability) {
  throw Error(ErrorCode::unsupported, "the plugin of " + device.id + " cannot " + ability);
}

}  // namespace detail

void Event::wait() const { weft_state().device.context().synchronize_event(weft_state().handle); }

double Event::seconds_since(const Event& earlier) const {
  if (&earlier.weft_state().device != &weft_state().device) {
    throw Error(ErrorCode::invalid_argument,
                "there is no time between an event of " + earlier.weft_state().device.id +
                    " and one of " + weft_state().device.id + ": record both on one device");
  }
  earlier.wait();
  wait();
  return weft_state().device.context().elapsed_seconds(earlier.weft_state().handle,
                                                       weft_state().handle);
}

Stream::Stream(Device device)
    : state_(detail::adopt_stream(device.weft_state(),
                                  device.weft_state().context().create_stream())) {}

Stream Stream::borrow(Device device, void* native) {
  weft_stream* handle = device.weft_state().context().import_stream(native);
  if (handle == nullptr) detail::not_offered(device.weft_state(), "borrow a stream");
  device.weft_state().shares_streams = true;
  return Stream(detail::adopt_stream(device.weft_state(), handle));
}

Device Stream::device() const { return Device(weft_state().device); }

void* Stream::native_handle() const {
  weft_state().device.shares_streams = true;
  return require_offered(weft_state().context.export_stream(weft_state().handle),
                         weft_state().device, "hand out a stream");
}

Event Stream::record() const { return Event(std::make_shared<detail::EventState>(weft_state())); }

void Stream::wait(const Event& event) const {
  if (&event.weft_state().device != &weft_state().device) return event.wait();
  weft_state().context.wait_event(weft_state().handle, event.weft_state().handle);
}

void Stream::synchronize() const { weft_state().synchronize(); }

Stream default_stream(Device device) { return Stream(device.weft_state().default_stream_owner()); }

Place::Place(const Device& device) : stream_(&device.weft_state().default_stream()) {}

void synchronize(Device device) { device.weft_state().synchronize(); }

}  // namespace weft
