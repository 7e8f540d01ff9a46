#pragma once

// Memory for arrays that are too small for huge pages of their own. The heap would give their pages
// back to the system and fault them in again, one by one, which takes a fifth of a small set-up.

#include <cstddef>

namespace weft::cpu {

inline constexpr std::size_t arena_unit = std::size_t{64} << 10;
inline constexpr std::size_t most_arena_units = 64;

/// Up to `most_arena_units` in a row. Null where the arena has no room. It takes no lock.
std::byte* take_arena_units(std::size_t count);
void release_arena_units(std::byte* memory, std::size_t count) noexcept;

}  // namespace weft::cpu
