// The two commonest functions, written out. A call would save and restore every vector register,
// and would keep the vectors of a tile from overlapping. Both stay within 1.5 ulp.

#include <cmath>
#include <numbers>

#include "compiler/llvm/arithmetic.hpp"

namespace weft::cpu::spmd {
namespace {

// Floats of one type, as scalars or vectors, and their bits.
class Floats {
 public:
  Floats(Builder& b, llvm::Type* type)
      : b_(b), type_(type), is_single_(type->getScalarType()->isFloatTy()) {}

  // exp(x) = 2^n exp(r), with |r| <= ln(2) / 2.
  Value* exp(Value* x) {
    // Just beyond where the result overflows or vanishes. A NaN passes through.
    const double limit = (bias() + digits() + 3) * std::numbers::ln2;
    x = b_.CreateSelect(b_.CreateFCmpOLT(number(limit), x), number(limit), x);
    x = b_.CreateSelect(b_.CreateFCmpOLT(x, number(-limit)), number(-limit), x);
    // Adding this rounds to an integer, and leaves it in the low bits with twice the bias.
    Value* shifter = number(std::ldexp(1.5, digits()) + 2 * bias());
    Value* shifted = fma(x, number(std::numbers::log2e), shifter);
    Value* n = b_.CreateFSub(shifted, shifter);
    Value* r = fma(n, number(-ln2_low), fma(n, number(-ln2_high), x));

    std::vector<double> taylor{0.5};
    for (int k = 3; k <= (is_single_ ? 7 : 13); ++k) taylor.push_back(taylor.back() / k);
    Value* power = b_.CreateFAdd(fma(b_.CreateFMul(r, r), polynomial(r, taylor), r), number(1));

    // In two factors, since 2^n itself may be out of range.
    Value* exponents = bits_of(shifted);
    Value* half = b_.CreateLShr(exponents, 1);
    for (Value* exponent : {half, b_.CreateSub(exponents, half)}) {
      power = b_.CreateFMul(power, from_bits(b_.CreateShl(exponent, digits())));
    }
    return power;
  }

  // log(x) = n ln(2) + 2 atanh(f / (2 + f)), with x = 2^n (1 + f) and 1 + f from sqrt(1/2) up.
  Value* log(Value* x) {
    const int boost = digits() + 2;
    Value* is_subnormal = b_.CreateFCmpOLT(x, number(std::ldexp(1.0, 1 - bias())));
    Value* normal =
        b_.CreateSelect(is_subnormal, b_.CreateFMul(x, number(std::ldexp(1.0, boost))), x);
    Value* lowest = bits_of(number(std::numbers::sqrt2 / 2));
    Value* moved = b_.CreateAdd(bits_of(normal), b_.CreateSub(bits_of(number(1)), lowest));
    Value* fraction = b_.CreateAnd(moved, (std::uint64_t{1} << digits()) - 1);
    Value* f = b_.CreateFSub(from_bits(b_.CreateAdd(fraction, lowest)), number(1));
    // An integer in the low bits of 2^digits needs no conversion.
    const double unit = std::ldexp(1.0, digits());
    Value* n = b_.CreateFSub(
        from_bits(b_.CreateOr(b_.CreateLShr(moved, digits()), bits_of(number(unit)))),
        b_.CreateSelect(is_subnormal, number(unit + bias() + boost), number(unit + bias())));

    Value* s = b_.CreateFDiv(f, b_.CreateFAdd(f, number(2)));
    Value* squared = b_.CreateFMul(s, s);
    std::vector<double> series;
    for (int k = 1; k <= (is_single_ ? 4 : 10); ++k) series.push_back(-2.0 / (2 * k + 1));
    // 2 s = f - s f, which keeps the rounding of s out of the leading term.
    Value* rest =
        fma(s, fma(squared, polynomial(squared, series), f), b_.CreateFMul(n, number(-ln2_low)));
    Value* result = fma(n, number(ln2_high), b_.CreateFSub(f, rest));

    Value* infinity = llvm::ConstantFP::getInfinity(type_);
    result = b_.CreateSelect(b_.CreateFCmpOLT(x, infinity), result, x);
    Value* of_others = b_.CreateSelect(b_.CreateFCmpOEQ(x, number(0)), b_.CreateFNeg(infinity),
                                       llvm::ConstantFP::getNaN(type_));
    return b_.CreateSelect(b_.CreateFCmpOLE(x, number(0)), of_others, result);
  }

 private:
  // In two parts, of which the first has exact products with any exponent.
  static constexpr double ln2_high = 0x1.62e4p-1;
  static constexpr double ln2_low = 0x1.7f7d1cf79abcap-20;

  [[nodiscard]] int digits() const { return is_single_ ? 23 : 52; }
  [[nodiscard]] int bias() const { return is_single_ ? 127 : 1023; }

  Value* number(double value) { return llvm::ConstantFP::get(type_, value); }
  Value* fma(Value* x, Value* y, Value* z) { return compute_maths(b_, ir::Op::fma, {x, y, z}); }
  Value* from_bits(Value* bits) { return b_.CreateBitCast(bits, type_); }
  Value* bits_of(Value* x) {
    return b_.CreateBitCast(x, type_->getWithNewType(b_.getIntNTy(is_single_ ? 32 : 64)));
  }

  // Horner's rule on the even and the odd terms, side by side.
  Value* polynomial(Value* x, const std::vector<double>& coefficients) {
    Value* squared = b_.CreateFMul(x, x);
    Value* sums[2] = {};
    for (std::size_t k = coefficients.size(); k-- > 0;) {
      Value*& sum = sums[k % 2];
      sum = sum != nullptr ? fma(sum, squared, number(coefficients[k])) : number(coefficients[k]);
    }
    return fma(sums[1], x, sums[0]);
  }

  Builder& b_;
  llvm::Type* type_;
  bool is_single_;
};

}  // namespace

Value* compute_exp(Builder& b, Value* x) { return Floats(b, x->getType()).exp(x); }
Value* compute_log(Builder& b, Value* x) { return Floats(b, x->getType()).log(x); }

}  // namespace weft::cpu::spmd
