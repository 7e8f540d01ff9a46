// No pragma makes g++ vectorise loops whose passes differ from item to item.

#include <cmath>

#include "by_hand/by_hand.hpp"

namespace weft::miniapps::by_hand {

void transport(Size n, double* depth) {
  for (Size i = 0; i < n; ++i) {
    std::uint64_t state = first_state(static_cast<std::uint64_t>(i));
    const auto uniform = [&] {
      state = next_state(state);
      return (static_cast<int>(state >> 33) + 0.5) * 0x1p-31;
    };
    double x = 0;
    for (double cosine = 1;; cosine = 2 * uniform() - 1) {
      x -= cosine * std::log(uniform());
      if (x < 0 || x > slab_width || uniform() < absorbed_share) break;
    }
    depth[i] = x;
  }
}

void escape_times(Size n, int* times) {
  const double step = 2.5 / static_cast<double>(n);
  for (Size row = 0; row < n; ++row) {
    for (Size column = 0; column < n; ++column) {
      const double cx = step * static_cast<double>(column) - 2;
      const double cy = step * static_cast<double>(row) - 1.25;
      double x = 0, y = 0;
      int time = 0;
      for (; time < max_escape_time && x * x + y * y < 4; ++time) {
        const double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      times[row * n + column] = time;
    }
  }
}

}  // namespace weft::miniapps::by_hand
