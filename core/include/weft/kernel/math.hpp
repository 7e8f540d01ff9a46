#pragma once

// The functions of <cmath>, <algorithm> and <bit> on real values. Each also takes plain numbers, so
// that one helper function can serve both a kernel and the host.

#include <bit>
#include <cmath>
#include <cstdint>

#include "weft/kernel/control.hpp"
#include "weft/kernel/host_math.hpp"

namespace weft {
namespace detail {

/// As in <cmath>: float where all operands are floats, and otherwise double.
template <class... X>
using Floating = std::conditional_t<(std::is_same_v<TypeOf<X>, float> && ...), float, double>;

template <ir::Op op, class Result, class T, class Compute, class... X>
constexpr auto function(Compute native, const X&... x) {
  if constexpr (Reals<X...>) {
    return operate<op, Result, T>(native, x...);
  } else {
    return static_cast<Result>(native(static_cast<T>(x)...));
  }
}

}  // namespace detail

#define WEFT_MATH(name, arity)                                                      \
  template <detail::Real... X>                                                      \
    requires(sizeof...(X) == (arity))                                               \
  constexpr auto name(X... x) {                                                     \
    using T = detail::Floating<X...>;                                               \
    return detail::function<ir::Op::name, T, T>(WEFT_DETAIL_HOST_MATH(name), x...); \
  }
WEFT_MATH(fabs, 1)
WEFT_MATH(sqrt, 1)
WEFT_MATH(cbrt, 1)
WEFT_MATH(exp, 1)
WEFT_MATH(exp2, 1)
WEFT_MATH(expm1, 1)
WEFT_MATH(log, 1)
WEFT_MATH(log2, 1)
WEFT_MATH(log10, 1)
WEFT_MATH(log1p, 1)
WEFT_MATH(sin, 1)
WEFT_MATH(cos, 1)
WEFT_MATH(tan, 1)
WEFT_MATH(asin, 1)
WEFT_MATH(acos, 1)
WEFT_MATH(atan, 1)
WEFT_MATH(sinh, 1)
WEFT_MATH(cosh, 1)
WEFT_MATH(tanh, 1)
WEFT_MATH(asinh, 1)
WEFT_MATH(acosh, 1)
WEFT_MATH(atanh, 1)
WEFT_MATH(erf, 1)
WEFT_MATH(erfc, 1)
WEFT_MATH(tgamma, 1)
WEFT_MATH(lgamma, 1)
WEFT_MATH(floor, 1)
WEFT_MATH(ceil, 1)
WEFT_MATH(trunc, 1)
WEFT_MATH(round, 1)
WEFT_MATH(rint, 1)
WEFT_MATH(pow, 2)
WEFT_MATH(atan2, 2)
WEFT_MATH(hypot, 2)
WEFT_MATH(fmod, 2)
WEFT_MATH(remainder, 2)
WEFT_MATH(fmin, 2)
WEFT_MATH(fmax, 2)
WEFT_MATH(fdim, 2)
WEFT_MATH(copysign, 2)
WEFT_MATH(nextafter, 2)
WEFT_MATH(fma, 3)
#undef WEFT_MATH

/// The sine and the cosine: `const auto [s, c] = weft::sincos(angle)`.
template <detail::Real X>
constexpr auto sincos(X x) {
  return std::pair{weft::sin(x), weft::cos(x)};
}

template <detail::Real X>
constexpr auto rsqrt(X x) {
  return 1 / weft::sqrt(x);
}

template <detail::Real X, detail::Integer E>
constexpr auto ldexp(X x, E exponent) {
  using T = detail::Floating<X>;
  using Mode = detail::ModeOf<X, E>;
  if constexpr (std::is_void_v<Mode>) {
    return std::ldexp(static_cast<T>(x), static_cast<int>(exponent));
  } else {
    [[maybe_unused]] const auto a = detail::raw_as<T, Mode>(x);
    [[maybe_unused]] const auto b = detail::raw_as<int, Mode>(exponent);
    if constexpr (detail::is_native<Mode>) {
      return Value<T, Mode>(std::ldexp(a, b));
    } else if constexpr (detail::is_traced<Mode>) {
      return Value<T, Mode>(detail::FromRaw{},
                            detail::trace::emit(ir::Op::ldexp, ir::type_of<T>(), {a, b}));
    } else {
      return Value<T, Mode>();
    }
  }
}

/// Between 32-bit or between 64-bit numbers.
template <detail::Scalar T, detail::Real X>
constexpr auto bit_cast(X x) {
  static_assert(sizeof(T) == sizeof(detail::TypeOf<X>) && sizeof(T) >= 4,
                "Weft: bit_cast takes two 32-bit or two 64-bit types");
  return detail::function<ir::Op::bit_cast, T, detail::TypeOf<X>>(
      [](auto v) { return std::bit_cast<T>(v); }, x);
}

namespace detail {
template <ir::Op op, class X, class Compute>
constexpr auto count_bits(const X& x, Compute native) {
  static_assert(sizeof(TypeOf<X>) >= 4, "Weft: bits are counted in 32- and 64-bit integers");
  using T = std::make_unsigned_t<TypeOf<X>>;
  return weft::cast<int>(function<op, T, T>(native, x));
}
}  // namespace detail

template <detail::Integer X>
constexpr auto popcount(X x) {
  return detail::count_bits<ir::Op::popcount>(x, [](auto v) { return std::popcount(v); });
}

template <detail::Integer X>
constexpr auto countl_zero(X x) {
  return detail::count_bits<ir::Op::countl_zero>(x, [](auto v) { return std::countl_zero(v); });
}

template <detail::Integer X>
constexpr auto countr_zero(X x) {
  using T = std::make_unsigned_t<detail::TypeOf<X>>;
  const auto bits = weft::cast<T>(x);
  return weft::popcount(weft::cast<T>(~bits & (bits - 1U)));
}

/// As std::min and std::max, after C++'s conversions: a tie or a NaN gives `a`.
template <detail::Real A, detail::Real B>
constexpr auto min(A a, B b) {
  return weft::select(b < a, b, a);
}

template <detail::Real A, detail::Real B>
constexpr auto max(A a, B b) {
  return weft::select(a < b, b, a);
}

// After `using namespace std`, values of one type would otherwise go to the standard's templates.
template <detail::Reals A>
constexpr auto min(const A& a, const A& b) {
  return weft::select(b < a, b, a);
}

template <detail::Reals A>
constexpr auto max(const A& a, const A& b) {
  return weft::select(a < b, b, a);
}

template <detail::Real X, detail::Real Low, detail::Real High>
constexpr auto clamp(X x, Low low, High high) {
  return weft::min(weft::max(x, low), high);
}

template <detail::Reals A>
constexpr auto clamp(const A& x, const A& low, const A& high) {
  return weft::min(weft::max(x, low), high);
}

template <detail::Real X>
constexpr auto abs(X x) {
  if constexpr (std::is_floating_point_v<X>) {
    return x < 0 ? -x : x + 0;  // std::fabs is not constexpr. Adding 0 clears the sign of -0.
  } else if constexpr (std::is_floating_point_v<detail::TypeOf<X>>) {
    return weft::fabs(x);
  } else if constexpr (std::is_unsigned_v<detail::TypeOf<X>>) {
    return +x;
  } else {
    return weft::select(x < 0, -x, +x);
  }
}

template <detail::Real X>
constexpr auto isnan(X x) {
  return x != x;  // NOLINT(misc-redundant-expression): true of a NaN alone.
}

template <detail::Real X>
constexpr auto isinf(X x) {
  return weft::fabs(x) == std::numeric_limits<detail::Floating<X>>::infinity();
}

template <detail::Real X>
constexpr auto isfinite(X x) {
  return weft::fabs(x) < std::numeric_limits<detail::Floating<X>>::infinity();
}

template <detail::Real X>
constexpr auto signbit(X x) {
  using T = detail::Floating<X>;
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  return weft::bit_cast<Bits>(weft::cast<T>(x)) < 0;
}

}  // namespace weft
