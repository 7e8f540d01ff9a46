#pragma once

#include <chrono>
#include <utility>

namespace weft::detail {

/// For reports alone: no choice may depend on it.
class Stopwatch {
 public:
  /// The seconds since the last call, or since it was made.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace weft::detail
