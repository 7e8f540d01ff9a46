#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "signature.hpp"
#include "stream.hpp"

namespace weft::level_zero {

/// The SPIR-V for IR, or an existing module as it is. Throws Error(unsupported) for other
/// languages.
std::vector<std::uint32_t> to_spirv(const Device& device, const weft_source& source);

/// One kernel in a module of its own, which any thread may launch.
class Kernel {
 public:
  /// Compiles the source, unless `native` holds what native_binary() gave for it.
  Kernel(ze_context_handle_t context, const Device& device, const weft_source& source,
         std::string_view native = {});

  [[nodiscard]] std::uint32_t max_group_size() const { return max_group_size_; }
  [[nodiscard]] std::string native_binary() const;

  void launch(Stream& stream, EventSupply& events, const weft_launch& launch);
  /// The bare command, with no check of its arguments.
  void append(ze_command_list_handle_t list, const weft_launch& launch, ze_event_handle_t done);

 private:
  void require_group_size(const weft_launch& launch) const;

  std::string label_;
  std::optional<Signature> signature_;  ///< Of an existing kernel.
  bool prints_ = false;
  Owned<ze_module_handle_t> module_;
  Owned<ze_kernel_handle_t> kernel_;
  ze_kernel_properties_t properties_{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  std::uint32_t max_group_size_;
  std::mutex arguments_;  ///< A kernel holds one set of them, until it is appended.
  std::mutex printing_;
  std::weak_ptr<Event> last_printing_;  ///< Of the launch before, until its stream has retired it.
};

}  // namespace weft::level_zero
