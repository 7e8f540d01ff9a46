#pragma once

// Moving data between the host and devices. Every call is done with the host's data on return.

#include <iterator>
#include <vector>

#include "weft/parallel/array.hpp"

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

}  // namespace detail

/// Copies between two arrays or views of one size, on any devices, or between one and a host range
/// such as a std::vector.
template <class From, class To>
void copy(Place place, const From& from, To&& to) {
  using namespace detail;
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

template <class From, class To>
  requires detail::Vector<From> || detail::Vector<To>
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

namespace detail {
template <class T>
Array<T> copy_of(View<const T> elements) {
  return weft::to_device(elements.device(), elements);
}
}  // namespace detail

/// The type that to_device makes of a T, for declaring members: `weft::OnDevice<Mesh> mesh;`.
template <class T>
using OnDevice = decltype(weft::to_device(std::declval<const T&>()));

/// The elements of an Array or a View as a std::vector, once the work on them is done. A struct
/// comes back member by member.
template <class X>
auto to_host(const X& data) {
  using namespace detail;
  if constexpr (Record<X>) {
    return map_fields(data, [](const auto& member) { return weft::to_host(member); });
  } else if constexpr (Number<X>) {
    return data;
  } else if constexpr (std::is_same_v<ElementOf<X>, bool>) {
    std::vector<unsigned char> bytes(static_cast<std::size_t>(data.size()));
    read_bytes({}, bytes.data(), data.weft_address(), data.size());
    return std::vector<bool>(bytes.begin(), bytes.end());
  } else {
    std::vector<ElementOf<X>> elements(static_cast<std::size_t>(data.size()));
    weft::copy(data, elements);
    return elements;
  }
}

}  // namespace weft
