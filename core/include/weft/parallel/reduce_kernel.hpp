#pragma once

// The first stage of a reduction, which leaves one partial result for each group of a device or
// each block of the CPU. Neither needs the operator's identity, and neither depends on timing or on
// the number of threads, so a reduction repeats exactly.

#include "weft/kernel/collective.hpp"
#include "weft/parallel/parallel_for.hpp"

namespace weft::detail {

/// The slots in front of the user's arguments, which core fills in. On a device, work item t takes
/// the items from t * start_factor in steps of `step`, up to `share` of them.
enum ReduceSlot : int {
  partials_slot,
  items_slot,
  start_factor_slot,
  step_slot,
  share_slot,
  workers_slot,  ///< The work items that have at least one item.
  native_block_slot,
  extent_slots,
  reduce_slots = extent_slots + 3,
};

struct ElementAt;

/// The sums that a CPU keeps side by side.
template <class T>
class LaneSums {
 public:
  static constexpr int lanes = sizeof(T) <= 16 ? 16 : 4;

  Variable<T, Native> operator[](int lane) const { return sums_[lane]; }
  void set(int lane, const Variable<T, Native>& sum) { sums_[lane] = sum; }

 private:
  Variable<T, Native> sums_[lanes];
};

/// Each member's lanes lie together, so that they fill vectors without being shuffled.
template <Scalar E, std::size_t N>
class LaneSums<std::array<E, N>> {
 public:
  static constexpr int lanes = N * sizeof(E) <= 16 ? 16 : 8;
  using Sum = Variable<std::array<E, N>, Native>;

  Sum operator[](int lane) const {
    return [&]<std::size_t... m>(std::index_sequence<m...>) {
      return Sum{sums_[m][lane]...};
    }(members);
  }
  void set(int lane, const Sum& sum) {
    [&]<std::size_t... m>(std::index_sequence<m...>) { ((sums_[m][lane] = sum[m]), ...); }(members);
  }

 private:
  static constexpr auto members = std::make_index_sequence<N>();

  Variable<E, Native> sums_[N][lanes];
};

template <class T, class Op, class K, int Rank, class... A>
struct ReduceKernel {
  WEFT_DETAIL_COLD static void trace() {
    const WrittenBy<Traced> library(trace::Author::library);
    trace::is_for_lanes() ? trace_in_lanes() : trace_for_device();
  }

  static void run(const NativeCall& call, std::int64_t begin, std::int64_t end) {
    const auto slot = [&](int at) { return bind_scalar<std::int64_t, Native>(call.slots, at); };
    const Span<T, Native> partials(static_cast<T*>(call.slots[partials_slot].host), {}, {});
    const Extents extents{slot(extent_slots), slot(extent_slots + 1), slot(extent_slots + 2)};
    const std::int64_t items = slot(items_slot);
    const std::int64_t length = slot(native_block_slot);
    Bindings<A...>::template bind<Native>(
        call.slots, reduce_slots, [&]<class... B>(const B&... args) {
          for (std::int64_t block = begin; block < end; ++block) {
            Variable<T, Native> sum{};
            bool started = false;
            const std::int64_t from = block * length;
            for_each_run<Rank>(extents, from, from + std::min(length, items - from),
                               [&](std::int64_t first, std::int64_t last, auto... outer) {
                                 const auto run_sum = reduce_run(first, last, [&](std::int64_t i) {
                                   return convert<T, Native>(
                                       K()(Index<Native>(outer)..., Index<Native>(i), B(args)...));
                                 });
                                 sum = std::exchange(started, true)
                                           ? combine<T, Native>(Op(), sum, run_sum)
                                           : run_sum;
                               });
            partials[block] = sum;
          }
        });
  }

 private:
  using I = Index<Traced>;

  static I slot(int at) { return Binding<std::int64_t>::bind<Traced>(nullptr, at); }
  static I geometry(trace::Geometry what) { return I(FromRaw{}, trace::geometry(what, 0)); }
  static I row_length() { return slot(extent_slots + Rank - 1); }

  WEFT_DETAIL_COLD static void trace_for_device() {
    const I start = geometry(trace::Geometry::global_index) * slot(start_factor_slot);
    // To unroll a loop up to a last item, a GPU's compiler would divide 64-bit integers.
    I count = weft::min(slot(share_slot), slot(items_slot) - start);
    count -= start + (count - 1) * slot(step_slot) >= slot(items_slot);
    Variable<T, Traced> sum{};
    for (auto k : weft::range(0, count)) {
      const I i = start + k * slot(step_slot);
      const I row = row_of(i);
      const auto value = traced_item(row, Rank == 1 ? i : I(i - row * row_length()));
      weft::when(k == 0, [&] { sum = value; }).otherwise([&] {
        sum = combine<T, Traced>(Op(), sum, value);
      });
    }

    const I group = geometry(trace::Geometry::group_index);
    const int size = trace::group_items();
    Collective<T, Op>(Op(), size).reduce(sum, weft::min(slot(workers_slot) - group * size, size));
    weft::when(I(FromRaw{}, trace::lane()) == 0, [&] { store_partial(sum); });
  }

  // What the CPU's compiler gets. A group takes a block row by row, with neighbouring items in
  // neighbouring lanes, and at last combines the lanes in their order.
  WEFT_DETAIL_COLD static void trace_in_lanes() {
    const auto phase = [](auto code) {
      trace::open_section(trace::Section::all_items);
      code(I(FromRaw{}, trace::lane()));
      trace::close_section();
    };
    trace::open_section(trace::Section::per_item);
    Variable<T, Traced> sum{};
    trace::close_section();

    const int lanes = trace::group_items();
    I next = geometry(trace::Geometry::group_index) * slot(native_block_slot);
    const I end = weft::min(next + slot(native_block_slot), slot(items_slot));
    I started = 0;  // The lanes that have a sum.
    weft::while_loop([&] { return next < end; },
                     [&] {
                       const I row = row_of(next);
                       const I first = next - row * row_length();
                       const I last = weft::min(first + (end - next), row_length());
                       for (auto column : weft::range(first, last, lanes)) {
                         phase([&](const I& lane) {
                           weft::when(column + lane < last, [&] {
                             const auto value = traced_item(row, column + lane);
                             weft::when(lane < started, [&] {
                               sum = combine<T, Traced>(Op(), sum, value);
                             }).otherwise([&] { sum = value; });
                           });
                         });
                         started = weft::max(started, weft::min(last - column, lanes));
                       }
                       next += last - first;
                     });

    const Span<T, Traced> sums(trace::scratch(ir::type_of<T>(), sizeof(T)), {}, {});
    phase([&](const I& lane) { sums[lane] = sum; });
    auto total = convert<T, Traced>(sums[0]);
    for (auto k : weft::range(1, started)) total = combine<T, Traced>(Op(), total, sums[k]);
    phase([&](const I& /*lane*/) { store_partial(total); });  // The same in each, so done once.
  }

  static void store_partial(const Variable<T, Traced>& sum) {
    Span<T, Traced>(partials_slot, {}, {})[geometry(trace::Geometry::group_index)] = sum;
  }

  static I row_of(const I& item) { return Rank == 1 ? I(0) : I(item / row_length()); }

  static Variable<T, Traced> traced_item(const I& row, const I& column) {
    const WrittenBy<Traced> user(trace::Author::user);
    return Bindings<A...>::template bind<Traced>(nullptr, reduce_slots, [&](auto... args) {
      const auto item = [&](auto... index) {
        return convert<T, Traced>(K()(std::move(index)..., std::move(args)...));
      };
      if constexpr (Rank == 1) {
        return item(column);
      } else if constexpr (Rank == 2) {
        return item(row, column);
      } else {
        const auto plane = row / slot(extent_slots + 1);
        return item(plane, row - plane * slot(extent_slots + 1), column);
      }
    });
  }

  // A lane's next items, combined among themselves so that only one operation waits for its sum.
  template <int count>
  static Variable<T, Native> in_pairs(std::int64_t i, auto item) {
    if constexpr (count == 1) {
      return item(i);
    } else {
      constexpr std::int64_t half = std::int64_t{count / 2} * LaneSums<T>::lanes;
      return combine<T, Native>(Op(), in_pairs<count / 2>(i, item),
                                in_pairs<count / 2>(i + half, item));
    }
  }

  template <int depth>
  static void add_in_steps(LaneSums<T>& sums, std::int64_t& i, std::int64_t last, auto item) {
    constexpr std::int64_t lanes = LaneSums<T>::lanes;
    for (; last - i >= depth * lanes; i += depth * lanes) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 4
#endif
      for (int k = 0; k < lanes; ++k) {
        sums.set(k, combine<T, Native>(Op(), sums[k], in_pairs<depth>(i + k, item)));
      }
    }
  }

  // Several sums side by side hide the operator's latency, and let the compiler use vectors without
  // leave to reorder the arithmetic.
  static Variable<T, Native> reduce_run(std::int64_t i, std::int64_t last, auto item) {
    LaneSums<T> sums;
    constexpr int lanes = LaneSums<T>::lanes;
    const std::int64_t used = std::min<std::int64_t>(lanes, last - i);
    bool started = false;
    while (i < last) {
      if (started) {
        // g++ keeps the sums in memory between steps, and for a short item that wait is the bound.
        if constexpr (std::is_same_v<K, ElementAt>) add_in_steps<4>(sums, i, last, item);
        add_in_steps<1>(sums, i, last, item);
      }
      for (int k = 0; k < lanes && i < last; ++k, ++i) {
        const Variable<T, Native> value = item(i);
        sums.set(k, started ? combine<T, Native>(Op(), sums[k], value) : value);
      }
      started = true;
    }
    Variable<T, Native> sum = sums[0];
    for (int k = 1; k < used; ++k) sum = combine<T, Native>(Op(), sum, sums[k]);
    return sum;
  }
};

}  // namespace weft::detail
