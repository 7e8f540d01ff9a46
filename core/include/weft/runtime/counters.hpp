#pragma once

#include <cstdint>

#include "weft/api.hpp"

namespace weft {

/// What the process has done so far, over all devices. New fields go at the end.
struct Counters {
  std::int64_t kernels_traced = 0;
  std::int64_t kernels_compiled = 0;
  std::int64_t kernels_loaded = 0;  ///< From the disk cache.
  std::int64_t allocations = 0;     ///< Of device memory.
  std::int64_t live_allocations = 0;
  std::int64_t bytes_to_device = 0;
  std::int64_t bytes_to_host = 0;
  std::int64_t plugin_products = 0;  ///< Sparse and dense products that a plugin's own code did.
  std::int64_t bytes_allocated = 0;  ///< Of device memory, freed since or not.
  std::int64_t graph_launches = 0;   ///< Of a solver's recorded kernels.
};

WEFT_API Counters counters();

}  // namespace weft
