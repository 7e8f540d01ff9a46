#include "weft/runtime/printable.hpp"

#include <fmt/format.h>

namespace weft {

std::string printable(std::string_view text) {
  const auto byte_at = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  // The C1 controls are two bytes in UTF-8, and some terminals obey them.
  const auto starts_c1 = [&](std::size_t at) {
    return at + 1 < text.size() && byte_at(at) == 0xC2 && (byte_at(at + 1) & 0xE0) == 0x80;
  };
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned char byte = byte_at(at);
    const bool is_c1 = starts_c1(at) || (at > 0 && starts_c1(at - 1));
    if ((byte < ' ' && byte != '\n') || byte == 0x7F || is_c1) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += text[at];
    }
  }
  return result;
}

}  // namespace weft
