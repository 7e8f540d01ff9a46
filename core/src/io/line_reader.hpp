#pragma once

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
  std::vector<char> buffer_;
  std::string_view unread_;  // the buffer after this line
  std::string_view rest_;    // this line after the words taken
  std::int64_t number_ = 0;
  bool ended_ = false;
  bool is_tar_ = false;
};

/// Text from a file, in quotes, short, and with nothing that a terminal would act on.
std::string quote(std::string_view text);

}  // namespace weft::detail
