#pragma once

#include <map>

// Before the models, which then declare their fields.
#include "weft/weft.hpp"
//
#include "by_hand/by_hand.hpp"
#include "paired.hpp"
#include "values.hpp"

namespace weft::miniapps {

/// The three forms of a mini-app. Weft's and CUDA's write the same array.
template <class W, class H, class C>
struct Sides {
  W weft;
  H by_hand;
  C cuda;
};
template <class W, class H, class C>
Sides(W, H, C) -> Sides<W, H, C>;

/// Times kernels beside their loops by hand, or on a card beside CUDA's, and keeps the ratios for
/// the mean.
class Race {
 public:
  Race(const std::string& wanted, bool is_small) : is_small_(is_small) {
    report_.want_only(wanted);
  }

  [[nodiscard]] bool is_on_card() const { return default_device().backend() == "cuda"; }
  /// The size for one core, or that which fills a card.
  [[nodiscard]] int size(int small, int large) const {
    return is_on_card() && !is_small_ ? large : small;
  }

  /// Launches a kernel of by_hand/kernels.cu.
  template <int Rank>
  void cuda(const std::string& name, const LaunchConfig<Rank>& config, const auto&... args) {
    launch(config, kernel_named(name), args...);
  }
  void cuda(const std::string& name, int n, const auto&... args) {
    cuda(name, launch_config().size(n).group_size(256), n, args...);
  }
  void cuda_on_square(const std::string& name, int n, const auto&... args) {
    cuda(name, launch_config().size({n, n}).group_size({8, 32}), n, args...);
  }

  /// Both sides are called equally often, and then `agrees` compares their results.
  void run(const std::string& name, auto weft_side, auto peer_side, auto agrees,
           bool counts_in_mean = true) {
    if (!report_.wants(name)) return;
    const auto wait = [] { synchronize(); };
    const benchmark::Comparison times =
        is_on_card() && is_small_ ? benchmark::compare_single_calls(weft_side, peer_side, 1)
                                  : benchmark::compare(weft_side, peer_side, {.rest{}}, wait);
    report_.add(name, is_on_card() ? "CUDA by hand" : "By hand", times, is_on_card() ? 0.97 : 0.8,
                agrees());
    if (counts_in_mean) ratios_.push_back(times.speedup);
  }

  /// The same where the loop by hand writes `expected`. All but `outliers` elements must agree.
  template <class T, int Rank, class... S>
  void run(const std::string& name, Sides<S...> sides, Array<T, Rank>& found,
           std::vector<T>& expected, double tolerance, std::int64_t outliers = 0) {
    const Array<T, Rank> initial = found.clone();
    const auto agrees = [&] {
      weft::copy(initial, found);
      sides.weft();
      std::vector<double> ours = as_doubles(to_host(found));
      const std::vector<double> theirs = as_doubles(expected);
      for (std::size_t k = 0; k < ours.size() && outliers > 0; ++k) {
        outliers -= std::exchange(ours[k], theirs[k]) != theirs[k];
      }
      return benchmark::agree(ours, theirs, tolerance);
    };
    if (!is_on_card()) return run(name, sides.weft, sides.by_hand, agrees);
    if (!report_.wants(name)) return;
    sides.cuda();
    expected = to_host(found);
    run(name, sides.weft, sides.cuda, agrees);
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

  const ExternalKernel& kernel_named(const std::string& name);

  bool is_small_;
  std::map<std::string, ExternalKernel> kernels_;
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
