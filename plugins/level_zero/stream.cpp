#include "stream.hpp"

#include <climits>

#include "weft/sdk/export.hpp"

namespace weft::level_zero {
namespace {

// Bounds the pinned memory of a host that runs ahead of the device.
constexpr int most_staged = 16;

Owned<ze_command_list_handle_t> create_list(ze_context_handle_t context, const Device& device) {
  const ze_command_queue_desc_t description{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                            .ordinal = device.queue_group,
                                            .flags = device.has_in_order_lists ? in_order_flag : 0,
                                            .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
                                            .priority = ZE_COMMAND_QUEUE_PRIORITY_NORMAL};
  return create<ze_command_list_handle_t>("create a stream", api().zeCommandListCreateImmediate,
                                          context, device.handle, &description);
}

}  // namespace

Stream::Stream(ze_context_handle_t context, const Device& device, EventSupply& events)
    : events_(events),
      owned_(create_list(context, device)),
      list_(owned_.get()),
      is_in_order_(device.has_in_order_lists) {}

Stream::~Stream() {
  try {
    drain();
  } catch (const Error& error) {
    sdk::log(WEFT_LOG_INFO, std::string("level_zero: a stream is left open: ") + error.what());
    [[maybe_unused]] auto* const in_use = owned_.release();
  }
}

void Stream::share() {
  const std::scoped_lock lock(mutex_);
  is_shared_ = true;
}

void Stream::expect_foreign_work() {
  const std::scoped_lock lock(mutex_);
  has_unmarked_work_ |= is_shared_;
}

void Stream::append_barrier(const SharedEvent& done) {
  check(api().zeCommandListAppendBarrier(list_, done ? done->handle.get() : nullptr, 0, nullptr),
        "order a stream's work");
  ends_with_barrier_ = true;
  if (!done) return;
  pending_.push_back({done, std::exchange(unmarked_, {})});
  has_unmarked_work_ = false;
}

void Stream::append_locked(const Command& command, Held held, const SharedEvent& done) {
  if (!is_in_order_ && (is_shared_ || !ends_with_barrier_)) append_barrier(nullptr);
  command(list_);
  ends_with_barrier_ = false;
  has_unmarked_work_ = true;
  if (held.staging) ++staged_;
  if (done) unmarked_.push_back(std::move(held));
  if (done || !is_in_order_) append_barrier(done);
}

void Stream::append(const Command& command) {
  const std::scoped_lock lock(mutex_);
  append_locked(command, {}, nullptr);
}

SharedEvent Stream::append(const Command& command, Held held) {
  const std::scoped_lock lock(mutex_);
  retire_locked(most_staged);
  SharedEvent done = events_.take();
  append_locked(command, std::move(held), done);
  return done;
}

SharedEvent Stream::append_timestamp() {
  const std::scoped_lock lock(mutex_);
  retire_locked(most_staged);
  SharedEvent done = events_.take();
  const auto write_time = [&](ze_command_list_handle_t list) {
    check(api().zeCommandListAppendWriteGlobalTimestamp(list, done->ticks, nullptr, 0, nullptr),
          "record an event");
  };
  append_locked(write_time, {}, done);
  return done;
}

void Stream::retire_locked(int staged_limit) {
  while (!pending_.empty()) {
    const Pending& oldest = pending_.front();
    if (staged_ >= staged_limit) {
      oldest.done->wait();
    } else if (!oldest.done->is_signalled()) {
      return;
    }
    // Intel's driver prints a kernel's output when the host waits for that kernel's own event.
    for (const Held& held : oldest.held) {
      if (held.event) held.event->wait();
    }
    for (const Held& held : oldest.held) staged_ -= held.staging ? 1 : 0;
    pending_.pop_front();
  }
}

void Stream::retire() {
  const std::scoped_lock lock(mutex_);
  retire_locked(INT_MAX);
}

void Stream::drain() {
  if (is_exiting()) return;
  std::unique_lock lock(mutex_);
  if (has_unmarked_work_) append_barrier(events_.take());
  if (pending_.empty()) return;
  const SharedEvent last = pending_.back().done;
  lock.unlock();  // Other threads may go on appending.
  last->wait();
  retire();
}

void Stream::synchronize() {
  expect_foreign_work();
  drain();
}

}  // namespace weft::level_zero
