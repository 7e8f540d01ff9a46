#include "output_file.hpp"

#include <zlib.h>

#include <array>
#include <charconv>
#include <deque>
#include <future>
#include <new>

#include "io/numbers.hpp"

namespace weft::detail {

Text& Text::operator<<(std::string_view words) {
  bytes += words;
  return *this;
}

Text& Text::operator<<(std::int64_t number) {
  char text[24];
  return *this << std::string_view(text, std::to_chars(text, std::end(text), number).ptr);
}

Text& Text::operator<<(double number) {
  char text[32];
  char* end = std::to_chars(text, std::end(text), number, std::chars_format::scientific, 16).ptr;
  return *this << std::string_view(text, end);
}

OutputFile::OutputFile(const std::string& path) : file_(path) {
  if (!path.ends_with(".gz")) return;
  constexpr int gzip_wrapper = 16;
  constexpr int memory_level = 8;
  gzip_ = std::make_unique<z_stream>();
  if (deflateInit2(gzip_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + gzip_wrapper,
                   memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

OutputFile::~OutputFile() {
  if (gzip_) deflateEnd(gzip_.get());
}

void OutputFile::print_entries(
    std::int64_t count, const std::function<void(Text&, std::int64_t, std::int64_t)>& print) {
  constexpr std::int64_t run = 16'384;
  const std::size_t threads = text_threads(count);
  std::deque<std::future<Text>> ahead;
  for (std::int64_t first = 0; first < count || !ahead.empty(); ahead.pop_front()) {
    for (; first < count && ahead.size() <= threads; first += run) {
      ahead.push_back(std::async(launch_policy(threads), [=, &print] {
        Text text;
        print(text, first, std::min(first + run, count));
        return text;
      }));
    }
    write(ahead.front().get().bytes);
  }
}

void OutputFile::write(std::string_view bytes) {
  constexpr std::size_t step = 1 << 30;  // zlib counts in 32 bits.
  for (const std::string_view piece : {std::string_view(pending_.bytes), bytes}) {
    for (std::size_t at = 0; at < piece.size(); at += step) {
      const std::string_view part = piece.substr(at, step);
      gzip_ ? deflate_into_file(part, Z_NO_FLUSH) : file_.write(part);
    }
  }
  pending_.bytes.clear();
}

void OutputFile::commit() {
  write({});
  if (gzip_) deflate_into_file({}, Z_FINISH);
  file_.commit();
}

void OutputFile::deflate_into_file(std::string_view bytes, int flush) {
  std::array<char, 1U << 14> packed;
  // zlib only reads its input.
  gzip_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  gzip_->avail_in = static_cast<uInt>(bytes.size());
  do {
    gzip_->next_out = reinterpret_cast<Bytef*>(packed.data());
    gzip_->avail_out = packed.size();
    deflate(gzip_.get(), flush);  // Cannot fail on a valid stream.
    file_.write({packed.data(), packed.size() - gzip_->avail_out});
  } while (gzip_->avail_out == 0);
}

}  // namespace weft::detail
