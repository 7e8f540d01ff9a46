#include "weft/ir/kernel.hpp"

#include <algorithm>

namespace weft::ir {

std::span<const Instruction> parameters(const Kernel& kernel) {
  const auto& code = kernel.instructions;
  return {code.begin(), std::find_if(code.begin(), code.end(), [](const Instruction& in) {
            return in.op != Op::scalar && in.op != Op::buffer;
          })};
}

bool writes(const Kernel& kernel, Id memory) {
  return std::ranges::any_of(kernel.instructions, [&](const Instruction& in) {
    return is_access(in.op) && has_effect(in.op) && in.operands[0] == memory;
  });
}

bool uses(const Kernel& kernel, Op op) {
  return std::ranges::find(kernel.instructions, op, &Instruction::op) != kernel.instructions.end();
}

std::uint64_t shared_bytes(const Kernel& kernel) {
  std::uint64_t total = 0;
  for (const Instruction& in : kernel.instructions) {
    if (in.op != Op::shared) continue;
    total += (std::uint64_t{element_count(in)} * element_bytes(in) + 7) / 8 * 8;
  }
  return total;
}

}  // namespace weft::ir
