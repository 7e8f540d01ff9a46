#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "weft/backend/abi.h"

namespace weft::cpu {

inline constexpr std::size_t cache_line = 64;

/// Uninitialised memory that starts on a cache line. A large block asks for huge pages.
class Block {
 public:
  Block() = default;
  /// Throws Error(out_of_memory).
  explicit Block(std::uint64_t bytes);

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(memory_.get() + lead_);
  }

 private:
  enum class Source : std::uint8_t { heap, arena, pages };

  struct Release {
    Source source;
    std::size_t count;  // of huge pages, or of the arena's units
    std::uint64_t bytes;
    void operator()(std::byte* memory) const;
  };

  std::unique_ptr<std::byte, Release> memory_;
  std::size_t lead_ = 0;
};

// Large ranges go over the pool, so that each page is first touched by the thread that will use it.
void copy_bytes(void* to, const void* from, std::uint64_t bytes);
void fill_bytes(void* to, std::uint8_t byte, std::uint64_t bytes);

}  // namespace weft::cpu

struct weft_buffer {
  std::byte* data;
  weft::cpu::Block owned;  // empty for the user's own memory
};

namespace weft::cpu {

template <class T = std::byte>
T* pointer_to(weft_address address) {
  if (address.buffer == nullptr) return nullptr;
  return reinterpret_cast<T*>(address.buffer->data + address.offset);
}

}  // namespace weft::cpu
