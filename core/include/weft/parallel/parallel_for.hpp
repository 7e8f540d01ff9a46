#pragma once

#include "weft/kernel/language.hpp"
#include "weft/parallel/array.hpp"
#include "weft/parallel/box.hpp"

namespace weft {
namespace detail {

/// Splits the items [begin, end) of a box into runs along its last dimension, and calls
/// `visit(first, last, outer indices...)` for each.
template <int Rank, class Visit>
void for_each_run(const Extents& extents, std::int64_t begin, std::int64_t end, Visit visit) {
  if constexpr (Rank == 1) {
    visit(begin, end);
  } else {
    const std::int64_t width = extents[Rank - 1];
    for (std::int64_t row = begin / width; row * width < end; ++row) {
      const std::int64_t first = std::max<std::int64_t>(begin - row * width, 0);
      const std::int64_t last = std::min(end - row * width, width);
      if constexpr (Rank == 2) {
        visit(first, last, row);
      } else {
        visit(first, last, row / extents[1], row % extents[1]);
      }
    }
  }
}

template <std::size_t>
using ProbeIndex = Index<Probe>;

template <class K, class... A, std::size_t... d>
constexpr bool is_item_kernel(std::index_sequence<d...> /*dimensions*/) {
  return is_kernel<K, ProbeIndex<d>..., Bound<A, Probe>...>();
}

template <class K, int Rank, class... A>
struct ItemKernel {
  WEFT_DETAIL_COLD static void trace() {
    trace::emit(ir::Op::if_then, ir::Type::none, {trace::inside()});
    Bindings<A...>::template bind<Traced>(nullptr, 0, [](auto... args) {
      [&]<int... d>(std::integer_sequence<int, d...>) {
        const trace::Id index[] = {trace::geometry(trace::Geometry::global_index, d)...};
        K()(Index<Traced>(FromRaw{}, index[d])..., std::move(args)...);
      }(std::make_integer_sequence<int, Rank>());
    });
    trace::emit(ir::Op::end, ir::Type::none);
  }

  static void run(const NativeCall& call, std::int64_t begin, std::int64_t end) {
    Bindings<A...>::template bind<Native>(call.slots, 0, [&]<class... B>(const B&... args) {
      for_each_run<Rank>(call.extents, begin, end,
                         [&](std::int64_t first, std::int64_t last, auto... outer) {
                           // Each item gets its own copies, as it does on a device.
                           for (std::int64_t i = first; i < last; ++i) {
                             K()(Index<Native>(outer)..., Index<Native>(i), B(args)...);
                           }
                         });
    });
  }
};

template <class K, std::size_t Rank, class... A>
void for_items(NamedPlace place, const Dim (&extents)[Rank], const A&... args) {
  if constexpr (is_item_kernel<K, A...>(std::make_index_sequence<Rank>())) {
    std::array<Slot, Bindings<A...>::slots> slots;
    Bindings<A...>::flatten(args..., slots.data());
    run_items({code_of<ItemKernel<K, Rank, A...>>, slots, place, extents[0].site, place.name}, Rank,
              extents_of(extents));
  }
}

/// Queues `F(point, args...)` for each point.
template <class F, std::size_t Rank, class... A>
void for_points(NamedPlace place, const Box<Rank>& box, const A&... args) {
  box.launch_with([&](const auto& dims, const auto& bounds) {
    for_items<AtPoints<F, Rank>>(place, dims, bounds, args...);
  });
}

template <class K, std::size_t Rank, class... A>
void for_box(NamedPlace place, const Box<Rank>& box, const A&... args) {
  if constexpr (is_item_kernel<K, A...>(std::make_index_sequence<Rank>())) {
    for_points<WithIndices<K>>(place, box, args...);
  }
}

}  // namespace detail

/// Queues `kernel(index..., args...)` for each index of a box of 1 to 6 dimensions, of which the
/// last is the fastest. It runs where its arrays are, unless a place is given.
template <std::size_t Rank, class K, class... Args>
  requires(Rank > 1)
void parallel_for(NamedPlace place, const Dim (&extents)[Rank], K /*kernel*/, Args&&... args) {
  if constexpr (Rank <= 3) {
    detail::for_items<K>(place, extents, detail::to_argument(args)...);
  } else {
    detail::for_box<K>(place, detail::Box<Rank>(extents), detail::to_argument(args)...);
  }
}

template <std::size_t Rank, class K, class... Args>
  requires(Rank > 1)
void parallel_for(const Dim (&extents)[Rank], K kernel, Args&&... args) {
  weft::parallel_for(Place(), extents, kernel, args...);
}

template <class K, class... Args>
void parallel_for(NamedPlace place, Dim size, K /*kernel*/, Args&&... args) {
  detail::for_items<K>(place, {size}, detail::to_argument(args)...);
}

template <class K, class... Args>
void parallel_for(Dim size, K /*kernel*/, Args&&... args) {
  detail::for_items<K>(Place(), {size}, detail::to_argument(args)...);
}

/// The same over `weft::range(begin, end)`, or over one of those for each dimension.
template <std::size_t Rank, class K, class... Args>
  requires(Rank > 1)
void parallel_for(NamedPlace place, const Interval (&ranges)[Rank], K /*kernel*/, Args&&... args) {
  detail::for_box<K>(place, detail::Box<Rank>(ranges), detail::to_argument(args)...);
}

template <std::size_t Rank, class K, class... Args>
  requires(Rank > 1)
void parallel_for(const Interval (&ranges)[Rank], K kernel, Args&&... args) {
  weft::parallel_for(Place(), ranges, kernel, args...);
}

template <class K, class... Args>
void parallel_for(NamedPlace place, Interval range, K /*kernel*/, Args&&... args) {
  const Interval ranges[] = {range};
  detail::for_box<K>(place, detail::Box<1>(ranges), detail::to_argument(args)...);
}

template <class K, class... Args>
void parallel_for(Interval range, K kernel, Args&&... args) {
  weft::parallel_for(Place(), range, kernel, args...);
}

namespace detail {
struct Fill {
  constexpr void operator()(auto where, auto value, auto array) const {
    element_of(array, where) = value;
  }
};
}  // namespace detail

/// Sets every element of an array or a view.
template <detail::AnyArray A>
void fill(Place place, A&& array, const detail::ElementOf<A>& value) {
  using namespace detail;
  Whole<ElementOf<A>> whole{};
  std::memcpy(static_cast<void*>(&whole), &value, sizeof(value));
  const auto view = whole_elements(array.view());
  if constexpr (!Vector<A>) {
    const Box<rank_of<A>> box(view.extents(), std::source_location::current());
    if (!view.is_contiguous()) {
      return for_points<Fill>(place, box, to_argument(whole), view.weft_argument());
    }
  }
  weft::parallel_for(place, view.size(), Fill(), whole, view.flat());
}
template <detail::AnyArray A>
void fill(A&& array, const detail::ElementOf<A>& value) {
  weft::fill(Place(), array, value);
}

/// An array of copies of a value.
template <class T>
Array<T> full(Place place, Dim size, const T& value) {
  Array<T> array = uninitialized<T>(place, size);
  weft::fill(place, array, value);
  return array;
}
template <class T>
Array<T> full(Dim size, const T& value) {
  return weft::full(Place(), size, value);
}

template <class T, std::size_t Rank>
  requires(Rank > 1)
Array<T, Rank> full(Place place, const Dim (&extents)[Rank], const T& value) {
  auto array = uninitialized<T>(place, extents);
  weft::fill(place, array.flat(), value);
  return array;
}
template <class T, std::size_t Rank>
  requires(Rank > 1)
Array<T, Rank> full(const Dim (&extents)[Rank], const T& value) {
  return weft::full(Place(), extents, value);
}

}  // namespace weft
