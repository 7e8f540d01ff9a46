#pragma once

// Substitution with a triangle whose entries lie near the diagonal, where each row waits for the
// one before. The rows go in chunks, and a chunk depends on those before it only through their last
// `width` unknowns, its state. So all chunks first run from a zero state, one group carries the
// states from chunk to chunk with small dense matrices, and all chunks run again. This is the
// partition method (Wang, 1981).

#include <optional>

#include "weft/sparse/csr.hpp"

namespace weft::detail {

/// L with a unit diagonal and U, in one matrix.
template <class T>
struct PackedFactors {
  View<const std::int32_t> offsets;
  View<const std::int32_t> columns;
  View<const T> values;
  View<const std::int32_t> diagonals;
  View<const T> inverse_pivots;
  WEFT_FIELDS(offsets, columns, values, diagonals, inverse_pivots)
};

struct BandChunks {
  std::int64_t width;  ///< A power of 2, which divides the length.
  std::int64_t length;
  std::int64_t count;
  WEFT_FIELDS(width, length, count)
};

template <class T>
class BandSubstitution {
 public:
  /// None where the band is too wide. The factors outlive it, and keep their values.
  static std::optional<BandSubstitution> of(const PackedFactors<T>& factors);

  /// z = U⁻¹ L⁻¹ r, in six launches.
  void solve(View<const T> r, View<T> z);

 private:
  BandSubstitution(const PackedFactors<T>& factors, BandChunks chunks);

  PackedFactors<T> factors_;
  BandChunks chunks_;
  std::array<Array<T>, 2> transfers_;  ///< For each triangle and chunk, from one state to the next.
  Array<T> states_;
};

}  // namespace weft::detail
