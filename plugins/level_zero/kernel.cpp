#include "kernel.hpp"

#include <algorithm>
#include <cstring>

#include "allocator.hpp"
#include "weft/sdk/compile.hpp"
#include "weft/sdk/spirv_emitter.hpp"

namespace weft::level_zero {
namespace {

bool is_ir(const weft_source& source) {
  const std::string language = source.language;
  if (language == WEFT_LANGUAGE_IR || language == "spirv") return language == WEFT_LANGUAGE_IR;
  throw Error(ErrorCode::unsupported,
              "cannot compile the language '" + language + "'; this device takes 'spirv'");
}

ir::Kernel decoded(const weft_source& source) {
  return ir::decode({source.code, source.code_bytes});
}

std::string text_of(ze_module_build_log_handle_t log) {
  std::size_t bytes = 0;
  if (log != nullptr) api().zeModuleBuildLogGetString(log, &bytes, nullptr);
  std::string text(bytes, '\0');
  if (bytes != 0) api().zeModuleBuildLogGetString(log, &bytes, text.data());
  return text;
}

Owned<ze_module_handle_t> create_module(ze_context_handle_t context, const Device& device,
                                        const weft_source& source, ze_module_format_t format,
                                        std::span<const std::byte> code) {
  const ze_module_desc_t description{
      .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
      .format = format,
      .inputSize = code.size(),
      .pInputModule = reinterpret_cast<const std::uint8_t*>(code.data()),
      .pBuildFlags = device.build_flags.c_str()};
  ze_module_handle_t handle = nullptr;
  ze_module_build_log_handle_t log_handle = nullptr;
  const ze_result_t result =
      api().zeModuleCreate(context, device.handle, &description, &handle, &log_handle);
  Owned<ze_module_handle_t> module(result == ZE_RESULT_SUCCESS ? handle : nullptr);
  const Owned<ze_module_build_log_handle_t> log(log_handle);
  if (result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ||
      result == ZE_RESULT_ERROR_MODULE_LINK_FAILURE) {
    const std::string listing =
        is_ir(source) ? ir::to_text(decoded(source))
                      : "a SPIR-V module of " + std::to_string(source.code_bytes) + " bytes";
    throw Error(ErrorCode::compile_failed,
                sdk::describe_compile_failure(source.label, text_of(log.get()), listing));
  }
  check(result, format == ZE_MODULE_FORMAT_NATIVE ? "load a saved kernel" : "compile a kernel");
  return module;
}

}  // namespace

std::vector<std::uint32_t> to_spirv(const Device& device, const weft_source& source) {
  if (is_ir(source)) return sdk::emit_spirv(decoded(source), device.info.subgroup_width);
  std::vector<std::uint32_t> words(source.code_bytes / 4);
  if (!words.empty()) std::memcpy(words.data(), source.code, 4 * words.size());
  return words;
}

Kernel::Kernel(ze_context_handle_t context, const Device& device, const weft_source& source,
               std::string_view native)
    : label_(source.label), max_group_size_(device.info.max_group_size) {
  const std::vector<std::uint32_t> spirv =
      is_ir(source) && !native.empty() ? std::vector<std::uint32_t>() : to_spirv(device, source);
  if (is_ir(source)) {
    const ir::Kernel kernel = decoded(source);
    prints_ = ir::uses(kernel, ir::Op::print);
  } else {
    prints_ = signature_.emplace(spirv, source.entry).may_print();
  }
  module_ = native.empty() ? create_module(context, device, source, ZE_MODULE_FORMAT_IL_SPIRV,
                                           std::as_bytes(std::span(spirv)))
                           : create_module(context, device, source, ZE_MODULE_FORMAT_NATIVE,
                                           std::as_bytes(std::span(native)));
  const ze_kernel_desc_t description{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                     .pKernelName = signature_ ? source.entry : sdk::entry_name};
  kernel_ = create<ze_kernel_handle_t>("create a kernel", api().zeKernelCreate, module_.get(),
                                       &description);
  properties_ = query(api().zeKernelGetProperties, kernel_.get(), properties_);
  if (const std::uint32_t most = properties_.maxNumSubgroups * properties_.maxSubgroupSize) {
    max_group_size_ = std::min(max_group_size_, most);
  }
}

std::string Kernel::native_binary() const {
  std::size_t bytes = 0;
  check(api().zeModuleGetNativeBinary(module_.get(), &bytes, nullptr), "save a kernel");
  std::string binary(bytes, '\0');
  check(api().zeModuleGetNativeBinary(module_.get(), &bytes,
                                      reinterpret_cast<std::uint8_t*>(binary.data())),
        "save a kernel");
  return binary;
}

void Kernel::require_group_size(const weft_launch& launch) const {
  const std::uint32_t size[] = {properties_.requiredGroupSizeX, properties_.requiredGroupSizeY,
                                properties_.requiredGroupSizeZ};
  if (size[0] == 0 || std::ranges::equal(size, launch.group_size)) return;
  throw Error(ErrorCode::invalid_argument,
              label_ + " runs only in groups of {" + std::to_string(size[2]) + ", " +
                  std::to_string(size[1]) + ", " + std::to_string(size[0]) +
                  "}, the last being fastest (set the launch's group size)");
}

void Kernel::append(ze_command_list_handle_t list, const weft_launch& launch,
                    ze_event_handle_t done) {
  const std::scoped_lock lock(arguments_);
  const auto& [x, y, z] = launch.group_size;
  check(api().zeKernelSetGroupSize(kernel_.get(), x, y, z), "set a kernel's group size");
  for (std::uint32_t k = 0; k < launch.argument_count; ++k) {
    const weft_argument& argument = launch.arguments[k];
    const auto set = [&](std::size_t bytes, const void* value) {
      check(api().zeKernelSetArgumentValue(kernel_.get(), k, bytes, value), "pass an argument");
    };
    if (argument.scalar_bytes != 0) {
      set(argument.scalar_bytes, argument.scalar);
    } else {
      void* const pointer = pointer_to(argument.array);
      set(sizeof(pointer), pointer != nullptr ? static_cast<const void*>(&pointer) : nullptr);
    }
  }
  const ze_group_count_t count{launch.group_count[0], launch.group_count[1], launch.group_count[2]};
  const ze_result_t result =
      api().zeCommandListAppendLaunchKernel(list, kernel_.get(), &count, done, 0, nullptr);
  if (result != ZE_RESULT_SUCCESS) check(result, "launch " + label_);
}

void Kernel::launch(Stream& stream, EventSupply& events, const weft_launch& launch) {
  if (signature_) {
    signature_->require_matching(launch);
    require_group_size(launch);
  }
  if (!prints_) {
    return stream.append([&](ze_command_list_handle_t list) { append(list, launch, nullptr); });
  }
  // A kernel has one buffer for its lines, and older drivers lose them when it is launched again.
  const std::scoped_lock lock(printing_);
  if (const SharedEvent before = last_printing_.lock()) before->wait();
  const SharedEvent own = events.take();
  stream.append([&](ze_command_list_handle_t list) { append(list, launch, own->handle.get()); },
                {.event = own});
  last_printing_ = own;
}

}  // namespace weft::level_zero
