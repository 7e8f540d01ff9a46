#include "io/matrix_market_parser.hpp"

#include <fmt/format.h>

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
  std::int64_t index = 0;
  const bool is_common = lines.take(index);
  const std::string_view word = is_common ? lines.last_taken() : lines.word();
  if ((!is_common && parse_number(word, index) != NumberStatus::ok) || index < 1 ||
      index > extent) {
    refuse_index(lines, word, what, extent);
  }
  return index - 1;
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

/// One line. An array's entry is left without its position.
MatrixEntry read_entry(LineReader& lines, const MatrixMarketHeader& header) {
  using Field = MatrixMarketHeader::Field;
  MatrixEntry entry;
  if (header.format == MatrixMarketHeader::Format::coordinate) {
    entry.row = read_index(lines, "row", header.rows);
    const bool is_vector = header.object == MatrixMarketHeader::Object::vector;
    entry.col = is_vector ? 0 : read_index(lines, "column", header.cols);
  }
  entry.real = header.field == Field::pattern ? 1.0 : lines.finite_number("value");
  entry.imaginary = header.field == Field::complex ? lines.finite_number("imaginary part") : 0.0;
  if (!lines.rest().empty()) require_line_end(lines, header);
  return entry;
}

void require_valid_diagonal(const EntrySource& file, const MatrixEntry& entry) {
  const MatrixMarketHeader::Symmetry symmetry = file.header().symmetry;
  if (symmetry == MatrixMarketHeader::Symmetry::skew_symmetric &&
      (entry.real != 0 || entry.imaginary != 0)) {
    file.fail(file.line(), "nonzero diagonal entry in a skew-symmetric file");
  }
  if (symmetry == MatrixMarketHeader::Symmetry::hermitian && entry.imaginary != 0) {
    file.fail(file.line(), "diagonal entry with an imaginary part in a hermitian file");
  }
}

}  // namespace

MatrixMarketParser::MatrixMarketParser(std::unique_ptr<ByteSource> source)
    : lines_(std::move(source)),
      header_(read_header(lines_)),
      line_(lines_.number()),
      array_row_(header_.symmetry == MatrixMarketHeader::Symmetry::skew_symmetric ? 1 : 0),
      threads_(text_threads(header_.entries_declared)) {}

void MatrixMarketParser::parse(Block& block) const {
  LineReader lines(lines_, block.text, 0);
  block.entries.clear();
  block.numbers.clear();
  try {
    while (lines.next_data_line()) {
      block.entries.push_back(read_entry(lines, header_));
      block.numbers.push_back(static_cast<std::int32_t>(lines.number()));
    }
  } catch (const Error&) {
    block.has_fault = true;
  }
  block.lines = lines.number();
}

bool MatrixMarketParser::next_block() {
  if (block_.has_fault) {
    // Only now is it known at which line the block begins.
    LineReader lines(lines_, block_.text, lines_.number());
    for (std::size_t k = 0; k <= block_.entries.size(); ++k) lines.next_data_line();
    line_ = lines.number();
    require_count(true);
    read_entry(lines, header_);
  }
  lines_.count_lines(std::exchange(block_.lines, 0));
  while (ahead_.size() <= threads_ && threads_ > 0) {
    std::string text = lines_.take_block();
    if (text.empty()) break;
    Block block{std::move(text), std::move(block_.entries), std::move(block_.numbers)};
    ahead_.push_back(std::async(
        [this](Block own) {
          parse(own);
          return own;
        },
        std::move(block)));
  }
  taken_ = 0;
  block_ = ahead_.empty() ? Block() : ahead_.front().get();
  if (ahead_.empty()) return false;
  ahead_.pop_front();
  return true;
}

void MatrixMarketParser::require_count(bool has_more) const {
  const std::int64_t declared = header_.entries_declared;
  if (has_more == (count_ < declared)) return;
  const char* noun = header_.format == MatrixMarketHeader::Format::array ? "values" : "entries";
  fail(line_, has_more ? fmt::format("more {} than the {} declared", noun, declared)
                       : fmt::format("file ends after {} of {} {}", count_, declared, noun));
}

bool MatrixMarketParser::next(MatrixEntry& entry) {
  while (threads_ > 0 && taken_ == block_.entries.size()) {
    if (!next_block()) threads_ = 0;
  }
  const bool has_more = threads_ > 0 || lines_.next_data_line();
  line_ = lines_.number() + (threads_ > 0 ? block_.numbers[taken_] : 0);
  require_count(has_more);
  if (!has_more) return false;
  ++count_;
  entry = threads_ > 0 ? block_.entries[taken_++] : read_entry(lines_, header_);
  if (header_.format == MatrixMarketHeader::Format::array) take_array_position(entry);
  if (entry.row == entry.col) require_valid_diagonal(*this, entry);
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

}  // namespace weft::detail
