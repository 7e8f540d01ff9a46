#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>

#include "weft/api.hpp"

namespace weft {

/// Bytes that are read once, in order. Derive from it to read a matrix from memory, an archive or
/// a network.
class WEFT_VISIBLE ByteSource {
 public:
  /// Opens a file or a pipe, and unpacks gzip, which is known by its content whatever the name.
  /// Throws Error(bad_input).
  WEFT_API static std::unique_ptr<ByteSource> open(const std::string& path);

  virtual ~ByteSource() = default;

  /// What errors call it.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Fills the start of `to` and gives the count, which is 0 only at the end. What it throws
  /// reaches the reader's caller.
  virtual std::size_t read(std::span<char> to) = 0;

  /// It yields no more bytes than this. A reader then knows a file that is cut short at once.
  [[nodiscard]] virtual std::int64_t size_bound() const {
    return std::numeric_limits<std::int64_t>::max();
  }
};

}  // namespace weft
