#pragma once

// The steps on vectors that the methods and the preconditioners share. All run on the default
// stream of their arrays' device. Their sums are over all ranks, at the price of one reduction.

#include <array>

#include "dense/row_steps.hpp"
#include "parallel/sequence.hpp"
#include "partitioned/global_sums.hpp"
#include "solvers/operator_state.hpp"

namespace weft::detail {

/// What one pass over the vectors yields. Every fused kernel gives one of these types, so that they
/// share their second stage.
template <class T>
using Sums = std::array<T, 2>;
template <class T>
using ManySums = std::array<T, 5>;

constexpr auto is_finite(auto value) {
  return weft::isfinite(weft::real(value)) & weft::isfinite(weft::imag(value));
}

/// Values as the sums of an array's type.
template <class Elements>
constexpr auto sums_for(const Elements& /*array*/, auto... values) {
  using Sum = Value<scalar_t<Elements>, ModeOf<Elements>>;
  return std::array{Sum(values)...};
}

/// Leaves the sums of `kernel(i, args...)` on the device.
template <class T, std::size_t N, class Kernel, class... Args>
void sum_into(const Communicator& ranks, Array<std::array<T, N>>& sums, Dim size, Kernel kernel,
              Args&&... args) {
  parallel_reduce_into(sums, size, plus, std::array<T, N>(), kernel, args...);
  sum_over_ranks(ranks, view_at<T>(sums.weft_address(), N));
}

template <class X>
auto as_view(X& x) {
  if constexpr (requires { x.view(); }) {
    return x.view();
  } else {
    return x;
  }
}

template <class K, class... Args>
void for_after(const Prelude& product, Device device, Dim size, K kernel, Args&&... args) {
  Sequence::run_once(device, [&] {
    product();
    for_rows({device, size}, kernel, as_view(args)...);
  });
}

template <class Sum, class Op, class K, class... Args>
void reduce_after(const Prelude& product, View<Sum> target, Dim size, Op /*op*/, K kernel,
                  Args&&... args) {
  Sequence::run_once(target.device(), [&] {
    product();
    sum_rows({target.device(), size}, target, kernel, as_view(args)...);
  });
}

/// The same after a product, in one pass where the device can.
template <class T, std::size_t N, class Kernel, class... Args>
void sum_after(const Prelude& product, const Communicator& ranks, Array<std::array<T, N>>& sums,
               Dim size, Kernel kernel, Args&&... args) {
  reduce_after(product, sums.view(), size, plus, kernel, args...);
  sum_over_ranks(ranks, view_at<T>(sums.weft_address(), N));
}

/// The same for a kernel that yields one number, which goes to the first of the sums.
template <class T, class Kernel, class... Args>
void first_sum_after(const Prelude& product, const Communicator& ranks, Array<Sums<T>>& sums,
                     Dim size, Kernel kernel, Args&&... args) {
  const View<T> first = view_at<T>(sums.weft_address(), 1);
  reduce_after(product, first, size, plus, kernel, args...);
  sum_over_ranks(ranks, first);
}

template <class T>
struct VectorSteps {
  /// xᴴy and yᴴy.
  static void dots(const Communicator& ranks, Array<Sums<T>>& sums, View<const T> x,
                   View<const T> y);
  /// The same on the host.
  static Sums<T> dots(const Communicator& ranks, View<const T> x, View<const T> y);
  /// xᴴy alone, where the product gives y.
  static void dot_after(const Prelude& product, const Communicator& ranks, Array<Sums<T>>& sums,
                        View<const T> x, View<const T> y);
  /// y = a x + b y.
  static void combine(T a, View<const T> x, T b, View<T> y);
  /// y = d x, element by element.
  static void scale(View<const T> d, View<const T> x, View<T> y);
  /// y = w y.
  static void weigh(View<const RealOf<T>> w, View<T> y);
  /// y = x / w, or 0 where w is.
  static void unweigh(View<const RealOf<T>> w, View<const T> x, View<T> y);

  static void clear(View<T> x) { fill_bytes({}, x.weft_address(), 0, bytes_of<T>(x.size())); }
};

/// A number that every device computes alike from an index, with all 31 bits mixed. No two indices
/// below 2^31 give the same.
constexpr auto scrambled_index(auto i) {
  constexpr std::uint32_t mask = 0x7fffffff;
  auto bits = cast<std::uint32_t>(i) & mask;
  for (const std::uint32_t odd : {0x2c1b3c6dU, 0x297a2d39U, 0x5bd1e995U}) {
    bits = (bits * odd) & mask;
    bits ^= bits >> 15;
  }
  return bits;
}

}  // namespace weft::detail
