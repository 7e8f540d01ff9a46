#include "matrix_market_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <limits>
#include <utility>
#include <vector>

#include "backend/text.hpp"

namespace weft::detail {
namespace {

template <class Meaning>
Meaning read_keyword(LineReader& lines, const std::string& what,
                     std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  const std::string_view word = lines.word();
  std::vector<std::string_view> names;
  for (const auto& [name, meaning] : choices) {
    if (lower_case(word) == name) return meaning;
    names.push_back(name);
  }
  const std::string cure = fmt::format(" (expected one of: {})", fmt::join(names, ", "));
  if (word.empty()) lines.fail("banner lacks the " + what + " word" + cure);
  lines.fail("unknown " + what + ' ' + quote(word) + cure);
}

void read_banner_mark(LineReader& lines) {
  if (lines.is_tar()) lines.fail(0, "this is a tar archive (extract the .mtx file from it)");
  if (!lines.next_line()) lines.fail(1, "file is empty");
  const std::string_view word = lines.word();
  const std::string mark = lower_case(word);
  if (mark == "%%matrixmarket" || mark == "%matrixmarket") return;
  if (mark.find('\0') != std::string::npos) {
    lines.fail("no %%MatrixMarket banner (the file must be ASCII or UTF-8 text, or that gzipped)");
  }
  const std::string found = "no %%MatrixMarket banner: found " + quote(word);
  const std::int64_t first = lines.number();
  // The third line of a Rutherford-Boeing file starts with its type, such as RSA.
  const std::string type = lines.next_line() && lines.next_line() ? lower_case(lines.word()) : "";
  const auto is_among = [&](std::size_t k, std::string_view letters) {
    return letters.find(type[k]) != std::string_view::npos;
  };
  if (type.size() == 3 && is_among(0, "rcipq") && is_among(1, "suhzr") && is_among(2, "ae")) {
    lines.fail(first,
               found +
                   " of a Rutherford-Boeing file (take the Matrix Market form of the download, or "
                   "convert it with scipy.io.mmwrite('A.mtx', scipy.io.hb_read(FILE)))");
  }
  lines.fail(first, found + " (" + banner_for_triplets + ')');
}

void read_banner(LineReader& lines, MatrixMarketHeader& header) {
  using Object = MatrixMarketHeader::Object;
  using Format = MatrixMarketHeader::Format;
  using Field = MatrixMarketHeader::Field;
  using Symmetry = MatrixMarketHeader::Symmetry;
  read_banner_mark(lines);
  header.object = read_keyword<Object>(lines, "object",
                                       {{"matrix", Object::matrix}, {"vector", Object::vector}});
  header.format = read_keyword<Format>(
      lines, "format", {{"coordinate", Format::coordinate}, {"array", Format::array}});
  header.field = read_keyword<Field>(lines, "field",
                                     {{"real", Field::real},
                                      {"double", Field::real},
                                      {"float", Field::real},
                                      {"integer", Field::integer},
                                      {"unsigned-integer", Field::integer},
                                      {"complex", Field::complex},
                                      {"pattern", Field::pattern}});
  header.symmetry = read_keyword<Symmetry>(lines, "symmetry",
                                           {{"general", Symmetry::general},
                                            {"symmetric", Symmetry::symmetric},
                                            {"skew-symmetric", Symmetry::skew_symmetric},
                                            {"hermitian", Symmetry::hermitian}});
  if (const auto extra = lines.word(); !extra.empty()) {
    lines.fail("extra word " + quote(extra) + " in the banner");
  }
  if (header.format == Format::array && header.field == Field::pattern) {
    lines.fail("pattern is not allowed with array (use coordinate)");
  }
}

std::int64_t read_size(LineReader& lines, const std::string& what) {
  const std::string_view word = lines.word();
  if (word.empty()) lines.fail("size line lacks the " + what);
  std::int64_t size = 0;
  const NumberStatus status = parse_number(word, size);
  if (status == NumberStatus::malformed) lines.fail(what + " is not an integer: " + quote(word));
  if (status == NumberStatus::out_of_range || size < 0) {
    lines.fail("size is out of range: the " + what + " is " + quote(word));
  }
  return size;
}

std::int64_t count_array_values(const LineReader& lines, const MatrixMarketHeader& header) {
  if (header.cols > 0 && header.rows > std::numeric_limits<std::int64_t>::max() / header.cols) {
    lines.fail("size is out of range: the count of values does not fit 64 bits");
  }
  const std::int64_t all = header.rows * header.cols;
  if (header.symmetry == MatrixMarketHeader::Symmetry::general) return all;
  const std::int64_t below = (all - header.rows) / 2;
  return header.symmetry == MatrixMarketHeader::Symmetry::skew_symmetric ? below
                                                                         : below + header.rows;
}

void read_sizes(LineReader& lines, MatrixMarketHeader& header) {
  if (!lines.next_data_line()) lines.fail("file ends before the size line");
  const bool is_vector = header.object == MatrixMarketHeader::Object::vector;
  const bool is_array = header.format == MatrixMarketHeader::Format::array;
  header.rows = read_size(lines, "row count");
  header.cols = is_vector ? 1 : read_size(lines, "column count");
  if (header.symmetry != MatrixMarketHeader::Symmetry::general && header.rows != header.cols) {
    lines.fail(fmt::format(
        "a symmetric matrix must be square, but this is {} x {} (say 'general' in the banner)",
        header.rows, header.cols));
  }
  header.entries_declared =
      is_array ? count_array_values(lines, header) : read_size(lines, "entry count");
  if (const auto extra = lines.word(); !extra.empty()) {
    lines.fail("extra field " + quote(extra) + " on the size line" +
               (is_array ? " (an array has no entry count)" : ""));
  }
  // A smaller shortfall is reported at the line where the file ends.
  if (header.entries_declared > lines.source().size_bound()) {
    lines.fail(
        fmt::format("size line declares {} entries, more than the file can hold (is it cut short?)",
                    header.entries_declared));
  }
}

}  // namespace

MatrixMarketHeader read_header(LineReader& lines) {
  MatrixMarketHeader header;
  read_banner(lines, header);
  read_sizes(lines, header);
  return header;
}

}  // namespace weft::detail
