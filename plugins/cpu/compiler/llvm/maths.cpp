#include <llvm/Analysis/VectorUtils.h>

#include "backend/vector_bits.hpp"
#include "compiler/llvm/arithmetic.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;

Value* as_instruction(Builder& b, Op op, llvm::ArrayRef<Value*> x) {
  const auto intrinsic = [&](llvm::Intrinsic::ID id) {
    return b.CreateIntrinsic(id, {x[0]->getType()}, x);
  };
  switch (op) {
    case Op::fabs: return intrinsic(llvm::Intrinsic::fabs);
    case Op::sqrt: return intrinsic(llvm::Intrinsic::sqrt);
    case Op::floor: return intrinsic(llvm::Intrinsic::floor);
    case Op::ceil: return intrinsic(llvm::Intrinsic::ceil);
    case Op::trunc: return intrinsic(llvm::Intrinsic::trunc);
    case Op::round: return intrinsic(llvm::Intrinsic::round);
    case Op::rint: return intrinsic(llvm::Intrinsic::rint);
    case Op::fmin: return intrinsic(llvm::Intrinsic::minnum);
    case Op::fmax: return intrinsic(llvm::Intrinsic::maxnum);
    case Op::copysign: return intrinsic(llvm::Intrinsic::copysign);
    case Op::fma: return intrinsic(llvm::Intrinsic::fma);
    case Op::fdim:
      return b.CreateSelect(b.CreateFCmpOLE(x[0], x[1]),
                            llvm::Constant::getNullValue(x[0]->getType()),
                            b.CreateFSub(x[0], x[1]));
    default: ir::refuse_operation(op, "the CPU compiler's maths");
  }
}

Value* by_c_library(Builder& b, Op op, llvm::ArrayRef<Value*> x) {
  llvm::Type* type = x[0]->getType();
  const std::string name = std::string(ir::name_of(op)) + (type->isFloatTy() ? "f" : "");
  if (op != Op::lgamma) return b.call(name, type, x, true);
  // Plain lgamma writes the sign to a global.
  return b.call(name + "_r", type, {x[0], b.new_slot(b.getInt32Ty())}, false);
}

Value* for_each_lane(Builder& b, Op op, llvm::ArrayRef<Value*> x, Value* mask) {
  return b.for_active_lanes(mask, x[0]->getType()->getScalarType(), [&](Value* lane) {
    Values own;
    for (Value* operand : x) own.push_back(b.CreateExtractElement(operand, lane));
    return by_c_library(b, op, own);
  });
}

// The most exact of SLEEF's functions for that width, such as Sleef_expd8_u10avx512f.
std::string sleef_name(Op op, int element_bits, int vector_bits) {
#ifdef __aarch64__
  const char* instructions = "advsimd";
#else
  const char* instructions = vector_bits == 512   ? "avx512f"
                             : vector_bits == 256 ? "avx2"
                                                  : "avx2128";
#endif
  return std::string("Sleef_") + ir::name_of(op) + (element_bits == 32 ? 'f' : 'd') +
         std::to_string(vector_bits / element_bits) +
         (op == Op::hypot  ? "_u05"
          : op == Op::erfc ? "_u15"
                           : "_u10") +
         instructions;
}

Value* by_sleef(Builder& b, Op op, llvm::ArrayRef<Value*> x) {
  const auto element_bits = static_cast<int>(x[0]->getType()->getScalarSizeInBits());
  const int vector_bits =
      std::clamp(element_bits * b.lanes, 128,
                 std::min(b.target.vector_bits, backend::processor_vector_bits()));
  const int width = vector_bits / element_bits;
  Values pieces;
  for (int first = 0; first < b.lanes; first += width) {
    Values part;
    for (Value* operand : x) part.push_back(b.slice(operand, first, width));
    pieces.push_back(
        b.call(sleef_name(op, element_bits, vector_bits), part[0]->getType(), part, true));
  }
  return b.slice(pieces.size() > 1 ? llvm::concatenateVectors(b, pieces) : pieces[0], 0, b.lanes);
}

// Beyond this size SLEEF overflows on the way to a result that is finite. 0 for no limit.
double sleef_limit(Op op, bool is_single) {
  if (op == Op::sinh || op == Op::cosh) return is_single ? 88 : 709;
  if (op == Op::asinh || op == Op::acosh) return is_single ? 1e19 : 1e154;
  if (op == Op::log1p) return is_single ? 1e38 : 1e307;
  return 0;
}

}  // namespace

Value* compute_maths(Builder& b, Op op, llvm::ArrayRef<Value*> operands) {
  const MathsForm form = maths_form(op);
  llvm::Type* type = operands[0]->getType();
  if (form == MathsForm::instruction) return as_instruction(b, op, operands);
  if (form == MathsForm::written_out)
    return (op == Op::exp ? compute_exp : compute_log)(b, operands[0]);
  if (!type->isVectorTy()) return by_c_library(b, op, operands);
  if (form == MathsForm::call_for_each_lane) return for_each_lane(b, op, operands, nullptr);

  Value* usual = by_sleef(b, op, operands);
  const double limit = sleef_limit(op, type->getScalarType()->isFloatTy());
  if (limit == 0) return usual;
  Value* is_beyond =
      b.CreateFCmpOGT(as_instruction(b, Op::fabs, operands), llvm::ConstantFP::get(type, limit));
  return b.CreateSelect(is_beyond, for_each_lane(b, op, operands, is_beyond), usual);
}

}  // namespace weft::cpu::spmd
