#pragma once

// The smallest job that shows a device at work.

#include <numeric>
#include <vector>

#include "weft/parallel/parallel_for.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft::test {

inline std::vector<int> counting(std::size_t count, int from = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), from);
  return values;
}

/// Adds 1 to each element, by a kernel.
inline void increment(Place place, View<int> values) {
  parallel_for(place, values.size(), [](auto i, auto x) { x[i] += 1; }, values);
}

/// Whether a device can copy in, run a kernel and copy out.
inline bool works(Device device) {
  auto values = to_device(device, counting(300));
  increment(device, values);
  return to_host(values) == counting(300, 1);
}

}  // namespace weft::test
