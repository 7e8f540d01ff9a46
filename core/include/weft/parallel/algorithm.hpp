#pragma once

// What the algorithms share: checking their operands, and finding where and in which shape to run.

#include "weft/kernel/launch.hpp"
#include "weft/parallel/parallel_reduce.hpp"

namespace weft::detail {

using Site = std::source_location;

/// The elements of an Array or a View, without their type.
struct Region {
  Address address;
  std::int64_t size = 0;
  std::int64_t element_bytes = 1;
};

template <Vector A>
Region region_of(const A& array) {
  return {array.weft_address(), array.size(), sizeof(ElementOf<A>)};
}

/// From the first element to the last, with any gaps.
template <class T, int Rank>
  requires(Rank > 1)
Region region_of(const View<T, Rank>& view) {
  std::int64_t reach = 1;
  for (int d = 0; d < Rank; ++d) reach += (view.extents()[d] - 1) * view.weft_argument().strides[d];
  return {view.weft_address(), view.size() == 0 ? 0 : reach, sizeof(T)};
}

WEFT_API bool regions_overlap(const Region& a, const Region& b);

template <class T>
View<T> view_at(Address address, std::int64_t size) {
  return View<T>({address, {size}, {1}});
}

template <Vector A>
View<const ElementOf<A>> read_only(const A& array) {
  return array.view();
}

template <class A>
concept WritableArray = AnyArray<A> && requires(A& a) { View<ElementOf<A>>(a.view().flat()); };
template <class A>
concept Writable = Vector<A> && WritableArray<A>;

/// One call of an algorithm. Its checks throw Error(invalid_argument) with the caller's line.
struct WEFT_API Caller {
  void require_same_size(const Region& a, const Region& b) const;
  void require_same_shape(std::span<const std::int64_t> a, std::span<const std::int64_t> b) const;
  void require_apart(const Region& written, const Region& other) const;
  /// Also accepts the very same elements.
  void require_apart_or_same(const Region& written, const Region& other) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  const char* name;
  Site site;
};

/// Whether the algorithms take their shape for a CPU there, in which a work item may do much.
WEFT_API bool has_few_threads(Place place);

/// The stream on which a call on these arrays runs. They must agree on the device.
WEFT_API Place place_of(Place place, std::initializer_list<Address> arrays);

/// How a range is shared out. On a CPU a group is one work item, which walks along its span.
/// Elsewhere a group's items take its span together, tile by tile.
struct Spans {
  [[nodiscard]] LaunchConfig<1> config(std::int64_t groups, const Site& site) const {
    return launch_config().group_size(Dim(group_size, site)).group_count(Dim(groups, site));
  }

  bool tiled;
  std::int64_t group_size;
  std::int64_t length;
  std::int64_t count;
};

}  // namespace weft::detail
