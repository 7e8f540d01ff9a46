#pragma once

// Element-wise expressions. Building one computes nothing; assigning it runs one kernel.

#include "weft/parallel/algorithm.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft {

template <class F, class... Operand>
class Expression;

namespace detail {

/// An array in an expression, which keeps it alive.
template <class T, int Rank>
struct ArrayOperand {
  static constexpr int rank = Rank;
  static_assert(Number<T>, "Weft: an expression works on arrays of numbers, not of structs");

  [[nodiscard]] auto weft_argument() const { return view.weft_argument(); }

  View<const T, Rank> view;
};

/// What has elements: an Array, a View, or an Expression.
template <class X>
concept Elements = !AnyValue<std::remove_cvref_t<X>> && (IsExpression<X> || AnyArray<X>);

template <class X>
concept PlainNumber = Scalar<std::remove_cvref_t<X>> || is_complex<std::remove_cvref_t<X>>;

template <class... X>
concept Elementwise = (Elements<X> || ...) && ((Elements<X> || PlainNumber<X>) && ...);

template <class X>
auto to_operand(X&& x) {
  if constexpr (AnyArray<X>) {
    return ArrayOperand<ElementOf<X>, decltype(x.view())::rank>{x.view().weft_owning()};
  } else {
    return std::forward<X>(x);
  }
}

template <class F, class... X>
auto make_expression(X&&... x) {
  return Expression<F, decltype(to_operand(std::forward<X>(x)))...>(
      to_operand(std::forward<X>(x))...);
}

/// Calls `visit` with the View of each array in an operand.
template <class X, class Visit>
void for_each_array(const X& operand, const Visit& visit) {
  if constexpr (IsExpression<X>) {
    with_fields(operand.weft_operands(),
                [&](const auto&... x) { (for_each_array(x, visit), ...); });
  } else if constexpr (!PlainNumber<X>) {
    visit(operand.view);
  }
}

/// The same operand, with `map` of each View in its place.
template <class X, class Map>
auto map_arrays(const X& operand, const Map& map) {
  if constexpr (IsExpression<X>) {
    return with_fields(operand.weft_operands(), [&](const auto&... x) {
      return make_expression<typename X::weft_function>(map_arrays(x, map)...);
    });
  } else if constexpr (PlainNumber<X>) {
    return operand;
  } else {
    return to_operand(map(operand.view));
  }
}

template <class X>
auto flattened(const X& operand) {
  return map_arrays(operand, [](const auto& view) { return view.flat(); });
}

/// The element at an index or a point of an operand in a kernel, where an expression is its
/// function and then its operands.
struct ElementAt {
  template <class X>
  constexpr auto operator()(const auto& i, const X& operand) const {
    if constexpr (Record<X>) {
      return with_fields(operand, [&](auto function, const auto&... x) {
        // The braces fix the order of the trace.
        return std::apply(function, std::tuple{ElementAt()(i, x)...});
      });
    } else if constexpr (AnyValue<X>) {
      return operand;
    } else {
      return weft::var(element_of(operand, i));
    }
  }
};

/// The plain type of an operand's elements.
template <class X>
using ResultOf = TypeOf<decltype(ElementAt()(
    Index<Probe>(), Bound<ArgumentOf<decltype(flattened(std::declval<X>()))>, Probe>()))>;

/// What all arrays of an operand have in common.
template <int Rank>
struct Survey {
  std::array<std::int64_t, Rank> extents{};
  std::int64_t size = 0;
  bool is_contiguous = true;
  Place place;
};

template <class X>
Survey<rank_of<X>> survey_arrays(const Caller& caller, Place place, const X& operand) {
  Survey<rank_of<X>> all;
  bool is_first = true;
  Address somewhere;
  for_each_array(operand, [&](const auto& view) {
    if (std::exchange(is_first, false)) all.extents = view.extents(), all.size = view.size();
    caller.require_same_shape(all.extents, view.extents());
    all.is_contiguous = all.is_contiguous && view.is_contiguous();
    if (view.weft_address().allocation != nullptr) somewhere = view.weft_address();
  });
  all.place = place_of(place, {somewhere});
  return all;
}

struct Overwrite {
  constexpr void operator()(auto i, auto to, auto operand) const {
    element_of(to, i) = ElementAt()(i, operand);
  }
};

/// `to = F(to, operand)`.
template <class F>
struct UpdateWith {
  constexpr void operator()(auto i, auto to, auto operand) const {
    const auto right = ElementAt()(i, operand);
    auto& element = element_of(to, i);
    element = F()(element, right);
  }
};

template <class Kernel, class T, int Rank, class X>
void write_elements(const Site& site, Place place, View<T, Rank> to, const X& operand) {
  const Caller caller{"assignment", site};
  if constexpr (rank_of<X> != 0 && rank_of<X> != Rank) {
    static_assert(never<X>,
                  "Weft: the two sides differ in their dimensions: use flat() or reshape");
  } else if constexpr (Rank == 1) {
    for_each_array(operand, [&](const auto& view) {
      caller.require_same_size(region_of(to), region_of(view));
      caller.require_apart_or_same(region_of(to), region_of(view));
    });
    weft::parallel_for(place, Dim(to.size(), site), Kernel(), to, operand);
  } else {
    // Slices of one array interleave, as its first and last columns do, so such a one is copied.
    bool is_contiguous = to.is_contiguous();
    const auto apart = map_arrays(operand, [&]<class U>(const View<const U, Rank>& view) {
      caller.require_same_shape(to.extents(), view.extents());
      is_contiguous = is_contiguous && view.is_contiguous();
      const bool is_same = sizeof(U) == sizeof(T) &&
                           view.weft_address().allocation == to.weft_address().allocation &&
                           view.weft_address().offset == to.weft_address().offset &&
                           view.weft_argument().strides == to.weft_argument().strides;
      if (is_same || !regions_overlap(region_of(to), region_of(view))) return view;
      return View<const U, Rank>(packed(place, view).view());
    });
    if (is_contiguous) return write_elements<Kernel>(site, place, to.flat(), flattened(apart));
    for_points<Kernel>(place, Box<Rank>(to.extents(), site), to.weft_argument(),
                       to_argument(apart));
  }
}

/// How a RightSide of `+=` and its like is written.
template <class F>
struct Compound {
  template <class X>
  static constexpr bool takes = Elements<const X&> || PlainNumber<X>;

  static void write(const Site& site, auto to, const auto& x) {
    write_elements<UpdateWith<F>>(site, Place(), to, to_operand(x));
  }
};

}  // namespace detail

/// What arithmetic on arrays and views gives. It holds copies of its numbers and shares the memory
/// of its arrays, so it may outlive them; their elements are read each time that it is assigned.
template <class F, class... Operand>
class [[nodiscard]] Expression {
 public:
  static constexpr int rank = std::max({detail::rank_of<Operand>...});
  static_assert(((detail::rank_of<Operand> == 0 || detail::rank_of<Operand> == rank) && ...),
                "Weft: the arrays differ in their dimensions: use flat() or reshape");

  // For the library's own use.

  using weft_expression_tag = void;
  using weft_function = F;

  explicit Expression(Operand... operand) : operands_(std::move(operand)...) {}

  [[nodiscard]] const std::tuple<Operand...>& weft_operands() const { return operands_; }

  [[nodiscard]] auto weft_argument() const {
    return detail::with_fields(operands_, [](const auto&... x) {
      return std::make_tuple(F(), detail::to_argument(x)...);
    });
  }

  template <class T, int Rank>
  void weft_write(const detail::Site& site, View<T, Rank> to) const {
    detail::write_elements<detail::Overwrite>(site, Place(), to, *this);
  }

 private:
  std::tuple<Operand...> operands_;
};

/// Writes an expression, an array or one number to the elements of an array or a view.
template <detail::WritableArray To, class X>
  requires detail::Elementwise<To, const X&>
void assign(Place place, To&& to, const X& x, detail::Site site = detail::Site::current()) {
  detail::write_elements<detail::Overwrite>(site, place, to.view(), detail::to_operand(x));
}
template <detail::WritableArray To, class X>
  requires detail::Elementwise<To, const X&>
void assign(To&& to, const X& x, detail::Site site = detail::Site::current()) {
  weft::assign(Place(), to, x, site);
}

/// A new array with the elements of an expression, an array or a view.
template <class X>
  requires detail::Elements<const X&>
auto evaluate(Place place, const X& x, detail::Site site = detail::Site::current()) {
  const auto operand = detail::to_operand(x);
  const auto all = detail::survey_arrays({"evaluate", site}, place, operand);
  using Operand = decltype(operand);
  Array<detail::ResultOf<Operand>, detail::rank_of<Operand>> result(all.place, all.extents);
  detail::write_elements<detail::Overwrite>(site, all.place, result.view(), operand);
  return result;
}
template <class X>
  requires detail::Elements<const X&>
auto evaluate(const X& x, detail::Site site = detail::Site::current()) {
  return weft::evaluate(Place(), x, site);
}

}  // namespace weft
