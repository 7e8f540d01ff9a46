#pragma once

#include <complex>
#include <type_traits>

namespace weft::test {

/// A real type drops the imaginary part.
template <class T>
T narrowed(std::complex<double> value) {
  if constexpr (std::is_same_v<T, std::complex<double>>) {
    return value;
  } else {
    return static_cast<T>(value.real());
  }
}

}  // namespace weft::test
