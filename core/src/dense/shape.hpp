#pragma once

#include <cstdint>
#include <string>

#include "weft/error.hpp"

namespace weft::detail {

[[noreturn]] inline void refuse_call(const char* caller, const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, caller + (": " + cause));
}

/// As in "3 x 4".
inline std::string shape_text(std::int64_t rows, std::int64_t cols) {
  return std::to_string(rows) + " x " + std::to_string(cols);
}

}  // namespace weft::detail
