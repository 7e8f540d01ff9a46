#include "io/host_matrix.hpp"

#include <fmt/format.h>

#include <utility>

#include "compress.hpp"
#include "dense/instantiate.hpp"
#include "host_memory.hpp"
#include "numbers.hpp"
#include "triplets.hpp"

namespace weft::detail {
namespace {

template <class Index>
void require_index_range(const EntrySource& file, std::int64_t line, std::int64_t count,
                         const char* what) {
  if (count <= std::numeric_limits<Index>::max()) return;
  file.fail(line, fmt::format("{} {} are too many for 32-bit indices", count, what),
            ErrorCode::overflow);
}

double byte_count(std::int64_t count, std::size_t each) {
  return static_cast<double>(count) * static_cast<double>(each);
}

void require_memory(const EntrySource& file, double needed) {
  const std::string shortfall = memory_shortfall(needed);
  if (!shortfall.empty()) file.fail(file.line(), "a matrix of this size " + shortfall);
}

// Counts the triplets, the matrix, and the two vectors without which it is of no use.
template <class T, class Index>
void require_room(const EntrySource& file) {
  const MatrixMarketHeader& header = file.header();
  require_index_range<Index>(file, file.line(), header.rows, "rows");
  require_index_range<Index>(file, file.line(), header.cols, "columns");
  require_index_range<Index>(file, file.line(), header.entries_declared, "entries");
  const std::size_t copies = header.symmetry == MatrixMarketHeader::Symmetry::general ? 1 : 2;
  require_memory(
      file, byte_count(header.entries_declared,
                       Triplets<T, Index>::entry_bytes + copies * (sizeof(Index) + sizeof(T))) +
                byte_count(header.rows, sizeof(Index) + sizeof(T)) +
                byte_count(header.cols, sizeof(T)));
}

template <class T>
T mirror_image(T value, MatrixMarketHeader::Symmetry symmetry) {
  if constexpr (!std::is_floating_point_v<T>) {
    if (symmetry == MatrixMarketHeader::Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == MatrixMarketHeader::Symmetry::skew_symmetric ? -value : value;
}

template <class T, class Index, class Put>
void put_with_mirror_images(const Triplets<T, Index>& triplets,
                            MatrixMarketHeader::Symmetry symmetry, Put put) {
  const bool mirrored = symmetry != MatrixMarketHeader::Symmetry::general;
  for (std::size_t k = 0; k < triplets.size(); ++k) {
    const Index row = triplets.rows[k];
    const Index col = triplets.cols[k];
    put(row, col, triplets.values[k]);
    if (mirrored && row != col) put(col, row, mirror_image(triplets.values[k], symmetry));
  }
}

template <class T>
void add_repeat(T& sum, T value, std::int64_t row, std::int64_t col, const EntrySource& file) {
  sum += value;
  if (is_finite_value(sum)) return;
  file.fail(0, "the sum of the repeated entries at " + file_position(row, col) + " is not finite");
}

template <class T, class Index>
HostCsr<T, Index> expand_by_row(Triplets<T, Index> triplets, const EntrySource& file) {
  const MatrixMarketHeader& header = file.header();
  const bool mirrored = header.symmetry != MatrixMarketHeader::Symmetry::general;
  auto& [rows, cols, values] = triplets;
  if (!mirrored && std::ranges::is_sorted(rows)) {
    return {header.rows, header.cols, offsets_of_sorted(header.rows, rows), std::move(cols),
            std::move(values)};
  }
  std::int64_t entries = std::ssize(rows);
  for (std::size_t k = 0; mirrored && k < rows.size(); ++k) entries += rows[k] != cols[k];
  require_index_range<Index>(file, 0, entries, "entries");
  return group_by_row<T, Index>(header.rows, header.cols, entries, [&](auto put) {
    put_with_mirror_images(triplets, header.symmetry, put);
  });
}

template <class T>
std::vector<T> elements_of(std::string_view bytes) {
  auto elements = large_vector<T>(std::ssize(bytes) / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(elements.data()), bytes.size());
  return elements;
}

/// Nothing if the file has another form, or a fault, which reading its entries will then name.
template <class T, class Index>
std::optional<HostCsr<T, Index>> copy_stored_csr(const EntrySource& file) {
  const std::optional<StoredCsr> stored = file.stored_csr(npy_type<T>, npy_type<Index>);
  if (!stored) return {};
  HostCsr<T, Index> matrix{file.header().rows, file.header().cols};
  auto has_values = std::async(launch_policy(text_threads(file.header().entries_declared)), [&] {
    matrix.values = elements_of<T>(stored->values);
    return are_finite(matrix.values);
  });
  matrix.row_offsets = elements_of<Index>(stored->offsets);
  matrix.columns = elements_of<Index>(stored->columns);
  const bool are_inside = find_column_outside(matrix) == matrix.columns.end();
  if (!has_values.get() || !are_inside) return {};
  return matrix;
}

}  // namespace

template <class T, class Index>
HostCsr<T, Index> read_host_csr(EntrySource& file, const ReadOptions& options) {
  require_room<T, Index>(file);
  std::optional<HostCsr<T, Index>> stored = copy_stored_csr<T, Index>(file);
  HostCsr<T, Index> matrix =
      stored ? *std::move(stored) : expand_by_row(read_triplets<T, Index>(file, options), file);
  merge_repeats(matrix, [&](T& sum, T value, std::int64_t row, std::int64_t col) {
    add_repeat(sum, value, row, col, file);
  });
  return matrix;
}

template <class T>
HostDense<T> read_host_dense(EntrySource& file, const ReadOptions& options) {
  const MatrixMarketHeader& header = file.header();
  // Twice, for the copy that goes to a device.
  require_memory(file,
                 byte_count(header.entries_declared, Triplets<T, std::int64_t>::entry_bytes) +
                     byte_count(header.rows, 2 * sizeof(T)) * static_cast<double>(header.cols));
  const auto triplets = read_triplets<T, std::int64_t>(file, options);
  auto elements = large_vector<T>(header.rows * header.cols);
  const auto put = [&](std::int64_t row, std::int64_t col, T value) {
    // Adding to zero would lose the sign of -0.
    T& element = elements[col * header.rows + row];
    if (element == T()) {
      element = value;
    } else {
      add_repeat(element, value, row, col, file);
    }
  };
  put_with_mirror_images(triplets, header.symmetry, put);
  return {header.rows, header.cols, std::move(elements)};
}

#define INSTANTIATE(T, Index) \
  template HostCsr<T, Index> read_host_csr(EntrySource&, const ReadOptions&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T) template HostDense<T> read_host_dense(EntrySource&, const ReadOptions&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
