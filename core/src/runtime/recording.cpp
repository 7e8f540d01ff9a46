#include "runtime/recording.hpp"

#include <algorithm>

#include "backend/table_context.hpp"
#include "runtime/allocation.hpp"
#include "runtime/counters.hpp"
#include "runtime/log.hpp"
#include "runtime/scoped_value.hpp"

namespace weft::detail {
namespace {

thread_local Recording* current_recording = nullptr;

}  // namespace

Recording::Recording(StreamState& stream, const std::function<void()>& work) : stream_(stream) {
  const std::int64_t calls_before = backend::calls_of_this_thread().accepted;
  {
    const ScopedValue recording(current_recording, this);
    work();
  }
  const std::int64_t calls = backend::calls_of_this_thread().accepted - calls_before;
  is_complete_ = calls == recorded_calls_ && make_graphs();
}

Recording::~Recording() {
  for (const Stage& stage : stages_) {
    if (stage.graph != nullptr) stream_.context.destroy_graph(stream_.handle, stage.graph);
  }
}

// The work can go on without graphs, so a failure here only costs time.
bool Recording::make_graphs() try {
  for (Stage& stage : stages_) {
    if (stage.launches.empty()) continue;
    std::vector<weft_graph_node> nodes;
    for (Launch& launch : stage.launches) {
      launch.shape.arguments = launch.arguments.data();
      nodes.push_back({launch.kernel, &launch.shape});
    }
    stage.graph = stream_.context.create_graph(nodes);
    if (stage.graph == nullptr) return false;
  }
  return true;
} catch (const std::exception& error) {
  log(WEFT_LOG_INFO, error.what());
  return false;
}

void Recording::replay() const {
  for (const Stage& stage : stages_) {
    if (stage.graph != nullptr) {
      // The kernels may use the stream's scratch memory.
      const std::lock_guard lock(stream_.scratch_mutex);
      stream_.context.launch_graph(stream_.handle, stage.graph);
      count(&Counters::graph_launches);
    }
    if (stage.call) stage.call();
  }
}

Recording* Recording::of(const StreamState& stream) {
  Recording* const recording = current_recording;
  return recording != nullptr && &recording->stream_ == &stream ? recording : nullptr;
}

void Recording::add_launch(weft_kernel* kernel, const weft_launch& launch) {
  stages_.back().launches.push_back(
      {kernel, launch, {launch.arguments, launch.arguments + launch.argument_count}});
  ++recorded_calls_;
}

void Recording::keep(Allocation& array) {
  if (std::ranges::none_of(arrays_, [&](const auto& kept) { return kept.get() == &array; })) {
    arrays_.push_back(array.shared_from_this());
  }
}

bool Recording::call_if_accepted(const StreamState& stream, const std::function<bool()>& call) {
  Recording* const recording = of(stream);
  if (recording == nullptr) return call();
  bool accepted = false;
  recording->run_unrecorded([&] { accepted = call(); });
  if (!accepted) return false;
  recording->end_stage([call, &stream] {
    if (call()) return;
    throw Error(ErrorCode::device_failed,
                stream.device.id + ": the plugin declined work that it had done before");
  });
  return true;
}

void Recording::add_call(std::function<void()> call) {
  run_unrecorded(call);
  end_stage(std::move(call));
}

void Recording::run_unrecorded(const std::function<void()>& call) {
  const std::int64_t calls_before = backend::calls_of_this_thread().accepted;
  const ScopedValue unrecorded(current_recording, nullptr);
  call();
  recorded_calls_ += backend::calls_of_this_thread().accepted - calls_before;
}

void Recording::end_stage(std::function<void()> call) {
  stages_.back().call = std::move(call);
  stages_.emplace_back();
}

}  // namespace weft::detail
