#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

namespace weft::detail {

/// The number whose bytes lie there in that order.
template <class T>
T stored_number(const char* at, std::endian order) {
  std::array<char, sizeof(T)> bytes;
  std::memcpy(bytes.data(), at, sizeof(T));
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <class T>
std::array<char, sizeof(T)> bytes_to_store(T number, std::endian order) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(number);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return bytes;
}

template <class Elements>
std::string_view bytes_in(const Elements& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(elements[0])};
}

}  // namespace weft::detail
