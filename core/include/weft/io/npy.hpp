#pragma once

// NumPy's .npy files, for arrays of numbers in any number of dimensions.

#include <functional>
#include <string>

#include "weft/parallel/transfer.hpp"

namespace weft {
namespace detail {

/// NumPy's letter for a kind of number, and its size.
struct NpyType {
  friend bool operator==(const NpyType&, const NpyType&) = default;

  char kind;
  int bytes;
};

template <class T>
inline constexpr NpyType npy_type{is_complex<T>                 ? 'c'
                                  : std::is_floating_point_v<T> ? 'f'
                                  : std::is_same_v<T, bool>     ? 'b'
                                  : std::is_signed_v<T>         ? 'i'
                                                                : 'u',
                                  sizeof(T)};

/// Fills in the extents, and writes the elements as that type, row after row, where `allocate`
/// says.
WEFT_API void read_npy_as(Place place, const std::string& path, NpyType type,
                          std::span<std::int64_t> extents,
                          const std::function<Address()>& allocate);
WEFT_API void write_npy_from(const std::string& path, NpyType type,
                             std::span<const std::int64_t> extents, std::string_view elements);

}  // namespace detail

/// Reads a file with that many dimensions, in either order and either byte order. Its numbers are
/// converted to T, unless an imaginary part, a fraction or their range would be lost.
template <detail::Number T, int Rank = 1>
Array<T, Rank> read_npy(Place place, const std::string& path) {
  std::array<std::int64_t, Rank> extents{};
  Array<T, Rank> array;
  detail::read_npy_as(place, path, detail::npy_type<T>, extents, [&] {
    array = Array<T, Rank>(place, extents);
    return array.weft_address();
  });
  return array;
}
template <detail::Number T, int Rank = 1>
Array<T, Rank> read_npy(const std::string& path) {
  return read_npy<T, Rank>(Place(), path);
}

/// Writes an Array or a View. The file appears whole or not at all.
template <detail::AnyArray A>
  requires detail::Number<detail::ElementOf<A>>
void write_npy(const std::string& path, const A& array) {
  using T = detail::ElementOf<A>;
  View<const T, A::rank> view = array.view();
  if (!view.is_contiguous()) view = detail::packed({}, view).view();
  auto elements = detail::large_vector<char>(detail::bytes_of<T>(view.size()));
  detail::read_bytes({}, elements.data(), view.weft_address(), std::ssize(elements));
  detail::write_npy_from(path, detail::npy_type<T>, view.extents(),
                         {elements.data(), elements.size()});
}

}  // namespace weft
