#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>

#include "weft/ir/type.hpp"

namespace weft::conformance {

/// A plain number of any of the IR's types.
struct Number {
  template <class T>
    requires std::is_arithmetic_v<T>
  Number(T value) : type(ir::type_of<T>()) {
    if constexpr (std::is_same_v<T, float>) {
      bits = std::bit_cast<std::uint32_t>(value);
    } else if constexpr (std::is_same_v<T, double>) {
      bits = std::bit_cast<std::uint64_t>(value);
    } else {
      bits = static_cast<std::uint64_t>(+value);
    }
  }
  Number(ir::Type of_type, std::uint64_t with_bits) : type(of_type), bits(with_bits) {}

  /// T is the number's own type.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(bits);
    } else {
      return static_cast<T>(bits);
    }
  }

  [[nodiscard]] long double value() const;
  [[nodiscard]] std::string text() const;

  ir::Type type;
  std::uint64_t bits = 0;  ///< Those of a signed integer are extended to 64.
};

/// Equal bits, or two NaNs. An integer and a float are compared by value.
bool same(const Number& a, const Number& b);

/// Well-mixed bits that depend only on `seed`: the last step of SplitMix64.
constexpr std::uint64_t scrambled(std::uint64_t seed) {
  std::uint64_t bits = (seed + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

}  // namespace weft::conformance
