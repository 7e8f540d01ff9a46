#include "weft/runtime/device.hpp"

#include <array>
#include <tuple>
#include <utility>

#include "runtime/device_state.hpp"
#include "runtime/environment.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/profile.hpp"
#include "runtime/registry.hpp"
#include "runtime/stream_state.hpp"

namespace weft {
namespace detail {
namespace {

// A native device runs groups as loops. It takes the limits of a common GPU, so that a launch that
// works on a laptop works there too.
weft_device_info with_limits(weft_device_info info) {
  if (info.compute_units == 0) info.compute_units = 1;
  if ((info.flags & WEFT_DEVICE_NATIVE) == 0) return info;
  info.max_group_size = 1024;
  info.max_group_extent[0] = info.max_group_extent[1] = 1024;
  info.max_group_extent[2] = 64;
  info.max_group_count[0] = info.max_group_count[1] = info.max_group_count[2] = INT32_MAX;
  info.shared_memory_bytes = std::uint64_t{48} * 1024;
  info.subgroup_width = 1;
  info.flags |= WEFT_DEVICE_ATOMIC64;
  return info;
}

std::string check_setting() { return normalised(setting("WEFT_CHECK")); }

weft_device_info as_posed(weft_device_info info) {
  if (check_setting() == "no-fp64") info.flags &= ~std::uint32_t{WEFT_DEVICE_FP64};
  return info;
}

auto lasting_part(const weft_device_info& info) {
  return std::tuple(std::string_view(info.name), std::to_array(info.uuid), info.kind, info.priority,
                    info.flags, info.shared_memory_bytes, info.subgroup_width, info.max_group_size,
                    std::to_array(info.max_group_extent), std::to_array(info.max_group_count));
}

}  // namespace

DeviceState::DeviceState(Plugin& owner, std::string plugin_name, std::uint32_t number,
                         const weft_device_info& description)
    : plugin(owner),
      backend_name(std::move(plugin_name)),
      index(number),
      id(backend_name + ':' + std::to_string(number)),
      listed(description),
      info(as_posed(with_limits(description))),
      is_checked(check_setting() == "1" || check_setting() == "no-fp64"),
      is_profiled(profiling()) {}

DeviceState::DeviceState(const DeviceState& real, std::unique_ptr<backend::Context> on_host)
    : plugin(real.plugin),
      backend_name(real.backend_name),
      index(real.index),
      id("the understudy of " + real.id),
      listed(real.listed),
      info(real.info),
      is_checked(false),
      is_profiled(false),
      is_understudy(true),
      open_(true),
      context_(std::move(on_host)),
      default_stream_(std::make_shared<StreamState>(*this, *context_, nullptr)) {}

// Another thread may be asking a Device for these.
bool DeviceState::update(const weft_device_info& description) {
  if (lasting_part(description) != lasting_part(listed)) return false;
  const weft_device_info now = with_limits(description);
  std::atomic_ref(info.memory_bytes) = now.memory_bytes;
  std::atomic_ref(info.compute_units) = now.compute_units;
  info.max_allocation_bytes = now.max_allocation_bytes;
  return true;
}

void DeviceState::open() {
  const std::lock_guard lock(mutex_);
  if (open_) return;
  // Here rather than while probing, where it would pass for a fault of the plugin.
  if (const std::string check = check_setting(); !is_checked && !check.empty() && check != "0") {
    throw Error(ErrorCode::invalid_argument,
                "WEFT_CHECK is '" + setting("WEFT_CHECK") + "', but it takes 1, no-fp64 or 0");
  }
  std::unique_ptr<backend::Context> opened = plugin.open(*this);
  default_stream_ = std::make_shared<StreamState>(*this, *opened, opened->create_stream());
  streams_.push_back(default_stream_);
  context_ = std::move(opened);
  open_.store(true, std::memory_order_release);
  renew_exit_handler();
  log(WEFT_LOG_INFO, "opened " + id + " (" + info.name + ')');
}

void DeviceState::add_stream(const std::shared_ptr<StreamState>& stream) {
  const std::lock_guard lock(mutex_);
  std::erase_if(streams_, [](const auto& known) { return known.expired(); });
  streams_.push_back(stream);
}

void DeviceState::synchronize() {
  if (!open_) return;
  std::unique_lock lock(mutex_);
  const auto streams = streams_;
  lock.unlock();
  for (const auto& known : streams) {
    if (const auto stream = known.lock()) stream->synchronize();
  }
}

const weft_device_info& description_of(Device device) { return device.weft_state().info; }

}  // namespace detail

const char* to_string(DeviceKind kind) {
  return kind == DeviceKind::cpu ? "cpu" : kind == DeviceKind::gpu ? "gpu" : "accelerator";
}

const std::string& Device::id() const { return state_->id; }
const std::string& Device::backend() const { return state_->backend_name; }
std::string Device::name() const { return state_->info.name; }

DeviceKind Device::kind() const {
  switch (state_->info.kind) {
    case WEFT_KIND_CPU: return DeviceKind::cpu;
    case WEFT_KIND_GPU: return DeviceKind::gpu;
    default: return DeviceKind::accelerator;
  }
}

bool Device::fp64() const { return state_->has(WEFT_DEVICE_FP64); }

std::int64_t Device::memory_bytes() const {
  return static_cast<std::int64_t>(std::atomic_ref(state_->info.memory_bytes).load());
}

int Device::compute_units() const {
  return static_cast<int>(std::atomic_ref(state_->info.compute_units).load());
}

int Device::max_group_size() const { return static_cast<int>(state_->info.max_group_size); }

std::int64_t Device::shared_memory_bytes() const {
  return static_cast<std::int64_t>(state_->info.shared_memory_bytes);
}

int Device::subgroup_width() const { return static_cast<int>(state_->info.subgroup_width); }

void* Device::native_handle() const {
  return require_offered(state_->context().export_context(), *state_, "hand out its context");
}

}  // namespace weft
