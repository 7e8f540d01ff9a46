#pragma once

#include <type_traits>

#include "weft/kernel/mode.hpp"

namespace weft {
namespace detail {

/// A Value, or an element of an array.
template <class X>
concept AnyValue = requires { typename X::weft_value_tag; };

/// The number that a plain number or a Value holds, and the mode of anything: void for none.
template <class X>
struct TypeTrait {
  using type = X;
};
template <AnyValue X>
struct TypeTrait<X> {
  using type = typename X::value_type;
};
template <class X>
  requires std::is_enum_v<X>
struct TypeTrait<X> : std::underlying_type<X> {};
template <class X>
using TypeOf = typename TypeTrait<X>::type;

template <class X>
struct ModeTrait {
  using type = void;
};
template <class X>
  requires requires { typename X::weft_mode; }
struct ModeTrait<X> {
  using type = typename X::weft_mode;
};

template <class... Mode>
struct FirstMode {
  using type = void;
};
template <class Mode, class... Rest>
struct FirstMode<Mode, Rest...> {
  using type = std::conditional_t<std::is_void_v<Mode>, typename FirstMode<Rest...>::type, Mode>;
};
template <class... X>
using ModeOf = typename FirstMode<typename ModeTrait<std::remove_cvref_t<X>>::type...>::type;

/// A real number, plain or in a Value.
template <class X>
concept Real = Scalar<TypeOf<X>>;
template <class X>
concept Integer = Real<X> && std::is_integral_v<TypeOf<X>>;

/// The operands of an operation of the language: at least one is a Value.
template <class... X>
concept Reals = (AnyValue<X> || ...) && (Real<X> && ...);
template <class... X>
concept Integers = Reals<X...> && (Integer<X> && ...);

/// An operand, converted as static_cast would.
template <class T, class Mode, class X>
constexpr Raw<T, Mode> raw_as(const X& x) {
  constexpr ir::Type type = ir::type_of<T>();
  if constexpr (!AnyValue<X>) {
    // The probe reads the number too, which is what stops a mutable global.
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number here.
    [[maybe_unused]] const T number = static_cast<T>(x);
    if constexpr (is_native<Mode>) {
      return number;
    } else if constexpr (is_traced<Mode>) {
      return trace::constant(type, &number);
    } else {
      return {};
    }
  } else if constexpr (is_native<Mode>) {
    return static_cast<T>(x.weft_raw());
  } else if constexpr (is_traced<Mode> && ir::type_of<TypeOf<X>>() != type) {
    return trace::emit(ir::Op::cast, type, {x.weft_raw()});
  } else {
    return x.weft_raw();
  }
}

struct FromRaw {};
struct FromCounter {};

}  // namespace detail

/// A number in a kernel. It behaves as a variable of type T does in C++, except that it cannot
/// become a plain number: `when`, `select`, `range` and `while_loop` make decisions on it.
template <class T, class Mode>
class Value {
  static_assert(detail::Scalar<T>,
                "Weft: a kernel computes with bool, integers, float, double and std::complex");

 public:
  using value_type = T;
  using weft_mode = Mode;
  using weft_value_tag = void;

  constexpr Value() : Value(T{}) {}
  constexpr Value(detail::FromRaw /*tag*/, detail::Raw<T, Mode> raw) : cell_(raw) {}
  Value(detail::FromCounter /*tag*/, detail::Raw<T, Mode> raw) : cell_(raw) {
    detail::trace::mark_counter(cell_.id());
  }
  template <detail::Real X>
  constexpr Value(X x) : cell_(detail::raw_as<T, Mode>(x)) {}
  constexpr Value(const Value&) = default;
  constexpr Value& operator=(const Value&) & = default;
  ~Value() = default;

  template <detail::Real X>
  constexpr Value& operator=(X x) & {
    cell_.set(detail::raw_as<T, Mode>(x));
    return *this;
  }

  template <detail::Real X>
  constexpr void operator=(const X& /*x*/) const& {
    WEFT_DETAIL_REFUSE(read_only, X);
  }

  template <detail::Real Plain>
    requires(!detail::AnyValue<Plain> && !std::is_floating_point_v<Plain>)
  constexpr operator Plain() const {
    if constexpr (std::is_same_v<Plain, bool>) {
      WEFT_DETAIL_REFUSE(tested_value, Plain);
    } else {
      WEFT_DETAIL_REFUSE(plain_from_value, Plain);
    }
    return {};
  }
  /// Not a template, so that std::sqrt picks one overload and the message above is the only one.
  constexpr operator double() const {
    WEFT_DETAIL_REFUSE(plain_from_value, T);
    return {};
  }

  /// For the language's own use.
  [[nodiscard]] constexpr detail::Raw<T, Mode> weft_raw() const { return cell_.get(); }
  [[nodiscard]] constexpr detail::Cell<T, Mode>& weft_cell() { return cell_; }

 private:
  detail::Cell<T, Mode> cell_;
};

namespace detail {

/// One operation of the IR on operands converted to T. `native` computes it from plain numbers.
template <ir::Op op, class Result, class T, class Compute, class... X>
constexpr auto operate([[maybe_unused]] Compute native, const X&... x) {
  using Mode = ModeOf<X...>;
  if constexpr (is_native<Mode>) {
    return Value<Result, Mode>(FromRaw{}, static_cast<Result>(native(raw_as<T, Mode>(x)...)));
  } else if constexpr (is_traced<Mode>) {
    return Value<Result, Mode>(FromRaw{},
                               trace::emit(op, ir::type_of<Result>(), {raw_as<T, Mode>(x)...}));
  } else {
    (raw_as<T, Mode>(x), ...);
    return Value<Result, Mode>();
  }
}

/// The type in which C++ does arithmetic on these operands.
template <class... X>
using Promoted = decltype((0 + ... + TypeOf<X>()));

}  // namespace detail
}  // namespace weft
