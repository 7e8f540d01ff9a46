#pragma once

#include "weft/kernel/language.hpp"
#include "weft/parallel/array.hpp"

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
void for_items(Place place, const Dim (&extents)[Rank], const A&... args) {
  if constexpr (is_item_kernel<K, A...>(std::make_index_sequence<Rank>())) {
    std::array<Slot, Bindings<A...>::slots> slots;
    Bindings<A...>::flatten(args..., slots.data());
    run_items({code_of<ItemKernel<K, Rank, A...>>, slots, place, extents[0].site}, Rank,
              extents_of(extents));
  }
}

}  // namespace detail

/// Queues `kernel(index..., args...)` for each index of a box of 1 to 3 dimensions, of which the
/// last is the fastest. It runs where its arrays are, unless a place is given.
template <std::size_t Rank, class K, class... Args>
  requires(Rank > 1)
void parallel_for(Place place, const Dim (&extents)[Rank], K /*kernel*/, Args&&... args) {
  detail::for_items<K>(place, extents, detail::to_argument(args)...);
}

template <std::size_t Rank, class K, class... Args>
  requires(Rank > 1)
void parallel_for(const Dim (&extents)[Rank], K /*kernel*/, Args&&... args) {
  detail::for_items<K>(Place(), extents, detail::to_argument(args)...);
}

template <class K, class... Args>
void parallel_for(Place place, Dim size, K /*kernel*/, Args&&... args) {
  detail::for_items<K>(place, {size}, detail::to_argument(args)...);
}

template <class K, class... Args>
void parallel_for(Dim size, K /*kernel*/, Args&&... args) {
  detail::for_items<K>(Place(), {size}, detail::to_argument(args)...);
}

namespace detail {
inline constexpr auto fill_kernel = [](auto i, auto value, auto array) { array[i] = value; };
}  // namespace detail

/// Sets every element of an array or a view.
template <detail::Vector A>
void fill(Place place, A&& array, const detail::ElementOf<A>& value) {
  detail::Whole<detail::ElementOf<A>> whole{};
  std::memcpy(static_cast<void*>(&whole), &value, sizeof(value));
  weft::parallel_for(place, array.size(), detail::fill_kernel, whole,
                     detail::whole_elements(array.view()));
}
template <detail::Vector A>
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

}  // namespace weft
