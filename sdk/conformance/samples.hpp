#pragma once

#include <vector>

#include "number.hpp"

namespace weft::conformance {

/// The values of a type on which implementations tend to differ, and a few ordinary ones.
/// No float is subnormal, since a device may flush those.
std::vector<Number> edge_values(ir::Type type);

/// An arbitrary value of a type. A float is between 2^-6 and 2^7 in size.
Number arbitrary_value(ir::Type type, std::uint64_t seed);

/// The elements `element(0)` to `element(size - 1)`, converted to T.
template <class T, class Element>
std::vector<T> tabulate(std::int64_t size, Element element) {
  std::vector<T> elements(size);
  for (std::int64_t k = 0; k < size; ++k) elements[k] = static_cast<T>(element(k));
  return elements;
}

/// Integers that use all their bits, and differ with the seed.
template <class T>
std::vector<T> noise(std::int64_t size, std::uint64_t seed = 0) {
  return tabulate<T>(size, [&](std::uint64_t k) { return scrambled((seed << 32) + k); });
}

/// Whole numbers from -8 to 8 but 0, whose sums and products are exact in any order, in floats too.
template <class T>
std::vector<T> small_numbers(std::int64_t size, std::uint64_t seed = 0) {
  return tabulate<T>(size, [&](std::uint64_t k) {
    const int drawn = static_cast<int>(scrambled((seed << 32) + k) % 16) - 8;
    return drawn < 0 ? drawn : drawn + 1;
  });
}

}  // namespace weft::conformance
