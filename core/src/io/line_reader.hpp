#pragma once

#include <charconv>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weft/error.hpp"
#include "weft/io/byte_source.hpp"

namespace weft::detail {

/// Splits a source into lines, ended by LF, CR LF or CR, and a line into words.
class LineReader {
 public:
  explicit LineReader(std::unique_ptr<ByteSource> source);

  /// For a block that `whole` has given out, after that many lines. It borrows the block, and has
  /// no source.
  LineReader(const LineReader& whole, std::string_view block, std::int64_t lines_before)
      : name_(whole.name_), unread_(block), number_(lines_before), ended_(true) {}

  /// Some whole lines, which it does not count. Empty at the end, and before a line that is too
  /// long.
  void take_block(std::string& block);
  void count_lines(std::int64_t count) { number_ += count; }

  /// Moves to the next line that is not blank; false at the end.
  bool next_line();

  /// The same, but also passes over lines that start with %.
  bool next_data_line() {
    while (next_line()) {
      if (rest_.front() != '%') return true;
    }
    return false;
  }

  /// The line's next word, valid until the next line; empty where there is none.
  std::string_view word() {
    std::size_t length = 0;
    while (length < rest_.size() && !is_blank(rest_[length])) ++length;
    const std::string_view result = rest_.substr(0, length);
    rest_.remove_prefix(length);
    skip_blanks();
    return result;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Takes the next word if it is a number in its most common spelling.
  template <class T>
  bool take(T& number) {
    const char* const start = rest_.data();
    const char* const end = start + rest_.size();
    const auto [stop, error] = std::from_chars(start, end, number);
    if (error != std::errc() || (stop != end && !is_blank(*stop))) return false;
    last_word_ = {start, stop};
    rest_ = {stop, end};
    skip_blanks();
    return true;
  }
  [[nodiscard]] std::string_view last_taken() const { return last_word_; }

  /// The next word in any spelling. Errors call it `what`.
  double finite_number(const char* what);

  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] const ByteSource& source() const { return *source_; }

  /// Whether the source starts as a tar archive does.
  [[nodiscard]] bool is_tar() const { return is_tar_; }

  /// As in "system.mtx:7", or the name alone for line 0.
  [[nodiscard]] std::string location(std::int64_t line) const;

  [[noreturn]] void fail(const std::string& cause) const { fail(number_, cause); }
  [[noreturn]] void fail(std::int64_t line, const std::string& cause,
                         ErrorCode code = ErrorCode::bad_input) const;

 private:
  static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
  }

  void refill();

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::vector<char> buffer_;
  std::string_view unread_;  // the buffer after this line
  std::string_view rest_;    // this line after the words taken
  std::string_view last_word_;
  std::int64_t number_ = 0;
  bool ended_ = false;
  bool is_tar_ = false;
};

inline constexpr const char* banner_for_triplets =
    "before lines of row, column and value, counting from 1, put the lines '%%MatrixMarket matrix "
    "coordinate real general' and 'ROWS COLUMNS ENTRIES'";

/// Text from a file, in quotes, short, and with nothing that a terminal would act on.
std::string quote(std::string_view text);

}  // namespace weft::detail
