#pragma once

#include "weft/parallel/reduce_kernel.hpp"

namespace weft {
namespace detail {

inline constexpr std::size_t max_reduced_bytes = 128;

/// The typed side of a reduction.
struct Reduction {
  ir::Type type;
  std::uint32_t bytes;
  /// Holds the initial value, and takes the result unless that goes to `target`.
  void* value;
  /// Combines partial results on the host into `value`.
  void (*finish)(const void* partials, std::int64_t count, void* value);

  /// Where the result stays on the device.
  Address target;
  /// Queues the second stage there. Null in the second stage itself, which has one group.
  void (*finish_on_device)(const Reduction&, const Call&, Address partials, std::int64_t count);
};

WEFT_API void run_reduction(const Call& call, int rank, const Extents& extents,
                            const Reduction& reduction);

/// Throws Error(invalid_argument) unless the target of a reduction has one element.
WEFT_API void require_one_element(std::int64_t size);

template <class T, class Op>
constexpr bool is_operator() {
  return is_kernel<Op, Variable<T, Probe>, Variable<T, Probe>>();
}

template <class T, class Op>
void finish_reduction(const void* partials, std::int64_t count, void* value) {
  if constexpr (is_operator<T, Op>()) {
    const Span<T, Native> result(static_cast<T*>(value), {}, {});
    const Span<const T, Native> parts(static_cast<const T*>(partials), {}, {});
    auto sum = convert<T, Native>(result[0]);
    for (std::int64_t k = 0; k < count; ++k) sum = combine<T, Native>(Op(), sum, parts[k]);
    result[0] = sum;
  }
}

/// Whether a T holds the kernel's value X without narrowing.
template <class T, class X>
constexpr bool holds() {
  if constexpr (Record<T> && Record<X>) {
    return []<class... M, class... N>(Types<M...>, Types<N...>) {
      if constexpr (sizeof...(M) == sizeof...(N)) {
        return (holds<M, N>() && ...);
      } else {
        return false;
      }
    }(FieldTypes<T>(), FieldTypes<X>());
  } else if constexpr (Complex<T> && Number<X>) {
    return holds<typename T::value_type, decltype(weft::real(TypeOf<X>()))>();
  } else if constexpr (Real<T> && Real<X>) {
    return ir::type_of<Common<T, X>>() == ir::type_of<T>();
  } else {
    return false;
  }
}

template <class T, class Op, class K, class... A, std::size_t... d>
constexpr bool is_reduction(std::index_sequence<d...> dimensions) {
  static_assert(sizeof(T) <= max_reduced_bytes, "Weft: a reduction's value may take 128 bytes");
  static_assert(alignof(T) <= 16, "Weft: a reduction's value may be aligned to 16 bytes");
  if constexpr (is_item_kernel<K, A...>(dimensions) && is_operator<T, Op>()) {
    using X = std::invoke_result_t<K, ProbeIndex<d>..., Bound<A, Probe>...>;
    static_assert(!std::is_void_v<X>, "Weft: a reduction's kernel must return the item's value");
    if constexpr (!std::is_void_v<X>) {
      static_assert(
          holds<T, std::remove_cvref_t<X>>(),
          "Weft: the initial value sets the type of a reduction, and this one would narrow "
          "the kernel's values: write 0.0 or std::int64_t{0}, or weft::cast the values");
      return holds<T, std::remove_cvref_t<X>>();
    }
  }
  return false;
}

template <class T, class Op, class K, std::size_t Rank, class... A>
void reduce_items(NamedPlace place, const Dim (&extents)[Rank], const Reduction& reduction,
                  const A&... args) {
  if constexpr (is_reduction<T, Op, K, A...>(std::make_index_sequence<Rank>())) {
    std::array<Slot, reduce_slots + Bindings<A...>::slots> slots;
    Bindings<A...>::flatten(args..., slots.data() + reduce_slots);
    run_reduction(
        {code_of<ReduceKernel<T, Op, K, Rank, A...>>, slots, place, extents[0].site, place.name},
        Rank, extents_of(extents), reduction);
  }
}

template <class T, class Op>
Reduction reduction_of(T& value) {
  return {ir::type_of<T>(), sizeof(T), &value, finish_reduction<T, Op>, {}, nullptr};
}

/// Combines `value` with `F(point, args...)` for each point.
template <class Op, class F, class T, std::size_t Rank, class... A>
T reduce_points(NamedPlace place, const Box<Rank>& box, T value, const A&... args) {
  box.launch_with([&](const auto& dims, const auto& bounds) {
    reduce_items<T, Op, AtPoints<F, Rank>>(place, dims, reduction_of<T, Op>(value), bounds,
                                           args...);
  });
  return value;
}

template <class Op, class K, class T, std::size_t Rank, class... A>
T reduce_box(NamedPlace place, const Box<Rank>& box, T value, const A&... args) {
  if constexpr (is_reduction<T, Op, K, A...>(std::make_index_sequence<Rank>())) {
    value = reduce_points<Op, WithIndices<K>>(place, box, value, args...);
  }
  return value;
}

struct InitialThenPartials {
  constexpr auto operator()(auto i, auto initial, auto partials) const {
    return weft::select(i == 0, initial, [&] { return weft::var(partials[i - 1]); });
  }
};

template <class T, class Op>
void finish_on_device(const Reduction& first, const Call& call, Address partials,
                      std::int64_t count) {
  Reduction second = first;
  second.finish_on_device = nullptr;
  reduce_items<T, Op, InitialThenPartials>(call.place, {Dim(count + 1, call.site)}, second,
                                           to_argument(*static_cast<T*>(first.value)),
                                           ArrayArgument<const T, 1>{partials, {count}, {1}});
}

template <class Op, class K, class T, std::size_t Rank, class... A>
void reduce_to_target(NamedPlace place, View<T> target, const Dim (&extents)[Rank],
                      std::remove_const_t<T> initial, const A&... args) {
  static_assert(!std::is_const_v<T>, "Weft: the target of a reduction cannot be const");
  require_one_element(target.size());
  Reduction reduction = reduction_of<T, Op>(initial);
  reduction.target = target.weft_address();
  reduction.finish_on_device = finish_on_device<T, Op>;
  reduce_items<T, Op, K>(place, extents, reduction, args...);
}

}  // namespace detail

/// Combines `initial`, once, with `kernel(index..., args...)` for each index of a box, and waits
/// for the result. The operator must be associative and commutative; like the kernel, it captures
/// nothing. For several values at once, use a std::tuple, a std::array or a WEFT_FIELDS struct.
template <std::size_t Rank, class Op, class T, class K, class... Args>
  requires(Rank > 1)
T parallel_reduce(NamedPlace place, const Dim (&extents)[Rank], Op /*op*/, T initial, K /*kernel*/,
                  Args&&... args) {
  using namespace detail;
  if constexpr (Rank <= 3) {
    reduce_items<T, Op, K>(place, extents, reduction_of<T, Op>(initial), to_argument(args)...);
    return initial;
  } else {
    return reduce_box<Op, K>(place, Box<Rank>(extents), initial, to_argument(args)...);
  }
}

template <std::size_t Rank, class Op, class T, class K, class... Args>
  requires(Rank > 1)
T parallel_reduce(const Dim (&extents)[Rank], Op op, T initial, K kernel, Args&&... args) {
  return weft::parallel_reduce(Place(), extents, op, initial, kernel, args...);
}

template <class Op, class T, class K, class... Args>
T parallel_reduce(NamedPlace place, Dim size, Op /*op*/, T initial, K /*kernel*/, Args&&... args) {
  detail::reduce_items<T, Op, K>(place, {size}, detail::reduction_of<T, Op>(initial),
                                 detail::to_argument(args)...);
  return initial;
}

template <class Op, class T, class K, class... Args>
T parallel_reduce(Dim size, Op op, T initial, K kernel, Args&&... args) {
  return weft::parallel_reduce(Place(), size, op, initial, kernel, args...);
}

/// The same over `weft::range(begin, end)`, or over one of those for each dimension.
template <std::size_t Rank, class Op, class T, class K, class... Args>
  requires(Rank > 1)
T parallel_reduce(NamedPlace place, const Interval (&ranges)[Rank], Op /*op*/, T initial,
                  K /*kernel*/, Args&&... args) {
  using namespace detail;
  return reduce_box<Op, K>(place, Box<Rank>(ranges), initial, to_argument(args)...);
}

template <std::size_t Rank, class Op, class T, class K, class... Args>
  requires(Rank > 1)
T parallel_reduce(const Interval (&ranges)[Rank], Op op, T initial, K kernel, Args&&... args) {
  return weft::parallel_reduce(Place(), ranges, op, initial, kernel, args...);
}

template <class Op, class T, class K, class... Args>
T parallel_reduce(NamedPlace place, Interval range, Op /*op*/, T initial, K /*kernel*/,
                  Args&&... args) {
  using namespace detail;
  const Interval ranges[] = {range};
  return reduce_box<Op, K>(place, Box<1>(ranges), initial, to_argument(args)...);
}

template <class Op, class T, class K, class... Args>
T parallel_reduce(Interval range, Op op, T initial, K kernel, Args&&... args) {
  return weft::parallel_reduce(Place(), range, op, initial, kernel, args...);
}

/// The same, but the result goes to an array or a view of one element, and the host does not wait.
template <detail::Vector Target, std::size_t Rank, class Op, class K, class... Args>
  requires(Rank > 1)
void parallel_reduce_into(NamedPlace place, Target&& target, const Dim (&extents)[Rank], Op /*op*/,
                          detail::ElementOf<Target> initial, K /*kernel*/, Args&&... args) {
  detail::reduce_to_target<Op, K>(place, target.view(), extents, initial,
                                  detail::to_argument(args)...);
}

template <detail::Vector Target, std::size_t Rank, class Op, class K, class... Args>
  requires(Rank > 1)
void parallel_reduce_into(Target&& target, const Dim (&extents)[Rank], Op op,
                          detail::ElementOf<Target> initial, K kernel, Args&&... args) {
  weft::parallel_reduce_into(Place(), target, extents, op, initial, kernel, args...);
}

template <detail::Vector Target, class Op, class K, class... Args>
void parallel_reduce_into(NamedPlace place, Target&& target, Dim size, Op /*op*/,
                          detail::ElementOf<Target> initial, K /*kernel*/, Args&&... args) {
  detail::reduce_to_target<Op, K>(place, target.view(), {size}, initial,
                                  detail::to_argument(args)...);
}

template <detail::Vector Target, class Op, class K, class... Args>
void parallel_reduce_into(Target&& target, Dim size, Op op, detail::ElementOf<Target> initial,
                          K kernel, Args&&... args) {
  weft::parallel_reduce_into(Place(), target, size, op, initial, kernel, args...);
}

}  // namespace weft
