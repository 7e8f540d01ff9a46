#pragma once

#include "runtime/stream_state.hpp"

namespace weft::detail {

/// Calls `code(k)` for each k below `count`, on the threads of a native device.
template <class Code>
void for_each_on_host(StreamState& stream, std::int64_t count, const Code& code) {
  const auto run = [](const void* data, std::int64_t begin, std::int64_t end) {
    for (std::int64_t k = begin; k < end; ++k) (*static_cast<const Code*>(data))(k);
  };
  stream.context.run_native(
      stream.handle,
      {.size = sizeof(weft_task), .run = run, .data = &code, .count = count, .grain = 1});
}

}  // namespace weft::detail
