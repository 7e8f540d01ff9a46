#pragma once

// The functions of <cmath> as a kernel calls them on the host. They are the platform's, except
// where those miss their bounds or are not safe in threads.

#include <cmath>
#include <type_traits>

#include "weft/api.hpp"
#include "weft/ir/op.hpp"
#include "weft/ir/type.hpp"

namespace weft::detail {

#ifdef __MINGW32__
/// MinGW's lose digits or give NaN: sin, cos and tgamma of large numbers, acosh near 1, erfc in
/// float, pow with a large whole exponent, round just below 0.5, and fma with an infinity.
constexpr bool is_wrong_in_mingw(ir::Op op) {
  using enum ir::Op;
  return op == sin || op == cos || op == tgamma || op == acosh || op == erfc || op == pow ||
         op == round || op == fma;
}

/// The function for a float or a double in Windows's own C library. Null where there is none.
WEFT_API void* find_system_math(ir::Op op, ir::Type type);

template <ir::Op op, class T, class... Rest>
auto system_math() {
  static void* const found = find_system_math(op, ir::type_of<T>());
  return reinterpret_cast<T (*)(T, Rest...)>(found);
}
#endif

/// A square root that need not set errno, which would take a branch and keep a loop scalar.
template <class T>
T sqrt_without_errno(T x) {
#if defined(__clang__)
#if __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(x);
#endif
#elif defined(__GNUC__)
  // g++ takes from the pointer's type that the call has no effect.
  if constexpr (std::is_same_v<T, float>) {
    [[gnu::const]] float (*const root)(float) = __builtin_sqrtf;
    return root(x);
  } else {
    [[gnu::const]] double (*const root)(double) = __builtin_sqrt;
    return root(x);
  }
#endif
  return std::sqrt(x);
}

/// `standard(x...)`, where `standard` calls the function of <cmath> that `op` stands for.
template <ir::Op op, class Standard, class T, class... Rest>
constexpr T host_math(Standard standard, T x, Rest... rest) {
  if (std::is_constant_evaluated()) return standard(x, rest...);
  if constexpr (op == ir::Op::sqrt) return sqrt_without_errno(x);
#if defined(__MINGW32__)
  if constexpr (op == ir::Op::fma) {
    // Wine's loses the sign of a product that underflows, where it adds 0.
    const T operands[] = {rest...};
    if (x != 0 && operands[0] != 0 && operands[1] == 0) return x * operands[0];
  }
  if constexpr (is_wrong_in_mingw(op)) {
    if (const auto function = system_math<op, T, Rest...>()) return function(x, rest...);
  }
#elif defined(__GLIBC__)
  if constexpr (op == ir::Op::lgamma) {
    int sign = 0;  // std::lgamma writes it to a global, from all threads at once.
    if constexpr (std::is_same_v<T, float>) {
      return ::lgammaf_r(x, &sign);
    } else {
      return ::lgamma_r(x, &sign);
    }
  }
#endif
  return standard(x, rest...);
}

}  // namespace weft::detail

/// A function object for the host's function of that name.
#define WEFT_DETAIL_HOST_MATH(name)                           \
  [](auto... given) {                                         \
    return ::weft::detail::host_math<::weft::ir::Op::name>(   \
        [](auto... v) { return std::name(v...); }, given...); \
  }
