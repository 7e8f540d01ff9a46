#pragma once

// Sorts keys that have no values with Highway's VQSort, on the host's threads.

#include <span>

#include "parallel/radix_kernels.hpp"
#include "runtime/stream_state.hpp"

namespace weft::detail {

/// Word has 32 or 64 bits, and `spare` is as long as `keys`. False, with the keys untouched, where
/// VQSort is not to be had or not yet worth loading, and for keys whose order would show that it is
/// not stable.
template <class Word>
bool vector_sort(StreamState& stream, std::span<Word> keys, Word* spare,
                 const radix::KeyFormat<Word>& format);

}  // namespace weft::detail
