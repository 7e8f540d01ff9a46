#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "io/entry_source.hpp"
#include "weft/dense/value_types.hpp"
#include "weft/io/read_options.hpp"
#include "weft/runtime/huge_pages.hpp"

namespace weft::detail {

template <class T, class Index>
struct Triplets {
  static constexpr std::size_t entry_bytes = 2 * sizeof(Index) + sizeof(T);

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  void for_each_list(const auto& use) {
    use(rows);
    use(cols);
    use(values);
  }

  std::vector<Index> rows;
  std::vector<Index> cols;
  std::vector<T> values;
};

template <class T>
T value_of(const MatrixEntry& entry, const EntrySource& file, std::int64_t line) {
  const auto narrowed = [&](double part) {
    const auto value = static_cast<RealOf<T>>(part);
    if (sizeof(value) < sizeof(part) && std::isinf(value)) {
      file.fail(line, std::string("value is out of range for float (read the file as ") +
                          (is_complex<T> ? "std::complex<double>)" : "double)"));
    }
    return value;
  };
  if constexpr (is_complex<T>) {
    return {narrowed(entry.real), narrowed(entry.imaginary)};
  } else {
    return narrowed(entry.real);
  }
}

/// Refuses the first entry whose mirror image came before it: the two would be added. `lines` has
/// the line numbers of the last triplets; those before them are all in one triangle.
template <class T, class Index>
void refuse_mirrored_pairs(const Triplets<T, Index>& triplets,
                           const std::vector<std::int64_t>& lines, const EntrySource& file) {
  std::vector<std::tuple<Index, Index, std::size_t>> folded;
  folded.reserve(triplets.size());
  const auto& [rows, cols, values] = triplets;
  for (std::size_t k = 0; k < triplets.size(); ++k) {
    folded.emplace_back(std::max(rows[k], cols[k]), std::min(rows[k], cols[k]), k);
  }
  std::sort(folded.begin(), folded.end());
  std::size_t first = triplets.size();
  for (std::size_t k = 1; k < folded.size(); ++k) {
    const std::size_t a = std::get<2>(folded[k - 1]);
    const std::size_t b = std::get<2>(folded[k]);
    if (rows[a] != cols[a] && rows[a] == cols[b] && cols[a] == rows[b]) first = std::min(first, b);
  }
  if (first == triplets.size()) return;
  file.fail(lines[first - (triplets.size() - lines.size())],
            "both " + file_position(cols[first], rows[first]) + " and " +
                file_position(rows[first], cols[first]) +
                " given in a symmetric file (keep one triangle, or say 'general' in the banner)");
}

/// The entries that the file lists, in its order.
template <class T, class Index>
Triplets<T, Index> read_triplets(EntrySource& file, const ReadOptions& options) {
  constexpr std::size_t batch = 1 << 16;
  const MatrixMarketHeader& header = file.header();
  const bool mirrored = header.symmetry != MatrixMarketHeader::Symmetry::general;
  Triplets<T, Index> triplets;
  const auto report = [&] {
    if (options.progress) options.progress({std::ssize(triplets.rows), header.entries_declared});
  };
  std::vector<std::int64_t> mixed_lines;
  bool lower = false;
  bool upper = false;
  for (std::span<const MatrixEntry> run; !(run = file.next()).empty();) {
    const std::size_t before = triplets.size();
    const std::size_t after = before + run.size();
    if (after > triplets.rows.capacity()) {
      // Steps of 8 that end at the declared count: few copies, and no trust in the header.
      auto room = static_cast<std::size_t>(header.entries_declared);
      while (room / 8 > std::max(after, batch)) room /= 8;
      triplets.for_each_list([&](auto& list) { reserve_large(list, room); });
    }
    triplets.for_each_list([&](auto& list) { list.resize(after); });
    std::int64_t line = file.line() - std::ssize(run);
    for (std::size_t k = before; const MatrixEntry& entry : run) {
      triplets.rows[k] = static_cast<Index>(entry.row);
      triplets.cols[k] = static_cast<Index>(entry.col);
      triplets.values[k++] = value_of<T>(entry, file, ++line);
      lower |= entry.row > entry.col;
      upper |= entry.row < entry.col;
      if (mirrored && lower && upper) mixed_lines.push_back(line);
    }
    if (after / batch != before / batch) report();
  }
  if (!mixed_lines.empty()) refuse_mirrored_pairs(triplets, mixed_lines, file);
  // Refused last, because a file that only claims to be complex has a more useful error.
  if (std::is_floating_point_v<T> && header.field == MatrixMarketHeader::Field::complex) {
    file.fail(0, "the values are complex (read the file as std::complex<double>)");
  }
  report();
  return triplets;
}

}  // namespace weft::detail
