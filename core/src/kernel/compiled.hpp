#pragma once

// On a native device a kernel has a second form, which the plugin compiles from the IR. Which one
// runs depends on the kernel and the launch alone, so results repeat.

#include "kernel/dispatch.hpp"

namespace weft::detail {

struct CompiledForm {
  TracedKernel traced;
  std::string code;  ///< Encoded.
  std::string label;
  weft_kernel_worth worth{};  ///< All 0 where the plugin declined.
  std::atomic<weft_kernel*> kernel = nullptr;
  std::atomic<bool> has_failed = false;
};

/// The fewest items for which the plugin is asked at all.
std::int64_t least_compiled_items(const DeviceState& device, trace::Author author,
                                  std::int64_t item_cost);

/// The form for a launch of `items`, of which `row` lie along the last dimension. Null where the
/// native form is to run.
const CompiledForm* find_compiled_form(const Call& call, const Variant& variant, std::int64_t items,
                                       std::int64_t row);
inline const CompiledForm* compiled_form(const Call& call, const Variant& variant,
                                         std::int64_t items, std::int64_t row) {
  if (items < variant.least_compiled_items) return nullptr;
  return find_compiled_form(call, variant, items, row);
}

/// The groups that the form wants for a `parallel_for`.
Grid compiled_grid(const CompiledForm& form, int rank, const Extents& extents);

/// False where the work is left to the native form after all.
bool run_compiled(const Work& work, StreamState& stream);

}  // namespace weft::detail
