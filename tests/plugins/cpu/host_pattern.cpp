#include "host_pattern.hpp"

#include <algorithm>
#include <numeric>

namespace weft::test {
namespace {

std::int64_t between(Random& random, std::int64_t low, std::int64_t high) {
  return std::uniform_int_distribution(low, high)(random);
}

void add_banded(Random& random, HostPattern& pattern, std::int64_t rows,
                const std::vector<std::int64_t>& diagonals, double fill) {
  for (; rows > 0; --rows) {
    std::vector<std::int64_t> row;
    for (const std::int64_t diagonal : diagonals) {
      if (std::bernoulli_distribution(fill)(random)) row.push_back(pattern.rows() + diagonal);
    }
    pattern.add_row(row);
  }
}

void add_scattered(Random& random, HostPattern& pattern, std::int64_t rows, int shortest,
                   int longest, std::int64_t reach) {
  for (; rows > 0; --rows) {
    const std::int64_t centre = pattern.rows() % pattern.cols;
    std::vector<std::int64_t> row(between(random, shortest, longest));
    for (std::int64_t& column : row) {
      column = between(random, std::max<std::int64_t>(centre - reach, 0),
                       std::min(centre + reach, pattern.cols - 1));
    }
    pattern.add_row(row);
  }
}

}  // namespace

void HostPattern::add_row(std::vector<std::int64_t> row) {
  std::ranges::sort(row);
  row.erase(std::unique(row.begin(), row.end()), row.end());
  for (const std::int64_t column : row) {
    if (column >= 0 && column < cols) columns.push_back(static_cast<std::int32_t>(column));
  }
  row_offsets.push_back(static_cast<std::int32_t>(columns.size()));
}

HostPattern banded(Random& random, std::int64_t rows, std::int64_t cols,
                   const std::vector<std::int64_t>& diagonals, double fill) {
  HostPattern pattern{.cols = cols};
  add_banded(random, pattern, rows, diagonals, fill);
  return pattern;
}

HostPattern scattered(Random& random, std::int64_t rows, std::int64_t cols, int shortest,
                      int longest, std::int64_t reach) {
  HostPattern pattern{.cols = cols};
  add_scattered(random, pattern, rows, shortest, longest, reach);
  return pattern;
}

HostPattern in_blocks(const HostPattern& nodes, int height, int width) {
  HostPattern pattern{.cols = nodes.cols * width};
  for (std::int64_t row = 0; row < nodes.rows() * height; ++row) {
    std::vector<std::int64_t> columns;
    for (auto k = nodes.row_offsets[row / height]; k < nodes.row_offsets[row / height + 1]; ++k) {
      for (int j = 0; j < width; ++j) columns.push_back(nodes.columns[k] * width + j);
    }
    pattern.add_row(columns);
  }
  return pattern;
}

HostPattern mixed(Random& random) {
  HostPattern pattern{.cols = between(random, 1, random() % 4 == 0 ? 90'000 : 1500)};
  for (std::int64_t runs = between(random, 1, 8); runs > 0; --runs) {
    const std::int64_t rows = between(random, 1, 300);
    std::vector<std::int64_t> columns;
    switch (random() % 6) {
      case 0: add_scattered(random, pattern, rows, 0, 0, 0); break;
      case 1: add_scattered(random, pattern, rows, 0, 12, 50); break;
      case 2: add_scattered(random, pattern, rows, 5, 9, pattern.cols); break;
      case 3: add_scattered(random, pattern, rows / 10, 240, 300, pattern.cols); break;
      case 4:
        columns.resize(pattern.cols);
        std::iota(columns.begin(), columns.end(), 0);
        pattern.add_row(columns);
        break;
      default:
        columns.resize(between(random, 1, 12));
        for (std::int64_t& diagonal : columns) diagonal = between(random, -300, 300);
        add_banded(random, pattern, 2 * rows, columns, random() % 2 == 0 ? 1.0 : 0.9);
    }
  }
  pattern.add_row({between(random, 0, pattern.cols - 1)});
  return pattern;
}

HostPattern far_apart(Random& random) {
  HostPattern pattern = scattered(random, 50'000, 400'000, 0, 20, 400'000);
  for (const int length : {256, 257, 1000, 0, 30'003}) {
    const HostPattern one = scattered(random, 1, 400'000, length, length, 400'000);
    pattern.add_row({one.columns.begin(), one.columns.end()});
  }
  return pattern;
}

std::vector<HostPattern> sliceable_patterns(Random& random) {
  return {banded(random, 9001, 9001, {-95, -1, 0, 1, 95}, 0.9),
          scattered(random, 3003, 3003, 0, 20, 400),
          scattered(random, 3003, 70'000, 9, 20, 70'000),
          in_blocks(scattered(random, 1001, 1001, 0, 9, 200), 3, 3),
          in_blocks(scattered(random, 601, 40'000, 5, 9, 40'000), 5, 2),
          scattered(random, 20'001, 140'000, 1, 9, 30'000),
          far_apart(random)};
}

}  // namespace weft::test
