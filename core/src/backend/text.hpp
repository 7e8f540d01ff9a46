#pragma once

// Reading words and numbers, whatever the locale.

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace weft::detail {

/// An environment variable; empty where it is not set.
inline std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

enum class NumberStatus { ok, malformed, out_of_range };

/// std::from_chars on a whole word, which may also begin with a plus sign.
template <class T>
NumberStatus parse_number(std::string_view word, T& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* begin = word.data();
  const char* end = begin + word.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (stop != end || error == std::errc::invalid_argument) return NumberStatus::malformed;
  return error == std::errc{} ? NumberStatus::ok : NumberStatus::out_of_range;
}

/// The same, for a caller that need not know what is wrong with the word.
template <class T>
std::optional<T> parse_number(std::string_view word) {
  T value{};
  return parse_number(word, value) == NumberStatus::ok ? std::optional(value) : std::nullopt;
}

}  // namespace weft::detail
