// A runtime's streams and events.

#include "simulated/engine/runtime.hpp"

namespace weft::simulated {
namespace {

// Asking about an event does not hurry it, but a loop that polls has to end.
constexpr int queries_until_done = 16;

// Both vendors have these numbers.
constexpr std::uintptr_t legacy_stream = 1;
constexpr std::uintptr_t per_thread_stream = 2;
constexpr unsigned non_blocking = 1;
constexpr unsigned blocking_sync = 1;
constexpr unsigned untimed = 2;

std::uintptr_t number_of(void* stream) { return reinterpret_cast<std::uintptr_t>(stream); }

}  // namespace

Queue& Runtime::queue_of(void* stream) {
  Context& context = current_();
  if (number_of(stream) <= legacy_stream) {
    for (const auto& [handle, other] : streams) {
      if (other.context == &context && other.blocking) {
        context.null_stream->wait(other.queue->end());
      }
    }
    return *context.null_stream;
  }
  require(number_of(stream) != per_thread_stream, status::not_supported, "the per-thread stream");
  const Stream& made = object_of(streams, stream);
  require(made.context == &context, status::invalid_handle, "another context's stream");
  if (made.blocking) made.queue->wait(context.null_stream->end());
  return *made.queue;
}

Context& Runtime::owner_of(void* stream) {
  return number_of(stream) <= per_thread_stream ? current_() : *object_of(streams, stream).context;
}

AnyHandle Runtime::create_stream(unsigned flags) {
  require_valid(flags <= non_blocking, "unknown flags");
  Context& context = context_for_creating();
  return {streams.add({&context, std::make_shared<Queue>(context.device), flags != non_blocking})};
}

void Runtime::destroy_stream(void* stream) {
  Context& context = *object_of(streams, stream).context;
  streams.remove(stream);
  healthy(context);
}

void Runtime::synchronize_stream(void* stream) {
  queue_of(stream).end().reach();
  healthy(current_());
}

void Runtime::wait_event(void* stream, void* event, unsigned flags) {
  require_valid(flags == 0, "flags outside a capture");
  working_queue(stream).wait(object_of(events, event).point);
}

AnyHandle Runtime::create_event(unsigned flags) {
  require_valid(flags <= (blocking_sync | untimed), "unknown flags");
  return {events.add({&context_for_creating(), (flags & untimed) == 0})};
}

void Runtime::destroy_event(void* event) {
  Context& context = *object_of(events, event).context;
  events.remove(event);
  healthy(context);
}

void Runtime::record_event(void* event, void* stream) {
  Event& state = object_of(events, event);
  Queue& queue = queue_of(stream);
  require(state.context == &healthy(current_()), status::invalid_handle,
          "the event and the stream are of different contexts");
  state.time = std::make_shared<std::chrono::steady_clock::time_point>();
  queue.submit_always([time = state.time] { *time = std::chrono::steady_clock::now(); });
  state.point = queue.end();
  state.queries = 0;
  state.is_captured = is_capturing(stream);
  count_marker();
}

bool Runtime::is_capturing(void* stream) {
  return number_of(stream) > per_thread_stream && object_of(streams, stream).is_capturing;
}

void Runtime::query_event(void* event) {
  Event& state = object_of(events, event);
  require_valid(!state.is_captured, "the event was recorded in a stream under capture");
  if (++state.queries >= queries_until_done) state.point.reach();
  healthy(*state.context);
  if (!state.point.reached()) throw Refusal{status::not_ready};
}

void Runtime::synchronize_event(void* event) {
  const Event& state = object_of(events, event);
  state.point.reach();
  healthy(*state.context);
}

float Runtime::elapsed_milliseconds(void* from, void* to) {
  const Event& start = object_of(events, from);
  const Event& end = object_of(events, to);
  require(start.timed && end.timed && start.time && end.time && start.context == end.context,
          status::invalid_handle, "both events must be timed, recorded and of one context");
  healthy(*start.context);
  if (!start.point.reached() || !end.point.reached()) throw Refusal{status::not_ready};
  return std::chrono::duration<float, std::milli>(*end.time - *start.time).count();
}

}  // namespace weft::simulated
