#pragma once

#include <concepts>
#include <cstdint>
#include <source_location>

#include "weft/api.hpp"

namespace weft {
namespace detail {

/// Throws Error: a negative size is invalid, and one above 2^63 - 1 overflows.
[[noreturn]] WEFT_API void refuse_size(std::int64_t wrapped, bool is_signed);

}  // namespace detail

/// A size, from an integer of any type. It also notes the line of the call, for messages.
struct Dim {
  template <std::integral I>
  Dim(I size, std::source_location where = std::source_location::current())
      : value(static_cast<std::int64_t>(size)), site(where) {
    if (value < 0) detail::refuse_size(value, std::is_signed_v<I>);
  }

  /// For code that is generic in the number of dimensions.
  Dim(const Dim (&only)[1]) : Dim(only[0]) {}

  /// For the library's own use.
  std::int64_t value;
  std::source_location site;
};

}  // namespace weft
