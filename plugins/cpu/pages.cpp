#include "pages.hpp"

#ifdef __linux__

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace weft::cpu {
namespace {

// The system clears each page that it hands out, which can take longer than the work on it. So a
// few blocks that were dropped are kept as spares, and their pages go into the next ones. Each is
// an address, plus its count of pages.
constexpr std::size_t most_spare_pages = 128;
std::array<std::atomic<std::uintptr_t>, 8> spares{};

std::size_t pages_of(std::uintptr_t spare) { return spare % huge_page; }
std::byte* address_of(std::uintptr_t spare) {
  return reinterpret_cast<std::byte*>(spare - pages_of(spare));
}

std::byte* map_aligned(std::size_t count) {
  const std::size_t bytes = count * huge_page;
  void* mapped =
      mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  std::byte* memory = static_cast<std::byte*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(memory + bytes, huge_page - skipped);
  madvise(memory, bytes, MADV_HUGEPAGE);  // a hint, which may fail
  return memory;
}

// No new page is touched while a spare is left, so spares do not add to the peak. They move one by
// one, since a single call cannot span pages that came from several blocks.
void move_spares_into(std::byte* memory, std::size_t count) {
  std::size_t filled = 0;
  for (std::atomic<std::uintptr_t>& slot : spares) {
    if (filled == count) return;
    const std::uintptr_t spare = slot.exchange(0);
    std::size_t moved = 0;
    for (; moved < pages_of(spare) && filled < count; ++moved, ++filled) {
      if (mremap(address_of(spare) + moved * huge_page, huge_page, huge_page,
                 MREMAP_MAYMOVE | MREMAP_FIXED, memory + filled * huge_page) == MAP_FAILED) {
        count = filled;
        break;
      }
    }
    if (moved < pages_of(spare))
      release_huge_pages(address_of(spare) + moved * huge_page, pages_of(spare) - moved);
  }
}

}  // namespace

std::byte* take_huge_pages(std::size_t count) {
  for (std::atomic<std::uintptr_t>& slot : spares) {
    std::uintptr_t spare = slot;
    if (pages_of(spare) == count && slot.compare_exchange_strong(spare, 0))
      return address_of(spare);
  }
  if (std::byte* const memory = map_aligned(count)) {
    move_spares_into(memory, count);
    return memory;
  }
  // The spares may be what fills the address space.
  for (std::atomic<std::uintptr_t>& slot : spares) {
    const std::uintptr_t spare = slot.exchange(0);
    if (spare != 0) munmap(address_of(spare), pages_of(spare) * huge_page);
  }
  return map_aligned(count);
}

void release_huge_pages(std::byte* memory, std::size_t count) noexcept {
  std::size_t held = 0;
  for (const std::atomic<std::uintptr_t>& slot : spares) held += pages_of(slot);
  const std::size_t kept = std::min(count, most_spare_pages - std::min(held, most_spare_pages));
  if (kept < count) munmap(memory + kept * huge_page, (count - kept) * huge_page);
  if (kept == 0) return;
  for (std::atomic<std::uintptr_t>& slot : spares) {
    std::uintptr_t none = 0;
    if (slot.compare_exchange_strong(none, reinterpret_cast<std::uintptr_t>(memory) + kept)) return;
  }
  munmap(memory, kept * huge_page);
}

}  // namespace weft::cpu

#else

std::byte* weft::cpu::take_huge_pages(std::size_t /*count*/) { return nullptr; }
void weft::cpu::release_huge_pages(std::byte* /*memory*/, std::size_t /*count*/) noexcept {}

#endif
