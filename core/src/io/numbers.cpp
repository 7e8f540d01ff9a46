#include "numbers.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <thread>

namespace weft::detail {
namespace {

std::string with_c_exponent(std::string_view word) {
  std::string text(word);
  const std::size_t letter = text.find_first_of("dDeE");
  if (letter != std::string::npos) {
    text[letter] = 'e';
  } else if (text.size() > 5 && text.find('.') < text.size() - 4 &&
             text.find_last_of("+-") == text.size() - 4) {
    // Fortran drops the letter to make room for a third digit.
    text.insert(text.size() - 4, 1, 'e');
  }
  return text;
}

// std::from_chars does not say at which end a number left the range.
bool is_below_one(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find('e'));
  const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  const auto leading = static_cast<std::int64_t>(digits.find_first_of("123456789"));
  std::int64_t exponent = 0;
  if (digits.size() < number.size()) {
    const std::string_view text = number.substr(digits.size() + 1);
    if (parse_number(text, exponent) != NumberStatus::ok) return text.starts_with('-');
  }
  return exponent < leading - point;
}

}  // namespace

NumberStatus parse_real(std::string_view word, double& value) {
  if (parse_number(word, value) == NumberStatus::ok) return NumberStatus::ok;
  const std::string text = with_c_exponent(word);
  const NumberStatus status = parse_number(text, value);
  if (status != NumberStatus::out_of_range || !is_below_one(text)) return status;
  value = text.starts_with('-') ? -0.0 : 0.0;
  return NumberStatus::ok;
}

std::size_t text_threads(std::int64_t entries) {
  constexpr std::int64_t least_entries = 20'000;  // Fewer take less than a thread's start.
  constexpr int most_threads = 8;  // More would wait for the one that gathers their work.
  if (entries < least_entries) return 0;
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  const int allowed = parse_number<int>(setting("WEFT_NUM_THREADS")).value_or(cores);
  return allowed < 2 ? 0 : std::min(allowed, most_threads);
}

}  // namespace weft::detail
