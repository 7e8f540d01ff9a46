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
    *this << ahead.front().get().bytes;
  }
}

void OutputFile::commit() {
  flush(true);
  file_.commit();
}

void OutputFile::flush(bool last) {
  if (gzip_) {
    std::array<char, 1U << 14> packed;
    gzip_->next_in = reinterpret_cast<Bytef*>(pending_.bytes.data());
    gzip_->avail_in = static_cast<uInt>(pending_.bytes.size());
    do {
      gzip_->next_out = reinterpret_cast<Bytef*>(packed.data());
      gzip_->avail_out = packed.size();
      deflate(gzip_.get(), last ? Z_FINISH : Z_NO_FLUSH);  // Cannot fail on a valid stream.
      file_.write({packed.data(), packed.size() - gzip_->avail_out});
    } while (gzip_->avail_out == 0);
  } else {
    file_.write(pending_.bytes);
  }
  pending_.bytes.clear();
}

}  // namespace weft::detail
