#pragma once

// The usual operators of reductions and scans. On structs they work member by member.

#include "weft/kernel/complex.hpp"

namespace weft {
namespace detail {

template <class Leaf>
struct Memberwise {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    if constexpr (Record<A>) {
      return zip_fields(a, b, *this);
    } else {
      return Leaf()(a, b);
    }
  }
};

struct Add {
  constexpr auto operator()(const auto& a, const auto& b) const { return a + b; }
};
struct Multiply {
  constexpr auto operator()(const auto& a, const auto& b) const { return a * b; }
};

// A NaN wins from either side. Otherwise the result would depend on the order of combining, and a
// failed simulation could pass for a sound one.
template <bool largest>
struct Extreme {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const {
    const auto better = largest ? a < b : b < a;
    if constexpr (std::is_floating_point_v<TypeOf<B>>) {
      return weft::select(weft::isnan(b), b, weft::select(better, b, a));
    } else {
      return weft::select(better, b, a);
    }
  }
};

/// `op(a, b)` as the variable for a plain T.
template <class T, class Mode, class Op, class A, class B>
constexpr Variable<T, Mode> combine(Op op, const A& a, const B& b) {
  const WrittenBy<Mode> user(trace::Author::user);
  return convert<T, Mode>(op(convert<T, Mode>(a), convert<T, Mode>(b)));
}

}  // namespace detail

WEFT_DETAIL_PER_MODULE inline constexpr detail::Memberwise<detail::Add> plus;
WEFT_DETAIL_PER_MODULE inline constexpr detail::Memberwise<detail::Multiply> multiplies;
/// Both give NaN where any value is NaN.
WEFT_DETAIL_PER_MODULE inline constexpr detail::Memberwise<detail::Extreme<false>> minimum;
WEFT_DETAIL_PER_MODULE inline constexpr detail::Memberwise<detail::Extreme<true>> maximum;

}  // namespace weft
