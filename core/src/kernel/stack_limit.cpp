#include "kernel/stack_limit.hpp"

#include <fmt/format.h>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace weft::detail {
namespace {

// That of a thread which asks for no size of its own.
std::int64_t default_stack_bytes() {
  std::size_t bytes = std::size_t{1} << 20;  // What Windows gives.
#ifndef _WIN32
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) == 0) {
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
  }
#endif
  return static_cast<std::int64_t>(bytes);
}

}  // namespace

std::int64_t items_within_stack(const ir::Kernel& kernel, const DeviceState& device) {
  std::int64_t bytes = 0;
  for (const ir::Instruction& in : kernel.instructions) {
    if (in.op == ir::Op::local)
      bytes += std::int64_t{ir::element_count(in)} * ir::element_bytes(in);
  }
  if (bytes == 0 || device.info.kind != WEFT_KIND_CPU) return INT32_MAX;
  // A quarter stays for the kernel's other variables, and for the frames of its callers.
  const std::int64_t room = default_stack_bytes() / 4 * 3;
  if (bytes > room) {
    throw Error(ErrorCode::unsupported,
                fmt::format("the kernel's weft::local arrays take {} bytes, but a thread's stack "
                            "has room for {} on {}: pass a weft::Array as workspace",
                            bytes, room, device.id));
  }
  return room / bytes;
}

}  // namespace weft::detail
