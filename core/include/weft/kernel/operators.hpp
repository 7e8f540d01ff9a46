#pragma once

// C++'s operators on real values, with C++'s conversions. `&&` and `||` are in logic.hpp.
//
// Here and throughout the language operands are taken by value: a reference to a constexpr variable
// of the enclosing function would need a capture.

#include <limits>
#include <utility>

#include "weft/kernel/value.hpp"

namespace weft {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and concepts.
#define WEFT_BINARY(symbol, op, Operands, Result, T)                                            \
  template <class A, class B>                                                                   \
    requires detail::Operands<A, B>                                                             \
  constexpr auto operator symbol(A a, B b) {                                                    \
    using Common = T;                                                                           \
    return detail::operate<ir::Op::op, Result, Common>(                                         \
        [](auto x, auto y) { return x symbol detail::right_operand<ir::Op::op>(x, y); }, a, b); \
  }

namespace detail {
// Two conditions stay a condition, where C++ would make an int of them.
template <class A, class B>
using Bitwise =
    std::conditional_t<std::is_same_v<TypeOf<A>, bool> && std::is_same_v<TypeOf<B>, bool>, bool,
                       Promoted<A, B>>;

/// `y`, or 1 where dividing by it would trap: both sides of a `select` are computed, also the one
/// that its condition guards. Core adds the same to the IR.
template <ir::Op op, class T>
constexpr T right_operand([[maybe_unused]] T x, T y) {
  if constexpr (std::is_integral_v<T> && (op == ir::Op::divide || op == ir::Op::modulo)) {
    const bool overflows = std::is_signed_v<T> && y == T(-1) && x == std::numeric_limits<T>::min();
    if (y == 0 || overflows) return 1;
  }
  return y;
}
}  // namespace detail

#define WEFT_ARITHMETIC detail::Promoted<A, B>
#define WEFT_BITWISE detail::Bitwise<A, B>
WEFT_BINARY(+, add, Reals, Common, WEFT_ARITHMETIC)
WEFT_BINARY(-, subtract, Reals, Common, WEFT_ARITHMETIC)
WEFT_BINARY(*, multiply, Reals, Common, WEFT_ARITHMETIC)
WEFT_BINARY(/, divide, Reals, Common, WEFT_ARITHMETIC)
WEFT_BINARY(%, modulo, Integers, Common, WEFT_ARITHMETIC)
WEFT_BINARY(&, bit_and, Integers, Common, WEFT_BITWISE)
WEFT_BINARY(|, bit_or, Integers, Common, WEFT_BITWISE)
WEFT_BINARY(^, bit_xor, Integers, Common, WEFT_BITWISE)
WEFT_BINARY(<<, shift_left, Integers, Common, detail::Promoted<A>)
WEFT_BINARY(>>, shift_right, Integers, Common, detail::Promoted<A>)
WEFT_BINARY(==, equal, Reals, bool, WEFT_ARITHMETIC)
WEFT_BINARY(!=, not_equal, Reals, bool, WEFT_ARITHMETIC)
WEFT_BINARY(<, less, Reals, bool, WEFT_ARITHMETIC)
WEFT_BINARY(<=, less_equal, Reals, bool, WEFT_ARITHMETIC)
#undef WEFT_BITWISE
#undef WEFT_ARITHMETIC
#undef WEFT_BINARY

template <class A, class B>
  requires detail::Reals<A, B>
constexpr auto operator>(A a, B b) {
  return b < a;
}

template <class A, class B>
  requires detail::Reals<A, B>
constexpr auto operator>=(A a, B b) {
  return b <= a;
}

template <detail::Reals A>
constexpr auto operator+(A a) {
  return Value<detail::Promoted<A>, detail::ModeOf<A>>(a);
}

template <detail::Reals A>
constexpr auto operator-(A a) {
  using T = detail::Promoted<A>;
  return detail::operate<ir::Op::negate, T, T>([](auto x) { return -x; }, a);
}

template <detail::Integers A>
constexpr auto operator~(A a) {
  using T = detail::Promoted<A>;
  return detail::operate<ir::Op::bit_not, T, T>([](auto x) { return ~x; }, a);
}

template <detail::Reals A>
constexpr auto operator!(A a) {
  return detail::operate<ir::Op::bit_not, bool, bool>([](auto x) { return !x; }, a);
}

// The left side keeps its value category: that is how an element tells a store from a mistake.
#define WEFT_COMPOUND(symbol)                               \
  template <class A, class B>                               \
    requires detail::AnyValue<std::remove_cvref_t<A>>       \
  constexpr decltype(auto) operator symbol##=(A&& a, B b) { \
    const auto result = a symbol b;                         \
    return std::forward<A>(a) = result;                     \
  }                                                         \
  template <detail::Scalar A, detail::AnyValue B>           \
  constexpr A& operator symbol##=(A & a, B) {               \
    WEFT_DETAIL_REFUSE(plain_variable, A);                  \
    return a;                                               \
  }
WEFT_COMPOUND(+)
WEFT_COMPOUND(-)
WEFT_COMPOUND(*)
WEFT_COMPOUND(/)
WEFT_COMPOUND(%)
WEFT_COMPOUND(&)
WEFT_COMPOUND(|)
WEFT_COMPOUND(^)
WEFT_COMPOUND(<<)
WEFT_COMPOUND(>>)
#undef WEFT_COMPOUND

#define WEFT_STEP(symbol)                                                     \
  template <class A>                                                          \
    requires detail::Reals<std::remove_cvref_t<A>>                            \
  constexpr decltype(auto) operator symbol##symbol(A&& a) {                   \
    return std::forward<A>(a) symbol## = 1;                                   \
  }                                                                           \
  template <class A>                                                          \
    requires detail::Reals<std::remove_cvref_t<A>>                            \
  constexpr auto operator symbol##symbol(A&& a, int) {                        \
    Value<detail::TypeOf<std::remove_cvref_t<A>>, detail::ModeOf<A>> old = a; \
    std::forward<A>(a) symbol## = 1;                                          \
    return old;                                                               \
  }
WEFT_STEP(+)
WEFT_STEP(-)
#undef WEFT_STEP
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace weft
