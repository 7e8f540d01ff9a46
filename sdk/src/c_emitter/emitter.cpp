// Each instruction becomes one statement, and value %7 of the IR's listing is v7 in the source.

#include <algorithm>

#include "atomics.hpp"
#include "body.hpp"
#include "print_line.hpp"
#include "spelling.hpp"
#include "weft/sdk/c_emitter.hpp"

namespace weft::sdk {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Op;
using ir::Type;

std::string value_name(Id id) { return 'v' + std::to_string(id); }

// Where `break` ends the life of a variable, clang sends the loop's exit and its repetition through
// one block. With a barrier in such a loop, PoCL takes one item's branches for the whole group's.
bool needs_bare_loops(const ir::Kernel& kernel, Dialect dialect) {
  return dialect == Dialect::opencl_c && ir::uses(kernel, Op::barrier);
}

class Emitter {
 public:
  Emitter(const ir::Kernel& kernel, Dialect dialect)
      : kernel_(kernel),
        code_(kernel.instructions),
        spell_(dialect),
        atomics_(spell_),
        line_(spell_),
        body_(needs_bare_loops(kernel, dialect)) {}

  std::string run() {
    for (Id id = 0; id < code_.size(); ++id) add_statement(id, code_[id]);
    return extensions() + line_.definitions() + atomics_.definitions() + heading() + '(' +
           parameters_ + ") {\n" + body_.text() + "}\n";
  }

 private:
  [[nodiscard]] std::string extensions() const {
    if (!spell_.is_opencl()) return "";
    std::string text;
    const auto enable = [&](const std::string& extension, auto needs) {
      if (std::ranges::none_of(code_, needs)) return;
      text += "#pragma OPENCL EXTENSION " + extension + " : enable\n";
    };
    enable("cl_khr_fp64", [](const Instruction& in) { return in.type == Type::f64; });
    enable("cl_khr_int64_base_atomics",
           [](const Instruction& in) { return ir::is_atomic(in.op) && ir::size_of(in.type) == 8; });
    return text.empty() ? text : text + '\n';
  }

  [[nodiscard]] std::string heading() const {
    const auto [x, y, z] = kernel_.group_size;
    std::string text = spell_.is_opencl() ? "__kernel " : "extern \"C\" __global__ void ";
    if (x != 0 && spell_.is_opencl()) {
      text += "__attribute__((reqd_work_group_size(" + std::to_string(x) + ", " +
              std::to_string(y) + ", " + std::to_string(z) + ")))\n";
    } else if (x != 0) {
      text += "__launch_bounds__(" + std::to_string(std::uint64_t{x} * y * z) + ") ";
    }
    return text + (spell_.is_opencl() ? "void " : "") + entry_name;
  }

  void add_parameter(const std::string& declaration) {
    parameters_ += (parameters_.empty() ? "\n    " : ",\n    ") + declaration;
  }

  void add_scalar(const std::string& name, Type type) {
    if (type != Type::boolean) return add_parameter(spell_.type(type) + ' ' + name);
    add_parameter(spell_.stored_type(type) + ' ' + name + "_byte");
    body_.define("bool", name, name + "_byte != 0");
  }

  void add_buffer(Id id, Type type) {
    const std::string name = value_name(id);
    const std::string space =
        spell_.address_space(Op::buffer) + (ir::writes(kernel_, id) ? "" : "const ");
    const std::string pointer = space + spell_.stored_type(type) + '*';
    if (!spell_.is_opencl()) return add_parameter(pointer + ' ' + name);
    add_parameter(space + "uchar* " + name + "_base, ulong " + name + "_offset");
    body_.define(pointer, name, '(' + pointer + ")(" + name + "_base + " + name + "_offset)");
  }

  void add_array(const std::string& name, const Instruction& in) {
    const char* place = in.op == Op::local ? "" : spell_.is_opencl() ? "__local " : "__shared__ ";
    std::string text = place + spell_.stored_type(in.type) + ' ' + name + '[' +
                       std::to_string(stored_length(in)) + ']';
    if (in.type == Type::none) {
      text += " __attribute__((aligned(" + std::to_string(struct_alignment) + ")))";
    }
    body_.declare(text + ';');
  }

  // The element or field that a load, store or atomic operation names.
  [[nodiscard]] std::string element(const Instruction& in, Type type) const {
    const Instruction& memory = code_[in.operands[0]];
    const std::string name = value_name(in.operands[0]);
    const std::string index = value_name(in.operands[1]);
    if (memory.type != Type::none) return name + '[' + index + ']';
    return "*(" + spell_.address_space(memory.op) + (in.op == Op::load ? "const " : "") +
           spell_.stored_type(type) + "*)(" + name + " + " + index + " * " +
           std::to_string(ir::element_bytes(memory)) + " + " + std::to_string(in.immediate) + ')';
  }

  std::string atomic(const Instruction& in) {
    const std::string place = element(in, in.type);
    return atomics_.call({in.op, in.type, code_[in.operands[0]].op},
                         place.starts_with('*') ? place.substr(1) : '&' + place,
                         value_name(in.operands[2]), value_name(in.operands[3]));
  }

  [[nodiscard]] std::string math(const Instruction& in) const {
    std::string call = spell_.math_function(in.op, in.type);
    for (int k = 0; k < ir::operand_count(in.op); ++k) {
      call += (k == 0 ? "(" : ", ") + value_name(in.operands[k]);
    }
    return call + ')';
  }

  // Before C++20, shifting a negative number to the left is undefined.
  [[nodiscard]] std::string shift_left(Type type, const std::string& value,
                                       const std::string& distance) const {
    if (!ir::is_signed(type)) return value + " << " + distance;
    return spell_.cast(type, '(' + spell_.cast(bits_type(type), value) + " << " + distance + ')');
  }

  void add_print(const Instruction& in) {
    line_.add_text(kernel_.strings[in.immediate]);
    if (in.op == Op::print_part) {
      return line_.add_value(code_[in.operands[0]].type, value_name(in.operands[0]));
    }
    for (const std::string& call : line_.finish()) body_.add(call);
  }

  void add_statement(Id id, const Instruction& in) {
    const std::string a = value_name(in.operands[0]);
    const std::string b = value_name(in.operands[1]);
    const std::string c = value_name(in.operands[2]);
    const auto type_of = [&](int k) { return code_[in.operands[k]].type; };
    const auto define = [&](const std::string& expression) {
      body_.define(spell_.type(in.type), value_name(id), expression);
    };
    switch (in.op) {
      case Op::scalar: return add_scalar(value_name(id), in.type);
      case Op::buffer: return add_buffer(id, in.type);
      case Op::shared:
      case Op::local: return add_array(value_name(id), in);
      case Op::constant: return define(spell_.constant(in.type, in.immediate));
      case Op::group_index:
      case Op::group_count:
      case Op::item_index:
      case Op::group_size: return define(spell_.geometry(in.op, in.immediate));
      case Op::variable:
      case Op::get: return define(a);
      case Op::set: return body_.add(a + " = " + b + ';');
      case Op::load:
        return define(element(in, in.type) + (in.type == Type::boolean ? " != 0" : ""));
      case Op::store: return body_.add(element(in, type_of(2)) + " = " + c + ';');
      case Op::atomic_add:
      case Op::atomic_min:
      case Op::atomic_max:
      case Op::atomic_cas: return define(atomic(in));
      case Op::if_then:
      case Op::otherwise:
      case Op::loop:
      case Op::exit_unless:
      case Op::end: return body_.add_control(in.op, id, a);
      case Op::barrier: return body_.add(spell_.barrier() + ';');
      case Op::shuffle: return define(spell_.shuffle(a, b));
      case Op::print_part:
      case Op::print: return add_print(in);
      case Op::cast: return define(spell_.cast(in.type, a));
      case Op::bit_cast: return define(spell_.bit_cast(in.type, type_of(0), a));
      case Op::select: return define(a + " ? " + b + " : " + c);
      case Op::negate: return define('-' + a);
      case Op::bit_not: return define((in.type == Type::boolean ? '!' : '~') + a);
      case Op::add: return define(a + " + " + b);
      case Op::subtract: return define(a + " - " + b);
      case Op::multiply: return define(a + " * " + b);
      case Op::divide: return define(a + " / " + b);
      case Op::equal: return define(a + " == " + b);
      case Op::not_equal: return define(a + " != " + b);
      case Op::less: return define(a + " < " + b);
      case Op::less_equal: return define(a + " <= " + b);
      case Op::bit_and: return define(a + " & " + b);
      case Op::bit_or: return define(a + " | " + b);
      case Op::bit_xor: return define(a + " ^ " + b);
      case Op::modulo: return define(a + " % " + b);
      case Op::shift_right: return define(a + " >> " + b);
      case Op::shift_left: return define(shift_left(in.type, a, b));
      case Op::popcount:
      case Op::countl_zero: return define(spell_.count_bits(in.op, in.type, a));
      case WEFT_IR_MATH_FUNCTIONS: return define(math(in));
    }
  }

  const ir::Kernel& kernel_;
  const std::vector<Instruction>& code_;
  Spelling spell_;
  Atomics atomics_;
  PrintLine line_;
  Body body_;
  std::string parameters_;
};

}  // namespace

std::string emit_c(const ir::Kernel& kernel, Dialect dialect) {
  return Emitter(kernel, dialect).run();
}

}  // namespace weft::sdk
