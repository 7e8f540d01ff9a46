#include "compiler/llvm/arithmetic.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;

Value* convert(Builder& b, Value* x, ir::Type from, ir::Type to) {
  llvm::Type* type = x->getType()->getWithNewType(b.type_of(to));
  Value* zero = llvm::Constant::getNullValue(x->getType());
  if (to == ir::Type::boolean) return compare(b, Op::not_equal, from, x, zero);
  if (ir::is_float(from) && ir::is_float(to)) return b.CreateFPCast(x, type);
  if (ir::is_float(from)) {
    return b.CreateFreeze(ir::is_signed(to) ? b.CreateFPToSI(x, type) : b.CreateFPToUI(x, type));
  }
  if (ir::is_float(to))
    return ir::is_signed(from) ? b.CreateSIToFP(x, type) : b.CreateUIToFP(x, type);
  // The geometry is counted in 64 bits.
  const auto* narrowed = llvm::dyn_cast<llvm::TruncInst>(x);
  if (narrowed != nullptr && narrowed->hasNoSignedWrap() && narrowed->getSrcTy() == type) {
    return narrowed->getOperand(0);
  }
  return b.CreateIntCast(x, type, ir::is_signed(from));
}

// No processor divides vectors of integers, but a quotient of doubles is exact for 32 bits.
Value* quotient_by_doubles(Builder& b, Value* x, Value* y, ir::Type type) {
  Value* quotient =
      b.CreateFDiv(convert(b, x, type, ir::Type::f64), convert(b, y, type, ir::Type::f64));
  return convert(b, quotient, ir::Type::f64, type);
}

// Core has guarded the divisor, and the guard holds for inactive lanes too.
Value* divide_integers(Builder& b, Op op, ir::Type type, Value* x, Value* y) {
  const auto plainly = [&] {
    const bool is_signed = ir::is_signed(type);
    if (op == Op::divide) return is_signed ? b.CreateSDiv(x, y) : b.CreateUDiv(x, y);
    return is_signed ? b.CreateSRem(x, y) : b.CreateURem(x, y);
  };
  const auto from_quotient = [&](Value* quotient) {
    return op == Op::divide ? quotient : b.CreateSub(x, b.CreateMul(quotient, y));
  };
  if (!x->getType()->isVectorTy() || llvm::isa<llvm::Constant>(y)) return plainly();
  if (ir::size_of(type) == 4) return from_quotient(quotient_by_doubles(b, x, y, type));
  Value* result = b.new_slot(x->getType());
  Value* is_large = b.CreateIsNotNull(b.CreateLShr(b.CreateOr(x, y), 31));
  b.either(
      b.any(is_large), [&] { b.CreateStore(plainly(), result); },
      [&] {
        llvm::Type* narrow = b.vector_of(b.getInt32Ty());
        Value* quotient = quotient_by_doubles(b, b.CreateTrunc(x, narrow), b.CreateTrunc(y, narrow),
                                              ir::Type::i32);
        b.CreateStore(from_quotient(b.CreateZExt(quotient, x->getType())), result);
      });
  return b.read_slot(result);
}

// A product that only this sum uses is fused with it. LLVM is not left to decide that, since an
// item's result must not depend on the version of the code that it falls to.
Value* fused_sum(Builder& b, const Program& program, Region region, const ir::Instruction& sum,
                 llvm::function_ref<Value*(Id)> value_of) {
  for (const int side : {1, 0}) {
    const Id product = sum.operands[side];
    if (program[product].op != Op::multiply || program.uses[product] != 1 || !region.holds(product))
      continue;
    Value* x = value_of(program[product].operands[0]);
    Value* y = value_of(program[product].operands[1]);
    Value* other = value_of(sum.operands[1 - side]);
    if (sum.op == Op::subtract) (side == 1 ? x : other) = b.CreateFNeg(side == 1 ? x : other);
    return compute_maths(b, Op::fma, {x, y, other});
  }
  return nullptr;
}

Value* constant_of(Builder& b, const ir::Instruction& in) {
  llvm::Type* type = b.type_of(in.type);
  return b.CreateBitCast(b.getIntN(type->getScalarSizeInBits(), in.immediate), type);
}

}  // namespace

Value* compare(Builder& b, Op op, ir::Type type, Value* x, Value* y) {
  using enum llvm::CmpInst::Predicate;
  const auto by_type = [&](auto floats, auto with_sign, auto without) {
    return b.CreateCmp(ir::is_float(type)    ? floats
                       : ir::is_signed(type) ? with_sign
                                             : without,
                       x, y);
  };
  switch (op) {
    case Op::equal: return by_type(FCMP_OEQ, ICMP_EQ, ICMP_EQ);
    case Op::not_equal: return by_type(FCMP_UNE, ICMP_NE, ICMP_NE);
    case Op::less: return by_type(FCMP_OLT, ICMP_SLT, ICMP_ULT);
    case Op::less_equal: return by_type(FCMP_OLE, ICMP_SLE, ICMP_ULE);
    default: ir::refuse_operation(op, "the CPU compiler's comparison");
  }
}

Value* compute(Builder& b, const Program& program, Region region, Id id,
               llvm::function_ref<Value*(Id)> value_of) {
  const ir::Instruction& in = program[id];
  const bool is_float = ir::is_float(in.type);
  if (is_float && (in.op == Op::add || in.op == Op::subtract)) {
    if (Value* fused = fused_sum(b, program, region, in, value_of)) return fused;
  }
  Values x;
  for (const Id operand : operands_of(in)) x.push_back(value_of(operand));
  const ir::Type from = program[in.operands[0]].type;
  const auto distance = [&] { return b.CreateAnd(x[1], 8 * ir::size_of(in.type) - 1); };
  switch (in.op) {
    case Op::constant: return constant_of(b, in);
    case Op::cast: return convert(b, x[0], from, in.type);
    case Op::bit_cast:
      return b.CreateBitCast(x[0], x[0]->getType()->getWithNewType(b.type_of(in.type)));
    case Op::select: return b.CreateSelect(x[0], x[1], x[2]);
    case Op::negate: return is_float ? b.CreateFNeg(x[0]) : b.CreateNeg(x[0]);
    case Op::add: return is_float ? b.CreateFAdd(x[0], x[1]) : b.CreateAdd(x[0], x[1]);
    case Op::subtract: return is_float ? b.CreateFSub(x[0], x[1]) : b.CreateSub(x[0], x[1]);
    case Op::multiply: return is_float ? b.CreateFMul(x[0], x[1]) : b.CreateMul(x[0], x[1]);
    case Op::divide:
    case Op::modulo:
      return is_float ? b.CreateFDiv(x[0], x[1]) : divide_integers(b, in.op, in.type, x[0], x[1]);
    case Op::equal:
    case Op::not_equal:
    case Op::less:
    case Op::less_equal: return compare(b, in.op, from, x[0], x[1]);
    case Op::bit_not: return b.CreateNot(x[0]);
    case Op::bit_and: return b.CreateAnd(x[0], x[1]);
    case Op::bit_or: return b.CreateOr(x[0], x[1]);
    case Op::bit_xor: return b.CreateXor(x[0], x[1]);
    case Op::shift_left: return b.CreateShl(x[0], distance());
    case Op::shift_right:
      return ir::is_signed(in.type) ? b.CreateAShr(x[0], distance())
                                    : b.CreateLShr(x[0], distance());
    case Op::popcount: return b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, x[0]);
    case Op::countl_zero: return b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, x[0], b.getFalse());
    case WEFT_IR_MATH_FUNCTIONS: return compute_maths(b, in.op, x);
    default: ir::refuse_operation(in.op, "the CPU compiler's arithmetic");
  }
}

}  // namespace weft::cpu::spmd
