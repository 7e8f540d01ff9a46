#pragma once

// Matrix Market files, plain or gzipped. T and Index are those of a Csr.

#include <cstdint>
#include <memory>
#include <string>

#include "weft/api.hpp"
#include "weft/dense/host_dense.hpp"
#include "weft/io/byte_source.hpp"
#include "weft/io/matrix_market_header.hpp"
#include "weft/io/read_options.hpp"
#include "weft/sparse/host_csr.hpp"

namespace weft {

namespace detail {
class MatrixMarketParser;
}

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

/// Reads a file in two steps and with no device: the header, and then the entries, in the types
/// that the caller has chosen from it. The bytes are read once, so they may come from a pipe.
class WEFT_API MatrixMarketReader {
 public:
  /// Both read as far as the size line.
  explicit MatrixMarketReader(const std::string& path);
  explicit MatrixMarketReader(std::unique_ptr<ByteSource> source);

  MatrixMarketReader(MatrixMarketReader&& other) noexcept;
  MatrixMarketReader& operator=(MatrixMarketReader&& other) noexcept;
  ~MatrixMarketReader();

  [[nodiscard]] const MatrixMarketHeader& header() const { return header_; }

  /// The place of the size line, as in "system.mtx:2", for the caller's own errors about the shape.
  [[nodiscard]] const std::string& size_line() const { return size_line_; }

  /// Each reads the entries and closes the file, so only one can be called, and only once.
  template <class T, class Index = std::int32_t>
  HostCsr<T, Index> read_csr(const ReadOptions& options = {});
  template <class T>
  HostDense<T> read_dense(const ReadOptions& options = {});

 private:
  std::unique_ptr<detail::MatrixMarketParser> take_parser();

  std::unique_ptr<detail::MatrixMarketParser> parser_;
  MatrixMarketHeader header_;
  std::string size_line_;
};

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
