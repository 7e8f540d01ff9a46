#include "direct/balance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::cpu {
namespace {

// The iteration ends slowly, but a rough balance is enough.
constexpr int most_sweeps = 30;
constexpr double balanced_change = 2;
// A sum that has left the range of doubles moves its scale by this much.
constexpr double largest_change = 0x1p500;
constexpr double largest_scale = 0x1p1000;

double power_of_2_below(double scale) {
  constexpr std::uint64_t exponent = std::uint64_t{0x7ff} << 52;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(scale) & exponent);
}

}  // namespace

Scales balance(Node size, bool is_symmetric, const MagnitudeProduct& multiply) {
  Scales scales{std::vector<double>(size, 1), std::vector<double>(size, 1)};
  std::vector<double> sums(size);
  // Gives the largest factor by which a scale has changed.
  const auto normalise = [&](std::vector<double>& own, const std::vector<double>& others,
                             bool is_transposed) {
    std::ranges::fill(sums, 0);
    multiply(is_transposed, others.data(), sums.data());
    double most = 1;
    double least = 1;
    for (Node k = 0; k < size; ++k) {
      if (!(sums[k] > 0)) continue;
      const double sum = std::clamp(own[k] * sums[k], 1 / largest_change, largest_change);
      // A symmetric scale acts from both sides (Ruiz, 2001).
      const double change = is_symmetric ? std::sqrt(sum) : sum;
      own[k] = std::clamp(own[k] / change, 1 / largest_scale, largest_scale);
      most = std::max(most, change);
      least = std::min(least, change);
    }
    return std::max(most, 1 / least);
  };
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double change = normalise(scales.rows, is_symmetric ? scales.rows : scales.columns, false);
    if (!is_symmetric) {
      const bool was_in_range = change < largest_change;
      change = normalise(scales.columns, scales.rows, true);
      if (!was_in_range) continue;
    }
    if (change < balanced_change) break;
  }
  std::ranges::transform(scales.rows, scales.rows.begin(), power_of_2_below);
  std::ranges::transform(is_symmetric ? scales.rows : scales.columns, scales.columns.begin(),
                         power_of_2_below);
  return scales;
}

}  // namespace weft::cpu
