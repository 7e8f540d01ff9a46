#include <bit>
#include <charconv>

#include "bits.hpp"
#include "weft/ir/kernel.hpp"

namespace weft::ir {
namespace {

template <class T>
std::string shortest(T number) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof(text), number).ptr};
}

std::string constant_text(const Instruction& in) {
  if (in.type == Type::f64) return shortest(std::bit_cast<double>(in.immediate));
  if (in.type == Type::f32) {
    return shortest(std::bit_cast<float>(static_cast<std::uint32_t>(in.immediate)));
  }
  if (!is_signed(in.type)) return shortest(in.immediate);
  return shortest(detail::sign_extend(in.immediate, size_of(in.type)));
}

std::string immediate_text(const Kernel& kernel, const Instruction& in) {
  if (in.op == Op::constant) return ' ' + constant_text(in);
  if (kind_of(in.op) == OpKind::print) {
    return " \"" + kernel.strings[in.immediate] + '"';
  }
  if (kind_of(in.op) == OpKind::geometry) return ' ' + shortest(in.immediate);
  if (!is_memory(in.op)) return in.immediate == 0 ? "" : " at byte " + shortest(in.immediate);
  std::string text = in.op == Op::buffer ? "" : " [" + shortest(element_count(in)) + ']';
  if (in.type == Type::none) text += " of " + shortest(element_bytes(in)) + "-byte structs";
  return text;
}

}  // namespace

std::string to_text(const Kernel& kernel) {
  std::string text = "kernel";
  if (const auto [x, y, z] = kernel.group_size; x != 0) {
    text += " in groups of " + shortest(x) + " x " + shortest(y) + " x " + shortest(z);
  }
  text += '\n';
  std::size_t depth = 1;
  for (Id id = 0; id < kernel.instructions.size(); ++id) {
    const Instruction& in = kernel.instructions[id];
    if (closes_block(in.op)) --depth;
    text.append(2 * depth, ' ');
    if (in.type != Type::none || is_memory(in.op)) text += '%' + shortest(id) + " = ";
    text += name_of(in.op);
    if (in.type != Type::none) (text += '.') += name_of(in.type);
    for (int k = 0; k < operand_count(in.op); ++k) {
      (text += k == 0 ? " %" : ", %") += shortest(in.operands[k]);
    }
    text += immediate_text(kernel, in) + '\n';
    if (opens_block(in.op)) ++depth;
  }
  return text;
}

}  // namespace weft::ir
