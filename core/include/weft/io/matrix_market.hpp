#pragma once

// Matrix Market files, plain or gzipped. T and Index are those of a Csr.

#include <cstdint>
#include <string>

#include "weft/io/matrix_file.hpp"

namespace weft {

/// Reads a matrix. Symmetry is expanded, repeated entries are summed, and zeros are kept.
/// A bad file throws Error(bad_input) as `system.mtx:7: row index 5 is outside 1..4`.
template <class T, class Index = std::int32_t>
WEFT_API Csr<T, Index> read_matrix_market(Place place, const std::string& path,
                                          const ReadOptions& options = {});

template <class T, class Index = std::int32_t>
Csr<T, Index> read_matrix_market(const std::string& path, const ReadOptions& options = {}) {
  return read_matrix_market<T, Index>(Place(), path, options);
}

/// Reads a file of one column or one row, such as a right-hand side.
template <class T>
WEFT_API Array<T> read_matrix_market_vector(Place place, const std::string& path,
                                            const ReadOptions& options = {});

template <class T>
Array<T> read_matrix_market_vector(const std::string& path, const ReadOptions& options = {}) {
  return read_matrix_market_vector<T>(Place(), path, options);
}

/// Reads a file of either format with all its elements, such as several right-hand sides.
template <class T>
WEFT_API Dense<T> read_matrix_market_dense(Place place, const std::string& path,
                                           const ReadOptions& options = {});

template <class T>
Dense<T> read_matrix_market_dense(const std::string& path, const ReadOptions& options = {}) {
  return read_matrix_market_dense<T>(Place(), path, options);
}

/// Writes a matrix as `coordinate general` with 17 digits, gzipped where the name ends in .gz.
/// On any failure, a value that is not finite included, an old file stays as it was.
template <class T, class Index>
WEFT_API void write_matrix_market(const std::string& path, const Csr<T, Index>& matrix);
template <class T, class Index>
WEFT_API void write_matrix_market(const std::string& path, const HostCsr<T, Index>& matrix);

/// The same for a dense matrix, as an `array`.
template <class T>
WEFT_API void write_matrix_market(const std::string& path, const Dense<T>& matrix);
template <class T>
WEFT_API void write_matrix_market(const std::string& path, const HostDense<T>& matrix);

/// The same for a vector, as an `array` of one column.
template <class T>
WEFT_API void write_matrix_market(const std::string& path, const Array<T>& vector);

}  // namespace weft
