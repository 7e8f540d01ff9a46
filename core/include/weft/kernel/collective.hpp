#pragma once

// Reductions and scans over runs of a group's items, as a device does them: by shuffles as far as
// the sub-group reaches, and through shared memory beyond. Operands keep their order. For the CPU's
// compiler one item goes through them instead, as the native form does.

#include "weft/kernel/combine.hpp"
#include "weft/kernel/range.hpp"
#include "weft/kernel/span.hpp"

namespace weft::detail {

template <class X>
auto shuffled(const X& x, const Index<Traced>& lane) {
  using T = TypeOf<X>;
  if constexpr (Record<X>) {
    return map_fields(x, [&](const auto& member) { return shuffled(member, lane); });
  } else if constexpr (Complex<X>) {
    return Value<T, Traced>{shuffled(x.real(), lane), shuffled(x.imag(), lane)};
  } else {
    using Wide = Promoted<X>;
    const trace::Id moved = trace::emit(ir::Op::shuffle, ir::type_of<Wide>(),
                                        {raw_as<Wide, Traced>(x), raw_as<int, Traced>(lane)});
    return Value<T, Traced>(Value<Wide, Traced>(FromRaw{}, moved));
  }
}

/// One collective operation on plain type T. A run is the whole group, or a power of 2 that divides
/// it.
template <class T, class Op>
class Collective {
  using Own = Variable<T, Traced>;
  using I = Index<Traced>;

 public:
  Collective(Op op, int width)
      : op_(op),
        width_(width),
        reach_(trace::shuffle_width()),
        lane_(FromRaw{}, trace::lane()),
        position_(width == trace::group_items() ? lane_ : lane_ & (width - 1)) {}

  /// Gives each item the result over the first `count` items of its run.
  void reduce(Own& value, const I& count) const {
    trace::open_section(trace::Section::collective);
    for (int stride = 1; stride < width_ && stride < reach_; stride *= 2) {
      const Own right = shuffled(value, (lane_ + stride) & (reach_ - 1));
      weft::when(position_ + stride < count, [&] { value = combined(value, right); });
    }
    if (trace::is_for_lanes()) {
      take(value, scanned_in_turn(value),
           (width_ == trace::group_items() ? I(0) : lane_ - position_) + count - 1);
    } else if (width_ > reach_) {
      const auto all = in_shared_steps(value, [&](const auto& values, const I& stride) {
        weft::when(((position_ & (2 * stride - 1)) == 0) & (position_ + stride < count),
                   [&] { values[lane_] = combined(values[lane_], values[lane_ + stride]); });
      });
      take(value, all, lane_ - position_);
    } else if (width_ > 1) {
      value = shuffled(value, (lane_ - position_) & (reach_ - 1));
    }
    trace::close_section();
  }

  /// Sklansky's scan: in each step, the upper half of a block takes in the total of the lower.
  void inclusive_scan(Own& value) const {
    trace::open_section(trace::Section::collective);
    for (int stride = 1; stride < width_ && stride < reach_; stride *= 2) {
      const Own left = shuffled(value, ((lane_ & -stride) - 1) & (reach_ - 1));
      weft::when((position_ & stride) != 0, [&] { value = combined(left, value); });
    }
    if (trace::is_for_lanes()) {
      take(value, scanned_in_turn(value), lane_);
    } else if (width_ > reach_) {
      const auto all = in_shared_steps(value, [&](const auto& values, const I& stride) {
        weft::when((position_ & stride) != 0,
                   [&] { values[lane_] = combined(values[(lane_ & -stride) - 1], values[lane_]); });
      });
      take(value, all, lane_);
    }
    trace::close_section();
  }

  void exclusive_scan(Own& value, const Own& initial) const {
    inclusive_scan(value);
    trace::open_section(trace::Section::collective);
    if (width_ > reach_ || reach_ == 1) {
      take(value, share(value), weft::max(lane_ - 1, 0));
    } else {
      value = shuffled(value, (lane_ - 1) & (reach_ - 1));
    }
    value = weft::select(position_ == 0, initial, [&] { return combined(initial, value); });
    trace::close_section();
  }

 private:
  static void barrier() { trace::emit(ir::Op::barrier, ir::Type::none); }

  [[nodiscard]] Own combined(const auto& a, const auto& b) const {
    const trace::Id begin = trace::position();
    Own result = combine<T, Traced>(op_, a, b);
    trace::require_no_change_since(begin);
    return result;
  }

  [[nodiscard]] Span<T, Traced> share(const Own& value) const {
    const Span<T, Traced> values(trace::scratch(ir::type_of<T>(), sizeof(T)), {}, {});
    values[lane_] = value;
    barrier();
    return values;
  }

  // The barrier frees the shared memory for the next collective.
  static void take(Own& value, const Span<T, Traced>& values, const I& from) {
    assign_members(value, values[from]);
    barrier();
  }

  // Only an operator that captures can carry a plain variable from one step to the next.
  static constexpr trace::Author author_of_steps =
      std::is_empty_v<Op> ? trace::Author::library : trace::Author::user;

  [[nodiscard]] Span<T, Traced> scanned_in_turn(const Own& value) const {
    const Span<T, Traced> values = share(value);
    const WrittenBy<Traced> author(author_of_steps);
    weft::when(lane_ == 0, [&] {
      for (auto first : weft::range(I(0), trace::group_items(), width_)) {
        auto sum = convert<T, Traced>(values[first]);
        for (auto k : weft::range(first + 1, first + width_)) {
          sum = combined(sum, values[k]);
          values[k] = sum;
        }
      }
    });
    barrier();
    return values;
  }

  // A loop of the IR rather than a plain one: compilers for CPUs are slow with many barriers.
  template <class Step>
  [[nodiscard]] Span<T, Traced> in_shared_steps(const Own& value, Step step) const {
    const Span<T, Traced> values = share(value);
    const WrittenBy<Traced> author(author_of_steps);
    I stride = reach_;
    weft::while_loop([&] { return stride < width_; },
                     [&] {
                       step(values, stride);
                       barrier();
                       stride *= 2;
                     });
    return values;
  }

  Op op_;
  int width_;
  int reach_;
  I lane_;
  I position_;
};

}  // namespace weft::detail
