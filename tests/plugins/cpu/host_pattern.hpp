#pragma once

// Seeded patterns, each of which leads to another kind of plan.

#include <cstdint>
#include <random>
#include <vector>

namespace weft::test {

using Random = std::mt19937_64;

struct HostPattern {
  std::int64_t cols = 0;
  std::vector<std::int32_t> row_offsets = {0};
  std::vector<std::int32_t> columns;

  [[nodiscard]] std::int64_t rows() const { return std::ssize(row_offsets) - 1; }
  /// Leaves out repeats, and what lies outside the matrix.
  void add_row(std::vector<std::int64_t> row);
};

/// Each element of the diagonals is there with probability `fill`.
HostPattern banded(Random& random, std::int64_t rows, std::int64_t cols,
                   const std::vector<std::int64_t>& diagonals, double fill);

/// Rows of `shortest` to `longest` entries, at most `reach` from the diagonal.
HostPattern scattered(Random& random, std::int64_t rows, std::int64_t cols, int shortest,
                      int longest, std::int64_t reach);

/// Each entry becomes a block of this many rows and columns.
HostPattern in_blocks(const HostPattern& nodes, int height, int width);

/// Runs of rows of all those kinds, with empty and dense rows among them. At least one entry.
HostPattern mixed(Random& random);

/// Empty and long rows among short ones, over several panels.
HostPattern far_apart(Random& random);

/// One for each layout, padded, and large enough for several threads.
std::vector<HostPattern> sliceable_patterns(Random& random);

}  // namespace weft::test
