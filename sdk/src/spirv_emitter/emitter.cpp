// Each instruction becomes a few of SPIR-V's. Variables stay in memory, for the driver to promote.

#include "operations.hpp"
#include "printer.hpp"
#include "weft/error.hpp"
#include "weft/sdk/compile.hpp"
#include "weft/sdk/spirv_emitter.hpp"

namespace weft::sdk {
namespace spirv {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Type;

spv::StorageClass storage_of(Op memory) {
  if (memory == Op::buffer) return spv::StorageClassCrossWorkgroup;
  return memory == Op::shared ? spv::StorageClassWorkgroup : spv::StorageClassFunction;
}

class Translator {
 public:
  Translator(const ir::Kernel& kernel, Word subgroup_width)
      : kernel_(kernel),
        code_(kernel.instructions),
        width_(subgroup_width),
        shuffles_(ir::uses(kernel, Op::shuffle)) {}

  Words run() {
    if (const auto [x, y, z] = kernel_.group_size; x != 0) {
      module_.add_mode(spv::ExecutionModeLocalSize, {x, y, z});
    }
    if (shuffles_) require_subgroups();
    for (const Instruction& in : code_) ids_.push_back(translate(in));
    return module_.finish(entry_name);
  }

 private:
  // The labels of an open block: where a loop repeats from, and what follows the block.
  struct Block {
    Word again;
    Word after;
  };

  [[nodiscard]] Word operand(const Instruction& in, int k) const { return ids_[in.operands[k]]; }
  [[nodiscard]] Type type_of(const Instruction& in, int k) const {
    return code_[in.operands[k]].type;
  }

  void require_subgroups() {
    if (width_ < 2) {
      throw Error(ErrorCode::unsupported, "a kernel with a shuffle needs sub-groups of 2 or more");
    }
    module_.require(spv::CapabilitySubgroupDispatch);
    module_.require(spv::CapabilitySubgroupShuffleINTEL);
    module_.add_mode(spv::ExecutionModeSubgroupSize, {width_});
  }

  // Level Zero does not promise parameters of type double.
  Word scalar(Type type) {
    const Type passed = type == Type::f64 ? Type::u64 : stored(type);
    const Word parameter = module_.parameter(module_.type(passed));
    return (type == Type::f64 ? reinterpret : convert)(module_, type, passed, parameter);
  }

  // A pointer to the first element, or to the first byte of structs.
  Word memory(const Instruction& in) {
    const spv::StorageClass storage = storage_of(in.op);
    const Word element = module_.type(stored(in.type));
    if (in.op == Op::buffer) return module_.parameter(module_.pointer_type(storage, element));
    const Word array =
        module_.variable(storage, module_.array_type(element, stored_length(in)),
                         in.type == Type::none ? struct_alignment : ir::size_of(in.type));
    const Word zero = module_.constant(Type::u64, 0);
    return module_.pointer(spv::OpInBoundsPtrAccessChain, storage, stored(in.type),
                           {array, zero, zero});
  }

  // A pointer of this type to the element or field that a load, store or atomic operation names.
  Word place(const Instruction& in, Type type) {
    const Instruction& array = code_[in.operands[0]];
    const spv::StorageClass storage = storage_of(array.op);
    Word index = operand(in, 1);
    if (array.type == Type::none) {
      const Word stride = module_.constant(Type::u64, ir::element_bytes(array));
      index = module_.value(spv::OpIMul, Type::u64, {index, stride});
      index =
          module_.value(spv::OpIAdd, Type::u64, {index, module_.constant(Type::u64, in.immediate)});
    }
    const Word element = module_.pointer(spv::OpInBoundsPtrAccessChain, storage, stored(array.type),
                                         {operand(in, 0), index});
    if (module_.type(stored(array.type)) == module_.type(stored(type))) return element;
    return module_.pointer(spv::OpBitcast, storage, stored(type), {element});
  }

  Word load(Word from, Type type) {
    const Word value = module_.value(spv::OpLoad, stored(type),
                                     {from, spv::MemoryAccessAlignedMask, ir::size_of(type)});
    return convert(module_, type, stored(type), value);
  }

  void store(Word to, Type type, Word value) {
    module_.statement(spv::OpStore, {to, convert(module_, stored(type), type, value),
                                     spv::MemoryAccessAlignedMask, ir::size_of(type)});
  }

  Word variable(Type type, Word initial) {
    const Word id =
        module_.variable(spv::StorageClassFunction, module_.type(stored(type)), ir::size_of(type));
    store(id, type, initial);
    return id;
  }

  Word geometry(spv::BuiltIn which, Word dimension) {
    return convert(module_, Type::u32, Type::u64, module_.built_in(which, dimension));
  }

  Word group_size(Word dimension) {
    const Word fixed = kernel_.group_size[dimension];
    return fixed != 0 ? module_.word(fixed) : geometry(spv::BuiltInWorkgroupSize, dimension);
  }

  // The IR's sub-groups are runs of consecutive items, whereas a device may choose any. So an
  // item that shuffles takes its position from its sub-group and lane.
  Word item_index(Word dimension) {
    if (!shuffles_) return geometry(spv::BuiltInLocalInvocationId, dimension);
    const auto apply = [&](spv::Op op, Word a, Word b) {
      return module_.value(op, Type::u32, {a, b});
    };
    const Word subgroup = module_.built_in(spv::BuiltInSubgroupId);
    Word position = apply(spv::OpIMul, subgroup, module_.word(width_));
    position =
        apply(spv::OpIAdd, position, module_.built_in(spv::BuiltInSubgroupLocalInvocationId));
    for (Word k = 0; k < dimension; ++k) position = apply(spv::OpUDiv, position, group_size(k));
    return apply(spv::OpUMod, position, group_size(dimension));
  }

  void jump_and_start(Word target, Word next) {
    module_.statement(spv::OpBranch, {target});
    module_.start_block(next);
  }

  // Kernels, unlike shaders, need not mark where control flow merges.
  void control(const Instruction& in) {
    const Word next = module_.new_id();
    if (in.op == Op::if_then || in.op == Op::loop) {
      blocks_.push_back({in.op == Op::loop ? next : 0, module_.new_id()});
    }
    const Block block = blocks_.back();
    if (in.op == Op::loop) {
      jump_and_start(next, next);
    } else if (in.op == Op::otherwise) {
      blocks_.back().after = next;
      jump_and_start(next, block.after);
    } else if (in.op == Op::end) {
      blocks_.pop_back();
      jump_and_start(block.again != 0 ? block.again : block.after, block.after);
    } else {
      module_.statement(spv::OpBranchConditional, {operand(in, 0), next, block.after});
      module_.start_block(next);
    }
  }

  void barrier() {
    const Word group = module_.word(spv::ScopeWorkgroup);
    const Word order = module_.word(spv::MemorySemanticsSequentiallyConsistentMask |
                                    spv::MemorySemanticsWorkgroupMemoryMask |
                                    spv::MemorySemanticsCrossWorkgroupMemoryMask);
    module_.statement(spv::OpControlBarrier, {group, group, order});
  }

  void print(const Instruction& in) {
    printer_.add_text(kernel_.strings[in.immediate]);
    if (in.op == Op::print) return printer_.end_line();
    printer_.add_value(type_of(in, 0), operand(in, 0));
  }

  // Gives 0 for a statement.
  Word translate(const Instruction& in) {
    Words operands(ir::operand_count(in.op));
    for (int k = 0; k < std::ssize(operands); ++k) operands[k] = operand(in, k);
    const auto dimension = static_cast<Word>(in.immediate);
    switch (in.op) {
      case Op::scalar: return scalar(in.type);
      case Op::buffer:
      case Op::shared:
      case Op::local: return memory(in);
      case Op::constant: return module_.constant(in.type, in.immediate);
      case Op::group_index: return geometry(spv::BuiltInWorkgroupId, dimension);
      case Op::group_count: return geometry(spv::BuiltInNumWorkgroups, dimension);
      case Op::item_index: return item_index(dimension);
      case Op::group_size: return group_size(dimension);
      case Op::variable: return variable(in.type, operands[0]);
      case Op::get: return load(operands[0], in.type);
      case Op::set: store(operands[0], type_of(in, 0), operands[1]); break;
      case Op::load: return load(place(in, in.type), in.type);
      case Op::store: store(place(in, type_of(in, 2)), type_of(in, 2), operands[2]); break;
      case Op::atomic_add:
      case Op::atomic_min:
      case Op::atomic_max:
      case Op::atomic_cas:
        return update_atomically(module_, in.op, in.type, place(in, bits_type(in.type)),
                                 operands[2], operands.back());
      case Op::if_then:
      case Op::otherwise:
      case Op::loop:
      case Op::exit_unless:
      case Op::end: control(in); break;
      case Op::barrier: barrier(); break;
      case Op::shuffle: return module_.value(spv::OpSubgroupShuffleINTEL, in.type, operands);
      case Op::print_part:
      case Op::print: print(in); break;
      case Op::cast: return convert(module_, in.type, type_of(in, 0), operands[0]);
      case Op::bit_cast: return reinterpret(module_, in.type, type_of(in, 0), operands[0]);
      case Op::select: return module_.value(spv::OpSelect, in.type, operands);
      case Op::negate:
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::divide:
      case Op::equal:
      case Op::not_equal:
      case Op::less:
      case Op::less_equal:
      case Op::bit_not:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::modulo:
      case Op::shift_left:
      case Op::shift_right: return compute(module_, in.op, type_of(in, 0), operands);
      case Op::popcount:
      case Op::countl_zero:
      case WEFT_IR_MATH_FUNCTIONS: return call_library(module_, in.op, in.type, operands);
    }
    return 0;
  }

  const ir::Kernel& kernel_;
  const std::vector<Instruction>& code_;
  Word width_;
  bool shuffles_;
  Module module_;
  Printer printer_{module_};
  Words ids_;  ///< Of each instruction so far.
  std::vector<Block> blocks_;
};

}  // namespace
}  // namespace spirv

std::vector<std::uint32_t> emit_spirv(const ir::Kernel& kernel, std::uint32_t subgroup_width) {
  return spirv::Translator(kernel, subgroup_width).run();
}

}  // namespace weft::sdk
