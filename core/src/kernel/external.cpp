#include <fmt/format.h>

#include "kernel/dispatch.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/late_compilation.hpp"
#include "runtime/profile.hpp"
#include "weft/kernel/launch.hpp"

namespace weft {
namespace detail {

struct ExternalState {
  DeviceState& device;
  std::string name;
  backend::BuiltKernel built;
};

void run_external(const ExternalState& kernel, std::span<Slot> slots, Place place,
                  const GridRequest& request) {
  DeviceState& device = kernel.device;
  StreamState& stream =
      prepare_slots(slots, place.weft_state() != nullptr ? place : Device(device));
  if (&stream.device != &device) {
    throw Error(ErrorCode::invalid_argument, "the kernel " + kernel.name + " was made for " +
                                                 device.id + ", not for " + stream.device.id);
  }
  const Grid grid = resolve_grid(request, device, kernel.built.max_group_size);
  if (product(grid.group_count) == 0) return;
  require_kernel_fits(grid, kernel.built.max_group_size, device, request.site);

  std::vector<weft_argument> arguments;
  for (const Slot& slot : slots) {
    require_not_moved_from(slot);
    arguments.push_back(to_abi(slot));
    if (slot.writable && slot.address.allocation != nullptr)
      slot.address.allocation->mark_written();
  }
  for (int d = 0; d < grid.rank; ++d) {
    const int fastest_first = grid.rank - 1 - d;
    // Such a kernel takes its position from the device, so its grid cannot be split.
    if (const std::int64_t limit = device.info.max_group_count[fastest_first];
        grid.group_count[d] > limit) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{}: {} groups are above the limit of {} on {}",
                              describe(request.site), grid.group_count[d], limit, device.id));
    }
  }
  const Profiled profiled(stream, kernel.name);
  const weft_launch launch = to_abi(grid, grid.group_count, arguments);
  stream.context.launch(stream.handle, kernel.built.kernel, launch);
  allow_for_late_compilation(stream, kernel.built.kernel, launch);
}

}  // namespace detail

const detail::ExternalState& ExternalKernel::weft_state() const {
  if (!state_) detail::refuse_moved_from("ExternalKernel");
  return *state_;
}

ExternalKernel::ExternalKernel(Device device, std::string_view language, std::string_view code,
                               std::string_view name) {
  const detail::KernelSource source{std::string(language), std::string(code), std::string(name),
                                    std::string(name)};
  if (device.weft_state().is_native()) {
    throw Error(ErrorCode::unsupported, device.id() + " compiles nothing, and so cannot run '" +
                                            source.language + "': write the kernel as a lambda");
  }
  state_ = std::make_shared<detail::ExternalState>(detail::ExternalState{
      device.weft_state(), source.entry, detail::cached_kernel(device.weft_state(), source)});
}

}  // namespace weft
