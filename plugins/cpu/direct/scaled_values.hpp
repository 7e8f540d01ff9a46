#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "direct/engine.hpp"

namespace weft::cpu {

template <class T>
using WideValue = typename backend::ValueTraits<T>::Highest;

template <class U, class T>
U scaled(T value, double row_scale, double column_scale) {
  return static_cast<U>(WideValue<T>(value) * row_scale * column_scale);
}

template <class U>
bool are_all_finite(const U* values, Position count) {
  // Infinity and NaN have an exponent of all ones, so adding one to that reaches the sign. Vectors
  // can do this.
  using R = RealPart<U>;
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<R>::infinity());
  constexpr auto exponent_unit = std::bit_cast<Bits>(std::numeric_limits<R>::min());
  Bits signs = 0;
  for (const R part :
       std::span(reinterpret_cast<const R*>(values), count * sizeof(U) / sizeof(R))) {
    signs |= (std::bit_cast<Bits>(part) & exponent) + exponent_unit;
  }
  return !std::signbit(std::bit_cast<R>(signs));
}

}  // namespace weft::cpu
