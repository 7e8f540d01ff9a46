#pragma once

// How a launch's arguments reach a kernel. Each is flattened into slots, which the untyped runtime
// can handle, and each mode binds the slots back into the kernel's parameters.

#include <cstring>

#include "weft/kernel/span.hpp"
#include "weft/runtime/memory.hpp"

namespace weft::detail {

struct Slot {
  ir::Type type;
  bool writable;
  std::uint32_t element_bytes;  ///< 0 for a scalar.
  unsigned char scalar[8];      ///< For an array, the first byte is its rank.
  Address address;
  std::int64_t elements;  ///< From the address to the array's last element.
  void* host;             ///< The address on a native device, which the runtime fills in.

  [[nodiscard]] bool is_array() const { return element_bytes != 0; }
  [[nodiscard]] int rank() const { return scalar[0]; }
};

template <Scalar T>
Slot scalar_slot(T value) {
  Slot slot{};
  slot.type = ir::type_of<T>();
  std::memcpy(slot.scalar, &value, sizeof(T));
  return slot;
}

/// An Array or a View as an argument. Strides count elements, and the last is 1.
template <class T, int Rank>
struct ArrayArgument {
  Address address;
  std::array<std::int64_t, Rank> extents;
  std::array<std::int64_t, Rank> strides;
};

/// Stands for an argument that was refused, so that no further error follows.
struct Refused {};

/// Reduces an argument to numbers, ArrayArguments, empty functions and records of those. A class
/// takes part by having a `weft_argument()`.
template <class A>
auto to_argument(A& a) {
  using Plain = std::remove_const_t<A>;
  if constexpr (requires { a.weft_argument(); }) {
    return a.weft_argument();
  } else if constexpr (Record<Plain>) {
    return map_fields(a, [](auto& member) { return to_argument(member); });
  } else if constexpr (std::is_enum_v<Plain>) {
    return TypeOf<Plain>(a);
  } else if constexpr (Number<Plain> || std::is_empty_v<Plain>) {
    return Plain(a);
  } else {
    static_assert(
        never<A>,
        "Weft: a kernel's arguments are numbers, weft::Arrays, views, and structs of them "
        "declared with WEFT_FIELDS: move host data with weft::to_device");
    return Refused();
  }
}

template <class A>
using ArgumentOf = decltype(to_argument(std::declval<A&>()));

template <class T, class Mode>
constexpr Raw<T, Mode> bind_scalar([[maybe_unused]] const Slot* slots, [[maybe_unused]] int at) {
  if constexpr (is_native<Mode>) {
    T value;
    std::memcpy(&value, slots[at].scalar, sizeof(T));
    return value;
  } else if constexpr (is_traced<Mode>) {
    return static_cast<trace::Id>(at);  // A trace starts with a parameter for each slot.
  } else {
    return {};
  }
}

/// This one is for an empty function object, which needs no slot.
template <class A>
struct Binding {
  static constexpr int slots = 0;
  static void flatten(const A& /*a*/, Slot* /*to*/) {}
  template <class Mode>
  static constexpr A bind(const Slot* /*from*/, int /*at*/) {
    return A();
  }
};

template <Scalar T>
struct Binding<T> {
  static constexpr int slots = 1;
  static void flatten(T value, Slot* to) { *to = scalar_slot(value); }
  template <class Mode>
  static constexpr Value<T, Mode> bind(const Slot* from, int at) {
    return {FromRaw{}, bind_scalar<T, Mode>(from, at)};
  }
};

template <class T>
struct Binding<std::complex<T>> {
  static constexpr int slots = 2;
  static void flatten(std::complex<T> value, Slot* to) {
    to[0] = scalar_slot(value.real());
    to[1] = scalar_slot(value.imag());
  }
  template <class Mode>
  static constexpr Value<std::complex<T>, Mode> bind(const Slot* from, int at) {
    return {Binding<T>::template bind<Mode>(from, at),
            Binding<T>::template bind<Mode>(from, at + 1)};
  }
};

template <class T, int Rank>
struct Binding<ArrayArgument<T, Rank>> {
  static constexpr int slots = 2 * Rank;  // The memory, the extents, and all strides but the last.

  static void flatten(const ArrayArgument<T, Rank>& array, Slot* to) {
    std::int64_t reach = 1;
    bool empty = false;
    for (int d = 0; d < Rank; ++d) {
      to[1 + d] = scalar_slot(array.extents[d]);
      if (d + 1 < Rank) to[1 + Rank + d] = scalar_slot(array.strides[d]);
      reach += (array.extents[d] - 1) * array.strides[d];
      empty = empty || array.extents[d] == 0;
    }
    *to = {ir::type_of<TypeOf<std::remove_const_t<T>>>(),
           !std::is_const_v<T>,
           sizeof(T),
           {Rank},
           array.address,
           empty ? 0 : reach,
           nullptr};
  }

  template <class Mode>
  static constexpr Span<T, Mode, Rank> bind(const Slot* from, int at) {
    std::array<Raw<std::int64_t, Mode>, Rank> extents{};
    std::array<Raw<std::int64_t, Mode>, Rank> strides{};
    for (int d = 0; d < Rank; ++d) {
      extents[d] = bind_scalar<std::int64_t, Mode>(from, at + 1 + d);
      if (d + 1 < Rank) strides[d] = bind_scalar<std::int64_t, Mode>(from, at + 1 + Rank + d);
    }
    if constexpr (is_native<Mode>) {
      return {static_cast<T*>(from[at].host), extents, strides};
    } else {
      return {bind_scalar<T*, Mode>(from, at), extents, strides};
    }
  }
};

template <class A, class Mode>
using Bound = decltype(Binding<A>::template bind<Mode>(nullptr, 0));

/// Several arguments, one after another.
template <class... A>
struct Bindings {
  static constexpr int slots = (0 + ... + Binding<A>::slots);

  static void flatten(const A&... a, [[maybe_unused]] Slot* to) {
    ((Binding<A>::flatten(a, to), to += Binding<A>::slots), ...);
  }

  /// Returns `use(bound...)`.
  template <class Mode, class Use>
  static constexpr auto bind([[maybe_unused]] const Slot* from, [[maybe_unused]] int at, Use use) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
      return use(Binding<A>::template bind<Mode>(from, at + offset<k>)...);
    }(std::index_sequence_for<A...>());
  }

 private:
  template <std::size_t k>
  static constexpr int offset = [] {
    constexpr int counts[] = {Binding<A>::slots..., 0};
    int sum = 0;
    for (std::size_t before = 0; before != k; ++before) sum += counts[before];
    return sum;
  }();
};

template <class... M>
Bindings<M...> bindings_of(Types<M...>);

template <Record S>
struct Binding<S> {
  using Members = decltype(bindings_of(FieldTypes<S>()));
  static constexpr int slots = Members::slots;

  static void flatten(const S& record, Slot* to) {
    with_fields(record, [&](const auto&... member) { Members::flatten(member..., to); });
  }
  template <class Mode>
  static constexpr auto bind(const Slot* from, int at) {
    return Members::template bind<Mode>(from, at, []<class... M>(M... member) {
      return make_like<S>([](const auto& x) { return x; }, member...);
    });
  }
};

}  // namespace weft::detail
