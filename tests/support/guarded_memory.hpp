#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <new>
#include <span>

namespace weft::test {

/// Zeroed bytes that end at a page which cannot be touched, or else start at the end of one.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t size, bool guards_end = true) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t inner = (size + page - 1) / page * page;
    void* mapped = mmap(nullptr, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {static_cast<std::byte*>(mapped), inner + 2 * page};
    mprotect(&mapping_[page], inner, PROT_READ | PROT_WRITE);
    bytes_ = mapping_.subspan(page + (guards_end ? inner - size : 0), size);
  }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(mapping_.data(), mapping_.size()); }

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace weft::test
