#pragma once

#include <string>
#include <string_view>

#include "weft/api.hpp"

namespace weft {

/// The text with its control characters, other than line ends, spelt out as \xNN. The names of
/// files and devices, and so the text of an Error, come from users and drivers, and must not drive
/// the terminal that shows them.
WEFT_API std::string printable(std::string_view text);

}  // namespace weft
