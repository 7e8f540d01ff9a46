#pragma once

// What core's templates ask of the types that a matrix may hold.

#include <cstdint>
#include <type_traits>

#include "weft/backend/value_types.hpp"
#include "weft/kernel/language.hpp"

namespace weft::detail {

/// The first parameter only stands before the first comma of the list.
template <class Start, class... T>
struct ValueList {
  template <class X>
  static constexpr bool holds = (std::is_same_v<X, T> || ...);
  template <template <class...> class List, template <class> class Of>
  using Map = List<Of<T>...>;
};

#define WEFT_DETAIL_COMMA_AND(T, unused) , T
using ValueTypes = ValueList<void WEFT_VALUE_TYPES(WEFT_DETAIL_COMMA_AND, )>;
#undef WEFT_DETAIL_COMMA_AND

template <class T>
concept MatrixValue = ValueTypes::holds<T>;

/// `List<Of<float>, Of<double>, ...>`, such as a tuple or a variant.
template <template <class...> class List, template <class> class Of>
using OfEachValue = ValueTypes::Map<List, Of>;

/// Stops the compilation of a class that is given another type. `static_assert` it.
template <class T>
constexpr bool check_matrix_value() {
  static_assert(MatrixValue<T>,
                "Weft: a matrix holds float, double, std::complex<float> or std::complex<double>");
  return true;
}

/// The type of a value's magnitude.
template <class T>
using RealOf = typename backend::ValueTraits<std::remove_const_t<T>>::Real;

/// float for double, std::complex<float> for std::complex<double>, and otherwise T itself.
template <class T>
using LowerPrecision = typename backend::ValueTraits<T>::Lower;

/// double for a real type, and std::complex<double> for a complex one.
template <class T>
using HighestPrecision = typename backend::ValueTraits<T>::Highest;

template <class T>
inline constexpr std::uint16_t abi_value_type = backend::ValueTraits<T>::number;

}  // namespace weft::detail
