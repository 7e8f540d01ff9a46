#include "kernel/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>

#include "ir/bits.hpp"
#include "kernel/check/arrays.hpp"
#include "kernel/check/program.hpp"
#include "kernel/check/snapshot.hpp"
#include "kernel/print.hpp"
#include "runtime/log.hpp"
#include "weft/kernel/item.hpp"

namespace weft::detail {
namespace check {
namespace {

// The position of a number in a box whose last dimension is the fastest.
Extents position_in(const Extents& box, std::int64_t number) {
  return {number / box[2] / box[1], number / box[2] % box[1], number % box[2]};
}

std::string item_name(const Grid& grid, bool in_groups, std::int64_t item) {
  const Extents group = position_in(grid.group_count, item / product(grid.group_size));
  Extents index = position_in(grid.group_size, item % product(grid.group_size));
  for (int d = 0; d < grid.rank; ++d) index[d] += group[d] * grid.group_size[d];
  const std::string name = "item " + tuple_text(std::span(index).first(grid.rank));
  return in_groups ? name + " of group " + tuple_text(std::span(group).first(grid.rank)) : name;
}

bool may_have_collectives(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.instructions, [](const ir::Instruction& in) {
    return in.op == ir::Op::shuffle || in.op == ir::Op::shared;
  });
}

Launch describe_launch(const Work& work, const Snapshot& snapshot,
                       const CheckedReduction* reduction) {
  const Variant& variant = work.variant;
  const bool any_group_size = variant.shape.group_size[0] == 0;
  const Grid grid = any_group_size
                        ? fit_grid(work.grid.rank, work.grid.extents, variant.device, INT32_MAX)
                        : work.grid;
  Launch launch;
  const std::span<const Slot> slots = work.call.slots;
  for (const std::uint32_t parameter : variant.traced.parameters) {
    Argument& argument = launch.arguments.emplace_back();
    if (parameter >= slots.size() + grid_parameters) {
      argument.array = snapshot.interpreted(parameter);
      argument.array.name = "a table";
    } else if (parameter >= slots.size()) {
      argument.bits = grid_parameter(grid, {}, parameter - slots.size());
    } else if (slots[parameter].is_array()) {
      argument.array = snapshot.interpreted(parameter);
    } else {
      argument.bits = read_bits(slots[parameter].scalar, ir::size_of(slots[parameter].type));
    }
  }
  std::reverse_copy(&grid.group_count[0], &grid.group_count[0] + grid.rank, &launch.group_count[0]);
  std::reverse_copy(&grid.group_size[0], &grid.group_size[0] + grid.rank, &launch.group_size[0]);
  launch.subgroup_width = checked_subgroup_width(variant.device);

  Grid named = grid;
  if (reduction != nullptr) {
    named = {reduction->rank, reduction->extents, {1, 1, 1}, reduction->extents};
    launch.items_in_first_loop = true;
    launch.reordering = static_cast<double>(reduction->longest_chain);
  } else if (may_have_collectives(variant.traced.ir)) {
    launch.reordering = static_cast<double>(product(grid.group_size));
  }
  launch.name_item = [named, in_groups = variant.shape.in_phases](std::int64_t item) {
    return item_name(named, in_groups, item);
  };
  return launch;
}

bool agree(const Cell& interpreted, const Cell& native, ir::Type type) {
  if (interpreted.bits == native.bits || interpreted.slack == unknown) return true;
  if (!ir::is_float(type)) return false;
  const double a = real_in(interpreted, type);
  const double b = real_in(native, type);
  return std::fabs(a - b) <= interpreted.slack || (std::isnan(a) && std::isnan(b));
}

// The byte offset and type of each number in an element, as far as the kernel tells.
std::set<std::pair<std::int64_t, ir::Type>> fields_of(const Work& work, std::size_t slot) {
  if (const ir::Type type = work.call.slots[slot].type; type != ir::Type::none) return {{0, type}};
  const ir::Kernel& kernel = work.variant.traced.ir;
  const std::vector<std::uint32_t>& parameters = work.variant.traced.parameters;
  std::set<std::pair<std::int64_t, ir::Type>> fields;
  for (const ir::Instruction& in : kernel.instructions) {
    const ir::Id memory = in.operands[0];
    if (ir::is_access(in.op) && memory < parameters.size() && parameters[memory] == slot) {
      fields.emplace(in.immediate, accessed_type(kernel, in));
    }
  }
  return fields;
}

// A view's strides follow its extents in the slots.
std::string element_text(std::span<const Slot> slots, std::size_t slot, int rank,
                         std::int64_t element) {
  std::vector<std::int64_t> index;
  for (int d = 0; d + 1 < rank; ++d) {
    const auto stride = static_cast<std::int64_t>(read_bits(slots[slot + 1 + rank + d].scalar, 8));
    index.push_back(element / stride);
    element %= stride;
  }
  index.push_back(element);
  return tuple_text(index);
}

void compare_array(const Work& work, const Snapshot& snapshot, std::size_t at, const Launch& launch,
                   bool is_result) {
  const Slot& slot = snapshot.native_slots()[at];
  const ArrayView& array = snapshot.interpreted(at);
  const Memory natively({static_cast<std::byte*>(slot.host),
                         static_cast<std::size_t>(slot.elements * slot.element_bytes)});
  for (const auto& [offset, type] : fields_of(work, at)) {
    for (std::int64_t element = 0; element < (is_result ? 1 : slot.elements); ++element) {
      const std::int64_t position = element * slot.element_bytes + offset;
      const Cell traced = array.memory->load(array.start + position, type);
      const Cell native = natively.load(position, type);
      if (agree(traced, native, type)) continue;

      std::string text = "the kernel's two forms differ: ";
      if (slot.type == ir::Type::none)
        text += "the member at byte " + std::to_string(offset) + " of ";
      if (!is_result)
        text += "element " + element_text(work.call.slots, at, array.rank, element) + " of ";
      text += array.name;
      if (const auto writer = array.memory->last_writer(array.start + position);
          writer && !is_result) {
        text += ", which " + launch.name_item(*writer) + " writes,";
      }
      text += " is " + text_of(native, type) + " natively but " + text_of(traced, type);
      text += " as a device runs it: declare each variable that changes with weft::var, and ";
      text += is_result ? "use an operator that is associative and commutative"
                        : "give collectives an associative operator";
      throw Error(ErrorCode::invalid_kernel, text);
    }
  }
}

void run_both_forms(const Work& work, StreamState& stream, const CheckedReduction* reduction,
                    std::string& printed) {
  const std::size_t first_argument = reduction != nullptr ? reduction->first_argument : 0;
  // Laid out as the trace's parameters are.
  std::vector<Slot> all(work.call.slots.begin(), work.call.slots.end());
  all.resize(all.size() + grid_parameters);
  all.insert(all.end(), work.variant.tables.begin(), work.variant.tables.end());
  const Snapshot snapshot(all, first_argument, stream);
  Launch launch = describe_launch(work, snapshot, reduction);
  launch.print = [&](const std::string& line) { (printed += line) += '\n'; };
  const Accesses accesses = interpret(work.variant.traced.ir, launch);
  log(WEFT_LOG_DEBUG, fmt::format("{}: {} accesses to memory, at most {} by one item",
                                  work.variant.label, accesses.total, accesses.most_of_an_item));
  // The native form has room for no more, though a device may take them.
  if (product(work.grid.group_size) > max_native_group_size) return;

  const std::span<const Slot> slots = snapshot.native_slots();
  const NativeCall call{slots.data(), work.grid.extents, work.grid.group_size,
                        work.grid.group_count};
  mute_native_print(true);
  native_entry_of(work.call.code)(&call, 0, work.native_units);
  if (reduction != nullptr) reduction->finish(slots);
  mute_native_print(false);
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (slots[at].writable) compare_array(work, snapshot, at, launch, at < first_argument);
  }
}

}  // namespace
}  // namespace check

int checked_subgroup_width(const DeviceState& device) {
  return device.is_native() ? 32 : static_cast<int>(device.info.subgroup_width);
}

void check_launch(const Work& work, StreamState& stream, const CheckedReduction* reduction) {
  std::string printed;
  try {
    check::run_both_forms(work, stream, reduction, printed);
  } catch (const Error& error) {
    // The launch will not run, and what it printed so far may explain why.
    std::fputs(printed.c_str(), stdout);
    std::fflush(stdout);
    throw Error(error.code(), describe(work.call.site) + ": " + error.what());
  }
}

}  // namespace weft::detail
