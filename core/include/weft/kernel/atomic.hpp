#pragma once

// Atomic updates of one element of an array or of shared memory, on 32- and 64-bit numbers. Each
// returns the old value, and orders nothing else. The element is given as `x[i]`, `v(r, c)` or
// `p[i].member`, or as an array and an index.

#include <atomic>
#include <cstring>

#include "weft/kernel/element.hpp"

namespace weft {
namespace detail {

template <ir::Op op, class T>
T updated(T old, T operand, T desired) {
  if constexpr (op == ir::Op::atomic_add && std::is_integral_v<T>) {
    using Wrapping = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Wrapping>(old) + static_cast<Wrapping>(operand));
  } else if constexpr (op == ir::Op::atomic_add) {
    return old + operand;
  } else if constexpr (op == ir::Op::atomic_min) {
    return operand < old ? operand : old;
  } else if constexpr (op == ir::Op::atomic_max) {
    return old < operand ? operand : old;
  } else {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what is compared.
    return std::memcmp(&old, &operand, sizeof(T)) == 0 ? desired : old;
  }
}

template <ir::Op op, bool contended, class T>
T update_natively(T& target, T operand, T desired = T()) {
  if constexpr (!contended) {
    return std::exchange(target, updated<op>(target, operand, desired));
  } else {
    const std::atomic_ref<T> cell(target);
    if constexpr (op == ir::Op::atomic_add && std::is_integral_v<T>) {
      return cell.fetch_add(operand, std::memory_order_relaxed);
    } else {
      T old = cell.load(std::memory_order_relaxed);
      while (!cell.compare_exchange_weak(old, updated<op>(old, operand, desired),
                                         std::memory_order_relaxed)) {
      }
      return old;
    }
  }
}

template <ir::Op op, bool contended = true, class E, class... X>
constexpr auto update(E&& element, const X&... operand) {
  using Mode = ModeOf<E>;
  using T = TypeOf<std::remove_cvref_t<E>>;
  if constexpr (!Scalar<T> || sizeof(T) < 4) {
    WEFT_DETAIL_REFUSE(atomic_type, T);
    return weft::var(element);
  } else if constexpr (requires { element.weft_location(); }) {
    return update<op>(element_at(element.weft_location()), operand...);
  } else if constexpr (!std::is_same_v<E, Value<T, Mode>&>) {
    WEFT_DETAIL_REFUSE(read_only, T);
    return weft::var(element);
  } else if constexpr (is_native<Mode>) {
    return Value<T, Mode>(
        update_natively<op, contended>(element.weft_cell().native(), raw_as<T, Mode>(operand)...));
  } else if constexpr (is_traced<Mode>) {
    return Value<T, Mode>(
        FromRaw{}, trace::update(op, element.weft_cell().id(), {raw_as<T, Mode>(operand)...}));
  } else {
    (raw_as<T, Mode>(operand), ...);
    return Value<T, Mode>();
  }
}

}  // namespace detail

#define WEFT_ATOMIC(name, operands)                                                   \
  template <class E, detail::Real... X>                                               \
    requires(detail::AnyValue<std::remove_cvref_t<E>> && sizeof...(X) == (operands))  \
  constexpr auto name(E&& element, X... operand) {                                    \
    return detail::update<ir::Op::name>(std::forward<E>(element), operand...);        \
  }                                                                                   \
  template <class Array, class I, detail::Real... X>                                  \
    requires(sizeof...(X) == (operands))                                              \
  constexpr auto name(Array&& array, I index, X... operand) {                         \
    constexpr bool contended = std::remove_cvref_t<Array>::shared_with_other_threads; \
    return detail::update<ir::Op::name, contended>(array[index], operand...);         \
  }
WEFT_ATOMIC(atomic_add, 1)
WEFT_ATOMIC(atomic_min, 1)
WEFT_ATOMIC(atomic_max, 1)
/// `atomic_cas(element, expected, desired)` stores where the element has the bits of `expected`.
WEFT_ATOMIC(atomic_cas, 2)
#undef WEFT_ATOMIC

}  // namespace weft
