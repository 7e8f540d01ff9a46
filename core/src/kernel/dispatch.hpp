#pragma once

#include "kernel/grid.hpp"
#include "kernel/variant.hpp"
#include "runtime/allocation.hpp"

namespace weft::detail {

/// Finds the stream of a launch, orders its arrays on it, and fills in their host addresses.
StreamState& prepare_slots(std::span<Slot> slots, Place place);

weft_argument to_abi(const Slot& slot);

inline void require_not_moved_from(const Slot& slot) {
  if (slot.address.offset == moved_from_offset) refuse_moved_from("Array or matrix");
}

/// Refuses an array that was moved from, and counts a write to each that the kernel writes.
void note_operands(const Call& call, const Variant& variant);

/// A launch in both its forms: the grid for a device, and the units for the native entry.
struct Work {
  const Call& call;
  const Variant& variant;
  Grid grid;
  std::int64_t native_units;
  std::int64_t native_grain;
  std::int64_t unit_items = 1;
  const CompiledForm* compiled = nullptr;  ///< Where a native device is to run that form.
};

/// One of the parameters that follow a trace's slots, for the part of a grid from a group on.
inline std::int64_t grid_parameter(const Grid& grid, const Extents& first_group, std::size_t k) {
  const Extents* const values[] = {&grid.extents, &grid.group_count, &first_group};
  return (*values[k / 3])[k % 3];
}

/// The argument for a parameter of a trace, in that part of the grid.
weft_argument argument_of(const Work& work, std::uint32_t parameter, const Extents& first_group);

/// `count` groups of a grid, with the fastest dimension first, as a plugin takes them.
weft_launch to_abi(const Grid& grid, const Extents& count,
                   std::span<const weft_argument> arguments);

/// The form of the kernel's machine code that suits this processor.
NativeEntry native_entry_of(const KernelCode& code);

/// Queues the work, which is not empty.
void dispatch(const Work& work, StreamState& stream);

}  // namespace weft::detail
