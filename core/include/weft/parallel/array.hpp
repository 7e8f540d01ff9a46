#pragma once

#include <memory>

#include "weft/parallel/view.hpp"

namespace weft {

/// Elements in the memory of one device, in 1 to 6 dimensions of which the last is contiguous:
/// numbers, std::complex, or structs of them. It can be moved or cloned but not copied. Dropping
/// one that queued work still uses is safe. One that was moved from is empty, and a launch with any
/// items refuses it.
template <class T, int Rank = 1>
class Array {
  static_assert(!std::is_const_v<T> && (detail::Number<T> || detail::Record<T>),
                "Weft: an array holds numbers, std::complex, std::array, or structs declared with "
                "WEFT_FIELDS");
  static_assert(std::is_trivially_copy_constructible_v<T> && alignof(T) <= 16,
                "Weft: an array's elements are copied as bytes, so they may hold only numbers");

 public:
  using value_type = T;
  static constexpr int rank = Rank;

  /// Empty, and on no device in particular.
  Array() = default;
  /// For the library's own use.
  Array(std::shared_ptr<detail::Allocation> memory, std::int64_t size)
      : memory_(std::move(memory)), extents_{size} {}
  Array(Place place, const std::array<std::int64_t, Rank>& extents)
      : memory_(detail::allocate(place, detail::size_of_shape(extents), sizeof(T))),
        extents_(extents) {}

  Array(Array&& other) noexcept
      : memory_(std::move(other.memory_)),
        extents_(std::exchange(other.extents_, {})),
        offset_(std::exchange(other.offset_, detail::moved_from_offset)) {}
  Array& operator=(Array&& other) noexcept {
    memory_ = std::exchange(other.memory_, nullptr);
    extents_ = std::exchange(other.extents_, {});
    offset_ = std::exchange(other.offset_, detail::moved_from_offset);
    return *this;
  }
  ~Array() = default;

  /// Writes an element-wise expression of the array's shape.
  Array& operator=(const detail::RightSide<T, detail::Assignment, Rank>& expression) {
    expression.write_to(view());
    return *this;
  }

  [[nodiscard]] std::int64_t size() const { return view().size(); }
  [[nodiscard]] std::int64_t extent(int dimension) const { return view().extent(dimension); }
  [[nodiscard]] const std::array<std::int64_t, Rank>& extents() const { return extents_; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Device device() const { return detail::device_of(memory_.get()); }

  /// A copy, on the same device unless a place is given.
  [[nodiscard]] Array clone(Place place = {}) const {
    if (place.weft_state() == nullptr) place = device();
    Array copy(place, extents_);
    detail::copy_bytes(place, copy.weft_address(), weft_address(),
                       size() * std::int64_t{sizeof(T)});
    return copy;
  }

  [[nodiscard]] View<T, Rank> view() & { return View<T, Rank>(weft_argument()); }
  [[nodiscard]] View<const T, Rank> view() const& { return View<const T, Rank>(weft_argument()); }
  operator View<T, Rank>() & { return view(); }
  operator View<const T, Rank>() const& { return view(); }

  // A view of a temporary shares its memory.
  [[nodiscard]] View<T, Rank> view() && { return View<T, Rank>(weft_argument(), memory_); }
  [[nodiscard]] View<const T, Rank> view() const&& {
    return View<const T, Rank>(weft_argument(), memory_);
  }
  operator View<T, Rank>() && { return std::move(*this).view(); }
  operator View<const T, Rank>() const&& { return View<const T, Rank>(weft_argument(), memory_); }

  [[nodiscard]] View<T, Rank> slice(Dim begin, Dim end, int dimension = 0) & {
    return view().slice(begin, end, dimension);
  }
  [[nodiscard]] View<const T, Rank> slice(Dim begin, Dim end, int dimension = 0) const& {
    return view().slice(begin, end, dimension);
  }

  [[nodiscard]] auto operator[](Dim index) & { return view()[index]; }
  [[nodiscard]] auto operator[](Dim index) const& { return view()[index]; }
  [[nodiscard]] View<T> flat() & { return view().flat(); }
  [[nodiscard]] View<const T> flat() const& { return view().flat(); }

  template <std::size_t N>
  [[nodiscard]] View<T, N> reshape(const Dim (&extents)[N]) & {
    return view().reshape(extents);
  }
  template <std::size_t N>
  [[nodiscard]] View<const T, N> reshape(const Dim (&extents)[N]) const& {
    return view().reshape(extents);
  }

  // The rest of a temporary's elements would be out of reach.
  View<T, Rank> slice(Dim /*begin*/, Dim /*end*/, int /*dimension*/ = 0) const&& {
    return refuse_temporary<Rank>();
  }
  auto operator[](Dim /*index*/) const&& { return refuse_temporary<Rank>(); }
  auto flat() const&& { return refuse_temporary<1>(); }
  template <std::size_t N>
  View<T, N> reshape(const Dim (& /*extents*/)[N]) const&& {
    return refuse_temporary<N>();
  }

  /// The backend's own handle: a cl_mem on OpenCL, and elsewhere a pointer; null where the
  /// array is empty. Order other work on it through Stream::native_handle or by synchronising.
  [[nodiscard]] void* native_handle() const { return detail::expose_native_handle(memory_.get()); }

  /// For the library's own use.
  [[nodiscard]] detail::ArrayArgument<T, Rank> weft_argument() {
    return {weft_address(), extents_, detail::strides_of(extents_)};
  }
  [[nodiscard]] detail::ArrayArgument<const T, Rank> weft_argument() const {
    return {weft_address(), extents_, detail::strides_of(extents_)};
  }
  [[nodiscard]] detail::Address weft_address() const { return {memory_.get(), offset_}; }

 private:
  template <int N>
  static View<T, N> refuse_temporary() {
    static_assert(detail::never<View<T, N>>,
                  "Weft: a view borrows its array: give the array a name first");
    return {};
  }

  std::shared_ptr<detail::Allocation> memory_;
  std::array<std::int64_t, Rank> extents_{};
  std::int64_t offset_ = 0;  // Unless the array was moved from.
};

/// An array whose elements must be written before they are read.
template <class T>
Array<T> uninitialized(Place place, Dim size) {
  return {detail::allocate(place, size.value, sizeof(T)), size.value};
}
template <class T>
Array<T> uninitialized(Dim size) {
  return uninitialized<T>(Place(), size);
}

template <class T, std::size_t Rank>
  requires(Rank > 1)
Array<T, Rank> uninitialized(Place place, const Dim (&extents)[Rank]) {
  return {place, detail::shape_of(extents)};
}
template <class T, std::size_t Rank>
  requires(Rank > 1)
Array<T, Rank> uninitialized(const Dim (&extents)[Rank]) {
  return uninitialized<T>(Place(), extents);
}

/// An array whose bytes are all 0.
template <class T>
Array<T> zeros(Place place, Dim size) {
  Array<T> array = uninitialized<T>(place, size);
  detail::fill_bytes(place, array.weft_address(), 0, size.value * std::int64_t{sizeof(T)});
  return array;
}
template <class T>
Array<T> zeros(Dim size) {
  return zeros<T>(Place(), size);
}

template <class T, std::size_t Rank>
  requires(Rank > 1)
Array<T, Rank> zeros(Place place, const Dim (&extents)[Rank]) {
  auto array = uninitialized<T>(place, extents);
  detail::fill_bytes(place, array.weft_address(), 0, array.size() * std::int64_t{sizeof(T)});
  return array;
}
template <class T, std::size_t Rank>
  requires(Rank > 1)
Array<T, Rank> zeros(const Dim (&extents)[Rank]) {
  return zeros<T>(Place(), extents);
}

/// An array over memory that stays the caller's: a cl_mem on OpenCL, and elsewhere a
/// pointer. Keep that memory until the array is gone and the work on it is done.
///
/// Or give an `owner` that keeps it. Whatever drops Weft's last use of the memory then waits for
/// the work that is queued on it, and releases the owner.
template <class T>
Array<T> borrow(Device device, void* native, Dim size, std::shared_ptr<const void> owner = {}) {
  return {detail::borrow_allocation(device, native, size.value, sizeof(T), std::move(owner)),
          size.value};
}

}  // namespace weft
