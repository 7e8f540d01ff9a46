#pragma once

// Making and assigning values of any kind: real, complex, or records of them.

#include <complex>
#include <limits>

#include "weft/kernel/fields.hpp"
#include "weft/kernel/operators.hpp"

namespace weft {
namespace detail {

template <class T>
inline constexpr bool is_complex = false;
template <>
inline constexpr bool is_complex<std::complex<float>> = true;
template <>
inline constexpr bool is_complex<std::complex<double>> = true;

/// A complex number, plain or in a Value.
template <class X>
concept Complex = is_complex<TypeOf<X>>;
template <class X>
concept Number = Real<X> || Complex<X>;

}  // namespace detail

/// A complex number in a kernel: two real values.
template <class T, class Mode>
class Value<std::complex<T>, Mode> {
 public:
  using value_type = std::complex<T>;
  using weft_mode = Mode;
  using weft_value_tag = void;

  constexpr Value() = default;
  template <detail::Real X, detail::Real Y = T>
  constexpr Value(X real, Y imag = Y()) : real_(real), imag_(imag) {}
  template <detail::Complex Z>
  constexpr Value(const Z& z) : real_(z.real()), imag_(z.imag()) {}
  constexpr Value(const Value&) = default;
  constexpr Value& operator=(const Value&) & = default;
  ~Value() = default;

  template <detail::Number Z>
  constexpr Value& operator=(const Z& z) & {
    *this = Value(z);
    return *this;
  }
  template <detail::Number Z>
  constexpr void operator=(const Z& /*z*/) const& {
    WEFT_DETAIL_REFUSE(read_only, Z);
  }

  [[nodiscard]] constexpr Value<T, Mode> real() const { return real_; }
  [[nodiscard]] constexpr Value<T, Mode> imag() const { return imag_; }

  /// For the language's own use.
  [[nodiscard]] constexpr Value<T, Mode>& weft_part(int which) {
    return which == 0 ? real_ : imag_;
  }

 private:
  Value<T, Mode> real_;
  Value<T, Mode> imag_;
};

namespace detail {

/// A new variable that holds a copy of a plain number, a value, an element or a record of them.
template <class Mode, class X>
constexpr auto make_variable(const X& x) {
  if constexpr (Record<X>) {
    return map_fields(x, [](const auto& member) { return make_variable<Mode>(member); });
  } else {
    return Value<TypeOf<X>, Mode>(x);
  }
}

/// The variable for a plain T.
template <class T, class Mode>
using Variable = decltype(make_variable<Mode>(std::declval<const T&>()));

/// The variable for a plain T that holds `x`, converted.
template <class T, class Mode, class X>
constexpr Variable<T, Mode> convert(const X& x) {
  if constexpr (Record<T>) {
    const T types{};
    return zip_fields(
        types, x, []<class M>(const M&, const auto& member) { return convert<M, Mode>(member); });
  } else {
    return Value<TypeOf<T>, Mode>(x);
  }
}

template <class X>
struct ScalarTrait : TypeTrait<X> {};
template <class X>
  requires requires { typename X::weft_element; }
struct ScalarTrait<X> {
  using type = std::remove_const_t<typename X::weft_element>;
};

}  // namespace detail

/// A variable private to the work item, starting as a copy of a value, an element or a struct.
template <class X>
constexpr auto var(const X& initial) {
  static_assert(!std::is_void_v<detail::ModeOf<X>>,
                "Weft: to start from a plain number, give any Weft value first: weft::var(i, 0.0)");
  return detail::make_variable<detail::ModeOf<X>>(initial);
}

/// The same from a plain number or struct. `any` is any Weft value, and only tells the mode.
template <class Any, class X>
constexpr auto var(const Any& /*any*/, X initial) {
  static_assert(!std::is_void_v<detail::ModeOf<Any>>,
                "Weft: the first argument of weft::var must be a Weft value, such as the index");
  return detail::make_variable<detail::ModeOf<Any>>(initial);
}

/// A struct of type T in a kernel, from a value for each member in the order of WEFT_FIELDS. At
/// least one is a Weft value: `weft::make<Particle>(x, 0.0)`.
template <detail::Record T, class... X>
constexpr auto make(X... members) {
  static_assert(!std::is_void_v<detail::ModeOf<X...>>,
                "Weft: for a struct of plain numbers, write weft::var(i, Particle{0, 1})");
  return detail::convert<T, detail::ModeOf<X...>>(std::tuple(members...));
}

/// static_cast, for values and for plain numbers.
template <class T, detail::Number X>
constexpr auto cast(X x) {
  if constexpr (detail::AnyValue<X>) {
    return Value<T, detail::ModeOf<X>>(x);
  } else {
    return static_cast<T>(x);
  }
}

/// The plain type of a value or of an array's elements: `weft::scalar_t<decltype(x)>`.
template <class X>
using scalar_t = typename detail::ScalarTrait<std::remove_cvref_t<X>>::type;

/// std::numeric_limits of a plain type, a value or an array's elements.
template <class X>
using numeric_limits = std::numeric_limits<scalar_t<X>>;

}  // namespace weft

/// Left alone, this would answer 0 to every question.
template <class T, class Mode>
struct std::numeric_limits<weft::Value<T, Mode>> : std::numeric_limits<T> {};
