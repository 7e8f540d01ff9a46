#pragma once

// What `x[i]` is: a reference to a value, as in C++. Natively the value overlays the array's
// memory. Traced, it is one whose reads are loads and whose assignments are stores.

#include <new>

#include "weft/kernel/element_proxy.hpp"

namespace weft {
namespace detail {

/// Whether the native variable for a T has each number where T has it.
template <class T>
constexpr bool can_overlay() {
  if constexpr (Record<T>) {
    using Twin = Variable<T, Native>;
    constexpr bool members_can = []<class... M>(Types<M...>) {
      // Outside a struct, whose offsets are known, the members' sizes must agree too.
      return ((can_overlay<M>() && (Declared<T> || (sizeof(M) == sizeof(Variable<M, Native>) &&
                                                    alignof(M) == alignof(Variable<M, Native>)))) &&
              ...);
    }(FieldTypes<T>());
    if constexpr (!Declared<T> || !members_can) {
      return members_can;
    } else if constexpr (std::is_standard_layout_v<T> && std::is_standard_layout_v<Twin>) {
      return is_fully_listed<T>() &&
             T::template weft_offsets<T>() == Twin::template weft_offsets<Twin>();
    } else {
      return false;
    }
  } else {
    return true;
  }
}

/// An element that is a std::array, a pair or a tuple. It also takes one with other members.
template <class Twin>
struct StandardRecord : Twin {
  template <Record X>
  constexpr void operator=(const X& x) {
    assign_members(*this, x);
  }
  template <Record X>
  constexpr void operator=(const X& /*x*/) const {
    WEFT_DETAIL_REFUSE(read_only, X);
  }
};

template <class T, class Mode>
using Stored = std::conditional_t<Record<T> && !Declared<T>, StandardRecord<Variable<T, Mode>>,
                                  Variable<T, Mode>>;

template <class V, class T>
void refer(V& value, const Location<T, Traced>& at) {
  if constexpr (Record<V>) {
    zip_fields(value, *at.pointer, [&](auto& x, auto& member) { refer(x, at.member(member)); });
  } else if constexpr (Complex<V>) {
    for (const int which : {0, 1}) refer(value.weft_part(which), part(at, which));
  } else {
    value.weft_cell().id() =
        trace::emit(ir::Op::load, ir::type_of<TypeOf<V>>(), {at.memory, at.index}, at.offset);
  }
}

template <class T, class Mode>
constexpr decltype(auto) element_at(const Location<T, Mode>& at) {
  using Plain = std::remove_const_t<T>;
  using Named =
      std::conditional_t<std::is_const_v<T>, const Stored<Plain, Mode>, Stored<Plain, Mode>>;
  if constexpr (!can_overlay<Plain>()) {
    return proxy_at(at);
  } else if constexpr (is_native<Mode>) {
    return *reinterpret_cast<Named*>(at.pointer);
  } else if constexpr (is_traced<Mode>) {
    auto* const value = new (trace::keep(sizeof(Named), alignof(Named))) Stored<Plain, Mode>();
    refer(*value, at);
    return static_cast<Named&>(*value);
  } else {
    return const_cast<Named&>(specimen<Stored<Plain, Mode>>);
  }
}

}  // namespace detail

/// Exchanges two variables or elements: `weft::swap(x[i], x[j])`.
template <class A, class B>
  requires(!std::is_void_v<detail::ModeOf<A>> && !std::is_void_v<detail::ModeOf<B>>)
constexpr void swap(A&& a, B&& b) {
  const auto first = weft::var(a);
  std::forward<A>(a) = weft::var(b);
  std::forward<B>(b) = first;
}

}  // namespace weft

// For structured bindings.
template <class Twin>
struct std::tuple_size<weft::detail::StandardRecord<Twin>> : std::tuple_size<Twin> {};
template <std::size_t k, class Twin>
struct std::tuple_element<k, weft::detail::StandardRecord<Twin>> : std::tuple_element<k, Twin> {};
