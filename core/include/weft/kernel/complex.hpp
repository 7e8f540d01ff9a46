#pragma once

// Arithmetic on complex values, in terms of real ones. As with most device libraries, infinite
// parts get no special care.

#include <limits>
#include <utility>

#include "weft/kernel/math.hpp"

namespace weft {
namespace detail {

/// The operands of a complex operation: at least one is complex, and at least one is a Value.
template <class... X>
concept Complexes = (AnyValue<X> || ...) && (Number<X> && ...) && (Complex<X> || ...);

}  // namespace detail

/// The complex number with these parts.
template <class X, class Y>
  requires detail::Reals<X, Y>
constexpr auto make_complex(X real, Y imag) {
  using T = detail::Floating<Value<detail::Promoted<X, Y>, detail::ModeOf<X, Y>>>;
  return Value<std::complex<T>, detail::ModeOf<X, Y>>(real, imag);
}

// These four take real numbers too, so that one kernel serves both kinds.

template <detail::Number Z>
constexpr auto real(Z z) {
  if constexpr (detail::Complex<Z>) {
    return z.real();
  } else {
    return weft::cast<detail::TypeOf<Z>>(z);
  }
}

template <detail::Number Z>
constexpr auto imag(Z z) {
  if constexpr (detail::Complex<Z>) {
    return z.imag();
  } else {
    return decltype(weft::real(z))();
  }
}

template <detail::Number Z>
constexpr auto conj(Z z) {
  if constexpr (detail::Complex<Z>) {
    return decltype(weft::cast<detail::TypeOf<Z>>(z))(z.real(), -z.imag());
  } else {
    return weft::real(z);
  }
}

/// The square of the magnitude.
template <detail::Number Z>
constexpr auto norm(Z z) {
  if constexpr (detail::Complex<Z>) {
    return z.real() * z.real() + z.imag() * z.imag();
  } else {
    return z * z;
  }
}

template <detail::Complex Z>
constexpr auto abs(Z z) {
  // hypot takes ten times as long, and is needed only where a square would leave the range.
  auto length = weft::max(weft::abs(z.real()), weft::abs(z.imag()));
  using R = detail::TypeOf<decltype(length)>;
  constexpr auto limit = static_cast<R>(sizeof(R) == 4 ? 0x1p48 : 0x1p500);
  const auto is_in_range = (length < limit) & ((length > 1 / limit) | (length == 0));
  weft::when(is_in_range, [&] {
    length = weft::sqrt(z.real() * z.real() + z.imag() * z.imag());
  }).otherwise([&] { length = weft::hypot(z.real(), z.imag()); });
  return length;
}

template <detail::Complex Z>
constexpr auto arg(Z z) {
  return weft::atan2(z.imag(), z.real());
}

template <detail::Complexes Z>
constexpr auto operator+(Z z) {
  return weft::var(z);
}

template <detail::Complexes Z>
constexpr auto operator-(Z z) {
  return weft::make_complex(-z.real(), -z.imag());
}

template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto operator+(A a, B b) {
  return weft::make_complex(weft::real(a) + weft::real(b), weft::imag(a) + weft::imag(b));
}

template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto operator-(A a, B b) {
  return weft::make_complex(weft::real(a) - weft::real(b), weft::imag(a) - weft::imag(b));
}

template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto operator*(A a, B b) {
  if constexpr (detail::Real<A>) {
    return weft::make_complex(a * b.real(), a * b.imag());
  } else if constexpr (detail::Real<B>) {
    return b * a;
  } else {
    return weft::make_complex(a.real() * b.real() - a.imag() * b.imag(),
                              a.real() * b.imag() + a.imag() * b.real());
  }
}

namespace detail {

/// A power of 2 and its inverse, in the type of z's product with `like`. The first takes z away
/// from both ends of that type's range, so that a product with a number of about unit size neither
/// overflows nor loses digits. It is 1 for all other z.
template <class Z, class Like>
constexpr auto headroom(Z z, Like like) {
  using R = TypeOf<decltype(weft::real(z) * like)>;
  using Limits = std::numeric_limits<R>;
  using Part = Value<R, ModeOf<Like>>;
  const auto size = weft::max(weft::fabs(Part(weft::real(z))), weft::fabs(Part(weft::imag(z))));
  const auto is_huge = size > Limits::max() / 2;
  const auto is_tiny = size < Limits::min() / Limits::epsilon();
  const auto by_size = [&](R if_huge, R if_tiny) {
    return weft::select(is_huge, if_huge, weft::select(is_tiny, if_tiny, R(1)));
  };
  return std::pair(by_size(R(0.5), 1 / Limits::epsilon()), by_size(R(2), Limits::epsilon()));
}

}  // namespace detail

template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto operator/(A a, B b) {
  if constexpr (detail::Real<B>) {
    return weft::make_complex(a.real() / b, a.imag() / b);
  } else {
    // Scaled so that the divisor's square neither overflows nor underflows.
    const auto divisor = detail::make_variable<detail::ModeOf<A, B>>(b);
    const auto scale = weft::max(weft::fabs(divisor.real()), weft::fabs(divisor.imag()));
    const auto unit = weft::make_complex(divisor.real() / scale, divisor.imag() / scale);
    const auto inverse = weft::conj(unit) / weft::norm(unit);
    const auto [factor, inverse_factor] = detail::headroom(a, inverse.real());
    return a * factor * inverse / scale * inverse_factor;
  }
}

template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto operator==(A a, B b) {
  return (weft::real(a) == weft::real(b)) & (weft::imag(a) == weft::imag(b));
}

template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto operator!=(A a, B b) {
  return !(a == b);
}

template <class R, class Angle>
  requires detail::Reals<R, Angle>
constexpr auto polar(R magnitude, Angle angle) {
  return weft::make_complex(magnitude * weft::cos(angle), magnitude * weft::sin(angle));
}

// So that `using std::polar` does not take two values of one type.
template <detail::Reals A>
constexpr auto polar(const A& magnitude, const A& angle) {
  return weft::make_complex(magnitude * weft::cos(angle), magnitude * weft::sin(angle));
}

template <detail::Complexes Z>
constexpr auto exp(Z z) {
  return weft::polar(weft::exp(z.real()), z.imag());
}

template <detail::Complexes Z>
constexpr auto log(Z z) {
  return weft::make_complex(weft::log(weft::abs(z)), weft::arg(z));
}

template <detail::Complexes Z>
constexpr auto sqrt(Z z) {
  // The larger part comes from a sum and the smaller from a quotient, so that nothing cancels.
  const auto larger = weft::sqrt(weft::abs(z) / 2 + weft::fabs(z.real()) / 2);
  const auto smaller = weft::select(larger == 0, larger, weft::fabs(z.imag()) / (2 * larger));
  const auto left = z.real() < 0;
  return weft::make_complex(weft::select(left, smaller, larger),
                            weft::copysign(weft::select(left, larger, smaller), z.imag()));
}

template <detail::Complexes Z>
constexpr auto sinh(Z z) {
  const auto [s, c] = weft::sincos(z.imag());
  return weft::make_complex(weft::sinh(z.real()) * c, weft::cosh(z.real()) * s);
}

template <detail::Complexes Z>
constexpr auto cosh(Z z) {
  const auto [s, c] = weft::sincos(z.imag());
  return weft::make_complex(weft::cosh(z.real()) * c, weft::sinh(z.real()) * s);
}

template <detail::Complexes Z>
constexpr auto tanh(Z z) {
  // Divided through by cosh² of the real part, so that a large one gives ±1.
  const auto [s, c] = weft::sincos(z.imag());
  const auto t = weft::tanh(z.real());
  const auto sech = 1 / weft::cosh(z.real());
  const auto divisor = t * t + c * c * sech * sech;
  return weft::make_complex(t / divisor, s * c * sech * sech / divisor);
}

template <detail::Complexes Z>
constexpr auto sin(Z z) {
  const auto w = weft::sinh(weft::make_complex(z.imag(), z.real()));
  return weft::make_complex(w.imag(), w.real());
}

template <detail::Complexes Z>
constexpr auto cos(Z z) {
  return weft::cosh(weft::make_complex(-z.imag(), z.real()));
}

template <detail::Complexes Z>
constexpr auto tan(Z z) {
  const auto w = weft::tanh(weft::make_complex(z.imag(), z.real()));
  return weft::make_complex(w.imag(), w.real());
}

/// The principal value. 0 to the power 0 is 1, and to a negative or imaginary power not finite.
template <class A, class B>
  requires detail::Complexes<A, B>
constexpr auto pow(A base, B exponent) {
  const Value<detail::TypeOf<decltype(base * exponent)>, detail::ModeOf<A, B>> z = base;
  decltype(z) w = exponent;
  return weft::select((z == 0) & ((w == 0) | (w.real() > 0)), decltype(z)(w == 0),
                      weft::exp(weft::log(z) * exponent));
}

}  // namespace weft
