#include "operations.hpp"

#include <spirv/unified1/OpenCL.std.h>

namespace weft::sdk::spirv {
namespace {

using ir::Op;
using ir::Type;

spv::Op instruction_of(Op op, Type type) {
  const auto by_sign = [&](spv::Op on_signed, spv::Op on_unsigned) {
    return ir::is_signed(type) ? on_signed : on_unsigned;
  };
  const bool real = ir::is_float(type);
  const bool logical = type == Type::boolean;
  switch (op) {
    case Op::atomic_add: return spv::OpAtomicIAdd;
    case Op::atomic_min: return by_sign(spv::OpAtomicSMin, spv::OpAtomicUMin);
    case Op::atomic_max: return by_sign(spv::OpAtomicSMax, spv::OpAtomicUMax);
    case Op::negate: return real ? spv::OpFNegate : spv::OpSNegate;
    case Op::add: return real ? spv::OpFAdd : spv::OpIAdd;
    case Op::subtract: return real ? spv::OpFSub : spv::OpISub;
    case Op::multiply: return real ? spv::OpFMul : spv::OpIMul;
    case Op::divide: return real ? spv::OpFDiv : by_sign(spv::OpSDiv, spv::OpUDiv);
    case Op::equal: return real ? spv::OpFOrdEqual : spv::OpIEqual;
    case Op::not_equal: return real ? spv::OpFUnordNotEqual : spv::OpINotEqual;
    case Op::less: return real ? spv::OpFOrdLessThan : by_sign(spv::OpSLessThan, spv::OpULessThan);
    case Op::less_equal:
      return real ? spv::OpFOrdLessThanEqual
                  : by_sign(spv::OpSLessThanEqual, spv::OpULessThanEqual);
    case Op::bit_not: return spv::OpNot;
    case Op::bit_and: return logical ? spv::OpLogicalAnd : spv::OpBitwiseAnd;
    case Op::bit_or: return logical ? spv::OpLogicalOr : spv::OpBitwiseOr;
    case Op::bit_xor: return logical ? spv::OpLogicalNotEqual : spv::OpBitwiseXor;
    // OpSMod would take the sign of the divisor.
    case Op::modulo: return by_sign(spv::OpSRem, spv::OpUMod);
    case Op::shift_left: return spv::OpShiftLeftLogical;
    case Op::shift_right: return by_sign(spv::OpShiftRightArithmetic, spv::OpShiftRightLogical);
    default: ir::refuse_operation(op, "the SPIR-V emitter's arithmetic");
  }
}

OpenCLLIB::Entrypoints function_of(Op op) {
  using namespace OpenCLLIB;
  constexpr Entrypoints from_popcount[] = {
      Popcount, Clz,       Fabs,  Sqrt,  Cbrt,  Exp,      Exp2,      Expm1, Log,
      Log2,     Log10,     Log1p, Sin,   Cos,   Tan,      Asin,      Acos,  Atan,
      Sinh,     Cosh,      Tanh,  Asinh, Acosh, Atanh,    Erf,       Erfc,  Tgamma,
      Lgamma,   Floor,     Ceil,  Trunc, Round, Rint,     Pow,       Atan2, Hypot,
      Fmod,     Remainder, Fmin,  Fmax,  Fdim,  Copysign, Nextafter, Fma,   Ldexp};
  constexpr int first = static_cast<int>(Op::popcount);
  static_assert(std::size(from_popcount) == ir::op_count - first,
                "an operation has no function here");
  return from_popcount[static_cast<int>(op) - first];
}

// Every environment has relaxed atomics with the scope of the device, also in shared memory.
Word atomic(Module& module, spv::Op op, Type type, Word place, const Words& values) {
  const Word relaxed = module.word(spv::MemorySemanticsMaskNone);
  Words operands{place, module.word(spv::ScopeDevice), relaxed};
  if (op == spv::OpAtomicCompareExchange) operands.push_back(relaxed);
  operands.insert(operands.end(), values.begin(), values.end());
  return module.value(op, bits_type(type), operands);
}

// Atomics on floats are an extension, whose minima treat NaN in their own way. The loop compares
// bits, so it also ends where the memory holds a NaN.
Word retry_until_swapped(Module& module, Op op, Type type, Word place, Word value) {
  const Type bits = bits_type(type);
  const Word first = atomic(module, spv::OpAtomicLoad, type, place, {});
  const Word before = module.current_block();
  const Word again = module.new_id();
  const Word attempt = module.new_id();
  const Word done = module.new_id();
  const Word latest = module.new_id();

  module.statement(spv::OpBranch, {again});
  module.start_block(again);
  const Word seen = module.value(spv::OpPhi, bits, {first, before, latest, attempt});
  const Word old = reinterpret(module, type, bits, seen);
  if (op == Op::atomic_add) {
    value = compute(module, Op::add, type, {old, value});
    module.statement(spv::OpBranch, {attempt});
  } else {
    const Words order = op == Op::atomic_min ? Words{value, old} : Words{old, value};
    module.statement(spv::OpBranchConditional,
                     {compute(module, Op::less, type, order), attempt, done});
  }

  module.start_block(attempt);
  const Word found = atomic(module, spv::OpAtomicCompareExchange, type, place,
                            {reinterpret(module, bits, type, value), seen});
  module.statement(spv::OpCopyObject, {module.type(bits), latest, found});
  module.statement(spv::OpBranchConditional,
                   {compute(module, Op::equal, bits, {found, seen}), done, again});
  module.start_block(done);
  return old;
}

}  // namespace

Word convert(Module& module, Type to, Type from, Word value) {
  if (module.type(to) == module.type(from)) return value;
  if (to == Type::boolean) {
    return compute(module, Op::not_equal, from, {value, module.constant(from, 0)});
  }
  if (from == Type::boolean) {
    const Type number = ir::is_float(to) ? Type::u32 : to;
    const Word bit = module.value(spv::OpSelect, number,
                                  {value, module.constant(number, 1), module.constant(number, 0)});
    return convert(module, to, number, bit);
  }
  spv::Op op = ir::is_signed(from) ? spv::OpSConvert : spv::OpUConvert;
  if (ir::is_float(from)) {
    op = ir::is_float(to)    ? spv::OpFConvert
         : ir::is_signed(to) ? spv::OpConvertFToS
                             : spv::OpConvertFToU;
  } else if (ir::is_float(to)) {
    op = ir::is_signed(from) ? spv::OpConvertSToF : spv::OpConvertUToF;
  }
  return module.value(op, to, {value});
}

Word reinterpret(Module& module, Type to, Type from, Word value) {
  return module.type(to) == module.type(from) ? value : module.value(spv::OpBitcast, to, {value});
}

Word compute(Module& module, Op op, Type type, const Words& operands) {
  // Intel's GPU compiler 1.0.12504 ends the process at an OpLogicalNot.
  if (op == Op::bit_not && type == Type::boolean) {
    return compute(module, Op::bit_xor, type, {operands[0], module.constant(type, 1)});
  }
  return module.value(instruction_of(op, type), ir::is_comparison(op) ? Type::boolean : type,
                      operands);
}

Word call_library(Module& module, Op op, Type type, const Words& operands) {
  return module.call(function_of(op), type, operands);
}

Word update_atomically(Module& module, Op op, Type type, Word place, Word value, Word desired) {
  const Type bits = bits_type(type);
  if (bits == Type::u64) module.require(spv::CapabilityInt64Atomics);
  if (op == Op::atomic_cas) {
    const Word old =
        atomic(module, spv::OpAtomicCompareExchange, type, place,
               {reinterpret(module, bits, type, desired), reinterpret(module, bits, type, value)});
    return reinterpret(module, type, bits, old);
  }
  if (ir::is_float(type)) return retry_until_swapped(module, op, type, place, value);
  return atomic(module, instruction_of(op, type), type, place, {value});
}

}  // namespace weft::sdk::spirv
