#pragma once

// What the arguments MATRIX, --rhs and their like name.

#include <cstdint>
#include <optional>
#include <string>

#include "progress_line.hpp"
#include "weft/io/matrix_market.hpp"
#include "weft/io/poisson.hpp"

namespace weft::cli {

/// A generated problem, or a file that has been read as far as its size line.
class MatrixInput {
 public:
  explicit MatrixInput(const std::string& argument);

  static bool is_generated(const std::string& argument);

  [[nodiscard]] bool is_complex() const;
  /// Whether the file lists all elements.
  [[nodiscard]] bool is_dense() const;
  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t cols() const;
  /// Whether 32 bits are sure to hold its sizes and its count of entries.
  [[nodiscard]] bool fits_narrow_indices() const;
  /// `cure` ends the message.
  void require_square(const char* cure) const;

  template <class T, class Index>
  HostCsr<T, Index> load() {
    if (file_) {
      ProgressLine progress;
      return file_->read_csr<T, Index>(progress.reading());
    }
    return dimensions_ == 2 ? host_poisson2d<T, Index>(side_) : host_poisson3d<T, Index>(side_);
  }

  template <class T>
  HostDense<T> load_dense() {
    ProgressLine progress;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    return file_.value().read_dense<T>(progress.reading());
  }

  /// Collective: this rank's rows of a generated problem.
  template <class T>
  [[nodiscard]] PartitionedMatrix<T> generate(const Partition& partition) const {
    return dimensions_ == 2 ? poisson2d<T>(partition, side_) : poisson3d<T>(partition, side_);
  }

 private:
  std::optional<MatrixReader> file_;
  int dimensions_ = 0;
  std::int64_t side_ = 0;
};

/// A file of columns with `rows` values each, or of one such row, read as far as its size line.
/// From an archive it is the file whose name ends in `member`. Errors call it `what`.
class ColumnsFile {
 public:
  ColumnsFile(const std::string& path, const char* member, const char* what, std::int64_t rows);

  [[nodiscard]] bool is_complex() const;
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// A column for each, also where the file has one row.
  template <class T>
  HostDense<T> load() {
    ProgressLine progress;
    return {rows_, count_, file_.read_dense<T>(progress.reading()).values};
  }

 private:
  MatrixReader file_;
  std::int64_t rows_;
  std::int64_t count_ = 1;
};

}  // namespace weft::cli
