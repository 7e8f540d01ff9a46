#pragma once

// Where a matrix's entries are. A pattern never changes, so matrices share it, and with it all that
// has been worked out about it.

#include <memory>

#include "weft/dense/value_types.hpp"
#include "weft/parallel/parallel_for.hpp"
#include "weft/parallel/transfer.hpp"
#include "weft/sparse/matrix_span.hpp"

namespace weft::detail {

template <class Index>
struct PatternCache;

template <class Index>
struct Pattern {
  static_assert(std::is_same_v<Index, std::int32_t> || std::is_same_v<Index, std::int64_t>,
                "Weft: a matrix's indices are std::int32_t or std::int64_t");

  [[nodiscard]] std::int64_t nnz() const { return columns.size(); }
  [[nodiscard]] auto weft_argument() const {
    return faced<CsrSpan>(CompressedFields<Index>{rows, cols, offsets, columns});
  }

  std::int64_t rows;
  std::int64_t cols;
  Array<Index> offsets;
  Array<Index> columns;
  std::shared_ptr<PatternCache<Index>> cache;
};

template <class Index>
using SharedPattern = std::shared_ptr<const Pattern<Index>>;

/// Takes over arrays that are known to be valid.
template <class Index>
WEFT_API SharedPattern<Index> make_pattern(std::int64_t rows, std::int64_t cols,
                                           Array<Index> offsets, Array<Index> columns);

/// The pattern for a new matrix at `place`: the same one, unless it is on another device or its
/// memory is the user's.
template <class Index>
WEFT_API SharedPattern<Index> keep_pattern(Place place, const SharedPattern<Index>& pattern);

/// The entries that a work item of for_each_entry takes.
WEFT_API std::int64_t entries_per_item(Place place);

template <class Visit>
struct EntryWalk {
  constexpr void operator()(auto item, auto length, auto pattern, auto... args) const {
    const WrittenBy<ModeOf<decltype(item)>> library(trace::Author::library);
    const auto offsets = pattern.row_offsets();
    auto row = weft::var(item, std::int64_t{-1});
    auto row_end = item * length;
    for (auto k : weft::range(row_end, weft::min(row_end + length, pattern.nnz()))) {
      weft::when(k == row_end, [&] {
        row += 1;
        weft::when(offsets[row + 1] <= k,
                   [&] { row = detail::lower_bound(offsets, row + 1, pattern.rows(), k + 1) - 1; });
        row_end = offsets[row + 1];
      });
      const WrittenBy<ModeOf<decltype(item)>> user(trace::Author::user);
      Visit()(k, row, pattern, args...);
    }
  }
};

/// Calls `visit(position, row, pattern, args...)` for each entry. The work is shared out by
/// entries, so the lengths of the rows do not matter. `place` names a stream.
template <class Index, class Visit, class... Args>
void for_each_entry(Place place, const Pattern<Index>& pattern, Visit /*visit*/, Args&&... args) {
  const std::int64_t length = entries_per_item(place);
  weft::parallel_for(place, (pattern.nnz() + length - 1) / length, EntryWalk<Visit>(), length,
                     pattern, args...);
}

}  // namespace weft::detail
