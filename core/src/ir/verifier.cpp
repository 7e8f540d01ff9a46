#include "weft/error.hpp"
#include "weft/ir/kernel.hpp"

namespace weft::ir {
namespace {

class Verifier {
 public:
  explicit Verifier(const Kernel& kernel)
      : kernel_(kernel), code_(kernel.instructions), visible_(code_.size()) {}

  void run() {
    const auto [x, y, z] = kernel_.group_size;
    require((x == 0) == (y == 0) && (x == 0) == (z == 0), "the group size is partly given");
    require(code_.size() <= max_instructions, "the kernel has too many instructions");
    parameter_count_ = parameters(kernel_).size();
    for (; at_ < code_.size(); ++at_) {
      check_operands(code_[at_]);
      check_types(code_[at_]);
      track_blocks(code_[at_]);
    }
    require(blocks_.empty(), "a block is not closed");
  }

 private:
  void require(bool holds, const char* cause) const {
    if (holds) return;
    throw Error(ErrorCode::invalid_kernel,
                "invalid kernel IR at instruction " + std::to_string(at_) + ": " + cause);
  }

  [[nodiscard]] const Instruction& operand(int k) const { return code_[code_[at_].operands[k]]; }

  // The type of an operand that must be a value, rather than memory or a variable.
  [[nodiscard]] Type value(int k) const {
    const Instruction& in = operand(k);
    require(in.type != Type::none && !is_memory(in.op) && in.op != Op::variable,
            "an operand is not a value");
    return in.type;
  }

  void require_values(Type type, int first, int last) const {
    for (int k = first; k < last; ++k) require(value(k) == type, "an operand has the wrong type");
  }

  void check_operands(const Instruction& in) const {
    require(static_cast<int>(in.op) < op_count, "unknown operation");
    require(in.type <= Type::f64, "unknown type");
    for (int k = 0; k < 4; ++k) {
      const Id id = in.operands[k];
      if (k < operand_count(in.op)) {
        require(id < at_ && visible_[id], "an operand is not visible here");
      } else {
        require(id == 0, "an unused operand is not 0");
      }
    }
  }

  void check_memory(const Instruction& in) const {
    const std::uint32_t bytes = element_bytes(in);
    require(in.type == Type::none ? bytes > 0 : bytes == size_of(in.type), "wrong element size");
    require((element_count(in) == 0) == (in.op == Op::buffer), "wrong element count");
    require(in.op != Op::shared || blocks_.empty(), "shared memory inside control flow");
  }

  void check_access(const Instruction& in, Type type) const {
    const Instruction& memory = operand(0);
    require(is_memory(memory.op), "the first operand is not memory");
    require_values(Type::i64, 1, 2);
    require(type != Type::none && (memory.type == Type::none || memory.type == type),
            "the access has another type than the memory");
    const std::uint32_t bytes = element_bytes(memory);
    require(in.immediate < bytes && in.immediate % size_of(type) == 0 && bytes % size_of(type) == 0,
            "the field is misaligned or outside the element");
  }

  void check_print(const Instruction& in) const {
    if (in.op == Op::print_part) {
      require(value(0) != Type::none && at_ + 1 < code_.size() &&
                  (code_[at_ + 1].op == Op::print_part || code_[at_ + 1].op == Op::print),
              "a print is not finished");
    }
    require(in.immediate < kernel_.strings.size(), "no such string");
  }

  void check_types(const Instruction& in) const {
    if (in.op == Op::scalar || in.op == Op::buffer) {
      require(at_ < parameter_count_, "a parameter follows other instructions");
    }
    const bool fits = may_give(in.op, in.type);
    if (info_of(in.op).result == Result::none) {
      require(fits, "a statement has a type");
    } else {
      require(fits || in.type != Type::none, "a value has no type");
    }
    switch (in.op) {
      case Op::buffer:
      case Op::shared:
      case Op::local: return check_memory(in);
      case Op::scalar:
      case Op::otherwise:
      case Op::loop:
      case Op::end:
      case Op::barrier: return;
      case Op::constant: {
        const std::uint32_t bits = in.type == Type::boolean ? 1 : 8 * size_of(in.type);
        return require(bits == 64 || in.immediate >> bits == 0, "the constant has too many bits");
      }
      case Op::group_index:
      case Op::group_count:
      case Op::item_index:
      case Op::group_size: return require(fits && in.immediate < 3, "wrong type or dimension");
      case Op::variable: return require_values(in.type, 0, 1);
      case Op::get:
        return require(operand(0).op == Op::variable && operand(0).type == in.type,
                       "the operand is not a variable of this type");
      case Op::set:
        require(operand(0).op == Op::variable, "the first operand is not a variable");
        return require_values(operand(0).type, 1, 2);
      case Op::load: return check_access(in, in.type);
      case Op::store: return check_access(in, value(2));
      case Op::atomic_add:
      case Op::atomic_min:
      case Op::atomic_max:
      case Op::atomic_cas:
        check_access(in, in.type);
        require(fits && operand(0).op != Op::local, "no atomic for this memory or type");
        return require_values(in.type, 2, operand_count(in.op));
      case Op::if_then:
      case Op::exit_unless: return require_values(Type::boolean, 0, 1);
      case Op::shuffle:
        require(fits, "no shuffle for this type");
        require_values(in.type, 0, 1);
        return require_values(Type::i32, 1, 2);
      case Op::print_part:
      case Op::print: return check_print(in);
      case Op::cast: return require(value(0) != in.type, "a cast to the same type");
      case Op::bit_cast:
        return require(fits && size_of(value(0)) == size_of(in.type),
                       "a bit cast between these types");
      case Op::select: require_values(Type::boolean, 0, 1); return require_values(in.type, 1, 3);
      case Op::equal:
      case Op::not_equal:
      case Op::less:
      case Op::less_equal:
        require(fits && size_of(value(0)) >= 4, "wrong types for a comparison");
        return require_values(value(0), 1, 2);
      case Op::negate:
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::divide:
      case Op::bit_not:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::modulo:
      case Op::shift_left:
      case Op::shift_right:
      case Op::popcount:
      case Op::countl_zero:
      case WEFT_IR_MATH_FUNCTIONS:
        require(fits, "the operation is not defined for this type");
        if (in.op == Op::ldexp) require_values(Type::i32, 1, 2);
        return require_values(in.type, 0, in.op == Op::ldexp ? 1 : operand_count(in.op));
    }
  }

  void track_blocks(const Instruction& in) {
    const Op open = blocks_.empty() ? Op::end : code_[blocks_.back()].op;
    if (in.op == Op::exit_unless) require(open == Op::loop, "an exit outside a loop's own block");
    if (in.op == Op::otherwise) require(open == Op::if_then, "an alternative without a condition");
    if (closes_block(in.op)) {
      require(!blocks_.empty(), "no block is open");
      for (std::size_t k = blocks_.back(); k < at_; ++k) visible_[k] = false;
      blocks_.pop_back();
    }
    if (opens_block(in.op)) blocks_.push_back(at_);
    visible_[at_] = true;
  }

  const Kernel& kernel_;
  const std::vector<Instruction>& code_;
  std::vector<bool> visible_;
  std::vector<std::size_t> blocks_;
  std::size_t parameter_count_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

void verify(const Kernel& kernel) { Verifier(kernel).run(); }

}  // namespace weft::ir
