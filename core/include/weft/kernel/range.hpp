#pragma once

#include "weft/kernel/control.hpp"
#include "weft/kernel/probe.hpp"

namespace weft {
namespace detail {

struct RangeEnd {};

/// A loop with plain bounds is unrolled up to this many passes.
inline constexpr int most_unrolled_passes = 64;
/// Of a longer one the probe runs so many, or a nest of them would exhaust the compiler's steps.
inline constexpr int probed_passes = 8;

/// Index is a Value, or a plain integer for a plain loop. Step is a plain integer or an Index.
template <class Index, class Step>
class RangeIterator {
  using Mode = DecidingMode<Index>;

 public:
  constexpr RangeIterator(const Index& first, const Index& last, const Step& step)
      : index_(first), last_(last), step_(step) {
    if constexpr (is_traced<Mode>) {
      trace::emit(ir::Op::loop, ir::Type::none);
      trace::emit(ir::Op::exit_unless, ir::Type::none, {more().weft_raw()});
      state_ = trace::open_body(trace::Body::range);
    } else if constexpr (!AnyValue<Index>) {
      if (plain_passes() <= most_unrolled_passes) return;
      if (!std::is_constant_evaluated()) {
        state_ = trace::open_counted(plain_passes());
      } else if (is_in_probe(this)) {
        last_ = static_cast<Index>(first + static_cast<Index>(step) * probed_passes);
      }
    }
  }
  constexpr RangeIterator(const RangeIterator&) = default;
  constexpr RangeIterator& operator=(const RangeIterator&) = default;
  constexpr ~RangeIterator() {
    if constexpr (is_traced<Mode> || !AnyValue<Index>) {
      if (state_ != 0) trace::abandon_body(state_);
    }
  }

  constexpr Index operator*() const {
    if constexpr (is_traced<Mode>) {
      return {FromCounter{}, index_.weft_raw()};
    } else {
      return index_;
    }
  }

  constexpr void operator++() {
    if constexpr (is_native<Mode>) advance();
  }

  constexpr bool operator!=(RangeEnd /*end*/) {
    if constexpr (is_native<Mode>) {
      if (AnyValue<Index> || state_ == 0) return raw_as<bool, Mode>(more());
      if (!trace::run_counted(state_)) state_ = 0;
      return state_ != 0;
    } else if constexpr (is_traced<Mode>) {
      if (trace::run_body(state_)) return true;
      state_ = 0;
      advance();
      trace::emit(ir::Op::end, ir::Type::none);
      return false;
    } else {
      return state_++ == 0;
    }
  }

 private:
  [[nodiscard]] constexpr std::uint64_t plain_passes() const {
    if (!more() || step_ == 0) return 0;
    const auto distance = static_cast<std::uint64_t>(last_) - static_cast<std::uint64_t>(index_);
    const auto step = static_cast<std::uint64_t>(step_);
    return 1 + (step_ > 0 ? (distance - 1) / step : (-distance - 1) / -step);
  }

  constexpr void advance() {
    const Index next = weft::cast<TypeOf<Index>>(index_ + step_);
    // An unsigned index that steps down past 0 wraps around, and must not start again.
    if constexpr (std::is_unsigned_v<TypeOf<Index>> && std::is_signed_v<TypeOf<Step>>) {
      if (may_skip_down()) {
        index_ = weft::select((step_ < 0) & (index_ < next), last_, next);
        return;
      }
    }
    index_ = next;
  }

  [[nodiscard]] constexpr bool may_skip_down() const {
    if constexpr (AnyValue<Step>) {
      return true;
    } else {
      return step_ < -1;
    }
  }

  [[nodiscard]] constexpr auto more() const {
    if constexpr (std::is_unsigned_v<TypeOf<Step>>) {
      return index_ < last_;
    } else if constexpr (AnyValue<Step>) {
      return weft::select(step_ < 0, last_ < index_, index_ < last_);
    } else {
      return step_ < 0 ? last_ < index_ : index_ < last_;
    }
  }

  Index index_;
  Index last_;
  Step step_;
  int state_ = 0;
};

template <class Index, class Step>
struct Range {
  [[nodiscard]] constexpr RangeIterator<Index, Step> begin() const { return {first, last, step}; }
  [[nodiscard]] constexpr RangeEnd end() const { return {}; }

  Index first;
  Index last;
  Step step;
};

}  // namespace detail

/// The integers from `first` up to but without `last`, for a range-based `for`; downwards with a
/// negative step. The bounds are read once. Where all three are plain numbers, so is the index.
template <detail::Integer A, detail::Integer B, detail::Integer S = int>
constexpr auto range(A first, B last, S step = 1) {
  using T = detail::Promoted<A, B>;
  using Mode = detail::ModeOf<A, B, S>;
  if constexpr (std::is_void_v<Mode>) {
    return detail::Range<T, S>{static_cast<T>(first), static_cast<T>(last), step};
  } else {
    using Step = std::conditional_t<detail::AnyValue<S>, Value<detail::TypeOf<S>, Mode>, S>;
    if constexpr (detail::is_traced<Mode> && !detail::AnyValue<S>) {
      if (step == 0) detail::trace::refuse("a weft::range with a step of 0 never ends");
    }
    if constexpr (detail::is_traced<Mode> && std::is_unsigned_v<T> && std::is_signed_v<B>) {
      if (last < 0) {
        detail::trace::refuse(
            "a weft::range from an unsigned value cannot end below 0: use "
            "weft::cast<std::int64_t>");
      }
    }
    return detail::Range<Value<T, Mode>, Step>{first, last, step};
  }
}

/// 0, 1, 2 and so on, for a loop that only an exit ends. `any` is any Weft value.
template <class Any>
constexpr auto forever(const Any& any) {
  return weft::range(weft::var(any, std::int64_t{0}), std::numeric_limits<std::int64_t>::max());
}

}  // namespace weft
