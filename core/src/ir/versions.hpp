#pragma once

// Which version of the IR a kernel needs. A built plugin reads the versions up to its own, so it
// keeps running every kernel that uses nothing newer.

#include <array>
#include <span>
#include <string>

#include "weft/ir/kernel.hpp"

namespace weft::ir {

/// What one version has. Operations and types only grow at their ends.
struct Vocabulary {
  Op last_op;
  Type last_type;
};

/// Version 1 comes first. A new operation or type needs a new row, and a higher `ir::version`. A
/// row that has been released never changes, nor does the meaning of what it holds.
inline constexpr std::array vocabularies = {Vocabulary{Op::ldexp, Type::f64}};
static_assert(static_cast<int>(vocabularies.back().last_op) == op_count - 1,
              "an operation has no version");
static_assert(vocabularies.size() == version);

/// The lowest version that has all of the kernel's operations and types.
std::uint32_t needed_version(const Kernel& kernel,
                             std::span<const Vocabulary> versions = vocabularies);

/// Throws Error(unsupported), naming the plugin and the instruction, if the kernel needs a higher
/// version than the plugin reads.
void require_readable(const Kernel& kernel, const std::string& plugin, std::uint32_t plugin_version,
                      std::span<const Vocabulary> versions = vocabularies);

}  // namespace weft::ir
