#pragma once

// How far a method has come with one right-hand side. It lives on the device, where one work item
// takes each decision, so that the host can queue several iterations before it looks.

#include "weft/kernel/language.hpp"

namespace weft::detail {

namespace stop {
inline constexpr std::int32_t running = 0;
inline constexpr std::int32_t reached = 1;  ///< The estimate met the target.
inline constexpr std::int32_t stuck = 2;    ///< A division by zero, which a restart may avoid.
inline constexpr std::int32_t indefinite_matrix = 3;
inline constexpr std::int32_t indefinite_preconditioner = 4;
inline constexpr std::int32_t not_finite = 5;
}  // namespace stop

template <class R>
struct Progress {
  std::int32_t stop;
  std::int32_t iterations;
  /// The residual's norm, by the method's own estimate: at first, now, and at the cycle's end.
  R first;
  R residual;
  R target;
  WEFT_FIELDS(stop, iterations, first, residual, target)
};

constexpr auto is_running(const auto& progress) { return progress.stop == stop::running; }

/// The first reason to stop is the one that stays.
constexpr void stop_if(auto& progress, auto condition, std::int32_t reason) {
  progress.stop = select(is_running(progress) & condition, reason, progress.stop);
}

constexpr void count_iteration(auto& progress, auto residual) {
  stop_if(progress, !weft::isfinite(residual), stop::not_finite);
  when(is_running(progress), [&] {
    progress.iterations += 1;
    progress.residual = residual;
  });
  stop_if(progress, residual <= progress.target, stop::reached);
}

/// `length * direction`. After the stop a step has no length, and adds 0 whatever its direction
/// holds.
constexpr auto step_along(auto length, auto direction) {
  const auto step = length * direction;
  return select(length == 0, decltype(step)(), step);
}

}  // namespace weft::detail
