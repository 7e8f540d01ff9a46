#include "io/matrix_market_parser.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "line_reader.hpp"
#include "matrix_market_header.hpp"
#include "numbers.hpp"

namespace weft::detail {
namespace {

[[noreturn]] void refuse_index(const LineReader& lines, std::string_view word, std::string what,
                               std::int64_t extent) {
  what += " index ";
  if (word.empty()) lines.fail(what + "is missing");
  std::int64_t index = 0;
  const NumberStatus status = parse_number(word, index);
  if (status == NumberStatus::malformed) lines.fail(what + "is not an integer: " + quote(word));
  if (status == NumberStatus::out_of_range) lines.fail(what + "is out of range: " + quote(word));
  if (index == 0) lines.fail(what + "0; indices start at 1 (add 1 to every index)");
  lines.fail(fmt::format("{}{} is outside 1..{}", what, index, extent));
}

std::int64_t read_index(LineReader& lines, const char* what, std::int64_t extent) {
  const std::string_view word = lines.word();
  std::int64_t index = 0;
  if (parse_number(word, index) != NumberStatus::ok || index < 1 || index > extent) {
    refuse_index(lines, word, what, extent);
  }
  return index - 1;
}

double read_value(LineReader& lines, const char* what) {
  const std::string_view word = lines.word();
  double value = 0;
  const NumberStatus status = parse_real(word, value);
  if (status == NumberStatus::ok && std::isfinite(value)) return value;
  if (word.empty()) lines.fail(std::string(what) + " is missing");
  if (status == NumberStatus::malformed) {
    const bool comma = word.find(',') != std::string_view::npos;
    lines.fail(quote(word) + " is not a number" +
               (comma ? " (write a decimal point, and no commas)" : ""));
  }
  const char* fault = status == NumberStatus::ok ? " is not finite: " : " is out of range: ";
  lines.fail(what + (fault + quote(word)));
}

void require_line_end(LineReader& lines, const MatrixMarketHeader& header) {
  const std::string_view extra = lines.word();
  if (extra.empty()) return;
  if (header.format == MatrixMarketHeader::Format::array) {
    lines.fail("more than one value on an array line (list one a line, column after column)");
  }
  const bool pattern = header.field == MatrixMarketHeader::Field::pattern;
  lines.fail(pattern ? "extra field after the indices of a pattern: " + quote(extra)
                     : "extra field after the value: " + quote(extra));
}

void require_valid_diagonal(const LineReader& lines, const MatrixMarketHeader& header,
                            const MatrixEntry& entry) {
  if (header.symmetry == MatrixMarketHeader::Symmetry::skew_symmetric &&
      (entry.real != 0 || entry.imaginary != 0)) {
    lines.fail("nonzero diagonal entry in a skew-symmetric file");
  }
  if (header.symmetry == MatrixMarketHeader::Symmetry::hermitian && entry.imaginary != 0) {
    lines.fail("diagonal entry with an imaginary part in a hermitian file");
  }
}

}  // namespace

MatrixMarketParser::MatrixMarketParser(std::unique_ptr<ByteSource> source)
    : lines_(std::make_unique<LineReader>(std::move(source))),
      header_(read_header(*lines_)),
      array_row_(header_.symmetry == MatrixMarketHeader::Symmetry::skew_symmetric ? 1 : 0) {}

MatrixMarketParser::~MatrixMarketParser() = default;

bool MatrixMarketParser::next(MatrixEntry& entry) {
  LineReader& lines = *lines_;
  const bool is_array = header_.format == MatrixMarketHeader::Format::array;
  const bool more = lines.next_data_line();
  if (more != (count_ < header_.entries_declared)) {
    const char* noun = is_array ? "values" : "entries";
    const std::int64_t declared = header_.entries_declared;
    lines.fail(more ? fmt::format("more {} than the {} declared", noun, declared)
                    : fmt::format("file ends after {} of {} {}", count_, declared, noun));
  }
  if (!more) return false;
  ++count_;

  if (is_array) {
    take_array_position(entry);
  } else {
    entry.row = read_index(lines, "row", header_.rows);
    const bool is_vector = header_.object == MatrixMarketHeader::Object::vector;
    entry.col = is_vector ? 0 : read_index(lines, "column", header_.cols);
  }
  using Field = MatrixMarketHeader::Field;
  entry.real = header_.field == Field::pattern ? 1.0 : read_value(lines, "value");
  entry.imaginary = header_.field == Field::complex ? read_value(lines, "imaginary part") : 0.0;
  require_line_end(lines, header_);
  if (entry.row == entry.col) require_valid_diagonal(lines, header_, entry);
  return true;
}

// An array runs down each column; with symmetry, over the lower triangle alone.
void MatrixMarketParser::take_array_position(MatrixEntry& entry) {
  entry.row = array_row_;
  entry.col = array_col_;
  if (++array_row_ < header_.rows) return;
  ++array_col_;
  switch (header_.symmetry) {
    case MatrixMarketHeader::Symmetry::general: array_row_ = 0; break;
    case MatrixMarketHeader::Symmetry::skew_symmetric: array_row_ = array_col_ + 1; break;
    default: array_row_ = array_col_;
  }
}

std::int64_t MatrixMarketParser::line() const { return lines_->number(); }

std::string MatrixMarketParser::location() const { return lines_->location(line()); }

void MatrixMarketParser::fail(std::int64_t line, const std::string& cause, ErrorCode code) const {
  lines_->fail(line, cause, code);
}

}  // namespace weft::detail
