#pragma once

// Stable compaction. The host waits for the number of elements that are kept, and for nothing else.

#include "weft/error.hpp"
#include "weft/parallel/scan_kernel.hpp"

namespace weft {
namespace detail {

// The answers are stored rather than found again: two kernels might round differently, and then
// more would be kept than was counted.
template <class Predicate>
struct MarkKept {
  constexpr void operator()(auto i, auto flags, auto... args) const {
    flags[i] = weft::cast<bool>(Predicate()(i, args...));
  }
};

template <class Predicate>
struct OnElement {
  constexpr auto operator()(auto i, auto from, auto... args) const {
    return Predicate()(weft::var(from[i]), args...);
  }
};

/// Keeps the elements of `from`, or without it their indices.
struct KeptAccess {
  static constexpr auto load(const auto& i, const auto& flags, const auto&... /*arrays*/) {
    return weft::var(flags[i]);
  }
  static constexpr void store(const auto& i, const auto& before, const auto& after,
                              const auto& /*flags*/, const auto& to, const auto&... from) {
    weft::when(after != before, [&] { put(i, before, to, from...); });
  }
  static constexpr void put(const auto& i, const auto& at, const auto& to, const auto&... from) {
    if constexpr (sizeof...(from) == 0) {
      to[at] = i;
    } else {
      ((to[at] = from[i]), ...);
    }
  }
};

/// For a CPU, which takes a block at a time.
inline constexpr std::int64_t compacted_block = 8192;

/// Every element is written, and the next takes its place unless it is kept: a branch could not be
/// predicted. The loop ends with the block's last kept element, so no other block's place is
/// written.
struct KeepInBlock {
  constexpr void operator()(auto block, auto starts, auto flags, auto to, auto... from) const {
    auto i = block * compacted_block;
    auto at = weft::var(starts[block]);
    const auto end = weft::var(starts[block + 1]);
    weft::while_loop([&] { return at < end; },
                     [&] {
                       KeptAccess::put(i, at, to, from...);
                       at += flags[i++];
                     });
  }
};

WEFT_API Place place_of_slots(Place place, std::span<Slot> slots);

struct Marks {
  Place place;
  Array<bool> flags;
  std::int64_t kept;
  Array<std::int64_t> starts;  ///< On a CPU, of each block's kept elements, and the end.
};

WEFT_API Marks count_marks(Place place, Array<bool> flags);

template <class Predicate, class... Args>
Marks mark_kept(Place place, Dim size, Args&... args) {
  using All = Bindings<ArgumentOf<Args>...>;
  std::array<Slot, All::slots> slots;
  All::flatten(to_argument(args)..., slots.data());
  place = place_of_slots(place, slots);
  Array<bool> flags = uninitialized<bool>(place, size);
  weft::parallel_for(place, size, MarkKept<Predicate>(), flags, args...);
  return count_marks(place, std::move(flags));
}

template <class T, class... From>
Array<T> collect_kept(const Marks& marks, const Site& site, const From&... from) {
  Array<T> to = uninitialized<T>(marks.place, marks.kept);
  if (to.empty()) return to;
  if (const Array<std::int64_t>& starts = marks.starts; !starts.empty()) {
    weft::parallel_for(marks.place, Dim(starts.size() - 1, site), KeepInBlock(), starts,
                       marks.flags, whole_elements(to.view()), whole_elements(from)...);
    return to;
  }
  const std::int64_t none = 0;
  run_scan<std::int64_t, Add, KeptAccess>(marks.place, Dim(marks.flags.size(), site), &none,
                                          marks.flags, whole_elements(to.view()),
                                          whole_elements(from)...);
  return to;
}

}  // namespace detail

/// The indices i below `size` for which `predicate(i, args...)` holds, in ascending order.
template <std::integral Index = std::int64_t, class Predicate, class... Args>
Array<Index> compact_indices(Place place, Dim size, Predicate /*predicate*/, Args&&... args) {
  using namespace detail;
  if (std::cmp_greater(size.value - 1, std::numeric_limits<Index>::max())) {
    throw Error(ErrorCode::overflow, "compact_indices: the indices below " +
                                         std::to_string(size.value) + " need a wider type");
  }
  if constexpr (is_kernel<Predicate, ProbeIndex<0>, Bound<ArgumentOf<Args>, Probe>...>()) {
    return collect_kept<Index>(mark_kept<Predicate>(place, size, args...), size.site);
  } else {
    return {};
  }
}
template <std::integral Index = std::int64_t, class Predicate, class... Args>
Array<Index> compact_indices(Dim size, Predicate predicate, Args&&... args) {
  return weft::compact_indices<Index>(Place(), size, predicate, args...);
}

/// The elements for which `predicate(element, args...)` holds, in their order.
template <detail::Vector From, class Predicate, class... Args>
Array<detail::ElementOf<From>> compact(Place place, const From& from, Predicate /*predicate*/,
                                       Args&&... args) {
  using namespace detail;
  using T = ElementOf<From>;
  if constexpr (is_kernel<Predicate, Variable<T, Probe>, Bound<ArgumentOf<Args>, Probe>...>()) {
    const View<const T> elements = from.view();
    const Dim size = elements.size();
    return collect_kept<T>(mark_kept<OnElement<Predicate>>(place, size, elements, args...),
                           size.site, elements);
  } else {
    return {};
  }
}
template <detail::Vector From, class Predicate, class... Args>
Array<detail::ElementOf<From>> compact(const From& from, Predicate predicate, Args&&... args) {
  return weft::compact(Place(), from, predicate, args...);
}

}  // namespace weft
