#pragma once

// A function applied element by element to matrices of one shape, numbers, and vectors. It captures
// nothing, as a kernel does, and takes a value for each operand.

#include "weft/sparse/broadcast_operand.hpp"

namespace weft {
namespace detail {

/// Every position of either. Throws, naming both shapes, unless they agree.
template <class Index>
WEFT_API SharedPattern<Index> united(Place place, const char* caller, const SharedPattern<Index>& a,
                                     const SharedPattern<Index>& b);

/// Throws where a marked line has an element that is not stored. Without an axis, the one mark
/// stands for the whole matrix.
template <class Index>
WEFT_API void require_zeros_kept(Place place, const Pattern<Index>& pattern, Axis axis,
                                 View<const bool> marks);

template <class F>
struct MarkNonzero {
  constexpr void operator()(auto line, auto marks, auto... operands) const {
    marks[line] = F()(operands.unstored(line)...) != 0;
  }
};

template <class F>
struct ApplyToEntry {
  constexpr void operator()(auto k, auto row, auto pattern, auto result, auto... operands) const {
    result[k] = F()(operands.at(k, row, pattern.columns()[k])...);
  }
};

/// The values of a broadcast whose function gives an R, and whose first matrix holds T.
template <class R, class T>
using BroadcastValue = std::conditional_t<std::is_integral_v<R>, RealOf<T>, R>;

template <class X, class... Rest>
const auto& first_matrix(const X& x, const Rest&... rest) {
  if constexpr (is_csr<X>) {
    return x;
  } else {
    static_assert(sizeof...(Rest) > 0, "Weft: a broadcast needs a Csr matrix among its operands");
    return first_matrix(rest...);
  }
}

template <bool all_elements, class F, class... X>
auto broadcast_over(Place place, const X&... x) {
  static_assert(std::is_empty_v<F>,
                "Weft: a broadcast's function captures nothing: pass numbers as further operands");
  constexpr bool per_row = ((axis_of<X> == Axis::rows) || ...);
  constexpr bool per_column = ((axis_of<X> == Axis::columns) || ...);
  static_assert(!(all_elements && per_row && per_column),
                "Weft: with both a row and a column vector, only a visit to every element could "
                "show that zeros stay zeros: use weft::broadcast_stored");

  const auto& first = first_matrix(x...);
  using First = std::remove_cvref_t<decltype(first)>;
  place = place_of(place, first);
  auto pattern = first.weft_pattern();
  bool is_from_cleared = false;
  const auto include = [&]<class Y>([[maybe_unused]] const Y& y) {
    if constexpr (is_csr<Y>) {
      static_assert(std::is_same_v<typename Y::index_type, typename First::index_type>,
                    "Weft: the matrices of a broadcast must have one index type");
      pattern = united(place, "broadcast", pattern, y.weft_pattern());
      is_from_cleared |= lacks_columns(y);
    }
  };
  (include(x), ...);

  return [&]<class... Operand>(const Operand&... operands) {
    using R = TypeOf<decltype(F()(
        Bound<ArgumentOf<const Operand>, Probe>().unstored(ProbeIndex<0>())...))>;
    if constexpr (all_elements) {
      constexpr Axis axis = per_row ? Axis::rows : per_column ? Axis::columns : Axis::none;
      auto marks = uninitialized<bool>(place, per_row      ? pattern->rows
                                              : per_column ? pattern->cols
                                                           : 1);
      weft::parallel_for(place, marks.size(), MarkNonzero<F>(), marks, operands...);
      require_zeros_kept(place, *pattern, axis, marks);
    }
    auto result = with_pattern<BroadcastValue<R, typename First::value_type>>(place, pattern);
    for_each_entry(place, *pattern, ApplyToEntry<F>(), result.values(), operands...);
    if (is_from_cleared) mark_lacking_columns(result);
    return result;
  }(make_operand(place, *pattern, x)...);
}

}  // namespace detail

/// An Array or a View as an operand that has an element for each row.
template <detail::Vector V>
auto per_row(const V& vector) {
  return detail::LineVector<detail::ElementOf<V>, detail::Axis::rows>{vector.view().weft_owning()};
}

/// An Array or a View as an operand that has an element for each column.
template <detail::Vector V>
auto per_column(const V& vector) {
  return detail::LineVector<detail::ElementOf<V>, detail::Axis::columns>{
      vector.view().weft_owning()};
}

/// The matrix of `f(operands...)` for every element. It stores the positions that any operand does,
/// so it throws where `f` would make another element anything but 0.
template <class F, class... Operands>
auto broadcast(Place place, F /*f*/, const Operands&... operands) {
  return detail::broadcast_over<true, F>(place, operands...);
}
template <class F, class... Operands>
  requires(!std::is_convertible_v<F, Place>)
auto broadcast(F /*f*/, const Operands&... operands) {
  return detail::broadcast_over<true, F>(Place(), operands...);
}

/// Applies `f` only at the positions that some operand stores. All other elements stay 0.
template <class F, class... Operands>
auto broadcast_stored(Place place, F /*f*/, const Operands&... operands) {
  return detail::broadcast_over<false, F>(place, operands...);
}
template <class F, class... Operands>
  requires(!std::is_convertible_v<F, Place>)
auto broadcast_stored(F /*f*/, const Operands&... operands) {
  return detail::broadcast_over<false, F>(Place(), operands...);
}

}  // namespace weft
