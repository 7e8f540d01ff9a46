#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace weft::detail {

/// Foresees how many more iterations a method needs, from the residuals that it has had.
///
/// The residual of CG may rise at first while its error falls, and that of BiCGStab jumps. So this
/// follows the lowest residual since the highest.
class Forecast {
 public:
  void observe(std::int64_t iteration, double residual) {
    const Point now{static_cast<double>(iteration), std::log(residual)};
    if (!lowest_.empty() && now.logarithm > lowest_.front().logarithm) lowest_.clear();
    lowest_.push_back({now.iteration, lowest_.empty()
                                          ? now.logarithm
                                          : std::min(now.logarithm, lowest_.back().logarithm)});
    if (lowest_.back().logarithm < milestone_.logarithm - std::log(10.0))
      milestone_ = lowest_.back();
  }

  /// The residuals that follow are not to be compared with the earlier ones, but their rate is.
  void restart() {
    if (lowest_.size() > 1) earlier_rate_ = rate();
    lowest_.clear();
    milestone_.logarithm = HUGE_VAL;
  }

  /// Until the residual has fallen by this further factor. Infinite while it does not fall.
  [[nodiscard]] double iterations_for(double reduction) const {
    const double best = std::max(lowest_.size() > 1 ? rate() : 0, earlier_rate_ / 2);
    return best > 0 ? std::max(-std::log(reduction), 0.0) / best : HUGE_VAL;
  }

  /// Since the residual last fell tenfold.
  [[nodiscard]] double iterations_without_gain() const {
    return lowest_.empty() ? 0 : lowest_.back().iteration - milestone_.iteration;
  }

 private:
  struct Point {
    double iteration;
    double logarithm;
  };

  // Krylov methods slow down once the rough part of the error is gone, and speed up again later.
  [[nodiscard]] double rate() const {
    return (rate_since(lowest_.front()) + rate_since(lowest_[(lowest_.size() - 1) / 2])) / 2;
  }
  [[nodiscard]] double rate_since(const Point& then) const {
    return (then.logarithm - lowest_.back().logarithm) /
           (lowest_.back().iteration - then.iteration);
  }

  std::vector<Point> lowest_;
  Point milestone_{0, HUGE_VAL};
  double earlier_rate_ = 0;
};

}  // namespace weft::detail
