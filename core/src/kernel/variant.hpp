#pragma once

#include <source_location>
#include <string>
#include <vector>

#include "kernel/simplify.hpp"
#include "runtime/device_state.hpp"

namespace weft::detail {

/// The most that a kernel may use, on every device. Some devices take fewer.
inline constexpr std::size_t max_arguments = 256;

struct CompiledForm;
struct KernelSource;

/// A kernel as traced, checked and compiled for one device and shape. It never goes.
struct Variant {
  DeviceState& device;
  TraceShape shape;
  std::string name;   ///< The user's, if any.
  std::string label;  ///< That, or else the file and line of its first launch.
  TracedKernel traced;
  std::vector<std::shared_ptr<Allocation>> table_memory;
  std::vector<Slot> tables;
  std::vector<std::uint32_t> array_slots;  ///< Those whose elements it uses.
  std::vector<std::uint32_t> written_slots;
  std::int64_t item_cost = 0;  ///< See `estimated_cost`.
  std::int64_t first_loop_cost = 0;
  backend::BuiltKernel built;        ///< Null on a native device.
  std::int64_t max_group_items = 0;  ///< What its registers and local arrays allow.
  std::int64_t least_compiled_items = 0;
  mutable std::atomic<CompiledForm*> compiled = nullptr;  ///< Set by the first such launch.
  Variant* next = nullptr;
  const Variant* older = nullptr;  ///< Of any kernel.
};

/// Finds the variant without a lock, or makes it.
const Variant& variant_of(const Call& call, DeviceState& device, const TraceShape& shape);

/// Prints what WEFT_DUMP asks for. `is_built` says whether the plugin compiles this form.
void dump_kernel(const ir::Kernel& kernel, DeviceState& device, const KernelSource& source,
                 bool is_built);

/// "file:line".
std::string describe(const std::source_location& site);

/// How many units of this cost are worth waking a thread for.
std::int64_t native_grain(std::int64_t unit_cost);

}  // namespace weft::detail
