#include "spmv/packing.hpp"

#include <algorithm>

#include "spmv/window.hpp"

namespace weft::cpu {
namespace {

// A few stretches may reach far, as at a periodic boundary, and then go without the ring. They may
// hold one entry in this many.
constexpr std::int64_t entries_for_an_outlier = 32;

// Packing all of X moves it through memory three more times, so rings may read it that often.
constexpr std::int64_t most_reads_by_rings = 3;

std::int64_t entries_reaching_beyond(std::span<const Stretch> stretches, std::int64_t rows) {
  std::int64_t entries = 0;
  for (const Stretch& stretch : stretches) {
    if (stretch.is_packed && stretch.reach.size() > rows) entries += stretch.entries;
  }
  return entries;
}

std::int64_t rows_packed_by_a_ring(std::span<const Stretch> stretches, std::int64_t capacity) {
  Ring ring(capacity);
  std::int64_t rows = 0;
  for (const Stretch& stretch : stretches) {
    if (!stretch.is_packed || stretch.reach.size() > capacity) continue;
    for (const RowRange missing : ring.roll_to(stretch.reach)) rows += missing.size();
  }
  return rows;
}

}  // namespace

std::array<RowRange, 2> Ring::roll_to(RowRange wanted) {
  if (wanted.begin > held_.end || wanted.end < held_.begin) held_ = {wanted.begin, wanted.begin};
  const RowRange below{std::min(wanted.begin, held_.begin), held_.begin};
  const RowRange above{held_.end, std::max(wanted.end, held_.end)};
  held_ = {below.begin, above.end};
  if (above.size() > 0) {
    // What it still holds starts at a whole slice, also at the end of X.
    const std::int64_t first_kept = held_.end - capacity_;
    held_.begin = std::max(held_.begin, first_kept + (-first_kept & (slice_height - 1)));
  } else {
    held_.end = std::min(held_.end, held_.begin + capacity_);
  }
  return {below, above};
}

Packing choose_packing(std::span<Stretch> stretches, std::int64_t x_rows, int threads) {
  const std::int64_t entries = entries_reaching_beyond(stretches, 0);
  std::int64_t capacity = slice_height;
  while (entries_reaching_beyond(stretches, capacity) > entries / entries_for_an_outlier) {
    capacity *= 2;
  }
  // Each further thread begins by filling its ring.
  const std::int64_t by_rings =
      rows_packed_by_a_ring(stretches, capacity) + (threads - 1) * capacity;
  const bool takes_rings = threads * capacity <= x_rows && by_rings <= most_reads_by_rings * x_rows;
  Packing packing{Packing::Kind::whole, x_rows};
  if (takes_rings) packing = {Packing::Kind::rings, capacity};

  // Packing a row costs about as much as gathering it once, so it pays only if that happens again.
  const bool pays = entries > (takes_rings ? by_rings : x_rows);
  if (!pays) packing = {};
  for (Stretch& stretch : stretches) {
    if (stretch.entries == 0 || stretch.reach.size() > packing.rows || !pays)
      stretch.is_packed = false;
    if (!pays) packing.rows = std::max(packing.rows, stretch.reach.size());
  }
  return packing;
}

}  // namespace weft::cpu
