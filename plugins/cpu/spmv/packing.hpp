#pragma once

// Which rows of X a product with several columns packs, and when. See block_kernels.hpp.
//
// Where the matrix has a band, each thread packs into a ring of its own that rolls along the band,
// and so stays in the cache. Otherwise all of X is packed before the product.

#include <array>
#include <cstdint>
#include <span>

namespace weft::cpu {

inline constexpr std::int64_t packed_row_bytes = 64;

struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

/// Rows of the matrix that one thread takes together: a window, or a stripe.
struct Stretch {
  RowRange rows;
  RowRange reach;  ///< The rows of X that it may read. They are whole slices, but for the last.
  std::int64_t entries;
  bool is_packed;  ///< Otherwise it reads X where it is.
};

/// Knows which consecutive rows of X a ring holds.
class Ring {
 public:
  explicit Ring(std::int64_t capacity = 0) : capacity_(capacity) {}

  /// Makes room for these rows, which fit. Returns those of them that must now be packed.
  std::array<RowRange, 2> roll_to(RowRange wanted);

 private:
  std::int64_t capacity_;
  RowRange held_;
};

struct Packing {
  enum class Kind { none, rings, whole };

  Kind kind = Kind::none;
  /// Those of a ring, which are a power of 2; or all; or without packing, the widest reach.
  std::int64_t rows = 0;
};

/// For an X of `x_rows`. It clears `is_packed` where a stretch is better off without.
Packing choose_packing(std::span<Stretch> stretches, std::int64_t x_rows, int threads);

}  // namespace weft::cpu
