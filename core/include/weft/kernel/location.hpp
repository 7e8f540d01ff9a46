#pragma once

// Loading from and storing to memory, in each mode.

#include <cstdint>

#include "weft/kernel/variable.hpp"

namespace weft::detail {

/// Stands in for an element outside the native mode, so that its members have addresses.
template <class T>
WEFT_DETAIL_PER_MODULE inline constexpr T specimen{};

/// An element of an array, or a member of one. T is const where it is read-only.
template <class T, class Mode>
struct Location {
  template <class M>
  constexpr Location<M, Mode> member(M& inside) const {
    return {&inside};
  }

  T* pointer;
};

template <class T>
struct Location<T, Traced> {
  template <class M>
  Location<M, Traced> member(M& inside) const {
    const auto distance =
        reinterpret_cast<const char*>(&inside) - reinterpret_cast<const char*>(pointer);
    return {&inside, memory, index, offset + static_cast<std::uint64_t>(distance)};
  }

  T* pointer;  ///< Into the specimen.
  trace::Id memory;
  trace::Id index;
  std::uint64_t offset;
};

/// An array's memory: a pointer, or the instruction that declares it.
template <class T, class Mode>
using Memory = Raw<T*, Mode>;

template <class T, class Mode, class I>
constexpr Location<T, Mode> locate([[maybe_unused]] Memory<T, Mode> memory, const I& index) {
  if constexpr (!Integer<I>) WEFT_DETAIL_REFUSE(real_index, I);
  [[maybe_unused]] const auto position = raw_as<std::int64_t, Mode>(index);
  if constexpr (is_native<Mode>) {
    return {memory + position};
  } else if constexpr (is_traced<Mode>) {
    return {const_cast<T*>(&specimen<std::remove_const_t<T>>), memory, position, 0};
  } else {
    return {const_cast<T*>(&specimen<std::remove_const_t<T>>)};
  }
}

/// The real (0) or imaginary (1) part, which the standard lays out as an array.
template <class Z, class Mode>
constexpr auto part(const Location<Z, Mode>& at, [[maybe_unused]] int which) {
  using T = typename Z::value_type;
  using Part = std::conditional_t<std::is_const_v<Z>, const T, T>;
  if constexpr (std::is_same_v<Mode, Probe>) {
    return locate<Part, Mode>({}, 0);
  } else {
    return at.member(reinterpret_cast<Part*>(at.pointer)[which]);
  }
}

template <class T, class Mode>
constexpr Variable<T, Mode> load([[maybe_unused]] const Location<T, Mode>& at) {
  using Plain = TypeOf<std::remove_const_t<T>>;
  if constexpr (is_complex<Plain>) {
    return {load(part(at, 0)), load(part(at, 1))};
  } else if constexpr (is_native<Mode> && std::is_same_v<Plain, bool>) {
    // An element is read before it is first stored, when its byte may be anything.
    return {FromRaw{}, *reinterpret_cast<const unsigned char*>(at.pointer) != 0};
  } else if constexpr (is_native<Mode>) {
    return *at.pointer;
  } else if constexpr (is_traced<Mode>) {
    return {FromRaw{},
            trace::emit(ir::Op::load, ir::type_of<Plain>(), {at.memory, at.index}, at.offset)};
  } else {
    return {};
  }
}

template <class T, class Mode>
constexpr void store([[maybe_unused]] const Location<T, Mode>& at,
                     [[maybe_unused]] const Variable<T, Mode>& value) {
  if constexpr (std::is_const_v<T>) {
    WEFT_DETAIL_REFUSE(read_only, T);
  } else if constexpr (is_complex<T>) {
    store(part(at, 0), value.real());
    store(part(at, 1), value.imag());
  } else if constexpr (is_native<Mode>) {
    *at.pointer = static_cast<T>(value.weft_raw());
  } else if constexpr (is_traced<Mode>) {
    trace::emit(ir::Op::store, ir::Type::none, {at.memory, at.index, value.weft_raw()}, at.offset);
  }
}

}  // namespace weft::detail
