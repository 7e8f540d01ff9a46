#pragma once

// Moving data between the host and devices. Every call is done with the host's data on return.

#include <iterator>
#include <vector>

#include "weft/parallel/parallel_for.hpp"
#include "weft/runtime/huge_pages.hpp"

namespace weft {
namespace detail {

/// Contiguous elements on the host: a std::vector, a std::span, a C array.
template <class C>
concept HostRange = requires(C& c) {
  std::data(c);
  std::size(c);
};

template <HostRange C>
using HostElement = std::remove_cvref_t<decltype(*std::data(std::declval<C&>()))>;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

template <class T>
constexpr std::int64_t bytes_of(std::int64_t count) {
  return count * std::int64_t{sizeof(T)};
}

struct CopyElement {
  constexpr void operator()(auto point, auto from, auto to) const {
    element_of(to, point) = element_of(from, point);
  }
};

template <class T, int Rank>
void copy_with_gaps(Place place, View<const T, Rank> from, View<T, Rank> to) {
  for_points<CopyElement>(place, Box<Rank>(to.extents(), std::source_location::current()),
                          whole_elements(from).weft_argument(), whole_elements(to).weft_argument());
}

/// A copy without gaps.
template <class T, int Rank>
Array<T, Rank> packed(Place place, View<const T, Rank> view) {
  if (place.weft_state() == nullptr) place = view.device();
  Array<T, Rank> array(place, view.extents());
  copy_with_gaps(place, view, array.view());
  return array;
}

template <class From, class To>
void copy_flat(Place place, const From& from, To&& to) {
  const auto count = static_cast<std::int64_t>(std::size(from));
  require_same_size("copy", count, static_cast<std::int64_t>(std::size(to)));
  if constexpr (Vector<To>) {
    using T = ElementOf<To>;
    const View<T> target = to.view();
    if constexpr (Vector<From>) {
      const View<const T> source = from.view();
      copy_bytes(place, target.weft_address(), source.weft_address(), bytes_of<T>(count));
    } else {
      const T* source = std::data(from);
      write_bytes(place, target.weft_address(), source, bytes_of<T>(count));
    }
  } else {
    ElementOf<From>* target = std::data(to);
    read_bytes(place, target, from.view().weft_address(), bytes_of<ElementOf<From>>(count));
  }
}

}  // namespace detail

/// Copies between two arrays or views of one size, on any devices, or between one and a host range
/// such as a std::vector. Where both have several dimensions, their shapes must agree.
template <class From, class To>
void copy(Place place, const From& from, To&& to) {
  using namespace detail;
  if constexpr (rank_of<From> > 1) {
    if constexpr (rank_of<To> > 1) require_same_shape("copy", from.extents(), to.extents());
    const View<const ElementOf<From>, rank_of<From>> source = from.view();
    if (source.is_contiguous()) return weft::copy(place, source.flat(), to);
    Place at_source = place;
    if constexpr (AnyArray<To>) at_source = to.device() == source.device() ? place : Place();
    weft::copy(place, packed(at_source, source).view().flat(), to);
  } else if constexpr (rank_of<To> > 1) {
    const auto target = to.view();
    if (target.is_contiguous()) return copy_flat(place, from, target.flat());
    if (place.weft_state() == nullptr) place = target.device();
    Array<ElementOf<To>, rank_of<To>> staged(place, target.extents());
    copy_flat(place, from, staged.flat());
    copy_with_gaps(place, std::as_const(staged).view(), target);
  } else {
    copy_flat(place, from, to);
  }
}

template <class From, class To>
  requires detail::AnyArray<From> || detail::AnyArray<To>
void copy(const From& from, To&& to) {
  weft::copy(Place(), from, to);
}

namespace detail {
template <class T, class X>
Array<T> copy_to_new(Place place, const X& data) {
  Array<T> array = uninitialized<T>(place, std::size(data));
  weft::copy(place, data, array);
  return array;
}
}  // namespace detail

/// A new Array with the elements of a host range, an Array or a View, or a copy of a matrix. A
/// struct declared with WEFT_FIELDS becomes its twin: its numbers stay, and all else moves.
template <class X>
auto to_device(Place place, const X& data) {
  using namespace detail;
  if constexpr (Declared<X>) {
    return map_fields(data, [&]<class M>(const M& member) {
      if constexpr (Number<M> || is_std_array<M>) {
        return member;
      } else {
        return weft::to_device(place, member);
      }
    });
  } else if constexpr (std::is_same_v<X, std::vector<bool>>) {
    const std::vector<unsigned char> bytes(data.begin(), data.end());
    Array<bool> array = uninitialized<bool>(place, bytes.size());
    write_bytes(place, array.weft_address(), bytes.data(), array.size());
    return array;
  } else if constexpr (Vector<X>) {
    return copy_to_new<ElementOf<X>>(place, data);
  } else if constexpr (AnyArray<X>) {
    Array<ElementOf<X>, rank_of<X>> array(place, data.extents());
    weft::copy(place, data, array);
    return array;
  } else if constexpr (HostRange<X>) {
    return copy_to_new<HostElement<X>>(place, data);
  } else if constexpr (requires { data.clone(place); }) {
    return data.clone(place.weft_state() != nullptr ? place : default_device());
  } else {
    static_assert(never<X>,
                  "Weft: to_device takes a std::vector or another contiguous range, an "
                  "Array, a matrix, or a struct declared with WEFT_FIELDS");
  }
}

template <class X>
auto to_device(const X& data) {
  return weft::to_device(Place(), data);
}

/// A new Array of this shape, with the elements of a host range.
template <detail::HostRange X, std::size_t Rank>
auto to_device(Place place, const X& data, const Dim (&extents)[Rank]) {
  Array<detail::HostElement<X>, Rank> array(place, detail::shape_of(extents));
  weft::copy(place, data, array.flat());
  return array;
}
template <detail::HostRange X, std::size_t Rank>
auto to_device(const X& data, const Dim (&extents)[Rank]) {
  return weft::to_device(Place(), data, extents);
}

namespace detail {
template <class T>
Array<T> copy_of(View<const T> elements) {
  return weft::to_device(elements.device(), elements);
}
}  // namespace detail

/// The type that to_device makes of a T, for declaring members: `weft::OnDevice<Mesh> mesh;`.
template <class T>
using OnDevice = decltype(weft::to_device(std::declval<const T&>()));

/// The elements of an Array or a View as a std::vector, row after row, once the work on them is
/// done. A struct comes back member by member.
template <class X>
auto to_host(const X& data) {
  using namespace detail;
  if constexpr (Record<X>) {
    return map_fields(data, [](const auto& member) { return weft::to_host(member); });
  } else if constexpr (Number<X>) {
    return data;
  } else if constexpr (rank_of<X> > 1) {
    const View<const ElementOf<X>, rank_of<X>> view = data.view();
    return weft::to_host(view.is_contiguous() ? view.flat() : packed({}, view).view().flat());
  } else if constexpr (std::is_same_v<ElementOf<X>, bool>) {
    std::vector<unsigned char> bytes(static_cast<std::size_t>(data.size()));
    read_bytes({}, bytes.data(), data.weft_address(), data.size());
    return std::vector<bool>(bytes.begin(), bytes.end());
  } else {
    auto elements = large_vector<ElementOf<X>>(data.size());
    weft::copy(data, elements);
    return elements;
  }
}

}  // namespace weft
