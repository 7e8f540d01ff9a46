#include "kernel/print.hpp"

#include <cstdio>
#include <string>

#include "ir/bits.hpp"
#include "ir/printed_text.hpp"
#include "weft/kernel/print.hpp"

namespace weft::detail {
namespace {

thread_local bool print_is_muted = false;

}  // namespace

std::vector<std::string_view> split_format(std::string_view format) {
  std::vector<std::string_view> texts;
  for (std::size_t at = 0; (at = format.find("{}")) != std::string_view::npos;) {
    texts.push_back(format.substr(0, at));
    format.remove_prefix(at + 2);
  }
  texts.push_back(format);
  return texts;
}

void mute_native_print(bool muted) { print_is_muted = muted; }

void print_natively(const char* format, std::initializer_list<Printed> values) noexcept {
  if (print_is_muted) return;
  // The trace has already matched the values to the format.
  const std::vector<std::string_view> texts = split_format(format);
  std::string line(texts.front());
  std::size_t next = 1;
  for (const Printed& value : values) {
    (line += printed_text(read_bits(value.bytes, 8), value.type)) += texts[next++];
  }
  std::puts(line.c_str());
}

}  // namespace weft::detail
