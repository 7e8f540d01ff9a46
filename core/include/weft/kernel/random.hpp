#pragma once

// Counter-based random numbers: Philox 4x32 with 10 rounds, of Salmon, Moraes, Dror and Shaw
// (2011).

#include <numbers>

#include "weft/kernel/math.hpp"

namespace weft {

/// The generator's function: four 32-bit words from a counter of four and a key of two.
template <class Word>
constexpr std::array<Word, 4> philox(std::array<Word, 4> counter, std::array<Word, 2> key) {
  const auto round = [&](const std::array<Word, 4>& x, std::uint32_t number) {
    const auto left = weft::cast<std::uint64_t>(x[0]) * std::uint64_t{0xD2511F53};
    const auto right = weft::cast<std::uint64_t>(x[2]) * std::uint64_t{0xCD9E8D57};
    return std::array<Word, 4>{
        weft::cast<std::uint32_t>(right >> 32) ^ x[1] ^ (key[0] + number * 0x9E3779B9U),
        weft::cast<std::uint32_t>(right),
        weft::cast<std::uint32_t>(left >> 32) ^ x[3] ^ (key[1] + number * 0xBB67AE85U),
        weft::cast<std::uint32_t>(left)};
  };
  for (std::uint32_t number = 0; number < 10; ++number) counter = round(counter, number);
  return counter;
}

namespace detail {

// A device's own log and sin differ in the last place, and it may or may not fuse a product with a
// sum. These two use only operations that are correctly rounded, and say where to fuse.

/// log(x) for a normal x above 0, from the series of atanh.
template <class T, class X>
constexpr X repeatable_log(X x) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr Bits root_of_half = std::bit_cast<Bits>(std::numbers::sqrt2_v<T> / 2);
  const auto exponent = (weft::bit_cast<Bits>(x) - root_of_half) >> fraction_bits;
  const X near_one = weft::bit_cast<T>(weft::bit_cast<Bits>(x) - (exponent << fraction_bits));
  const X s = (near_one - 1) / (near_one + 1);
  X series = 0;
  for (int k = sizeof(T) == 4 ? 9 : 21; k > 0; k -= 2)
    series = weft::fma(series, s * s, T(2) / T(k));
  return weft::fma(weft::cast<T>(weft::cast<int>(exponent)), std::numbers::ln2_v<T>, s * series);
}

/// sin(x) up to pi / 2, from Taylor's series.
template <class T, class X>
constexpr X repeatable_sin(X x) {
  X series = 1;
  for (int k = sizeof(T) == 4 ? 13 : 21; k > 1; k -= 2) {
    series = weft::fma(series, x * x * (T(-1) / T(k * (k - 1))), T(1));
  }
  return x * series;
}

}  // namespace detail

/// A stream of random numbers: `auto random = weft::Random(seed, i)`. Each seed has 2^64 streams
/// that share no counter. The numbers depend on these two alone, and not on the device or the shape
/// of the launch. With two plain numbers it works on the host.
template <class Mode>
class Random {
  template <class T>
  using Number = std::conditional_t<std::is_void_v<Mode>, T, Value<T, Mode>>;
  using Word = Number<std::uint32_t>;
  using Wide = Number<std::uint64_t>;

 public:
  template <detail::Integer Seed, detail::Integer Stream>
  constexpr Random(Seed seed, Stream stream)
      : seed_(weft::cast<std::uint64_t>(seed)), stream_(weft::cast<std::uint64_t>(stream)) {}

  /// 64 bits.
  constexpr Wide bits() {
    Wide result = spare_;
    weft::when((drawn_ & 1U) == 0U, [&] {
      const auto x = weft::philox<Word>(
          {low(drawn_ >> 1), low(drawn_ >> 33), low(stream_), low(stream_ >> 32)},
          {low(seed_), low(seed_ >> 32)});
      result = Wide(x[1]) << 32 | x[0];
      spare_ = Wide(x[3]) << 32 | x[2];
    });
    ++drawn_;
    return result;
  }

  /// Between 0 and 1, and never either.
  template <std::floating_point T = double>
  constexpr Number<T> uniform() {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    const auto fraction = weft::cast<Bits>(bits() >> (64 - fraction_bits));
    return weft::bit_cast<T>(fraction | std::bit_cast<Bits>(T(1))) -
           (1 - std::numeric_limits<T>::epsilon() / 2);
  }

  /// With mean 0 and variance 1, by Box and Muller's method.
  template <std::floating_point T = double>
  constexpr Number<T> normal() {
    const Number<T> radius = weft::sqrt(-2 * detail::repeatable_log<T>(uniform<T>()));
    return radius * detail::repeatable_sin<T>((uniform<T>() - T(0.5)) * std::numbers::pi_v<T>);
  }

 private:
  static constexpr Word low(const Wide& wide) { return weft::cast<std::uint32_t>(wide); }

  Wide seed_;
  Wide stream_;
  Wide drawn_ = 0;
  Wide spare_ = 0;
};

template <class Seed, class Stream>
Random(Seed, Stream) -> Random<detail::ModeOf<Seed, Stream>>;

}  // namespace weft
