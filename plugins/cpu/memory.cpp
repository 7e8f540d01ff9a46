#include "memory.hpp"

#include <atomic>
#include <cstring>
#include <string>

#include "arena.hpp"
#include "backend/usable_memory.hpp"
#include "machine.hpp"
#include "pages.hpp"
#include "thread_pool.hpp"
#include "weft/error.hpp"

namespace weft::cpu {
namespace {

constexpr std::size_t page = 4096;
constexpr std::align_val_t heap_alignment{cache_line};
constexpr std::size_t lead_step = page + 9 * cache_line;
constexpr std::size_t most_lead = 31 * lead_step;
constexpr std::int64_t bytes_worth_a_thread = std::int64_t{256} << 10;

// Within huge pages, arrays that start alike would meet in the same cache sets at every index. So
// each starts a page and an odd number of lines after the last.
std::size_t next_lead() {
  static std::atomic<std::size_t> blocks = 0;
  return blocks.fetch_add(1, std::memory_order_relaxed) % 32 * lead_step;
}

[[noreturn]] void refuse_block(std::uint64_t bytes, const std::string& cause) {
  throw Error(ErrorCode::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes: " +
                                            cause + " (free some arrays, or use smaller ones)");
}

// Of the blocks in huge pages, which is nearly all the memory of a program that comes near a limit.
// It counts the bytes asked for: the rest of a mapping may never be touched.
std::atomic<std::uint64_t> bytes_in_pages = 0;

std::byte* take_pages_within_limit(std::size_t pages, std::uint64_t bytes) {
  const std::uint64_t limit = backend::usable_memory_bytes();
  const std::uint64_t held = bytes_in_pages;
  if (held + bytes > limit && held + bytes > limit + swap_bytes()) {
    refuse_block(bytes, "other arrays hold " + std::to_string(held) + " of the " +
                            std::to_string(limit) + " that this process may use");
  }
  std::byte* memory = take_huge_pages(pages);
  if (memory != nullptr) bytes_in_pages += bytes;
  return memory;
}

}  // namespace

Block::Block(std::uint64_t bytes) {
  // A system that overcommits would grant too much, and end the process when it is touched.
  const std::uint64_t limit = backend::usable_memory_bytes();
  if (bytes > limit) refuse_block(bytes, "this process may use " + std::to_string(limit));
  const bool is_large = bytes > most_arena_units * arena_unit - page;
  if (is_large) {
    lead_ = next_lead();
  } else if (bytes >= arena_unit) {
    lead_ = next_lead() % page;
  }
  if (has_huge_pages && is_large) {
    const std::size_t pages = (most_lead + bytes - 1) / huge_page + 1;
    memory_ = {take_pages_within_limit(pages, bytes), {Source::pages, pages, bytes}};
  } else if (has_huge_pages && bytes >= arena_unit) {
    const std::size_t units = (lead_ + bytes - 1) / arena_unit + 1;
    memory_ = {take_arena_units(units), {Source::arena, units, bytes}};
  }
  if (!memory_ && !(has_huge_pages && is_large)) {
    memory_ = {static_cast<std::byte*>(::operator new(lead_ + bytes, heap_alignment, std::nothrow)),
               {Source::heap, 0, bytes}};
  }
  if (!memory_) refuse_block(bytes, "the system has no more memory for this process");
}

void Block::Release::operator()(std::byte* memory) const {
  if (source == Source::heap) return ::operator delete(memory, heap_alignment);
  if (source == Source::arena) return release_arena_units(memory, count);
  release_huge_pages(memory, count);
  bytes_in_pages -= bytes;
}

void copy_bytes(void* to, const void* from, std::uint64_t bytes) {
  parallel_ranges(static_cast<std::int64_t>(bytes), bytes_worth_a_thread,
                  [=](std::int64_t begin, std::int64_t end) {
                    std::memcpy(static_cast<std::byte*>(to) + begin,
                                static_cast<const std::byte*>(from) + begin, end - begin);
                  });
}

void fill_bytes(void* to, std::uint8_t byte, std::uint64_t bytes) {
  parallel_ranges(static_cast<std::int64_t>(bytes), bytes_worth_a_thread,
                  [=](std::int64_t begin, std::int64_t end) {
                    std::memset(static_cast<std::byte*>(to) + begin, byte, end - begin);
                  });
}

}  // namespace weft::cpu
