#pragma once

// What the kernels of the dense products share.
//
// Each kernel computes alpha op(A) X + beta Y, and is launched over {parts, blocks of columns of Y,
// blocks of rows of Y}. A part has `length` of the terms of each sum. With several parts, Y is a
// workspace that holds their results side by side.

#include <array>
#include <utility>

#include "dense/operands.hpp"
#include "weft/kernel/launch.hpp"

namespace weft::detail {

/// Calls `body(0)` to `body(Count - 1)` with no loop, which would keep a compiler from vectorising
/// the loop around it.
template <int Count>
constexpr void unrolled(auto body) {
  [&]<int... k>(std::integer_sequence<int, k...>) {
    (body(k), ...);
  }(std::make_integer_sequence<int, Count>());
}

/// The array of `element(0)` to `element(Count - 1)`.
template <int Count>
constexpr auto array_of(auto element) {
  return [&]<int... k>(std::integer_sequence<int, k...>) {
    return std::array<decltype(element(0)), Count>{element(k)...};
  }(std::make_integer_sequence<int, Count>());
}

template <class Matrix>
using ElementIn = scalar_t<decltype(std::declval<Matrix>()(0, 0))>;

template <class Index>
struct Interval {
  Index begin;
  Index end;
};

/// Block number `block` of `length` indices, cut off at `count`.
constexpr auto block_of(auto block, auto length, auto count) {
  const auto begin = block * length;
  return Interval<decltype(block * length)>{begin, weft::min(begin + length, count)};
}

/// `Width` columns of X from `first` on. The last one stands in for any beyond it.
template <int Width>
constexpr auto columns_from(auto first, auto x) {
  return array_of<Width>([&](int q) { return weft::min(first + q, x.cols() - 1); });
}

/// Never reads Y where beta is 0, so that it may hold anything.
constexpr void store_element(auto y, auto i, auto j, auto product, auto beta) {
  when(beta == 0, [&] { y(i, j) = product; }).otherwise([&] {
    y(i, j) = product + beta * y(i, j);
  });
}

}  // namespace weft::detail
