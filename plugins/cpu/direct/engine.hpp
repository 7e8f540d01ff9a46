#pragma once

#include <complex>
#include <optional>

#include "direct/pattern.hpp"
#include "weft/backend/value_types.hpp"

namespace weft::cpu {

template <class T>
using RealPart = typename backend::ValueTraits<T>::Real;
template <class T>
inline constexpr bool has_imaginary_part = !std::is_same_v<T, RealPart<T>>;

template <class T>
T conjugated(T value) {
  if constexpr (has_imaginary_part<T>)
    return std::conj(value);
  else
    return value;
}

/// Within a factor of √2 of the absolute value, and quicker.
template <class T>
double rough_magnitude(T value) {
  if constexpr (has_imaginary_part<T>)
    return double{std::abs(value.real())} + std::abs(value.imag());
  else
    return std::abs(value);
}

/// Of the ABI's kinds.
constexpr bool is_likely_definite(std::uint32_t kind) {
  return kind == WEFT_CHOLESKY || kind == WEFT_CHOLESKY_OR_LDLH;
}

/// What an engine found as it factored.
struct Pivots {
  std::uint32_t outcome = WEFT_FACTORED;
  bool are_static = false;
  std::optional<Position> negative{};  ///< Eigenvalues, of a Hermitian matrix.
  double smallest = 0;  ///< Over the largest where that has grown above 1. It is 0 where not known.
};

/// Thrown by an engine whose library cannot be used any more, as while the process exits.
struct LibraryGone {};

/// One library's factors of a balanced matrix. After any exception it can only be destroyed.
template <class T>
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Where the matrix goes before each `factor`: in the order of its pattern, or column by column.
  virtual T* values() = 0;
  virtual Pivots factor(bool may_take_static_pivots) = 0;
  /// In place, for columns that follow each other. Only LU is asked for a transpose.
  virtual void solve(T* x, Node columns, bool is_transposed) = 0;
};

}  // namespace weft::cpu
