#include "weft/backend/backend.hpp"

#include "weft/backend/value_types.hpp"

namespace weft::backend {
namespace {

[[noreturn]] void lacks(const char* ability) {
  throw Error(ErrorCode::unsupported, std::string("this device cannot ") + ability);
}

}  // namespace

void* Context::host_pointer(weft_buffer* /*buffer*/) { lacks("show its memory to the host"); }

void Context::run_native(weft_stream* /*stream*/, const weft_task& /*task*/) {
  lacks("run host code");
}

BuiltKernel Context::build_kernel(const weft_source& /*source*/) { lacks("compile kernels"); }

void Context::launch(weft_stream* /*stream*/, weft_kernel* /*kernel*/,
                     const weft_launch& /*launch*/) {
  lacks("launch compiled kernels");
}

void Context::solve(weft_stream* /*stream*/, weft_factors* /*factors*/, weft_address /*x*/,
                    weft_address /*b*/) {
  lacks("solve with factors");
}

std::optional<weft_factor_report> Context::factor_with_shortcuts(
    weft_stream* stream, weft_factors* factors, std::uint32_t /*allowed_shortcuts*/) {
  const std::optional<std::uint32_t> outcome = factor(stream, factors);
  if (!outcome) return {};
  return weft_factor_report{.size = sizeof(weft_factor_report), .outcome = *outcome};
}

bool Context::solve_columns(weft_stream* stream, weft_factors* factors, std::uint32_t operation,
                            const weft_dense& x, const weft_dense& b) {
  if (operation != WEFT_PLAIN) return false;
  for (std::int64_t j = 0; j < b.cols; ++j) {
    solve(stream, factors, column_address(x, j), column_address(b, j));
  }
  return true;
}

void Context::launch_graph(weft_stream* /*stream*/, weft_graph* /*graph*/) {
  lacks("launch graphs");
}

void set_name(weft_device_info& info, std::string_view name) {
  info.name[name.copy(info.name, sizeof(info.name) - 1)] = '\0';
}

}  // namespace weft::backend
