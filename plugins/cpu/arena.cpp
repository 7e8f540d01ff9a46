#include "arena.hpp"

#include <array>
#include <atomic>
#include <cstdint>

#include "pages.hpp"

namespace weft::cpu {
namespace {

constexpr std::size_t shelf_bytes = most_arena_units * arena_unit;

/// Its pages are taken at its first use, and never given back.
struct Shelf {
  std::atomic<std::byte*> memory = nullptr;
  std::atomic<std::uint64_t> taken = 0;  ///< A bit for each unit.
};

constinit std::array<Shelf, 16> shelves;

std::uint64_t first_bits(std::size_t count) { return UINT64_MAX >> (most_arena_units - count); }

std::byte* memory_of(Shelf& shelf) {
  std::byte* known = shelf.memory;
  if (known != nullptr) return known;
  std::byte* const fresh = take_huge_pages(shelf_bytes / huge_page);
  if (fresh == nullptr || shelf.memory.compare_exchange_strong(known, fresh)) return fresh;
  release_huge_pages(fresh, shelf_bytes / huge_page);
  return known;
}

}  // namespace

std::byte* take_arena_units(std::size_t count) {
  for (Shelf& shelf : shelves) {
    std::byte* const memory = memory_of(shelf);
    if (memory == nullptr) return nullptr;
    std::uint64_t taken = shelf.taken;
    for (std::size_t first = 0; first + count <= most_arena_units; ++first) {
      const std::uint64_t wanted = first_bits(count) << first;
      while ((taken & wanted) == 0) {
        if (shelf.taken.compare_exchange_weak(taken, taken | wanted))
          return memory + first * arena_unit;
      }
    }
  }
  return nullptr;
}

void release_arena_units(std::byte* memory, std::size_t count) noexcept {
  for (Shelf& shelf : shelves) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory) -
                               reinterpret_cast<std::uintptr_t>(shelf.memory.load());
    if (offset >= shelf_bytes) continue;
    shelf.taken &= ~(first_bits(count) << (offset / arena_unit));
    return;
  }
}

}  // namespace weft::cpu
