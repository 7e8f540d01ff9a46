#pragma once

// What libweft-sort.so gives core.

#include <cstddef>

namespace weft::detail {

/// Sorts integers of 4 or 8 bytes on the calling thread.
using SortIntegers = void(void* keys, std::size_t count, int bytes, bool is_signed);

}  // namespace weft::detail

/// Null on a processor without AVX2, where a radix sort is faster.
extern "C" [[gnu::visibility("default")]] weft::detail::SortIntegers* weft_vqsort();
