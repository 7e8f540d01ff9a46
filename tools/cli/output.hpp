#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "weft/runtime/printable.hpp"

namespace weft::cli {

/// Keeps the real stdout for `print`. Whatever else the process prints, as a driver may, goes to
/// stderr from then on, and cannot spoil a result.
void reserve_stdout();

/// Runs `work` with the real stdout back in place, so that /dev/stdout means what the user meant.
void with_real_stdout(const std::function<void()>& work);

/// Writes a result. Throws Error(system_failed) where it cannot.
void print(std::string_view text);

/// Writes `weft: message` to stderr.
void complain(std::string_view message);

/// As in "3 x 4".
std::string shape_text(std::int64_t rows, std::int64_t cols);

}  // namespace weft::cli
