#include "atomics.hpp"

namespace weft::sdk {

using ir::Op;
using ir::Type;

// OpenCL has 64-bit minima only in a second extension, and HIP 5 has no signed ones. The built-in
// minima of floats, where there are any, treat NaN in their own ways.
bool Atomics::is_built_in(Kind kind) const {
  if (kind.op == Op::atomic_cas) return true;
  if (kind.op == Op::atomic_add) return !ir::is_float(kind.type) || !spell_.is_opencl();
  return !ir::is_float(kind.type) &&
         (ir::size_of(kind.type) == 4 || spell_.dialect() == Dialect::cuda);
}

std::string Atomics::built_in(Op op, Type type) const {
  const auto name = [&](const char* opencl, const char* cuda) -> std::string {
    if (!spell_.is_opencl()) return cuda;
    return std::string(ir::size_of(type) == 8 ? "atom_" : "atomic_") + opencl;
  };
  switch (op) {
    case Op::atomic_add: return name("add", "atomicAdd");
    case Op::atomic_min: return name("min", "atomicMin");
    case Op::atomic_max: return name("max", "atomicMax");
    case Op::atomic_cas: return name("cmpxchg", "atomicCAS");
    default: ir::refuse_operation(op, "the C emitter's atomics");
  }
}

std::string Atomics::bits_pointer(Kind kind, const std::string& pointer) const {
  const Type bits = bits_type(kind.type);
  if (bits == kind.type) return pointer;
  return '(' + spell_.address_space(kind.memory) + spell_.type(bits) + "*)" + pointer;
}

// The loop compares bits, so it also ends where the memory holds a NaN.
std::string Atomics::retry_loop(Kind kind, const std::string& name) const {
  const Type bits = bits_type(kind.type);
  const std::string type = spell_.type(kind.type);
  const std::string swap = built_in(Op::atomic_cas, bits) + '(' + bits_pointer(kind, "place");
  const std::string zero = spell_.constant(bits, 0);
  // OpenCL counts a plain read beside an atomic write as a race.
  const std::string first_read =
      spell_.is_opencl() ? swap + ", " + zero + ", " + zero + ')'
                         : spell_.bit_cast(bits, kind.type, "*(volatile " + type + "*)place");
  const bool adds = kind.op == Op::atomic_add;

  std::string text = spell_.is_opencl() ? "static " : "static __device__ ";
  text += type + ' ' + name + '(' + spell_.address_space(kind.memory) + type + "* place, " + type +
          " value) {\n";
  text += "  " + spell_.type(bits) + " seen = " + first_read + ";\n";
  text += "  for (;;) {\n";
  text += "    " + type + " old = " + spell_.bit_cast(kind.type, bits, "seen") + ";\n";
  if (!adds) {
    text += kind.op == Op::atomic_min ? "    if (!(value < old)) return old;\n"
                                      : "    if (!(old < value)) return old;\n";
  }
  text += "    " + spell_.type(bits) + " found = " + swap + ", seen, " +
          spell_.bit_cast(bits, kind.type, adds ? "old + value" : "value") + ");\n";
  text += "    if (found == seen) return old;\n";
  text += "    seen = found;\n";
  return text + "  }\n}\n\n";
}

std::string Atomics::call(Kind kind, const std::string& pointer, const std::string& value,
                          const std::string& desired) {
  if (!is_built_in(kind)) {
    std::string name = std::string("weft_") + ir::name_of(kind.op) + '_' + ir::name_of(kind.type);
    if (spell_.is_opencl() && kind.memory == Op::shared) name += "_shared";
    if (!functions_.contains(name)) functions_[name] = retry_loop(kind, name);
    return name + '(' + pointer + ", " + value + ')';
  }
  const std::string function = built_in(kind.op, kind.type);
  // CUDA and HIP add only unsigned 64-bit integers.
  const bool on_bits =
      kind.op == Op::atomic_cas || (kind.op == Op::atomic_add && kind.type == Type::i64);
  if (!on_bits) return function + '(' + pointer + ", " + value + ')';
  const Type bits = bits_type(kind.type);
  std::string arguments =
      bits_pointer(kind, pointer) + ", " + spell_.bit_cast(bits, kind.type, value);
  if (kind.op == Op::atomic_cas) arguments += ", " + spell_.bit_cast(bits, kind.type, desired);
  return spell_.bit_cast(kind.type, bits, function + '(' + arguments + ')');
}

std::string Atomics::definitions() const {
  std::string text;
  for (const auto& [name, definition] : functions_) text += definition;
  return text;
}

}  // namespace weft::sdk
