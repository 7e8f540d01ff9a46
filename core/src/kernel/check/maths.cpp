#include "kernel/check/arithmetic.hpp"
#include "weft/kernel/math.hpp"

namespace weft::detail::check {
namespace {

using ir::Op;

// A compiler folds constants with its own maths library, and vector code may use a third.
constexpr double library_ulps = 16;

template <class T>
T evaluate(Op op, const std::array<T, 3>& x, int exponent) {
  // clang-format off
#define WEFT_ONE(name) case Op::name: return WEFT_DETAIL_HOST_MATH(name)(x[0]);
#define WEFT_TWO(name) case Op::name: return WEFT_DETAIL_HOST_MATH(name)(x[0], x[1]);
  switch (op) {
    WEFT_ONE(fabs) WEFT_ONE(sqrt) WEFT_ONE(cbrt) WEFT_ONE(exp) WEFT_ONE(exp2) WEFT_ONE(expm1)
    WEFT_ONE(log) WEFT_ONE(log2) WEFT_ONE(log10) WEFT_ONE(log1p) WEFT_ONE(sin) WEFT_ONE(cos)
    WEFT_ONE(tan) WEFT_ONE(asin) WEFT_ONE(acos) WEFT_ONE(atan) WEFT_ONE(sinh) WEFT_ONE(cosh)
    WEFT_ONE(tanh) WEFT_ONE(asinh) WEFT_ONE(acosh) WEFT_ONE(atanh) WEFT_ONE(erf) WEFT_ONE(erfc)
    WEFT_ONE(floor) WEFT_ONE(ceil) WEFT_ONE(trunc) WEFT_ONE(round) WEFT_ONE(rint)
    WEFT_TWO(pow) WEFT_TWO(atan2) WEFT_TWO(hypot) WEFT_TWO(fmod) WEFT_TWO(remainder) WEFT_TWO(fmin)
    WEFT_TWO(fmax) WEFT_TWO(fdim) WEFT_TWO(copysign) WEFT_TWO(nextafter)
    WEFT_ONE(tgamma) WEFT_ONE(lgamma)
    case Op::fma: return WEFT_DETAIL_HOST_MATH(fma)(x[0], x[1], x[2]);
    case Op::ldexp: return std::ldexp(x[0], exponent);
    default: ir::refuse_operation(op, "the checker's maths");
  }
#undef WEFT_ONE
#undef WEFT_TWO
  // clang-format on
}

// How far the result moves with one operand, found by trying the ends of that operand's range.
// They tell nothing where a pole, a jump or a whole period may lie between them.
template <class T>
double spread(Op op, std::array<T, 3> x, int exponent, int k, double slack, T result) {
  const T middle = x[k];
  if (ir::has_flag(op, ir::OpInfo::is_periodic)) {
    const bool trigonometric = ir::operand_count(op) == 1;  // The others take the period.
    const double travel = k == 0 ? slack : slack * std::fabs(x[0] / x[1]);
    if (travel > (trigonometric ? 1 : std::fabs(x[1])) / 8) return unknown;
  }
  double widest = 0;
  for (const double end : {middle - slack, middle + slack}) {
    x[k] = std::nextafter(static_cast<T>(end), static_cast<T>(end < middle ? -unknown : unknown));
    const double moved = std::fabs(evaluate(op, x, exponent) - result);
    if (std::isnan(moved) || moved > std::fabs(result) / 4) return unknown;
    widest = std::max(widest, moved);
  }
  return 2 * widest;
}

template <class T>
void compute_maths_as(const Operation& operation) {
  const Op op = operation.op;
  const int reals = op == Op::ldexp ? 1 : ir::operand_count(op);
  const bool is_exact =
      ir::has_flag(op, ir::OpInfo::is_exact) && (op != Op::fma || operation.reordering == 1);
  operation.for_lanes([&](const Cell& /*first*/, const Cell& second, Lane lane) {
    std::array<T, 3> x{};
    for (int k = 0; k < reals; ++k) x[k] = number_in<T>(operation.operands[k][lane]);
    const int exponent = op == Op::ldexp ? number_in<std::int32_t>(second) : 0;
    const T result = evaluate(op, x, exponent);
    if (std::isnan(result) || (op == Op::ldexp && second.slack != 0)) {
      return cell_of(result, unknown);
    }
    if (op == Op::fabs) return cell_of(result, operation.operands[0][lane].slack);

    double slack = 0;
    for (int k = 0; k < reals; ++k) {
      const double given = operation.operands[k][lane].slack;
      if (given != 0) slack += given < unknown ? spread(op, x, exponent, k, given, result) : given;
    }
    // Of two zeros, fmin and fmax may give either.
    const bool any_zero = (op == Op::fmin || op == Op::fmax) && x[0] == 0 && x[1] == 0;
    if (slack != 0 || !is_exact || any_zero) {
      slack += (library_ulps + operation.reordering) * rounding<T>(result);
    }
    return cell_of(result, slack);
  });
}

}  // namespace

void compute_maths(const Operation& operation) {
  if (operation.type == ir::Type::f32) return compute_maths_as<float>(operation);
  compute_maths_as<double>(operation);
}

}  // namespace weft::detail::check
