#pragma once

#include <complex>
#include <type_traits>

namespace weft::test {

/// A real type drops the imaginary part.
template <class T>
T narrowed(std::complex<double> value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace weft::test
