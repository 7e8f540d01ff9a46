#pragma once

// Matrices and vectors in any format that Weft knows: Matrix Market, NumPy's .npy, SciPy's .npz,
// PETSc's binary files, and columns of plain text. T and Index are those of a Csr.

#include <memory>
#include <string>

#include "weft/dense/host_dense.hpp"
#include "weft/io/byte_source.hpp"
#include "weft/io/matrix_market_header.hpp"
#include "weft/io/read_options.hpp"
#include "weft/sparse/host_csr.hpp"

namespace weft {
namespace detail {
class EntrySource;
}

/// Which to take from a PETSc file that holds a matrix and then its right-hand side.
enum class Wanted { matrix, vector };

/// Reads a file in two steps and with no device: the header, and then the entries, in the types
/// that the caller has chosen from it. The bytes are read once, so they may come from a pipe.
class WEFT_API MatrixReader {
 public:
  /// Both know the format by its content, and read a text as far as its size line.
  explicit MatrixReader(const std::string& path, Wanted wanted = Wanted::matrix);
  explicit MatrixReader(std::unique_ptr<ByteSource> source, Wanted wanted = Wanted::matrix);

  MatrixReader(MatrixReader&& other) noexcept;
  MatrixReader& operator=(MatrixReader&& other) noexcept;
  ~MatrixReader();

  /// For another format, what a Matrix Market file of the same matrix would say.
  [[nodiscard]] const MatrixMarketHeader& header() const { return header_; }

  /// The place of the size line, as in "system.mtx:2", for the caller's own errors about the shape.
  [[nodiscard]] const std::string& size_line() const { return size_line_; }

  /// Each reads the entries and closes the file, so only one can be called, and only once.
  template <class T, class Index = std::int32_t>
  HostCsr<T, Index> read_csr(const ReadOptions& options = {});
  template <class T>
  HostDense<T> read_dense(const ReadOptions& options = {});

 private:
  std::unique_ptr<detail::EntrySource> take_entries();

  std::unique_ptr<detail::EntrySource> entries_;
  MatrixMarketHeader header_;
  std::string size_line_;
};

enum class FileFormat { matrix_market, npy, npz, petsc, text };

/// By the name's ending, before any .gz: .npy, .npz, .petsc, .txt, or anything else.
WEFT_API FileFormat format_for_name(const std::string& path);

/// Writes in the format for that name. On any failure, a value that is not finite included, an old
/// file stays as it was. A sparse matrix becomes dense for .npy and .txt.
template <class T, class Index>
WEFT_API void write_matrix(const std::string& path, const HostCsr<T, Index>& matrix);
/// To NumPy and to PETSc, one column is a vector.
template <class T>
WEFT_API void write_matrix(const std::string& path, const HostDense<T>& matrix);

template <class T, class Index>
void write_matrix(const std::string& path, const Csr<T, Index>& matrix) {
  weft::write_matrix(path, weft::to_host(matrix));
}
template <class T>
void write_matrix(const std::string& path, const Dense<T>& matrix) {
  weft::write_matrix(path, weft::to_host(matrix));
}
template <class T>
void write_matrix(const std::string& path, const Array<T>& vector) {
  weft::write_matrix(path, HostDense<T>{vector.size(), 1, weft::to_host(vector)});
}

}  // namespace weft
