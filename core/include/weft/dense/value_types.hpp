#pragma once

// The types that a matrix may hold.

#include <complex>
#include <type_traits>

#include "weft/kernel/language.hpp"

namespace weft::detail {

template <class T>
concept MatrixValue = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                      std::is_same_v<T, std::complex<double>>;

/// The type of a value's magnitude.
template <class T>
using RealOf = decltype(weft::real(T()));

}  // namespace weft::detail
