#include "system_input.hpp"

#include <fmt/format.h>

#include "archive.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

[[noreturn]] void refuse_file(const std::string& where, const std::string& cause) {
  throw Error(ErrorCode::bad_input, where + ": " + cause);
}

}  // namespace

SystemInput::SystemInput(const Communicator& ranks, const SystemFiles& given, int given_block_size)
    : files(given), block_size(given_block_size) {
  if (ranks.rank() == 0 || MatrixInput::is_generated(files.matrix))
    matrix.emplace(files.matrix).require_square("give --least-squares for the best fit");
  rows = from_rank_0(ranks, matrix ? matrix->rows() : 0);
  if (block_size > 0 && rows % block_size != 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("--block-size {} does not divide the {} rows", block_size, rows));
  }
  if (ranks.rank() == 0) {
    open_columns();
    open_coordinates();
  }
  columns = from_rank_0(ranks, columns);
  null_vectors = from_rank_0(ranks, null_space ? null_space->count() : 0);
  block_size = static_cast<int>(from_rank_0(ranks, block_size));
  is_complex = from_rank_0(ranks, (matrix && matrix->is_complex()) || (rhs && rhs->is_complex()) ||
                                      (guess && guess->is_complex())) != 0;
}

void SystemInput::open_columns() {
  if (!files.rhs.empty())
    columns = rhs.emplace(files.rhs, "_b.mtx", "right-hand side", rows).count();
  if (!files.guess.empty() &&
      guess.emplace(files.guess, "_x.mtx", "guess", rows).count() != columns) {
    refuse_file(
        files.guess,
        fmt::format("the guess needs a column for each of the {} right-hand sides", columns));
  }
  const std::string basis = files.null_space_file();
  if (!basis.empty() &&
      null_space.emplace(basis, "_nullspace.mtx", "null space", rows).is_complex()) {
    refuse_file(basis, "the null space must be real");
  }
}

void SystemInput::open_coordinates() {
  if (files.coordinates.empty()) return;
  const MatrixReader& file =
      coordinates.emplace(open_file_or_member(files.coordinates, "_coord.mtx"));
  const MatrixMarketHeader& header = file.header();
  if ((header.cols != 2 && header.cols != 3) || header.rows * header.cols != rows) {
    refuse_file(
        file.size_line(),
        fmt::format("the coordinates are {}, but there must be a row of 2 or 3 for each node, "
                    "and as many in all as the matrix's {} rows",
                    shape_text(header.rows, header.cols), rows));
  }
  if (block_size != 0 && block_size != header.cols) {
    refuse_file(file.size_line(), fmt::format("a node has {} coordinates, but --block-size is {}",
                                              header.cols, block_size));
  }
  block_size = static_cast<int>(header.cols);
}

HostDense<double> SystemInput::load_coordinates() {
  if (!coordinates) return {};
  const HostDense<double> by_axis = coordinates->read_dense<double>();
  HostDense<double> by_node{rows, 1};
  for (std::int64_t node = 0; node < by_axis.rows; ++node) {
    for (std::int64_t axis = 0; axis < by_axis.cols; ++axis)
      by_node.values.push_back(by_axis.values[axis * by_axis.rows + node]);
  }
  return by_node;
}

}  // namespace weft::cli
