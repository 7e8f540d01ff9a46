#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "weft/ir/op.hpp"
#include "weft/ir/type.hpp"

namespace weft::ir {

/// The newest version of the encoding that this code reads.
inline constexpr std::uint32_t version = 1;

/// The most instructions that one kernel may hold.
inline constexpr std::size_t max_instructions = 50'000;

/// Names a value by the position of the instruction that makes it.
using Id = std::uint32_t;

struct Instruction {
  Op op{};
  Type type{};
  std::array<Id, 4> operands{};  ///< Those past operand_count(op) are 0.
  std::uint64_t immediate = 0;

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

/// The immediate of a buffer, shared or local instruction.
constexpr std::uint64_t memory_shape(std::uint32_t count, std::uint32_t element_bytes) {
  return std::uint64_t{element_bytes} << 32 | count;
}
constexpr std::uint32_t element_count(const Instruction& memory) {
  return static_cast<std::uint32_t>(memory.immediate);
}
constexpr std::uint32_t element_bytes(const Instruction& memory) {
  return static_cast<std::uint32_t>(memory.immediate >> 32);
}

/// The code that each work item of a launch runs.
struct Kernel {
  /// The only group shape it may be launched with; all 0 where any will do.
  std::array<std::uint32_t, 3> group_size{};
  std::vector<Instruction> instructions;
  std::vector<std::string> strings;

  friend bool operator==(const Kernel&, const Kernel&) = default;
};

/// The leading `scalar` and `buffer` instructions.
std::span<const Instruction> parameters(const Kernel& kernel);

/// Whether a store or an atomic operation names this memory.
bool writes(const Kernel& kernel, Id memory);

/// Whether some instruction has this operation.
bool uses(const Kernel& kernel, Op op);

/// The shared memory of one group, with each array padded to 8 bytes.
std::uint64_t shared_bytes(const Kernel& kernel);

/// Throws Error(invalid_kernel), naming the instruction, unless the kernel is well formed.
void verify(const Kernel& kernel);

/// The binary form that crosses the plugin ABI. Equal kernels give equal bytes on every machine.
/// It states the lowest version that the kernel needs, so that older plugins can read it.
std::string encode(const Kernel& kernel);

/// Reads and verifies an encoded kernel; throws Error on anything else.
Kernel decode(std::span<const char> bytes);

/// A listing for people, one instruction a line.
std::string to_text(const Kernel& kernel);

}  // namespace weft::ir
