#pragma once

// Faults of small pages are most of the time that it takes to fill a large new vector.

#include <cstdint>
#include <vector>

#include "weft/api.hpp"

namespace weft::detail {

/// For memory that has not been touched yet. It does nothing for a small range.
WEFT_API void ask_for_huge_pages(void* memory, std::size_t bytes);

template <class Container>
void reserve_large(Container& container, std::size_t count) {
  container.reserve(count);
  ask_for_huge_pages(container.data(), count * sizeof(typename Container::value_type));
}

template <class T>
std::vector<T> large_vector(std::int64_t count) {
  std::vector<T> elements;
  reserve_large(elements, static_cast<std::size_t>(count));
  elements.resize(static_cast<std::size_t>(count));
  return elements;
}

}  // namespace weft::detail
