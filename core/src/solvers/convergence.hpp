#pragma once

// What `converged` means. A residual is measured twice: as it is, and with each equation scaled to
// unit size, so that a few large rows can neither hide the others nor deny a right answer.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "weft/solvers/options.hpp"

namespace weft::detail {

/// Past this reduction a recurrence says nothing of the true residual, and its dots may underflow.
template <class R>
inline constexpr long double deepest_reduction = std::numeric_limits<R>::epsilon() / 16;

/// The tolerance that an `rtol` from the options stands for. The default is too low for floats.
template <class R>
constexpr double aimed_rtol(double rtol) {
  constexpr double float_aim = 1e-5;
  return sizeof(R) == sizeof(float) && rtol == default_rtol ? float_aim : rtol;
}

/// The 2-norm of a vector, and that of the vector with each element over its row's size. The wide
/// type holds the norm of any vector of finite doubles.
struct Norms {
  long double plain = 0;
  long double scaled = 0;

  [[nodiscard]] bool is_finite() const { return std::isfinite(plain) && std::isfinite(scaled); }
  [[nodiscard]] Norms times(long double factor) const { return {factor * plain, factor * scaled}; }
  /// A b that lies wholly in empty rows has no scaled norm.
  [[nodiscard]] Norms over(const Norms& b) const {
    return {plain / b.plain, scaled / (b.scaled == 0 ? 1 : b.scaled)};
  }
  [[nodiscard]] bool has_one_below(const Norms& other) const {
    return plain < other.plain || scaled < other.scaled;
  }
};

/// Of one x, and relative to b.
struct Residual {
  Norms size;
  /// ε (|A||x| + |b|), which even the exact x may leave once it is rounded. It is 0 where it is far
  /// below the tolerance.
  Norms rounding;
  /// Of the sum that x was rounded from. It tells the rounding of a solution from a contradiction
  /// that is no larger, as where x has grown along a null vector.
  Norms unrounded{HUGE_VALL, HUGE_VALL};
  /// The rounding is comparable to b.
  bool is_lost = false;
  /// The residual may be small only by the luck of rounding.
  bool is_in_doubt = false;

  [[nodiscard]] bool is_at_rounding() const { return size.scaled <= rounding.scaled; }
};

struct Tolerance {
  /// `absolute` is atol over ‖b‖.
  template <class R>
  static Tolerance of(double rtol, long double absolute) {
    if (sizeof(R) > sizeof(float)) return {rtol, rtol, absolute, 1e-6};
    // Float leaves little room between a useful residual and its own rounding, which grows with
    // the mesh. So its default aims low, and takes what rounding leaves up to a limit.
    constexpr double float_limit = 1e-3;
    if (rtol == default_rtol) return {aimed_rtol<R>(rtol), float_limit, absolute, 1e-3};
    return {rtol, rtol, absolute, 1e-3};
  }

  [[nodiscard]] bool is_met_absolutely(const Residual& r) const {
    return !r.is_lost && !r.is_in_doubt && absolute > 0 && r.size.plain <= absolute;
  }

  /// Rounding may excuse one of the two norms, but not both.
  [[nodiscard]] bool is_met_relatively(const Residual& r) const {
    return !r.is_lost && !r.is_in_doubt && leaves_only_rounding(r) &&
           (r.size.plain <= relative || r.size.scaled <= at_rounding);
  }

  /// Whether each norm meets the tolerance, or would if x had more digits.
  [[nodiscard]] bool leaves_only_rounding(const Residual& r) const {
    return std::ranges::all_of(std::array{&Norms::plain, &Norms::scaled}, [&](auto norm) {
      return r.size.*norm <= relative ||
             (r.size.*norm <= r.rounding.*norm && r.unrounded.*norm <= aim(r).*norm);
    });
  }

  [[nodiscard]] bool is_below_rounding(const Residual& r) const {
    return Norms{relative, relative}.has_one_below(r.rounding);
  }

  /// What a method should reach from an x with this residual.
  [[nodiscard]] Norms aim(const Residual& r) const {
    const Norms enough = r.rounding.times(proving_share);
    return {std::max(relative, enough.plain), std::max(relative, enough.scaled)};
  }

  long double relative = 0;
  long double at_rounding = 0;  ///< Suffices for a scaled residual that is only rounding.
  long double absolute = 0;
  /// An unrounded residual of this share of the rounding is proof enough. A contradiction that has
  /// blown x up is about the rounding over the root of the number of rows.
  long double proving_share = 0;
};

}  // namespace weft::detail
