#pragma once

// The one list of the types that a matrix may hold, for core and for plugins. A new type needs a
// number in abi.h, a place in the list and its traits. Whatever else it needs then fails to
// compile.

#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "weft/backend/abi.h"

/// Expands to `each(T, argument)` for every value type T.
#define WEFT_VALUE_TYPES(each, argument)                                           \
  each(float, argument) each(double, argument) each(std::complex<float>, argument) \
      each(std::complex<double>, argument)

namespace weft::backend {

/// Defined only for the types of the list:
///
///     number   its `value_type` in the ABI's structs
///     Real     the type of its parts and of its magnitude
///     Lower    the type of the same kind with the next lower precision, or itself
///     Highest  the type of the same kind with the highest precision
template <class T>
struct ValueTraits;

template <>
struct ValueTraits<float> {
  static constexpr std::uint16_t number = WEFT_FLOAT;
  using Real = float;
  using Lower = float;
  using Highest = double;
};

template <>
struct ValueTraits<double> {
  static constexpr std::uint16_t number = WEFT_DOUBLE;
  using Real = double;
  using Lower = float;
  using Highest = double;
};

template <>
struct ValueTraits<std::complex<float>> {
  static constexpr std::uint16_t number = WEFT_COMPLEX_FLOAT;
  using Real = float;
  using Lower = std::complex<float>;
  using Highest = std::complex<double>;
};

template <>
struct ValueTraits<std::complex<double>> {
  static constexpr std::uint16_t number = WEFT_COMPLEX_DOUBLE;
  using Real = double;
  using Lower = std::complex<float>;
  using Highest = std::complex<double>;
};

/// Returns `visit(T())` for the type T with this number. For a number that is not in the list, as a
/// later core may pass, it returns an empty result (null, 0 or false), with which a plugin
/// declines.
template <class Visit>
constexpr auto visit_value_type(std::uint16_t number, Visit visit) {
  using Result = decltype(visit(float()));
#define WEFT_DETAIL_VISIT(T, unused) \
  if (number == ValueTraits<T>::number) return Result(visit(T()));
  WEFT_VALUE_TYPES(WEFT_DETAIL_VISIT, )
#undef WEFT_DETAIL_VISIT
  return Result();
}

/// The size of one value, or 0 for a number that is not in the list.
constexpr std::size_t value_bytes(std::uint16_t number) {
  return visit_value_type(number, [](auto value) { return sizeof value; });
}

constexpr bool is_value_type(std::uint16_t number) { return value_bytes(number) != 0; }

constexpr weft_address column_address(const weft_dense& matrix, std::int64_t j) {
  const auto elements = static_cast<std::uint64_t>(j * matrix.leading_dimension);
  return {matrix.values.buffer, matrix.values.offset + elements * value_bytes(matrix.value_type)};
}

}  // namespace weft::backend
