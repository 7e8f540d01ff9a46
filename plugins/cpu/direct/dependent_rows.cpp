#include "direct/dependent_rows.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "direct/engine.hpp"

namespace weft::cpu {
namespace {

// Together these take some milliseconds.
constexpr Position neighbourhoods = 4;
constexpr std::size_t rows_in_a_neighbourhood = 64;
constexpr std::size_t longest_near_row = 256;

using SparseRow = std::map<Node, std::complex<double>>;

/// Breadth first, through the columns that rows share.
std::vector<Node> rows_near(Node seed, const Pattern& rows, const Pattern& columns) {
  std::vector<Node> near;
  const auto take = [&](Node row) {
    if (near.size() < rows_in_a_neighbourhood && rows[row].size() <= longest_near_row &&
        std::ranges::find(near, row) == near.end()) {
      near.push_back(row);
    }
  };
  take(seed);
  for (std::size_t next = 0; next < near.size() && near.size() < rows_in_a_neighbourhood; ++next) {
    for (const Node column : rows[near[next]]) std::ranges::for_each(columns[column], take);
  }
  return near;
}

SparseRow::value_type largest_in(const SparseRow& row) {
  if (row.empty()) return {};
  return *std::ranges::max_element(row, {},
                                   [](const auto& entry) { return rough_magnitude(entry.second); });
}

/// By elimination, with the largest entry of each row as its pivot.
bool are_dependent(std::vector<SparseRow> block) {
  // Of a row whose magnitudes added up to about 1.
  constexpr double rounding = std::numeric_limits<double>::epsilon();
  for (auto row = block.begin(); row != block.end(); ++row) {
    const auto [pivot_column, pivot] = largest_in(*row);
    if (rough_magnitude(pivot) <= rounding) return true;
    for (auto later = row + 1; later != block.end(); ++later) {
      const auto below = later->find(pivot_column);
      if (below == later->end()) continue;
      const std::complex<double> multiple = below->second / pivot;
      for (const auto& [column, entry] : *row) (*later)[column] -= multiple * entry;
      later->erase(pivot_column);
    }
  }
  return false;
}

}  // namespace

bool has_dependent_rows(const Pattern& rows,
                        const std::function<std::complex<double>(Node, Position)>& value) {
  const Pattern columns = transposed(rows);
  for (Position k = 0; k < neighbourhoods; ++k) {
    const auto seed = static_cast<Node>((2 * k + 1) * rows.size() / (2 * neighbourhoods));
    std::vector<SparseRow> block;
    for (const Node row : rows_near(seed, rows, columns)) {
      SparseRow& entries = block.emplace_back();
      for (Position at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at)
        entries[rows.indices[at]] = value(row, at);
    }
    if (are_dependent(std::move(block))) return true;
  }
  return false;
}

}  // namespace weft::cpu
