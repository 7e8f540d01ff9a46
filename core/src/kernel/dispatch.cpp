#include "kernel/dispatch.hpp"

#include <algorithm>

#include "backend/vector_bits.hpp"
#include "kernel/check/check.hpp"
#include "kernel/compiled.hpp"
#include "runtime/late_compilation.hpp"
#include "runtime/profile.hpp"
#include "runtime/recording.hpp"

namespace weft::detail {
namespace {

void run_natively(const Work& work, StreamState& stream) {
  const Grid& grid = work.grid;
  const NativeCall call{work.call.slots.data(), grid.extents, grid.group_size, grid.group_count};
  const Profiled profiled(stream, work.variant.label);
  stream.context.run_native(stream.handle, {.size = sizeof(weft_task),
                                            .run = native_entry_of(work.call.code),
                                            .data = &call,
                                            .count = work.native_units,
                                            .grain = work.native_grain});
}

void launch_part(const Work& work, StreamState& stream, const Extents& first,
                 const Extents& count) {
  const std::vector<std::uint32_t>& parameters = work.variant.traced.parameters;
  const std::span<const Slot> slots = work.call.slots;
  const Grid& grid = work.grid;

  weft_argument arguments[max_arguments];
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    arguments[k] = argument_of(work, parameters[k], first);
  }
  const weft_launch launch = to_abi(grid, count, {arguments, parameters.size()});
  stream.context.launch(stream.handle, work.variant.built.kernel, launch);
  allow_for_late_compilation(stream, work.variant.built.kernel, launch);
  if (Recording* recording = Recording::of(stream)) {
    recording->add_launch(work.variant.built.kernel, launch);
    for (const Slot& slot : slots) {
      if (slot.address.allocation != nullptr) recording->keep(*slot.address.allocation);
    }
  }
}

// Splits a grid that has more groups in some dimension than the device takes at once.
void launch_parts(const Work& work, StreamState& stream, int d, Extents first, Extents count) {
  if (d >= std::min(work.grid.rank, 3)) return launch_part(work, stream, first, count);
  const std::int64_t limit =
      std::min<std::int64_t>(stream.device.info.max_group_count[work.grid.rank - 1 - d], INT32_MAX);
  for (first[d] = 0; first[d] < work.grid.group_count[d]; first[d] += limit) {
    count[d] = std::min(limit, work.grid.group_count[d] - first[d]);
    launch_parts(work, stream, d + 1, first, count);
  }
}

}  // namespace

StreamState& prepare_slots(std::span<Slot> slots, Place place) {
  StreamChoice choice(place);
  for (const Slot& slot : slots) choice.include(slot.address.allocation);
  StreamState& stream = choice.stream();
  for (Slot& slot : slots) {
    Allocation* allocation = slot.address.allocation;
    if (allocation == nullptr) continue;
    allocation->users.use_on(stream);
    if (allocation->host != nullptr) slot.host = allocation->host + slot.address.offset;
  }
  return stream;
}

weft_argument to_abi(const Slot& slot) {
  if (slot.is_array()) return {.array = to_abi(slot.address)};
  weft_argument argument{.scalar_bytes = ir::size_of(slot.type)};
  std::memcpy(argument.scalar, slot.scalar, sizeof(slot.scalar));
  return argument;
}

weft_argument argument_of(const Work& work, std::uint32_t parameter, const Extents& first_group) {
  const std::span<const Slot> slots = work.call.slots;
  if (parameter < slots.size()) return to_abi(slots[parameter]);
  const std::size_t after = parameter - slots.size();
  if (after >= grid_parameters) return to_abi(work.variant.tables[after - grid_parameters]);
  return to_abi(scalar_slot(grid_parameter(work.grid, first_group, after)));
}

weft_launch to_abi(const Grid& grid, const Extents& count,
                   std::span<const weft_argument> arguments) {
  weft_launch launch{sizeof(weft_launch),
                     static_cast<std::uint32_t>(arguments.size()),
                     arguments.data(),
                     {1, 1, 1},
                     {1, 1, 1}};
  for (int d = 0; d < grid.rank; ++d) {
    launch.group_count[grid.rank - 1 - d] = static_cast<std::uint32_t>(count[d]);
    launch.group_size[grid.rank - 1 - d] = static_cast<std::uint32_t>(grid.group_size[d]);
  }
  return launch;
}

NativeEntry native_entry_of(const KernelCode& code) {
  const int bits = made_once(
      [] { return std::min(backend::kernel_vector_bits(), backend::processor_vector_bits()); });
  if (bits >= 512 && code.native_avx512 != nullptr) return code.native_avx512;
  return bits >= 256 && code.native_avx2 != nullptr ? code.native_avx2 : code.native;
}

void note_operands(const Call& call, const Variant& variant) {
  for (const std::uint32_t slot : variant.array_slots) require_not_moved_from(call.slots[slot]);
  for (const std::uint32_t slot : variant.written_slots) {
    if (Allocation* written = call.slots[slot].address.allocation) written->mark_written();
  }
}

void dispatch(const Work& work, StreamState& stream) {
  note_operands(work.call, work.variant);
  if (work.compiled != nullptr && run_compiled(work, stream)) return;
  if (stream.device.is_native() || stream.device.is_understudy) return run_natively(work, stream);
  const Profiled profiled(stream, work.variant.label);
  launch_parts(work, stream, 0, {}, {});
}

void run_items(const Call& call, int rank, const Extents& extents) {
  StreamState& stream = prepare_slots(call.slots, call.place);
  const std::int64_t items = product(extents);
  if (items == 0) return;
  const Variant& variant = variant_of(call, stream.device, {rank});
  const CompiledForm* compiled = compiled_form(call, variant, items, extents[rank - 1]);
  const Grid grid = compiled != nullptr ? compiled_grid(*compiled, rank, extents)
                    : stream.device.is_native()
                        ? Grid{rank, extents, {1, 1, 1}, extents}
                        : fit_grid(rank, extents, stream.device, variant.max_group_items);
  const Work work{call, variant, grid, items, native_grain(variant.item_cost), 1, compiled};
  if (stream.device.is_checked) check_launch(work, stream);
  dispatch(work, stream);
}

void run_groups(const Call& call, const GridRequest& request) {
  StreamState& stream = prepare_slots(call.slots, call.place);
  DeviceState& device = stream.device;
  Grid grid = resolve_grid(request, device, device.info.max_group_size);
  if (product(grid.group_count) == 0) return;
  const auto variant_for_grid = [&] {
    const auto width = static_cast<int>(device.info.subgroup_width);
    return &variant_of(call, device, {grid.rank, grid.group_size, width, true});
  };
  const Variant* fitted = variant_for_grid();
  if (product(grid.group_size) > fitted->max_group_items) {
    grid = resolve_grid(request, device, fitted->max_group_items);
    fitted = variant_for_grid();
  }
  const Variant& variant = *fitted;
  require_kernel_fits(grid, variant.max_group_items, device, call.site);
  const std::int64_t groups = product(grid.group_count);
  const std::int64_t grain = native_grain(variant.item_cost * product(grid.group_size));
  const CompiledForm* compiled =
      compiled_form(call, variant, product(grid.extents), grid.group_size[grid.rank - 1]);
  const Work work{call, variant, grid, groups, grain, 1, compiled};
  if (device.is_checked) check_launch(work, stream);
  dispatch(work, stream);
}

}  // namespace weft::detail
