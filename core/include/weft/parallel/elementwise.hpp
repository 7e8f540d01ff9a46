#pragma once

// The language's operators and functions on arrays, views and expressions. Each means for every
// element what it means in a kernel, except that `&&` and `||` evaluate both sides, as `select`
// does. All three can guard an integer division, which never traps.

#include "weft/parallel/expression.hpp"

namespace weft {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names.
#define WEFT_UNARY(symbol, name)                                                   \
  namespace detail::elementwise {                                                  \
  struct name {                                                                    \
    constexpr auto operator()(const auto& a) const { return symbol a; }            \
  };                                                                               \
  }                                                                                \
  template <detail::Elements A>                                                    \
  auto operator symbol(A&& a) {                                                    \
    return detail::make_expression<detail::elementwise::name>(std::forward<A>(a)); \
  }
WEFT_UNARY(+, Promote)
WEFT_UNARY(-, Negate)
WEFT_UNARY(!, Not)
WEFT_UNARY(~, Complement)
#undef WEFT_UNARY

#define WEFT_BINARY(symbol, name)                                                        \
  namespace detail::elementwise {                                                        \
  struct name {                                                                          \
    constexpr auto operator()(const auto& a, const auto& b) const { return a symbol b; } \
  };                                                                                     \
  }                                                                                      \
  template <class A, class B>                                                            \
    requires detail::Elementwise<A, B>                                                   \
  auto operator symbol(A&& a, B&& b) {                                                   \
    return detail::make_expression<detail::elementwise::name>(std::forward<A>(a),        \
                                                              std::forward<B>(b));       \
  }
#define WEFT_ARITHMETIC(symbol, name)                                                             \
  WEFT_BINARY(symbol, name)                                                                       \
  template <class To>                                                                             \
    requires detail::Elements<To> && detail::WritableArray<To>                                    \
  void operator symbol##=(                                                                        \
      To&& to,                                                                                    \
      const detail::RightSide<detail::ElementOf<To>, detail::Compound<detail::elementwise::name>, \
                              decltype(std::declval<To&>().view())::rank>& x) {                   \
    x.write_to(to.view());                                                                        \
  }
WEFT_ARITHMETIC(+, Plus)
WEFT_ARITHMETIC(-, Minus)
WEFT_ARITHMETIC(*, Times)
WEFT_ARITHMETIC(/, Divide)
WEFT_ARITHMETIC(%, Modulo)
WEFT_ARITHMETIC(&, BitAnd)
WEFT_ARITHMETIC(|, BitOr)
WEFT_ARITHMETIC(^, BitXor)
WEFT_ARITHMETIC(<<, ShiftLeft)
WEFT_ARITHMETIC(>>, ShiftRight)
WEFT_BINARY(==, Equal)
WEFT_BINARY(!=, NotEqual)
WEFT_BINARY(<, Less)
WEFT_BINARY(<=, LessEqual)
WEFT_BINARY(>, Greater)
WEFT_BINARY(>=, GreaterEqual)
WEFT_BINARY(&&, And)
WEFT_BINARY(||, Or)
#undef WEFT_ARITHMETIC
#undef WEFT_BINARY

namespace detail {
/// Of one operand, these give a number: see reduce_elements.hpp.
constexpr bool reduces(std::string_view name) { return name == "min" || name == "max"; }
}  // namespace detail

#define WEFT_FUNCTION(name)                                                                  \
  namespace detail::elementwise {                                                            \
  struct Call_##name {                                                                       \
    constexpr auto operator()(const auto&... x) const { return weft::name(x...); }           \
  };                                                                                         \
  }                                                                                          \
  template <class... X>                                                                      \
    requires(detail::Elementwise<X...> && (sizeof...(X) > 1 || !detail::reduces(#name)))     \
  auto name(X&&... x) {                                                                      \
    return detail::make_expression<detail::elementwise::Call_##name>(std::forward<X>(x)...); \
  }
// clang-format off
WEFT_DETAIL_EACH(WEFT_FUNCTION, abs, fabs, sqrt, cbrt, exp, exp2, expm1, log, log2, log10)
WEFT_DETAIL_EACH(WEFT_FUNCTION, log1p, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh)
WEFT_DETAIL_EACH(WEFT_FUNCTION, asinh, acosh, atanh, erf, erfc, tgamma, lgamma, floor, ceil, trunc)
WEFT_DETAIL_EACH(WEFT_FUNCTION, round, rint, pow, atan2, hypot, fmod, remainder, fmin, fmax, fdim)
WEFT_DETAIL_EACH(WEFT_FUNCTION, copysign, nextafter, fma, ldexp, min, max, clamp, isnan, isinf, isfinite)
WEFT_DETAIL_EACH(WEFT_FUNCTION, signbit, real, imag, conj, rsqrt, arg, polar, make_complex)
// clang-format on
#undef WEFT_FUNCTION
// NOLINTEND(bugprone-macro-parentheses)

namespace detail::elementwise {

struct Select {
  constexpr auto operator()(const auto&... x) const { return weft::select(x...); }
};

template <class T>
struct Cast {
  constexpr auto operator()(const auto& x) const { return weft::cast<T>(x); }
};

}  // namespace detail::elementwise

/// Both sides are evaluated for every element.
template <detail::Elements C, class A, class B>
  requires detail::Elementwise<C, A, B>
auto select(C&& condition, A&& a, B&& b) {
  return detail::make_expression<detail::elementwise::Select>(
      std::forward<C>(condition), std::forward<A>(a), std::forward<B>(b));
}

template <class T, detail::Elements X>
auto cast(X&& x) {
  return detail::make_expression<detail::elementwise::Cast<T>>(std::forward<X>(x));
}

}  // namespace weft
