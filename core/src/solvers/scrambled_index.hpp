#pragma once

#include "weft/kernel/language.hpp"

namespace weft::detail {

/// A number that every device computes alike from an index, with all 31 bits mixed. No two indices
/// below 2^31 give the same.
constexpr auto scrambled_index(auto i) {
  constexpr std::uint32_t mask = 0x7fffffff;
  auto bits = cast<std::uint32_t>(i) & mask;
  for (const std::uint32_t odd : {0x2c1b3c6dU, 0x297a2d39U, 0x5bd1e995U}) {
    bits = (bits * odd) & mask;
    bits ^= bits >> 15;
  }
  return bits;
}

}  // namespace weft::detail
