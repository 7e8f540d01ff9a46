#include "kernel/variant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "ir/versions.hpp"
#include "kernel/check/check.hpp"
#include "kernel/checked_trace.hpp"
#include "kernel/compiled.hpp"
#include "kernel/division_guard.hpp"
#include "kernel/rehearsal.hpp"
#include "kernel/stack_limit.hpp"
#include "runtime/allocation.hpp"
#include "runtime/counters.hpp"
#include "runtime/environment.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/registry.hpp"
#include "weft/runtime/printable.hpp"

namespace weft::detail {
namespace {

// Costs count simple operations, about 25 of which take a nanosecond once vectorised. This many
// take several times as long as handing work to a waiting thread.
constexpr std::int64_t worth_a_thread = 100'000;

// A loop's length is not known, so one item with a loop may be worth a thread.
std::int64_t estimated_cost(std::span<const ir::Instruction> code) {
  std::int64_t cost = 1;
  for (const ir::Instruction& in : code) {
    if (in.op == ir::Op::loop) return worth_a_thread;
    const ir::OpInfo& info = ir::info_of(in.op);
    cost += info.cost;
    // The arithmetic of integers is mostly that of indices, which the compiler folds away.
    const bool computes = info.kind == ir::OpKind::arithmetic || info.kind == ir::OpKind::math;
    if (computes && ir::is_float(in.type)) cost += 1;
  }
  return cost;
}

std::span<const ir::Instruction> inside_first_loop(std::span<const ir::Instruction> code) {
  const auto loop = std::ranges::find(code, ir::Op::loop, &ir::Instruction::op);
  if (loop == code.end()) return {};
  auto last = loop + 1;
  for (int depth = 1; depth > 0; ++last) {
    if (last->op == ir::Op::loop || last->op == ir::Op::if_then) ++depth;
    if (last->op == ir::Op::end) --depth;
  }
  return {loop + 1, last};
}

void require_capabilities(const ir::Kernel& kernel, const DeviceState& device) {
  const auto refuse = [](const std::string& cause) { throw Error(ErrorCode::unsupported, cause); };
  if (ir::parameters(kernel).size() > max_arguments) {
    refuse(
        fmt::format("a kernel may use {} arrays, sizes and numbers at most: put some in an array",
                    max_arguments));
  }
  if (!device.is_native()) {
    ir::require_readable(kernel, device.backend_name, device.plugin.ir_version());
  }
  // The operation with the highest number tells the user most: `sqrt` rather than `constant`.
  const ir::Instruction* in_double = nullptr;
  for (const ir::Instruction& in : kernel.instructions) {
    if (in.type == ir::Type::f64 && (in_double == nullptr || in.op > in_double->op))
      in_double = &in;
    if (ir::is_atomic(in.op) && ir::size_of(in.type) == 8 && !device.has(WEFT_DEVICE_ATOMIC64)) {
      refuse(device.id + " has no 64-bit atomics, but the kernel has " + ir::name_of(in.op) +
             " on " + ir::name_of(in.type) + ": use a 32-bit type");
    }
  }
  if (in_double != nullptr && !device.has(WEFT_DEVICE_FP64)) {
    refuse(device.id + " has no double precision (fp64), but the kernel has the operation '" +
           ir::name_of(in_double->op) +
           "' on double: use float arrays and arguments, and write constants as 2.0f");
  }
  if (const std::uint64_t bytes = ir::shared_bytes(kernel);
      bytes > device.info.shared_memory_bytes) {
    refuse(fmt::format("the kernel needs {} bytes of shared memory, but {} has {} for a group",
                       bytes, device.id, device.info.shared_memory_bytes));
  }
}

// They are complete before any stream reads them, and are never written or freed.
void upload_tables(Variant& variant) {
  for (Table& table : variant.traced.tables) {
    StreamState& stream = variant.device.default_stream();
    const std::int64_t bytes = std::ssize(table.bytes);
    Allocation& memory = *variant.table_memory.emplace_back(allocate(Place(stream), bytes, 1));
    write_bytes(Place(stream), {&memory}, table.bytes.data(), bytes);
    stream.synchronize();
    variant.tables.push_back({table.type,
                              false,
                              table.element_bytes,
                              {1},
                              {&memory},
                              bytes / table.element_bytes,
                              memory.host});
    std::string().swap(table.bytes);
  }
}

std::unique_ptr<Variant> make_variant(const Call& call, DeviceState& device,
                                      const TraceShape& shape) {
  const std::string site = describe(call.site);
  TraceShape traced = shape;
  if (device.is_checked) traced.subgroup_width = checked_subgroup_width(device);
  traced.is_for_lanes = shape.in_phases && device.is_native() && !device.is_checked;
  // The library's own kernels are searched for changing plain variables when they are checked.
  const trace::Author author = device.is_checked ? trace::Author::user : call.code.author;
  std::unique_ptr<Variant> variant(new Variant{
      device, shape, std::string(call.name),
      call.name.empty() ? site.substr(site.find_last_of("/\\") + 1) : printable(call.name),
      trace_and_check(call.code.trace, call.slots, traced, author)});
  count(&Counters::kernels_traced);
  const ir::Kernel& kernel = variant->traced.ir;
  for (ir::Id id = 0; id < variant->traced.parameters.size(); ++id) {
    const std::uint32_t slot = variant->traced.parameters[id];
    if (slot >= call.slots.size()) continue;
    if (kernel.instructions[id].op == ir::Op::buffer) variant->array_slots.push_back(slot);
    if (ir::writes(kernel, id)) variant->written_slots.push_back(slot);
  }
  variant->item_cost = estimated_cost(kernel.instructions);
  variant->first_loop_cost = estimated_cost(inside_first_loop(kernel.instructions));
  variant->least_compiled_items = least_compiled_items(
      device, author, shape.is_reduction() ? variant->first_loop_cost : variant->item_cost);

  require_capabilities(kernel, device);
  upload_tables(*variant);
  variant->max_group_items = items_within_stack(kernel, device);
  const KernelSource source{WEFT_LANGUAGE_IR, ir::encode(with_all_divisions_guarded(kernel)), "",
                            variant->label};
  if (device.is_understudy) {
    Rehearsal::compile_ahead(source);
    variant->max_group_items = device.info.max_group_size;
    return variant;
  }
  dump_kernel(kernel, device, source, !device.is_native());
  if (device.is_native()) {
    variant->max_group_items = device.info.max_group_size;  // Its items run one after another.
  } else {
    variant->built = cached_kernel(device, source);
    variant->max_group_items =
        std::min<std::int64_t>(variant->max_group_items, variant->built.max_group_size);
  }
  if (device.is_checked) variant->traced.ir = with_selected_divisions_guarded(kernel);
  return variant;
}

}  // namespace

const Variant& variant_of(const Call& call, DeviceState& device, const TraceShape& shape) {
  std::atomic<Variant*>& first = call.code.variants;
  for (const Variant* known = first.load(std::memory_order_acquire); known != nullptr;
       known = known->next) {
    if (&known->device == &device && known->shape == shape && known->name == call.name)
      return *known;
  }
  try {
    // Two threads may both add one. They share the compiled kernel, so that is harmless.
    Variant* made = make_variant(call, device, shape).release();
    // Variants live until the process ends, also those of a module that is unloaded.
    static constinit std::atomic<const Variant*> newest = nullptr;
    made->older = newest.exchange(made);
    made->next = first;
    while (!first.compare_exchange_weak(made->next, made)) {
    }
    return *made;
  } catch (const Error& error) {
    throw Error(error.code(), describe(call.site) + ": " + error.what());
  }
}

void dump_kernel(const ir::Kernel& kernel, DeviceState& device, const KernelSource& source,
                 bool is_built) {
  const std::string wanted = normalised(setting("WEFT_DUMP"));
  if (wanted.empty() || wanted == "0") return;
  const std::string title = printable("// " + source.label + " on " + device.id) + '\n';
  std::string text;
  if (wanted != "source") text += title + ir::to_text(kernel);
  if (wanted != "ir") {
    const auto made = is_built ? device.context().generated_source(source.to_abi()) : std::nullopt;
    text += title +
            made.value_or("// This device runs the lambda's own machine code, or shows none.\n");
  }
  std::fputs(text.c_str(), stderr);
}

std::string describe(const std::source_location& site) {
  return fmt::format("{}:{}", site.file_name(), site.line());
}

std::int64_t native_grain(std::int64_t unit_cost) {
  return std::max<std::int64_t>(1, worth_a_thread / unit_cost);
}

}  // namespace weft::detail
