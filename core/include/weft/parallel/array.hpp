#pragma once

#include <memory>

#include "weft/parallel/view.hpp"

namespace weft {

/// Elements in the memory of one device: numbers, std::complex, or structs of them. It can be moved
/// or cloned but not copied. Dropping one that queued work still uses is safe. One that was moved
/// from is empty, and a launch with any items refuses it.
template <class T>
class Array {
  static_assert(!std::is_const_v<T> && (detail::Number<T> || detail::Record<T>),
                "Weft: an array holds numbers, std::complex, std::array, or structs declared with "
                "WEFT_FIELDS");
  static_assert(std::is_trivially_copy_constructible_v<T> && alignof(T) <= 16,
                "Weft: an array's elements are copied as bytes, so they may hold only numbers");

 public:
  using value_type = T;

  /// Empty, and on no device in particular.
  Array() = default;
  /// For the library's own use.
  Array(std::shared_ptr<detail::Allocation> memory, std::int64_t size)
      : memory_(std::move(memory)), size_(size) {}

  Array(Array&& other) noexcept
      : memory_(std::move(other.memory_)),
        size_(std::exchange(other.size_, 0)),
        offset_(std::exchange(other.offset_, detail::moved_from_offset)) {}
  Array& operator=(Array&& other) noexcept {
    memory_ = std::exchange(other.memory_, nullptr);
    size_ = std::exchange(other.size_, 0);
    offset_ = std::exchange(other.offset_, detail::moved_from_offset);
    return *this;
  }
  ~Array() = default;

  /// Writes an element-wise expression of the array's size.
  Array& operator=(const detail::RightSide<T, detail::Assignment>& expression) {
    expression.write_to(view());
    return *this;
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Device device() const { return detail::device_of(memory_.get()); }

  /// A copy, on the same device unless a place is given.
  [[nodiscard]] Array clone(Place place = {}) const {
    if (place.weft_state() == nullptr) place = device();
    Array copy(detail::allocate(place, size_, sizeof(T)), size_);
    detail::copy_bytes(place, copy.weft_address(), weft_address(), size_ * std::int64_t{sizeof(T)});
    return copy;
  }

  [[nodiscard]] View<T> view() & { return View<T>(weft_argument()); }
  [[nodiscard]] View<const T> view() const& { return View<const T>(weft_argument()); }
  operator View<T>() & { return view(); }
  operator View<const T>() const& { return view(); }

  // A view of a temporary shares its memory.
  [[nodiscard]] View<T> view() && { return View<T>(weft_argument(), memory_); }
  [[nodiscard]] View<const T> view() const&& { return View<const T>(weft_argument(), memory_); }
  operator View<T>() && { return std::move(*this).view(); }
  operator View<const T>() const&& { return View<const T>(weft_argument(), memory_); }

  [[nodiscard]] View<T> slice(Dim begin, Dim end) & { return view().slice(begin, end); }
  [[nodiscard]] View<const T> slice(Dim begin, Dim end) const& { return view().slice(begin, end); }

  template <std::size_t N>
  [[nodiscard]] View<T, N> reshape(const Dim (&extents)[N]) & {
    return view().reshape(extents);
  }
  template <std::size_t N>
  [[nodiscard]] View<const T, N> reshape(const Dim (&extents)[N]) const& {
    return view().reshape(extents);
  }

  // The rest of a temporary's elements would be out of reach.
  View<T> slice(Dim /*begin*/, Dim /*end*/) const&& { return refuse_temporary<1>(); }
  template <std::size_t N>
  View<T, N> reshape(const Dim (& /*extents*/)[N]) const&& {
    return refuse_temporary<N>();
  }

  /// The backend's own handle: a cl_mem on OpenCL, and elsewhere a pointer; null where the
  /// array is empty. Order other work on it through Stream::native_handle or by synchronising.
  [[nodiscard]] void* native_handle() const { return detail::expose_native_handle(memory_.get()); }

  /// For the library's own use.
  [[nodiscard]] detail::ArrayArgument<T, 1> weft_argument() {
    return {weft_address(), {size_}, {1}};
  }
  [[nodiscard]] detail::ArrayArgument<const T, 1> weft_argument() const {
    return {weft_address(), {size_}, {1}};
  }
  [[nodiscard]] detail::Address weft_address() const { return {memory_.get(), offset_}; }

 private:
  template <int Rank>
  static View<T, Rank> refuse_temporary() {
    static_assert(detail::never<View<T, Rank>>,
                  "Weft: a view borrows its array: give the array a name first");
    return {};
  }

  std::shared_ptr<detail::Allocation> memory_;
  std::int64_t size_ = 0;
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
