#include "partitioned/global_sums.hpp"

#include <algorithm>

#include "dense/instantiate.hpp"

namespace weft::detail {

template <class T>
void sum_over_ranks(const Communicator& communicator, std::span<T> values) {
  if (communicator.size() == 1) return;
  using Wide = HighestPrecision<T>;
  if constexpr (std::is_same_v<T, Wide>) {
    // A complex number lies in memory as an array of its two parts.
    auto* const parts = reinterpret_cast<RealOf<T>*>(values.data());
    communicator.sum({parts, values.size_bytes() / sizeof(RealOf<T>)});
  } else {
    std::vector<Wide> wide(values.begin(), values.end());
    sum_over_ranks(communicator, std::span(wide));
    std::ranges::transform(wide, values.begin(), [](Wide sum) { return static_cast<T>(sum); });
  }
}

template <class T>
void sum_over_ranks(const Communicator& communicator, View<T> values) {
  if (communicator.size() == 1) return;
  std::vector<T> on_host = to_host(values);
  sum_over_ranks(communicator, std::span(on_host));
  copy(on_host, values);
}

// The rank with the largest element has the smallest scale, which all then take.
template <class T>
ScaledNorm<RealOf<T>> norm_over_ranks(const Communicator& communicator, View<const T> elements) {
  using R = RealOf<T>;
  const ScaledNorm<R> own = scaled_norm({}, elements);
  if (communicator.size() == 1) return own;
  const double scale = communicator.minimum(own.value == 0 ? HUGE_VAL : own.scale);
  if (scale == HUGE_VAL) return own;
  const double part =
      own.value == 0 || !std::isfinite(own.value) ? own.value : own.value * (scale / own.scale);
  return {static_cast<R>(std::sqrt(communicator.sum(part * part))), static_cast<R>(scale)};
}

#define INSTANTIATE(T)                                             \
  template void sum_over_ranks(const Communicator&, std::span<T>); \
  template void sum_over_ranks(const Communicator&, View<T>);      \
  template ScaledNorm<RealOf<T>> norm_over_ranks(const Communicator&, View<const T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
