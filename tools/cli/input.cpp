#include "input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "archive.hpp"
#include "output.hpp"

namespace weft::cli {

bool MatrixInput::is_generated(const std::string& argument) {
  const std::string name = argument.substr(0, argument.find(':'));
  return name == "poisson2d" || name == "poisson3d";
}

MatrixInput::MatrixInput(const std::string& argument) {
  if (!is_generated(argument)) {
    file_.emplace(open_file_or_member(argument, ".mtx"));
    return;
  }
  const std::string name = argument.substr(0, argument.find(':'));
  dimensions_ = name == "poisson2d" ? 2 : 3;
  const char* end = argument.data() + argument.size();
  const char* digits = name == argument ? end : argument.data() + name.size() + 1;
  if (std::from_chars(digits, end, side_).ptr != end || side_ < 1) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: give the unknowns a side as a whole number from 1, as in {}:100",
                            argument, name));
  }
}

bool MatrixInput::is_complex() const {
  return file_ && file_->header().field == MatrixMarketHeader::Field::complex;
}

bool MatrixInput::is_dense() const {
  return file_ && file_->header().format == MatrixMarketHeader::Format::array;
}

std::int64_t MatrixInput::rows() const {
  if (file_) return file_->header().rows;
  // What this cuts short is far too large to load.
  return std::llround(std::min(std::pow(static_cast<double>(side_), dimensions_), 9e18));
}

std::int64_t MatrixInput::cols() const { return file_ ? file_->header().cols : rows(); }

bool MatrixInput::fits_narrow_indices() const {
  if (!file_) return rows() <= INT32_MAX / (2 * dimensions_ + 1);
  const MatrixMarketHeader& header = file_->header();
  const int copies = header.symmetry == MatrixMarketHeader::Symmetry::general ? 1 : 2;
  return std::max(rows(), cols()) < INT32_MAX && header.entries_declared <= INT32_MAX / copies;
}

void MatrixInput::require_square(const char* cure) const {
  if (!file_ || rows() == cols()) return;
  throw Error(ErrorCode::bad_input,
              fmt::format("{}: the matrix is {}, not square; {}", file_->size_line(),
                          shape_text(rows(), cols()), cure));
}

ColumnsFile::ColumnsFile(const std::string& path, const char* member, const char* what,
                         std::int64_t rows)
    : file_(open_file_or_member(path, member), Wanted::vector), rows_(rows) {
  const MatrixMarketHeader& header = file_.header();
  if (header.rows == rows && header.cols > 0) {
    count_ = header.cols;
  } else if (header.rows != 1 || header.cols != rows) {
    throw Error(ErrorCode::bad_input,
                fmt::format("{}: the {} is {}, but the matrix has {} rows and needs "
                            "one or more columns of as many",
                            file_.size_line(), what, shape_text(header.rows, header.cols), rows));
  }
}

bool ColumnsFile::is_complex() const {
  return file_.header().field == MatrixMarketHeader::Field::complex;
}

}  // namespace weft::cli
