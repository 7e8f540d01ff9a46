#pragma once

#include <future>
#include <string_view>

#include "backend/text.hpp"

namespace weft::detail {

/// `parse_number` that also takes Fortran's exponents (1.5D+03, 1.5-100), and reads what underflows
/// as zero.
NumberStatus parse_real(std::string_view word, double& value);

/// How many threads should read or write that many entries, beside the caller's. It may be none.
std::size_t text_threads(std::int64_t entries);

/// Work also waits for its caller where no thread can be started. Move nothing into std::async with
/// this policy: libstdc++ loses that with the thread that did not start.
inline std::launch launch_policy(std::size_t threads) {
  return threads > 0 ? std::launch::async | std::launch::deferred : std::launch::deferred;
}

}  // namespace weft::detail
