#include "program.hpp"

#include "weft/sdk/compile.hpp"

namespace weft::opencl {
namespace {

cl_int build(const Program& program, const Device& device, const std::string& options) {
  return api().clBuildProgram(program.get(), 1, &device.id, options.c_str(), nullptr, nullptr);
}

}  // namespace

Program compile_program(cl_context context, const Device& device, std::string_view source,
                        const std::string& options, std::string_view label) {
  // A length of 0 would mean a C string.
  const char* text = source.empty() ? "" : source.data();
  const std::size_t length = source.size();
  Program program(
      create("create a program", api().clCreateProgramWithSource, context, 1U, &text, &length));
  const cl_int status = build(program, device, options);
  if (status == CL_SUCCESS) return program;
  // NVIDIA's driver also explains other statuses in the log.
  const auto log = query<std::string>(api().clGetProgramBuildInfo, program.get(), device.id,
                                      CL_PROGRAM_BUILD_LOG);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(ErrorCode::compile_failed, sdk::describe_compile_failure(label, log, source));
  }
  try {
    check(status, "compile a kernel");
  } catch (const Error& error) {
    throw Error(error.code(), error.what() + (log.empty() ? "" : '\n' + log));
  }
  return program;
}

Program load_program(cl_context context, const Device& device, std::string_view binary,
                     const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t length = binary.size();
  Program program(create("load a saved kernel", api().clCreateProgramWithBinary, context, 1U,
                         &device.id, &length, &bytes, nullptr));
  check(build(program, device, options), "load a saved kernel");
  return program;
}

std::string program_binary(cl_program program) {
  std::string binary(query<std::size_t>(api().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
                     '\0');
  if (binary.empty()) return binary;
  char* bytes = binary.data();
  check(api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(bytes),
                               static_cast<void*>(&bytes), nullptr),
        "save a kernel");
  return binary;
}

}  // namespace weft::opencl
