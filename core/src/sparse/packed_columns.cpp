#include "sparse/packed_columns.hpp"

#include <bit>

namespace weft::detail {
namespace {

// The gaps repeat the last column, so that no element is left undefined.
constexpr auto pack_element = [](auto item, auto x, auto shift, auto packed) {
  packed[item] = x(item >> shift, weft::min(item & ((1 << shift) - 1), x.cols() - 1));
};

}  // namespace

template <class T>
PackedColumns<T> pack_columns(Place place, DenseView<const T> x, Array<T>& scratch) {
  if (x.cols() == 1) return {x.values(), 0, 1};
  const auto count = static_cast<std::int32_t>(x.cols());
  const auto shift = static_cast<std::int32_t>(std::bit_width(static_cast<unsigned>(count - 1)));
  const View<T> packed = scratch_of(place, scratch, x.rows() << shift);
  parallel_for(place, packed.size(), pack_element, x, shift, packed);
  return {packed, shift, count};
}

#define INSTANTIATE(T) template PackedColumns<T> pack_columns(Place, DenseView<const T>, Array<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
