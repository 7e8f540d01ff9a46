#pragma once

// What the kernel of `launch` receives. Its own code runs once for the group; the items' work goes
// in phases, and each phase sees all that the ones before it did.

#include <algorithm>

#include "weft/kernel/collective.hpp"
#include "weft/kernel/item.hpp"

namespace weft {
namespace detail {

/// Where a native group lies in its launch.
template <int Rank>
struct GroupPlace {
  Point<Rank> index;
  Point<Rank> count;
  Point<Rank> size;
  Point<Rank> extent;
};

template <class Mode, int Rank>
class Group {
 public:
  using weft_mode = Mode;

  constexpr Group() = default;
  constexpr explicit Group(const GroupPlace<Rank>& place) : place_(place) {}

  /// Which group this is, and how many there are.
  [[nodiscard]] constexpr Index<Mode> index(int dimension = 0) const {
    return coordinate<Mode, Rank>(trace::Geometry::group_index, dimension, place_.index);
  }
  [[nodiscard]] constexpr Index<Mode> count(int dimension = 0) const {
    return coordinate<Mode, Rank>(trace::Geometry::group_count, dimension, place_.count);
  }
  /// The items of a whole group, and of the whole launch.
  [[nodiscard]] constexpr Index<Mode> size(int dimension = 0) const {
    return coordinate<Mode, Rank>(trace::Geometry::group_size, dimension, place_.size);
  }
  [[nodiscard]] constexpr Index<Mode> extent(int dimension = 0) const {
    return coordinate<Mode, Rank>(trace::Geometry::extent, dimension, place_.extent);
  }

  /// A phase: runs `code(item)` for each item that lies within the launch's size.
  template <class Code>
  constexpr void for_items(Code code) const {
    phase<trace::Section::items>(code);
  }

  /// A phase for every item, also those of a partial group that lie beyond the launch's size.
  template <class Code>
  constexpr void for_all_items(Code code) const {
    phase<trace::Section::all_items>(code);
  }

  /// A phase that runs `code()` once.
  template <class Code>
  constexpr void single(Code code) const {
    phase<trace::Section::single>([&](const auto& /*item*/) { code(); });
  }

  // The collectives take an associative operator and keep the order of the lanes. They span every
  // item: one that `for_items` leaves out holds the value that `per_item` gave it.

  /// The result over the whole group.
  template <class T, class Op>
  [[nodiscard]] constexpr Variable<T, Mode> reduce(const PerItem<T, Mode>& values, Op op) const {
    if constexpr (is_native<Mode>) {
      return total<T>(values.storage_.elements, items(), op);
    } else if constexpr (is_traced<Mode>) {
      Variable<T, Mode> result = values.own_;
      Collective<T, Op>(op, items()).reduce(result, items());
      return result;
    } else {
      return combine<T, Mode>(op, values.own_, values.own_);
    }
  }

  /// Gives each item the result over its run of `width` lanes, a power of 2 that divides the group.
  /// Without a width, a run is the group's last dimension.
  template <class T, class Op>
  constexpr void reduce_lanes(PerItem<T, Mode>& values, Op op) const {
    if constexpr (is_traced<Mode>) {
      reduce_lanes(values, op, trace::group_width());
    } else {
      reduce_lanes(values, op, static_cast<int>(place_.size[Rank - 1]));
    }
  }
  template <class T, class Op>
  constexpr void reduce_lanes(PerItem<T, Mode>& values, Op op, int width) const {
    over_runs(
        values, op, width, [&](auto& run, auto& own) { run.reduce(own, width); },
        [&](auto* run) { std::fill_n(run, width, total<T>(run, width, op)); });
  }

  /// Scans the whole group in place, or each run of `width` lanes.
  template <class T, class Op>
  constexpr void inclusive_scan(PerItem<T, Mode>& values, Op op) const {
    inclusive_scan(values, op, items());
  }
  template <class T, class Op>
  constexpr void inclusive_scan(PerItem<T, Mode>& values, Op op, int width) const {
    over_runs(
        values, op, width, [](auto& run, auto& own) { run.inclusive_scan(own); },
        [&](auto* run) {
          for (int k = 1; k < width; ++k) run[k] = combine<T, Mode>(op, run[k - 1], run[k]);
        });
  }

  template <class T, class Op, class X>
  constexpr void exclusive_scan(PerItem<T, Mode>& values, Op op, X initial) const {
    exclusive_scan(values, op, initial, items());
  }
  template <class T, class Op, class X>
  constexpr void exclusive_scan(PerItem<T, Mode>& values, Op op, X initial, int width) const {
    const Variable<T, Mode> start = convert<T, Mode>(initial);
    over_runs(
        values, op, width, [&](auto& run, auto& own) { run.exclusive_scan(own, start); },
        [&](auto* run) {
          Variable<T, Mode> sum = start;
          for (int k = 0; k < width; ++k) {
            sum = combine<T, Mode>(op, sum, std::exchange(run[k], sum));
          }
        });
  }

 private:
  template <class M, int R, class X>
  friend constexpr auto make_per_item(const Group<M, R>& group, X initial);

  [[nodiscard]] constexpr int items() const {
    if constexpr (is_traced<Mode>) {
      return trace::group_items();
    } else {
      std::int64_t product = 1;
      for (const std::int64_t size : place_.size) product *= size;
      return static_cast<int>(product);
    }
  }

  template <class T, class Op>
  static Variable<T, Mode> total(const Variable<T, Mode>* run, int width, Op op) {
    Variable<T, Mode> sum = run[0];
    for (int k = 1; k < width; ++k) sum = combine<T, Mode>(op, sum, run[k]);
    return sum;
  }

  template <class T, class Op, class OnDevice, class OnHost>
  constexpr void over_runs(PerItem<T, Mode>& values, Op op, [[maybe_unused]] int width,
                           [[maybe_unused]] OnDevice traced, [[maybe_unused]] OnHost native) const {
    if constexpr (is_native<Mode>) {
      for (int first = 0; first < items(); first += width) native(values.storage_.elements + first);
    } else if constexpr (is_traced<Mode>) {
      trace::require_lane_width(width);
      const Collective<T, Op> run(op, width);
      traced(run, values.own_);
    } else {
      combine<T, Mode>(op, values.own_, values.own_);
    }
  }

  template <trace::Section section, class Code>
  constexpr void phase(const Code& code) const {
    if constexpr (is_native<Mode>) {
      loop<section, 0>(code, {}, {}, 0);
    } else if constexpr (is_traced<Mode>) {
      trace::open_section(section);
      trace_body(section == trace::Section::single ? trace::Body::expression : trace::Body::pass,
                 [&] { code(Item<Mode, Rank>()); });
      trace::close_section();
    } else {
      code(Item<Mode, Rank>());
    }
  }

  template <trace::Section section, int d, class Code>
  void loop(const Code& code, Point<Rank> index, Point<Rank> local, std::int64_t lane) const {
    if constexpr (d == Rank) {
      code(Item<Mode, Rank>(index, local, lane));
    } else {
      const std::int64_t size = place_.size[d];
      const std::int64_t first = place_.index[d] * size;
      const std::int64_t items = section == trace::Section::single ? 1
                                 : section == trace::Section::all_items
                                     ? size
                                     : std::min(size, place_.extent[d] - first);
      for (std::int64_t k = 0; k < items; ++k) {
        index[d] = first + k;
        local[d] = k;
        loop<section, d + 1>(code, index, local, lane * size + k);
      }
    }
  }

  GroupPlace<Rank> place_{};
};

template <class Mode, int Rank, class X>
constexpr auto make_per_item(const Group<Mode, Rank>& group, X initial) {
  return PerItem<TypeOf<X>, Mode>(group.items(), make_variable<Mode>(initial));
}

}  // namespace detail

/// A variable for each item of the group that outlives a phase, reached as `values[item]`.
template <class Mode, int Rank, class X>
constexpr auto per_item(const detail::Group<Mode, Rank>& group, X initial) {
  return detail::make_per_item(group, initial);
}

/// An array of N copies of `initial` that the group's items share.
template <std::int64_t N, class Mode, int Rank, class X>
constexpr auto shared(const detail::Group<Mode, Rank>& group, X initial) {
  using Array = detail::FixedArray<detail::TypeOf<X>, N, Mode, ir::Op::shared>;
  return Array([&](Array& array) {
    const detail::WrittenBy<Mode> library(detail::trace::Author::library);
    if constexpr (detail::is_traced<Mode>) {
      group.for_all_items([&](const auto& item) {
        const std::int64_t items = detail::trace::group_items();
        if (N > 8 * items) {
          for (auto k : weft::range(item.lane(), N, items)) array[k] = initial;
          return;
        }
        // Unrolled, a few passes are plain stores.
        for (std::int64_t first = 0; first < N; first += items) {
          const auto store = [&] { array[item.lane() + first] = initial; };
          first + items <= N ? store() : void(weft::when(item.lane() < N - first, store));
        }
      });
    } else {
      for (auto k : weft::range(weft::var(group, 0), N)) array[k] = initial;
    }
  });
}

}  // namespace weft
