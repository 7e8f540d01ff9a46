#pragma once

// The plugin's side of compiled kernels. Each function has the contract of the one with its name
// in abi.h. All but `weigh_kernel` and `run_compiled` open the compiler, and throw
// Error(unavailable) without it.

#include <optional>
#include <string>
#include <string_view>

#include "compiler/compiler.hpp"
#include "weft/backend/abi.h"

struct weft_kernel {
  std::string object;
  weft::cpu::spmd::CompiledEntry entry;
  std::int64_t grain;
};

namespace weft::cpu::spmd {

std::optional<weft_kernel_worth> weigh_kernel(const weft_source& source, std::uint32_t hints);
weft_kernel* build_kernel(const weft_source& source);
weft_kernel* load_kernel(const weft_source& source, std::string_view object);
std::string compiler_identity();
std::string generated_source(const weft_source& source);
bool run_compiled(const weft_kernel& kernel, const weft_launch& launch);

}  // namespace weft::cpu::spmd
