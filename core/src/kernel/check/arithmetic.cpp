#include "kernel/check/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "ir/bits.hpp"

namespace weft::detail::check {
namespace {

using ir::Op;
using ir::Type;

template <class T>
[[noreturn]] void refuse_overflow(Lane lane, T x, const char* symbol, T y) {
  throw Fault{
      lane, fmt::format(
                "computes {}{}{}, which overflows {}: use a wider type, or an unsigned one to wrap",
                x, symbol, y, ir::name_of(ir::type_of<T>()))};
}

template <class T>
void require_divisor(Lane lane, T x, const char* symbol, T y) {
  if (y == 0) throw Fault{lane, fmt::format("divides the integer {} by zero", x)};
  if constexpr (std::is_signed_v<T>) {
    if (y == -1 && x == std::numeric_limits<T>::min()) refuse_overflow(lane, x, symbol, y);
  }
}

template <class T>
void require_shift(Lane lane, T distance) {
  if (static_cast<BitsOf<T>>(distance) < 8 * sizeof(T)) return;
  throw Fault{lane, fmt::format("shifts a value of type {} by {} bits, which is outside 0..{}",
                                ir::name_of(ir::type_of<T>()), distance, 8 * sizeof(T) - 1)};
}

template <class T>
void compute_integers(const Operation& operation) {
  using Bits = BitsOf<T>;
  const auto apply = [&](auto rule) {
    operation.for_lanes([&](const Cell& a, const Cell& b, Lane lane) {
      return cell_of(static_cast<T>(rule(number_in<T>(a), number_in<T>(b), lane)),
                     a.slack + b.slack);
    });
  };
  const auto apply_checked = [&](const char* symbol, auto overflows) {
    apply([&](T x, T y, Lane lane) {
      T result = 0;
      if (overflows(x, y, &result) && std::is_signed_v<T>) refuse_overflow(lane, x, symbol, y);
      return result;
    });
  };
  switch (operation.op) {
    case Op::negate:
      return apply([](T x, T, Lane lane) {
        T result = 0;
        if (__builtin_sub_overflow(0, x, &result) && std::is_signed_v<T>) {
          refuse_overflow<T>(lane, 0, " - ", x);
        }
        return result;
      });
    case Op::add:
      return apply_checked(" + ", [](T x, T y, T* to) { return __builtin_add_overflow(x, y, to); });
    case Op::subtract:
      return apply_checked(" - ", [](T x, T y, T* to) { return __builtin_sub_overflow(x, y, to); });
    case Op::multiply:
      return apply_checked(" * ", [](T x, T y, T* to) { return __builtin_mul_overflow(x, y, to); });
    case Op::divide:
      return apply([](T x, T y, Lane lane) { return require_divisor(lane, x, " / ", y), x / y; });
    case Op::modulo:
      return apply([](T x, T y, Lane lane) { return require_divisor(lane, x, " % ", y), x % y; });
    case Op::shift_left:
      return apply([](T x, T y, Lane lane) { return require_shift(lane, y), Bits(x) << y; });
    case Op::shift_right:
      return apply([](T x, T y, Lane lane) { return require_shift(lane, y), x >> y; });
    case Op::bit_not: return apply([](T x, T, Lane) { return ~x; });
    case Op::bit_and: return apply([](T x, T y, Lane) { return x & y; });
    case Op::bit_or: return apply([](T x, T y, Lane) { return x | y; });
    case Op::bit_xor: return apply([](T x, T y, Lane) { return x ^ y; });
    case Op::popcount: return apply([](T x, T, Lane) { return std::popcount(Bits(x)); });
    case Op::countl_zero: return apply([](T x, T, Lane) { return std::countl_zero(Bits(x)); });
    default: ir::refuse_operation(operation.op, "the checker's integer arithmetic");
  }
}

// A result that needed no rounding is the same in every run, unless the operands may be regrouped.
template <class T>
void compute_floats(const Operation& operation) {
  const double reordering = operation.reordering;
  const auto apply = [&](auto rule) {
    operation.for_lanes([&](const Cell& a, const Cell& b, Lane) {
      const bool settled = a.slack + b.slack == 0 && reordering == 1;
      return rule(number_in<T>(a), a.slack, number_in<T>(b), b.slack, settled);
    });
  };
  const auto sum = [&](T x, double dx, T y, double dy, bool settled) {
    const T result = x + y;
    if (settled && result - x == y && result - y == x) return cell_of(result, 0);
    return cell_of(result, dx + dy + reordering * rounding<T>(std::fabs(x) + std::fabs(y)));
  };
  switch (operation.op) {
    case Op::negate: return apply([](T x, double dx, T, double, bool) { return cell_of(-x, dx); });
    case Op::add: return apply(sum);
    case Op::subtract:
      return apply([&](T x, double dx, T y, double dy, bool settled) {
        return sum(x, dx, -y, dy, settled);
      });
    case Op::multiply:
      return apply([&](T x, double dx, T y, double dy, bool settled) {
        const T result = x * y;
        if (settled && std::fma(x, y, -result) == 0) return cell_of(result, 0);
        const double carried = std::fabs(x) * dy + std::fabs(y) * dx + dx * dy;
        return cell_of(result, carried + reordering * rounding<T>(result));
      });
    case Op::divide:
      return apply([&](T x, double dx, T y, double dy, bool settled) {
        const T result = x / y;
        if (settled && std::fma(result, y, -x) == 0) return cell_of(result, 0);
        if (dy >= std::fabs(y)) return cell_of(result, unknown);
        const double carried = (dx + std::fabs(result) * dy) / (std::fabs(y) - dy);
        return cell_of(result, carried + reordering * rounding<T>(result));
      });
    default: ir::refuse_operation(operation.op, "the checker's floating-point arithmetic");
  }
}

template <class T>
void compare(const Operation& operation) {
  // A value compared with itself, as by isnan, is equal wherever it lies.
  const bool itself = operation.operands[0] == operation.operands[1];
  const auto apply = [&](auto rule) {
    operation.for_lanes([&](const Cell& a, const Cell& b, Lane) {
      const T x = number_in<T>(a);
      const T y = number_in<T>(b);
      const double slack = a.slack + b.slack;
      const bool decided = slack == 0 || (itself && slack < unknown) ||
                           std::fabs(static_cast<double>(x) - static_cast<double>(y)) > slack;
      return Cell{rule(x, y), decided ? 0 : unknown};
    });
  };
  switch (operation.op) {
    case Op::equal: return apply(std::equal_to());
    case Op::not_equal: return apply(std::not_equal_to());
    case Op::less: return apply(std::less());
    case Op::less_equal: return apply(std::less_equal());
    default: ir::refuse_operation(operation.op, "the checker's comparison");
  }
}

void compute_booleans(const Operation& operation) {
  const Op op = operation.op;
  operation.for_lanes([&](const Cell& a, const Cell& b, Lane) {
    if (op == Op::bit_not) return Cell{a.bits ^ 1, a.slack};
    if (op == Op::bit_xor) return Cell{a.bits ^ b.bits, a.slack + b.slack};
    if (op != Op::bit_and && op != Op::bit_or) ir::refuse_operation(op, "the checker's logic");
    const std::uint64_t deciding = op == Op::bit_or ? 1 : 0;
    if (a.bits == deciding && a.slack == 0) return a;
    if (b.bits == deciding && b.slack == 0) return b;
    return Cell{op == Op::bit_or ? a.bits | b.bits : a.bits & b.bits, a.slack + b.slack};
  });
}

void choose(const Operation& operation) {
  const Type type = operation.type;
  operation.for_lanes([&](const Cell& condition, const Cell& a, Lane lane) {
    const Cell& b = operation.operands[2][lane];
    Cell chosen = condition.bits != 0 ? a : b;
    if (condition.slack == 0) return chosen;
    double gap = a.bits == b.bits ? 0 : unknown;
    if (gap != 0 && ir::is_float(type)) {
      // Never 0, since the two may be zeros of different signs.
      gap = std::fabs(real_in(a, type) - real_in(b, type)) + std::numeric_limits<double>::min();
    }
    chosen.slack = gap < unknown ? gap + std::max(a.slack, b.slack) : unknown;
    return chosen;
  });
}

std::uint64_t cut_to(Type type, std::uint64_t bits) {
  return bits & (~std::uint64_t{0} >> (64 - 8 * ir::size_of(type)));
}

Cell cast_integer(const Cell& a, Type from, Type to) {
  const bool is_signed = ir::is_signed(from);
  const std::int64_t extended = sign_extend(a.bits, ir::size_of(from));
  if (to == Type::f32) return cell_of(is_signed ? float(extended) : float(a.bits), a.slack);
  if (to == Type::f64) return cell_of(is_signed ? double(extended) : double(a.bits), a.slack);
  if (to == Type::boolean) return {a.bits != 0, a.slack};
  return {cut_to(to, is_signed ? static_cast<std::uint64_t>(extended) : a.bits), a.slack};
}

Cell cast_float(const Cell& a, Type from, Type to, Lane lane) {
  const double x = real_in(a, from);
  if (to == Type::f64) return cell_of(x, a.slack);
  if (to == Type::f32) {
    const auto narrow = static_cast<float>(x);
    return cell_of(narrow, a.slack == 0 ? 0 : a.slack + rounding<float>(narrow));
  }
  if (to == Type::boolean) return {x != 0, a.slack == 0 || std::fabs(x) > a.slack ? 0 : unknown};

  const double whole = std::trunc(x);
  const bool is_signed = ir::is_signed(to);
  const double limit = std::ldexp(is_signed ? 0.5 : 1.0, static_cast<int>(8 * ir::size_of(to)));
  if (std::isnan(x) || whole >= limit || whole < (is_signed ? -limit : 0)) {
    throw Fault{lane, "converts " + text_of(a, from) + " to " + ir::name_of(to) +
                          ", which cannot hold it: clamp it first"};
  }
  const std::uint64_t bits = is_signed ? static_cast<std::uint64_t>(std::int64_t(whole))
                                       : static_cast<std::uint64_t>(whole);
  return {cut_to(to, bits), std::trunc(x - a.slack) == std::trunc(x + a.slack) ? 0 : unknown};
}

}  // namespace

void compute(const Operation& operation) {
  const Op op = operation.op;
  const Type from = operation.operand_type;
  if (op == Op::select) return choose(operation);
  if (ir::is_math(op)) return compute_maths(operation);
  if (op == Op::cast) {
    return operation.for_lanes([&](const Cell& a, const Cell&, Lane lane) {
      return ir::is_float(from) ? cast_float(a, from, operation.type, lane)
                                : cast_integer(a, from, operation.type);
    });
  }
  if (op == Op::bit_cast) {
    return operation.for_lanes(
        [](const Cell& a, const Cell&, Lane) { return Cell{a.bits, a.slack == 0 ? 0 : unknown}; });
  }
  if (from == Type::boolean) return compute_booleans(operation);
  with_type(from, [&]<class T>(T) {
    if (ir::is_comparison(op)) return compare<T>(operation);
    if constexpr (std::is_integral_v<T>) {
      compute_integers<T>(operation);
    } else {
      compute_floats<T>(operation);
    }
  });
}

}  // namespace weft::detail::check
