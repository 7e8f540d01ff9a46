#pragma once

// The files that `weft solve` is given.

#include "input.hpp"
#include "ranks.hpp"

namespace weft::cli {

/// Each is empty where it was not given.
struct SystemFiles {
  [[nodiscard]] bool has_constant_null_space() const { return null_space == "constant"; }
  [[nodiscard]] std::string null_space_file() const {
    return has_constant_null_space() ? "" : null_space;
  }

  std::string matrix;
  std::string rhs;
  std::string guess;
  std::string coordinates;
  std::string null_space;
};

/// Files are opened on rank 0 alone, so the others need not see them. Each is read as far as its
/// size line.
struct SystemInput {
  /// Collective. `given_block_size` is 0 where it is left to the solver.
  SystemInput(const Communicator& ranks, const SystemFiles& given, int given_block_size);

  /// On rank 0: a column with each node's coordinates side by side.
  HostDense<double> load_coordinates();

  SystemFiles files;
  std::optional<MatrixInput> matrix;
  std::optional<ColumnsFile> rhs;
  std::optional<ColumnsFile> guess;
  std::optional<ColumnsFile> null_space;
  std::optional<MatrixReader> coordinates;

  // The same on all ranks.
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  std::int64_t null_vectors = 0;  ///< In the file.
  int block_size = 0;
  bool is_complex = false;

 private:
  void open_columns();
  void open_coordinates();
};

}  // namespace weft::cli
