#pragma once

#include <bit>
#include <charconv>
#include <string>

#include "ir/bits.hpp"
#include "weft/ir/type.hpp"

namespace weft::detail {

/// A number as the IR's `print` writes it.
inline std::string printed_text(std::uint64_t bits, ir::Type type) {
  if (ir::is_signed(type)) return std::to_string(sign_extend(bits, ir::size_of(type)));
  if (!ir::is_float(type)) return std::to_string(bits);
  const bool single = type == ir::Type::f32;
  const double number =
      single ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  char text[32];
  return {
      text,
      std::to_chars(text, std::end(text), number, std::chars_format::general, single ? 9 : 17).ptr};
}

}  // namespace weft::detail
