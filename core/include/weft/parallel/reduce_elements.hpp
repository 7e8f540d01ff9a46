#pragma once

// One number from the elements of an array, a view or an expression, which is never stored. Each
// takes an optional place first, and waits for its result.

#include "weft/parallel/elementwise.hpp"

namespace weft {
namespace detail {

template <class Op, class T, class X>
T reduce_elements(const Caller& caller, Place place, Op op, T initial, const X& operand,
                  bool needs_elements = false) {
  const auto all = survey_arrays(caller, place, operand);
  if (needs_elements && all.size == 0) caller.refuse("there are no elements");
  if constexpr (rank_of<X> > 1) {
    if (!all.is_contiguous) {
      return reduce_points<Op, ElementAt>(all.place, Box<rank_of<X>>(all.extents, caller.site),
                                          initial, to_argument(operand));
    }
  }
  return weft::parallel_reduce(all.place, Dim(all.size, caller.site), op, initial, ElementAt(),
                               flattened(operand));
}

template <class X>
auto sum_elements(const Caller& caller, Place place, const X& operand) {
  using T = ResultOf<X>;
  using Sum = std::conditional_t<std::is_integral_v<T>, std::common_type<T, std::int64_t>,
                                 std::type_identity<T>>::type;
  return reduce_elements(caller, place, plus, Sum(), operand);
}

template <bool largest, class X>
auto extreme_element(const Caller& caller, Place place, const X& operand) {
  using T = ResultOf<X>;
  static_assert(Real<T>, "Weft: complex numbers have no order: take weft::abs of them first");
  using Limits = std::numeric_limits<T>;
  const T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T bottom = Limits::has_infinity ? static_cast<T>(-top) : Limits::lowest();
  return reduce_elements(caller, place, Memberwise<Extreme<largest>>(), largest ? bottom : top,
                         operand, true);
}

struct ScaledSquare {
  constexpr auto operator()(const auto& z, const auto& scale) const {
    return weft::norm(z * scale);
  }
};

template <class X>
auto norm_of_elements(const Caller& caller, Place place, const X& operand) {
  using R = Floating<decltype(weft::real(ResultOf<X>()))>;
  using Limits = std::numeric_limits<R>;
  const auto root = [&](R scale) {
    return std::sqrt(sum_elements(caller, place, make_expression<ScaledSquare>(operand, scale))) /
           scale;
  };
  // Few norms need a second pass. Its scale takes any square that matters into the normal range.
  const R plain = root(1);
  const R far = std::ldexp(R(1), Limits::max_exponent * 3 / 4);
  if (std::isinf(plain)) return root(1 / far);
  return plain < std::sqrt(Limits::min()) / Limits::epsilon() ? root(far) : plain;
}

}  // namespace detail

#define WEFT_REDUCTION(name, reduce)                                                \
  template <class X>                                                                \
    requires detail::Elements<const X&>                                             \
  auto name(Place place, const X& x, detail::Site site = detail::Site::current()) { \
    return detail::reduce({#name, site}, place, detail::to_operand(x));             \
  }                                                                                 \
  template <class X>                                                                \
    requires detail::Elements<const X&>                                             \
  auto name(const X& x, detail::Site site = detail::Site::current()) {              \
    return weft::name(Place(), x, site);                                            \
  }
/// Bools and integers are summed in 64 bits.
WEFT_REDUCTION(sum, sum_elements)
/// Both give NaN where any element is NaN, and throw where there is none.
WEFT_REDUCTION(max, extreme_element<true>)
WEFT_REDUCTION(min, extreme_element<false>)
/// The root of the sum of the squared magnitudes, which neither overflow nor underflow on the way.
WEFT_REDUCTION(norm, norm_of_elements)
#undef WEFT_REDUCTION

/// The sum of conj(x) * y.
template <class X, class Y>
  requires detail::Elements<const X&> && detail::Elements<const Y&>
auto dot(Place place, const X& x, const Y& y, detail::Site site = detail::Site::current()) {
  return detail::sum_elements({"dot", site}, place, weft::conj(x) * y);
}
template <class X, class Y>
  requires detail::Elements<const X&> && detail::Elements<const Y&>
auto dot(const X& x, const Y& y, detail::Site site = detail::Site::current()) {
  return weft::dot(Place(), x, y, site);
}

}  // namespace weft
