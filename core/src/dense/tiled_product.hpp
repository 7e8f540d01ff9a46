#pragma once

// op(A) X for a GPU, where Y has many rows and many columns. A group makes one square tile of Y. It
// stages a few terms of A and X at a time in shared memory, and each item keeps 4 x 4 sums in its
// registers. See dense/kernel_tools.hpp for the launch.

#include <array>

#include "dense/kernel_tools.hpp"

namespace weft::detail {

struct TiledProduct {
  static constexpr int side_items = 8;
  static constexpr int side_sums = 4;
  static constexpr int side = side_items * side_sums;
  static constexpr int items = side_items * side_items;

  constexpr void operator()(auto group, auto a, auto is_transposed, auto sign, auto x, auto length,
                            auto alpha, auto beta, auto y) const {
    using T = ElementIn<decltype(y)>;
    const auto terms = block_of(group.index(0), length, x.rows());
    const auto cols = block_of(group.index(1), side, x.cols());
    const auto rows = block_of(group.index(2), side, y.rows());
    const auto of_a = [&](auto i, auto k) {
      return with_imaginary_sign(a(select(is_transposed, k, i), select(is_transposed, i, k)), sign);
    };
    const auto of_x = [&](auto j, auto k) { return var(x(k, j)); };

    auto staged_a = shared<depth * stride>(group, T());
    auto staged_x = shared<depth * stride>(group, T());
    auto sums = per_item(group, std::array<T, std::size_t{side_sums} * side_sums>{});
    for (auto first : range(terms.begin, terms.end, depth)) {
      const Interval<decltype(first)> staged{first, terms.end};
      group.for_items([&](auto item) {
        stage(item, of_a, rows, staged, is_transposed, staged_a);
        stage(item, of_x, cols, staged, true, staged_x);
      });
      group.for_items([&](auto item) { add_staged(item, staged_a, staged_x, sums[item]); });
    }

    group.for_items([&](auto item) {
      unrolled<side_sums * side_sums>([&](int k) {
        const auto i = rows.begin + item.local(2) + k % side_sums * side_items;
        const auto j = cols.begin + item.local(1) + k / side_sums * side_items;
        when((i < rows.end) & (j < cols.end), [&] {
          store_element(y, i, group.index(0) * x.cols() + j, alpha * sums[item][k], beta);
        });
      });
    });
  }

 private:
  // The terms that are staged at once: a whole cache line of doubles.
  static constexpr int depth = 16;
  // An odd distance between terms spreads them over the banks of shared memory.
  static constexpr int stride = side + 1;

  // Neighbouring items load neighbouring elements, which lie along the terms or along the lines.
  static constexpr void stage(auto item, auto element, const auto& lines, const auto& terms,
                              auto along_terms, auto& staged) {
    using T = scalar_t<decltype(staged[0])>;
    for (auto round : range(var(item.lane(), 0), side * depth / items)) {
      const auto at = cast<int>(item.lane()) + round * items;
      const auto line = select(along_terms, at / depth, at % side);
      const auto term = select(along_terms, at % depth, at / side);
      const auto i = lines.begin + line;
      const auto k = terms.begin + term;
      staged[term * stride + line] =
          select((i < lines.end) & (k < terms.end), [&] { return element(i, k); }, T());
    }
  }

  static constexpr void add_staged(auto item, auto& staged_a, auto& staged_x, auto& sums) {
    for (auto term : range(var(item.lane(), 0), depth)) {
      const auto load = [&](auto& staged, auto first) {
        return array_of<side_sums>(
            [&](int k) { return var(staged[term * stride + first + k * side_items]); });
      };
      const auto of_a = load(staged_a, item.local(2));
      const auto of_x = load(staged_x, item.local(1));
      unrolled<side_sums * side_sums>(
          [&](int k) { sums[k] += of_a[k % side_sums] * of_x[k / side_sums]; });
    }
  }
};

}  // namespace weft::detail
