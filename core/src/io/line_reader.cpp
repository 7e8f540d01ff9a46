#include "line_reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "io/entry_source.hpp"
#include "io/numbers.hpp"

namespace weft::detail {

// The buffer is also the longest line.
LineReader::LineReader(std::unique_ptr<ByteSource> source)
    : source_(std::move(source)), name_(source_->name()), buffer_(std::size_t{1} << 20) {
  refill();
  is_tar_ =
      unread_.size() >= 512 && unread_.substr(257).starts_with("ustar") && unread_[256] == '\0';
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (unread_.starts_with(byte_order_mark)) unread_.remove_prefix(byte_order_mark.size());
}

bool LineReader::next_line() {
  do {
    std::size_t end = unread_.find('\n');
    while (end == std::string_view::npos && !ended_) {
      refill();
      end = unread_.find('\n');
    }
    if (unread_.empty()) return false;
    rest_ = unread_.substr(0, end);
    unread_.remove_prefix(end == std::string_view::npos ? unread_.size() : end + 1);
    ++number_;
    skip_blanks();
  } while (rest_.empty());
  return true;
}

void LineReader::take_block(std::string& block) {
  // A block and its entries then stay in a core's cache, and few fresh pages are touched.
  constexpr std::size_t usual_size = 1 << 18;
  if (!ended_ && unread_.find('\n', usual_size) == std::string_view::npos &&
      unread_.size() < buffer_.size()) {
    refill();
  }
  std::size_t size = unread_.find('\n', usual_size) + 1;
  if (size == 0) size = ended_ ? unread_.size() : unread_.rfind('\n') + 1;
  block = unread_.substr(0, size);
  unread_.remove_prefix(size);
}

double LineReader::finite_number(const char* what) {
  double value = 0;
  const bool is_common = take(value);
  if (is_common && std::isfinite(value)) return value;
  const std::string_view word = is_common ? last_word_ : this->word();
  const NumberStatus status = parse_real(word, value);
  if (status == NumberStatus::ok && std::isfinite(value)) return value;
  if (word.empty()) fail(std::string(what) + " is missing");
  if (status == NumberStatus::malformed) {
    const bool comma = word.find(',') != std::string_view::npos;
    fail(quote(word) + " is not a number" +
         (comma ? " (write a decimal point, and no commas)" : ""));
  }
  const char* fault = status == NumberStatus::ok ? " is not finite: " : " is out of range: ";
  fail(what + (fault + quote(word)));
}

void LineReader::refill() {
  std::size_t size = unread_.size();
  if (size == buffer_.size()) fail(number_ + 1, "line is longer than 1 MiB");
  if (size > 0) std::memmove(buffer_.data(), unread_.data(), unread_.size());
  if (!ended_) {
    size += read_fully(*source_, std::span(buffer_).subspan(size));
    ended_ = size < buffer_.size();
  }
  unread_ = {buffer_.data(), size};
  // A CR at the very end waits for the next block, which may begin with its LF.
  for (std::size_t at = unread_.find('\r'); at < size; at = unread_.find('\r', at + 1)) {
    if (at + 1 < size && buffer_[at + 1] != '\n') buffer_[at] = '\n';
  }
}

std::string LineReader::location(std::int64_t line) const {
  return line > 0 ? fmt::format("{}:{}", name_, line) : name_;
}

void LineReader::fail(std::int64_t line, const std::string& cause, ErrorCode code) const {
  throw Error(code, location(line) + ": " + cause);
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string result = "'";
  for (const char c : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      result += c;
    } else {
      result += fmt::format("\\x{:02x}", byte);
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

}  // namespace weft::detail
