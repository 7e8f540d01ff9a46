#include "io/matrix_market_parser.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <memory>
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

auto parse_prefix(const char* at, const char* end, std::uint32_t& number) {
  return std::from_chars(at, end, number);
}
auto parse_prefix(const char* at, const char* end, double& number) {
  return fast_float::from_chars(at, end, number);
}

/// Reads lines that hold their numbers, in the usual spelling, and nothing else. That is nearly all
/// lines of all files, and needs no counting of lines or words.
[[gnu::flatten]] bool read_usual_lines(std::string_view text, const MatrixMarketHeader header,
                                       std::vector<MatrixEntry>& entries) {
  using Header = MatrixMarketHeader;
  const char* at = text.data();
  const char* const end = at + text.size();
  if (!text.ends_with('\n') || header.object == Header::Object::vector) return false;
  const auto take = [&](auto& number) {
    while (*at == ' ' || *at == '\t') ++at;
    const auto [stop, error] = parse_prefix(at, end, number);
    at = stop;
    return error == std::errc() && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r');
  };
  for (; at != end; ++at) {
    std::uint32_t row = 1;
    std::uint32_t col = 1;
    double real = 1;
    double imaginary = 0;
    const bool has_numbers = (header.format == Header::Format::array || (take(row) && take(col))) &&
                             (header.field == Header::Field::pattern || take(real)) &&
                             (header.field != Header::Field::complex || take(imaginary));
    while (*at == ' ' || *at == '\r') ++at;
    if (!has_numbers || *at != '\n' || row < 1 || row > header.rows || col < 1 ||
        col > header.cols || !std::isfinite(real + imaginary)) {
      return false;
    }
    entries.emplace_back() = {row - 1, col - 1, real, imaginary};
  }
  return true;
}

void require_valid_diagonal(const EntrySource& file, const MatrixEntry& entry, std::int64_t line) {
  const MatrixMarketHeader::Symmetry symmetry = file.header().symmetry;
  if (symmetry == MatrixMarketHeader::Symmetry::skew_symmetric &&
      (entry.real != 0 || entry.imaginary != 0)) {
    file.fail(line, "nonzero diagonal entry in a skew-symmetric file");
  }
  if (symmetry == MatrixMarketHeader::Symmetry::hermitian && entry.imaginary != 0) {
    file.fail(line, "diagonal entry with an imaginary part in a hermitian file");
  }
}

}  // namespace

MatrixMarketParser::MatrixMarketParser(std::unique_ptr<ByteSource> source)
    : lines_(std::move(source)),
      header_(read_header(lines_)),
      line_(lines_.number()),
      array_row_(header_.symmetry == MatrixMarketHeader::Symmetry::skew_symmetric ? 1 : 0),
      threads_(text_threads(header_.entries_declared)) {}

bool MatrixMarketParser::next_block() {
  constexpr std::size_t short_line_bytes = 16;
  while (ahead_.size() <= threads_) {
    Block block = std::exchange(block_, {});  // Fresh memory would cost its page faults.
    lines_.take_block(block.text);
    if (block.text.empty()) break;
    const auto parse = [this, own = std::make_shared<Block>(std::move(block))] {
      Block parsed = std::move(*own);
      parsed.entries.clear();
      parsed.entries.reserve(parsed.text.size() / short_line_bytes);
      if (!read_usual_lines(parsed.text, header_, parsed.entries)) parsed.entries.clear();
      return parsed;
    };
    ahead_.push_back(std::async(launch_policy(threads_), parse));
  }
  if (ahead_.empty()) return false;
  block_ = ahead_.front().get();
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

std::span<const MatrixEntry> MatrixMarketParser::next() {
  while (!singly_ || !singly_->next_data_line()) {
    if (singly_) lines_.count_lines(singly_->number() - lines_.number());
    singly_.reset();
    if (!next_block()) {
      lines_.next_data_line();  // Which refuses a line that is too long for a block.
      line_ = lines_.number();
      require_count(false);
      return {};
    }
    const std::int64_t size = std::ssize(block_.entries);
    if (size > 0 && size <= header_.entries_declared - count_) {
      lines_.count_lines(size);
      line_ = lines_.number();
      return finish_run(block_.entries);
    }
    singly_.emplace(lines_, block_.text, lines_.number());
  }
  line_ = singly_->number();
  require_count(true);
  single_ = read_entry(*singly_, header_);
  return finish_run({&single_, 1});
}

std::span<const MatrixEntry> MatrixMarketParser::finish_run(std::span<MatrixEntry> run) {
  count_ += std::ssize(run);
  if (header_.format == MatrixMarketHeader::Format::array) {
    for (MatrixEntry& entry : run) take_array_position(entry);
  }
  if (header_.symmetry == MatrixMarketHeader::Symmetry::general) return run;
  std::int64_t line = line_ - std::ssize(run);
  for (const MatrixEntry& entry : run) {
    ++line;
    if (entry.row == entry.col) require_valid_diagonal(*this, entry, line);
  }
  return run;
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
