#include "parallel/reduce.hpp"

#include <algorithm>

#include "kernel/compiled.hpp"
#include "parallel/checked_reduction.hpp"
#include "parallel/scratch.hpp"
#include "parallel/spans.hpp"

namespace weft::detail {
namespace {

// The partial results of a reduction fit this, and so the stack.
constexpr std::int64_t partials_bytes = scratch_bytes;
constexpr std::int64_t max_native_blocks = 1024;
// Enough groups of 256 to fill each multiprocessor of a GPU.
constexpr std::int64_t groups_per_unit = 8;

// The groups are as large as shared memory allows, unless the kernel itself allows fewer items.
const Variant& reduction_variant(const Call& call, DeviceState& device,
                                 const Reduction& reduction) {
  const auto with_at_most = [&](std::int64_t items) -> const Variant& {
    const auto width = static_cast<int>(device.info.subgroup_width);
    return variant_of(call, device, {1, {group_items(device, items), 1, 1}, width});
  };
  const auto room = static_cast<std::int64_t>(device.info.shared_memory_bytes) / reduction.bytes;
  const Variant& usual = with_at_most(std::clamp<std::int64_t>(room, 1, 256));
  return usual.shape.group_size[0] <= usual.max_group_items ? usual
                                                            : with_at_most(usual.max_group_items);
}

// Shares the items out, for a device and for the native entry, and writes that into the slots.
Work plan_reduction(const Call& call, const Variant& variant, std::int64_t items,
                    std::int64_t max_partials) {
  const weft_device_info& info = variant.device.info;
  const std::int64_t size = variant.shape.group_size[0];
  const std::int64_t groups =
      std::min({divide_up(items, size), max_partials, groups_per_unit * info.compute_units});
  // Neighbouring work items of a GPU should read neighbouring memory. Those of a CPU run one after
  // another, so there each should read on.
  const bool interleaved = info.kind != WEFT_KIND_CPU;
  const std::int64_t share = divide_up(items, groups * size);
  const std::int64_t workers =
      interleaved ? std::min(items, groups * size) : divide_up(items, share);
  const std::int64_t block = std::max(native_grain(variant.first_loop_cost),
                                      divide_up(items, std::min(max_partials, max_native_blocks)));

  call.slots[items_slot] = scalar_slot(items);
  call.slots[start_factor_slot] = scalar_slot(interleaved ? 1 : share);
  call.slots[step_slot] = scalar_slot(interleaved ? groups * size : 1);
  call.slots[share_slot] = scalar_slot(share);
  call.slots[workers_slot] = scalar_slot(workers);
  call.slots[native_block_slot] = scalar_slot(block);
  const Grid grid{1, {workers, 1, 1}, {size, 1, 1}, {divide_up(workers, size), 1, 1}};
  return {call, variant, grid, divide_up(items, block), 1, block};
}

// Each block is a group of the compiled form, and is long enough to fill its lanes.
void plan_in_lanes(Work& work, const CompiledForm& form, std::int64_t items) {
  const std::int64_t lanes = reduction_in_lanes.group_size[0];
  work.compiled = &form;
  work.unit_items = divide_up(work.unit_items, lanes) * lanes;
  work.native_units = divide_up(items, work.unit_items);
  work.grid = {1, {work.native_units * lanes, 1, 1}, {lanes, 1, 1}, {work.native_units, 1, 1}};
  work.call.slots[native_block_slot] = scalar_slot(work.unit_items);
}

StreamState& prepare_reduction(const Call& call, const Extents& extents,
                               const Reduction& reduction) {
  call.slots[partials_slot] = {reduction.type, true, reduction.bytes, {}, reduction.target};
  for (int at = items_slot; at < reduce_slots; ++at) {
    call.slots[at] = scalar_slot(at >= extent_slots ? extents[at - extent_slots] : 0);
  }
  return prepare_slots(call.slots, call.place);
}

}  // namespace

Work native_reduction(const Call& call, std::int64_t items, const Reduction& reduction) {
  DeviceState& device = prepare_reduction(call, {items, 1, 1}, reduction).device;
  return plan_reduction(call, reduction_variant(call, device, reduction), items,
                        partials_bytes / reduction.bytes);
}

void run_reduction(const Call& call, int rank, const Extents& extents, const Reduction& reduction) {
  StreamState& stream = prepare_reduction(call, extents, reduction);
  Slot& partials = call.slots[partials_slot];
  DeviceState& device = stream.device;
  const bool to_target = reduction.target.allocation != nullptr;
  const bool second_stage = to_target && reduction.finish_on_device == nullptr;
  const std::int64_t items = product(extents);

  if (items > 0) {
    const Variant& variant = reduction_variant(call, device, reduction);
    partials.elements = second_stage ? 1 : partials_bytes / reduction.bytes;
    Work work = plan_reduction(call, variant, items, partials.elements);
    require_kernel_fits(work.grid, variant.max_group_items, device, call.site);
    if (const CompiledForm* form = compiled_form(call, variant, items, extents[rank - 1])) {
      plan_in_lanes(work, *form, items);
    }
    if (device.is_checked) check_reduction(call, variant, stream, rank, extents, reduction);
    if (second_stage) return dispatch(work, stream);

    alignas(16) std::byte on_host[partials_bytes];
    std::int64_t count = work.native_units;
    if (device.is_native()) {
      partials.address = {};
      partials.host = on_host;
      dispatch(work, stream);
    } else {
      const std::lock_guard lock(stream.scratch_mutex);
      partials.address = stream_scratch(stream);
      partials.host = partials.address.allocation->host;
      if (!device.is_understudy) count = work.grid.group_count[0];
      dispatch(work, stream);
      if (to_target) {
        const Call on_stream{call.code, {}, Place(stream), call.site};
        return reduction.finish_on_device(reduction, on_stream, partials.address, count);
      }
      stream.context.read(stream.handle, on_host, to_abi(partials.address),
                          count * reduction.bytes);
    }
    reduction.finish(on_host, count, reduction.value);
  }
  if (to_target) write_bytes(Place(stream), reduction.target, reduction.value, reduction.bytes);
}

void require_one_element(std::int64_t size) {
  if (size == 1) return;
  throw Error(ErrorCode::invalid_argument, "parallel_reduce_into: the target has " +
                                               std::to_string(size) +
                                               " elements: give one, as with slice(k, k + 1)");
}

}  // namespace weft::detail
