#pragma once

// Before the models, which then declare their fields.
#include "weft/weft.hpp"
//
#include "by_hand/by_hand.hpp"
#include "paired.hpp"
#include "values.hpp"

namespace weft::miniapps {

/// Times kernels beside their loops by hand, and keeps the ratios for the mean.
class Race {
 public:
  explicit Race(const std::string& wanted) { report_.want_only(wanted); }

  /// Both sides are called equally often, and then `agrees` compares their results.
  void run(const std::string& name, auto weft_side, auto hand_side, auto agrees,
           bool counts_in_mean = true) {
    if (!report_.wants(name)) return;
    const benchmark::Comparison times = benchmark::compare(weft_side, hand_side, {.rest{}});
    report_.add(name, "By hand", times, 0.8, agrees());
    if (counts_in_mean) ratios_.push_back(times.speedup);
  }

  /// The same where an array is to match a vector.
  template <class T>
  void run(const std::string& name, auto weft_side, auto hand_side, const Array<T>& found,
           const std::vector<T>& expected, double tolerance) {
    run(name, weft_side, hand_side, [&] {
      return benchmark::agree(as_doubles(to_host(found)), as_doubles(expected), tolerance);
    });
  }

  /// Prints the mean, and gives the exit status.
  [[nodiscard]] int finish() const;

 private:
  template <class T>
  static std::vector<double> as_doubles(const std::vector<T>& values) {
    std::vector<double> flat;
    for (const T& value : values) {
      if constexpr (std::is_arithmetic_v<T>) {
        flat.push_back(value);
      } else {
        flat.insert(flat.end(), value.begin(), value.end());
      }
    }
    return flat;
  }

  benchmark::Report report_;
  std::vector<double> ratios_;
};

template <class T = double>
std::vector<T> uniform(std::int64_t n, double low, double high, unsigned seed) {
  std::vector<T> values;
  for (const double value : benchmark::random_values(n, seed)) {
    values.push_back(static_cast<T>(low + (high - low) * (value + 1) / 2));
  }
  return values;
}

void race_particles(Race& race);
void race_walks(Race& race);
void race_fluids(Race& race);
void race_dense(Race& race);
void race_stepper(Race& race);

}  // namespace weft::miniapps
