#pragma once

#include <functional>
#include <vector>

#include "runtime/stream_state.hpp"

namespace weft::detail {

/// Queued work that can be queued again: each run of kernels as one graph, and the calls of the
/// host between them. It keeps its kernels' arrays alive. See parallel/sequence.hpp.
class Recording {
 public:
  /// Does the work, and records what this thread queues for it.
  Recording(StreamState& stream, const std::function<void()>& work);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// False where the device has no graphs, or the work made a call on a device that is not in it.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  void replay() const;

  /// The one that this thread's work on the stream goes into, or null.
  static Recording* of(const StreamState& stream);

  void add_launch(weft_kernel* kernel, const weft_launch& launch);
  void keep(Allocation& array);

  /// Makes a call, and records it if need be. What it queues is not recorded, but queued anew by
  /// each replay. So it holds its operands by value.
  template <class Call>
  static void call(const StreamState& stream, const Call& call) {
    if (Recording* recording = of(stream)) return recording->add_call(call);
    call();
  }

  /// The same for a call that a plugin may decline, which it says by false. Only one that was
  /// accepted is recorded.
  static bool call_if_accepted(const StreamState& stream, const std::function<bool()>& call);

 private:
  struct Launch {
    weft_kernel* kernel;
    weft_launch shape;
    std::vector<weft_argument> arguments;
  };

  /// Kernels, and then a call unless it is the last.
  struct Stage {
    std::vector<Launch> launches;
    weft_graph* graph = nullptr;
    std::function<void()> call;
  };

  void add_call(std::function<void()> call);
  void run_unrecorded(const std::function<void()>& call);
  void end_stage(std::function<void()> call);
  bool make_graphs();

  StreamState& stream_;
  std::vector<Stage> stages_{1};
  std::vector<std::shared_ptr<Allocation>> arrays_;
  std::int64_t recorded_calls_ = 0;  ///< Of the plugin.
  bool is_complete_ = false;
};

}  // namespace weft::detail
