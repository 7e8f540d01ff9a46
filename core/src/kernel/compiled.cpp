#include "kernel/compiled.hpp"

#include <algorithm>

#include "kernel/checked_trace.hpp"
#include "kernel/division_guard.hpp"
#include "runtime/environment.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/profile.hpp"
#include "weft/runtime/backends.hpp"

namespace weft::detail {
namespace {

// Fewer would leave lanes empty, or take items from other threads to fill them.
constexpr std::int64_t least_lane_items = 128;
constexpr std::int64_t least_row_items = 16;

enum class CodeChoice { by_worth, native, compiled };

CodeChoice code_choice() {
  return made_once([] {
    const std::string wanted = normalised(setting("WEFT_CPU_CODE"));
    if (wanted.empty() || wanted == "auto") return CodeChoice::by_worth;
    if (wanted == "native") return CodeChoice::native;
    if (wanted == "compiled") return CodeChoice::compiled;
    throw Error(ErrorCode::invalid_argument, "WEFT_CPU_CODE is '" + setting("WEFT_CPU_CODE") +
                                                 "', but it takes native, compiled or auto");
  });
}

KernelSource source_of(const CompiledForm& form) {
  return {WEFT_LANGUAGE_IR, form.code, "", form.label};
}

std::unique_ptr<CompiledForm> weigh(const Call& call, const Variant& variant) {
  auto form = std::make_unique<CompiledForm>();
  const bool reduces = variant.shape.is_reduction();
  // The variant's own trace has been through the search for changing plain variables.
  form->traced = reduces ? trace_and_check(call.code.trace, call.slots, reduction_in_lanes,
                                           trace::Author::library)
                         : variant.traced;
  form->code = ir::encode(with_all_divisions_guarded(form->traced.ir));
  form->label = variant.label + " (compiled)";
  const std::uint32_t hints = (reduces ? WEFT_IS_REDUCTION : 0) |
                              (code_choice() == CodeChoice::compiled ? WEFT_WANTS_COMPILED : 0);
  form->worth = variant.device.context()
                    .weigh_kernel(source_of(*form).to_abi(), hints)
                    .value_or(weft_kernel_worth{});
  return form;
}

CompiledForm& weighed_form(const Call& call, const Variant& variant) {
  CompiledForm* known = variant.compiled.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  std::unique_ptr<CompiledForm> made = weigh(call, variant);
  return variant.compiled.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

// The compiler is optional, so the native form stands in unless the other was asked for.
void build(CompiledForm& form, const Variant& variant) {
  // In a child, the compiler's own locks would stay as another thread left them.
  const ForkDelay delay;
  const KernelSource source = source_of(form);
  try {
    form.kernel = cached_kernel(variant.device, source).kernel;
    dump_kernel(form.traced.ir, variant.device, source, true);
  } catch (const Error& error) {
    if (code_choice() == CodeChoice::compiled) {
      throw Error(error.code(), variant.label + ": WEFT_CPU_CODE is compiled, but " + error.what());
    }
    form.has_failed = true;
    log(error.code() == ErrorCode::unavailable ? WEFT_LOG_INFO : WEFT_LOG_WARNING,
        variant.label + ": the native form runs: " + error.what());
  }
}

// A reduction's partial results lie on the caller's stack, and in no buffer of the plugin.
class LentMemory {
 public:
  explicit LentMemory(StreamState& stream) : stream_(stream) {}
  LentMemory(const LentMemory&) = delete;
  LentMemory& operator=(const LentMemory&) = delete;
  ~LentMemory() {
    if (buffer_ != nullptr) stream_.context.free(stream_.handle, buffer_);
  }

  weft_buffer* lend(const Slot& slot) {
    return buffer_ = stream_.context.import_buffer(slot.host, slot.elements * slot.element_bytes);
  }

 private:
  StreamState& stream_;
  weft_buffer* buffer_ = nullptr;
};

}  // namespace

std::int64_t least_compiled_items(const DeviceState& device, trace::Author author,
                                  std::int64_t item_cost) {
  // A solve must not wait for a compiler, and the checker compares with the native form.
  const bool may_compile =
      device.is_native() && !device.is_checked && author == trace::Author::user;
  if (!may_compile || code_choice() == CodeChoice::native) return INT64_MAX;
  if (code_choice() == CodeChoice::compiled) return 0;
  return std::max(least_lane_items, native_grain(item_cost));
}

const CompiledForm* find_compiled_form(const Call& call, const Variant& variant, std::int64_t items,
                                       std::int64_t row) {
  const bool is_wanted = code_choice() == CodeChoice::compiled;
  if (!is_wanted && !variant.shape.in_phases && row < least_row_items) return nullptr;
  CompiledForm& form = weighed_form(call, variant);
  if (form.worth.size == 0 || (!is_wanted && items < form.worth.least_items)) return nullptr;
  if (form.kernel == nullptr && !form.has_failed) build(form, variant);
  return form.kernel != nullptr ? &form : nullptr;
}

Grid compiled_grid(const CompiledForm& form, int rank, const Extents& extents) {
  Grid grid{rank, extents};
  for (int d = 0; d < rank; ++d) {
    grid.group_size[d] = form.worth.group_size[rank - 1 - d];
    grid.group_count[d] = divide_up(extents[d], grid.group_size[d]);
  }
  return grid;
}

bool run_compiled(const Work& work, StreamState& stream) {
  const CompiledForm& form = *work.compiled;
  if (std::ranges::max(work.grid.group_count) > INT32_MAX) return false;
  const std::vector<std::uint32_t>& parameters = form.traced.parameters;
  const std::span<const Slot> slots = work.call.slots;
  weft_argument arguments[max_arguments];
  if (parameters.size() > max_arguments) return false;
  LentMemory lent(stream);
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    arguments[k] = argument_of(work, parameters[k], {});
    const Slot* slot = parameters[k] < slots.size() ? &slots[parameters[k]] : nullptr;
    if (slot != nullptr && slot->address.allocation == nullptr && slot->host != nullptr) {
      arguments[k].array.buffer = lent.lend(*slot);
      if (arguments[k].array.buffer == nullptr) return false;
    }
  }
  Profiled profiled(stream, form.label);
  const weft_launch launch =
      to_abi(work.grid, work.grid.group_count, {arguments, parameters.size()});
  const bool has_run = stream.context.run_compiled(stream.handle, form.kernel, launch);
  if (!has_run) profiled.discard();
  return has_run;
}

}  // namespace weft::detail

namespace weft {

std::optional<CompilerStatus> compiler_status(Device device) {
  detail::DeviceState& state = device.weft_state();
  if (!state.is_native()) return {};
  const detail::ForkDelay delay;
  try {
    const std::optional<std::string> identity = state.context().compiler_identity();
    if (!identity) return {};
    return CompilerStatus{true, identity->substr(0, identity->find('\n'))};
  } catch (const Error& error) {
    return CompilerStatus{false, error.what()};
  }
}

}  // namespace weft
