#include "context.hpp"

#include <utility>

#include "kernel.hpp"
#include "weft/sdk/c_emitter.hpp"
#include "weft/sdk/export.hpp"

namespace weft::opencl {
namespace {

// Drivers often say more here than their status does.
void CL_CALLBACK log_driver_message(const char* text, const void* /*data*/, std::size_t /*bytes*/,
                                    void* /*user*/) {
  sdk::log(WEFT_LOG_WARNING, std::string("opencl: ") + text);
}

Kernel& unwrap(weft_kernel* kernel) { return *reinterpret_cast<Kernel*>(kernel); }

backend::BuiltKernel wrap(std::unique_ptr<Kernel> kernel) {
  const std::uint32_t max_group_size = kernel->max_group_size();
  return {reinterpret_cast<weft_kernel*>(kernel.release()), max_group_size};
}

std::string opencl_c(const weft_source& source) {
  if (!is_ir(source)) return {source.code, source.code_bytes};
  return sdk::emit_c(ir::decode({source.code, source.code_bytes}), sdk::Dialect::opencl_c);
}

std::string build_options(const Device& device, bool generated) {
  return device.build_options + (generated ? " -cl-std=CL1.2" : " -cl-kernel-arg-info");
}

}  // namespace

Context::Context(Device device) : device_(std::move(device)) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device_.platform), 0};
  context_.reset(create("open the device", api().clCreateContext, properties, 1U, &device_.id,
                        log_driver_message, nullptr));
  gpu::ExitWatch<Api>::start();  // The driver has made its globals by now.
}

void Context::require_own(cl_context context, const std::string& what) const {
  if (context == context_.get()) return;
  throw Error(ErrorCode::invalid_argument,
              "the " + what + " belongs to another OpenCL context (create it in the context that " +
                  "the device's native_handle() gives)");
}

backend::BuiltKernel Context::build_kernel(const weft_source& source) {
  Program program = compile_program(context_.get(), device_, opencl_c(source),
                                    build_options(device_, is_ir(source)), source.label);
  return wrap(std::make_unique<Kernel>(device_, std::move(program), source));
}

void Context::destroy_kernel(weft_kernel* kernel) noexcept { delete &unwrap(kernel); }

void Context::launch(weft_stream* stream, weft_kernel* kernel, const weft_launch& launch) {
  unwrap(kernel).launch(native(stream), launch);
}

std::optional<std::string> Context::compiler_identity() {
  return device_.identity + '\n' + build_options(device_, true) + '\n' +
         build_options(device_, false) + '\n' + std::string(sdk::c_emitter_identity());
}

// A saved kernel is its signature, a newline, and the driver's binary.
std::optional<std::string> Context::save_kernel(weft_kernel* kernel) {
  const std::string binary = program_binary(unwrap(kernel).program());
  if (binary.empty()) return {};
  return unwrap(kernel).signature() + '\n' + binary;
}

backend::BuiltKernel Context::load_kernel(const weft_source& source, std::string_view binary) {
  const std::size_t split = binary.find('\n');
  if (split == std::string_view::npos) return {};
  try {
    Program program = load_program(context_.get(), device_, binary.substr(split + 1),
                                   build_options(device_, is_ir(source)));
    return wrap(
        std::make_unique<Kernel>(device_, std::move(program), source, binary.substr(0, split)));
  } catch (const Error& error) {
    sdk::log(WEFT_LOG_INFO, std::string("opencl: ") + error.what());
    return {};
  }
}

std::optional<std::string> Context::generated_source(const weft_source& source) {
  return opencl_c(source);
}

}  // namespace weft::opencl
