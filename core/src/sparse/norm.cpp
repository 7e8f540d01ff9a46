#include "weft/sparse/norm.hpp"

#include <algorithm>

#include "sparse/pattern_tools.hpp"
#include "sparse/scaled_norm.hpp"
#include "weft/parallel/reduce_elements.hpp"
#include "weft/sparse/reduce.hpp"

namespace weft::detail {
namespace {

// hypot would let an infinite part hide a NaN.
constexpr auto magnitude(auto value) {
  return select(weft::isnan(weft::real(value)) | weft::isnan(weft::imag(value)),
                weft::real(value) + weft::imag(value), weft::abs(value));
}

constexpr auto magnitude_of = [](auto value) { return magnitude(value); };

template <class T>
RealOf<T> largest_magnitude(Place place, View<const T> elements) {
  return parallel_reduce(
      place, elements.size(), maximum, RealOf<T>(), [](auto i, auto x) { return magnitude(x[i]); },
      elements);
}

}  // namespace

Place place_for_reading(Place place, Address array) {
  if (place.weft_state() == nullptr) wait_for_other_streams(array);
  return place_of(place, {array});
}

template <class T>
ScaledNorm<RealOf<T>> scaled_norm(Place place, View<const T> elements) {
  using R = RealOf<T>;
  const R largest = largest_magnitude(place, elements);
  if (largest == 0 || !std::isfinite(largest)) return {largest, 1};
  const R scale = scale_to_one<R>(largest);
  const R squares = parallel_reduce(
      place, elements.size(), plus, R(), [](auto i, auto s, auto x) { return norm(s * x[i]); },
      scale, elements);
  return {std::sqrt(squares), scale};
}

template <class T, class Index>
RealOf<T> norm_of(Place place, const Csr<T, Index>& stored, Norm norm) {
  if (stored.nnz() == 0) return 0;
  place = place_for_reading(place, stored.values().weft_address());
  if (norm == Norm::largest_entry) return largest_magnitude(place, stored.values());
  if (norm == Norm::largest_row_sum) {
    return weft::max(place, reduce_rows(place, stored, plus, RealOf<T>(), magnitude_of));
  }
  if (norm == Norm::largest_column_sum) {
    return weft::max(place, reduce_columns(place, stored, plus, RealOf<T>(), magnitude_of));
  }
  return weft::norm(place, stored.values());
}

#define INSTANTIATE(T) template ScaledNorm<RealOf<T>> scaled_norm(Place, View<const T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T, Index) template RealOf<T> norm_of(Place, const Csr<T, Index>&, Norm);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
