#pragma once

#include <functional>
#include <memory>

#include "runtime/recording.hpp"

namespace weft::detail {

/// Steps that belong together, such as one iteration of a method. The caller writes them one after
/// the other, and the results are those of running them so.
///
/// A CPU fuses each sparse product with the row steps that follow it: see parallel/fusion.hpp. A
/// device with graphs records one run, and replays that from then on.
class Sequence {
 public:
  /// The first run may still compile kernels, make plans and allocate, so it is never recorded. A
  /// recording costs as much as a few runs, so work that seldom comes back should wait for more.
  explicit Sequence(int runs_before_recording = 1) : runs_left_(runs_before_recording) {}

  /// `work` queues the same steps on the same arrays each time, on the device's default stream. It
  /// may not be called at all, so it changes nothing on the host. Within another sequence it
  /// becomes a part of that.
  void run(Device device, const std::function<void()>& work);

  /// For work that comes only once, or that a device cannot record.
  static void run_once(Device device, const std::function<void()>& work);

  /// A step that the host must take itself each time, such as a user's function. It runs outside
  /// any sequence, and holds its operands by value.
  static void call(Device device, const std::function<void()>& step);

 private:
  int runs_left_;
  std::unique_ptr<Recording> recording_;
};

}  // namespace weft::detail
