#include "parallel/sequence.hpp"

#include <algorithm>

#include "parallel/fusion.hpp"

namespace weft::detail {

void Sequence::run(Device device, const std::function<void()>& work) {
  DeviceState& state = device.weft_state();
  StreamState& stream = state.default_stream();
  // The checker and the profiler must see each launch.
  const bool may_record = !state.is_native() && !state.is_understudy && !state.is_checked &&
                          !state.is_profiled && Recording::of(stream) == nullptr;
  if (!may_record || runs_left_ > 0) {
    run_once(device, work);
    runs_left_ = std::max(runs_left_ - 1, 0);
  } else if (!recording_) {
    recording_ = std::make_unique<Recording>(stream, work);
  } else if (recording_->is_complete()) {
    recording_->replay();
  } else {
    work();
  }
}

void Sequence::run_once(Device device, const std::function<void()>& work) {
  DeviceState& state = device.weft_state();
  if (!state.is_native() || state.is_checked) return work();
  Fusion::run(state.default_stream(), work);
}

void Sequence::call(Device device, const std::function<void()>& step) {
  Fusion::run_outside([&] { Recording::call(device.weft_state().default_stream(), step); });
}

}  // namespace weft::detail
