#pragma once

// Aᵀ X and Aᴴ X as inner products of columns. `sign` is -1 to conjugate A. Since
// conj(a) x = conj(a conj(x)), it is applied to X and to the sums, which are fewer.
//
// Where X is one column, Y may have one row more than A has columns. It takes the product of X with
// itself, which Gram-Schmidt needs from the same pass. See dense/kernel_tools.hpp for the launch.

#include <algorithm>
#include <array>

#include "dense/combinations.hpp"

namespace weft::detail {

/// The rows that a CPU takes through all the columns of a block, while they stay in its cache.
inline constexpr int strip_rows = 1024;

/// Calls `add(i, q, product)` for `Depth` columns i of A from `first` on, and the `Width` `columns`
/// of X, over some `rows`. Each sum is kept in several lanes, so that a compiler can use vectors
/// without leave to reorder the arithmetic.
template <int Depth, int Width>
constexpr void multiply_strips(auto a, auto first, auto sign, auto x, const auto& columns,
                               const auto& rows, auto add) {
  using T = ElementIn<decltype(x)>;
  // Eight vectors of 32 bytes hide the latency of an addition. A complex sum needs two of them, for
  // its real and imaginary parts.
  constexpr int vectors = std::max(8 / (streamed_columns * Width), is_complex<T> ? 2 : 1);
  constexpr int lanes = vectors * 32 / static_cast<int>(sizeof(T));
  auto sums = array_of<Depth * Width>([&](int /*k*/) { return local<lanes>(first, T()); });
  const auto add_row = [&](auto i, auto lane) {
    unrolled<Width>([&](int q) {
      const auto factor = with_imaginary_sign(x(i, columns[q]), sign);
      unrolled<Depth>([&](int p) { sums[q * Depth + p][lane] += a(i, first + p) * factor; });
    });
  };

  const auto rest = rows.end - (rows.end - rows.begin) % lanes;
  for (auto i : range(rows.begin, rest, lanes)) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 2  // Once vectorised, so that the sums stay in registers.
#endif
    for (int lane = 0; lane < lanes; ++lane) add_row(i + lane, lane);
  }
  for (auto i : range(rest, rows.end)) add_row(i, i - rest);

  unrolled<Depth * Width>([&](int k) {
    auto sum = var(first, T());
    for (auto lane : range(var(first, 0), lanes)) sum += sums[k][lane];
    add(first + k % Depth, k / Depth, with_imaginary_sign(sum, sign));
  });
}

/// The same for any `results`, which are rows of Y.
template <int Width>
constexpr void strip_products(auto a, const auto& results, auto sign, auto x, const auto& columns,
                              const auto& rows, auto add) {
  const auto end = weft::min(results.end, a.cols());
  const auto rest = end - (end - results.begin) % streamed_columns;
  for (auto first : range(results.begin, rest, streamed_columns)) {
    multiply_strips<streamed_columns, Width>(a, first, sign, x, columns, rows, add);
  }
  for (auto first : range(rest, end)) {
    multiply_strips<1, Width>(a, first, sign, x, columns, rows, add);
  }
  if constexpr (Width == 1) {
    const auto x_for_a = [&](auto i, auto /*j*/) { return x(i, 0); };
    when(results.end > end,
         [&] { multiply_strips<1, 1>(x_for_a, end, sign, x, columns, rows, add); });
  }
}

/// The kernel for a CPU. A group is one item, which takes a block of Y through the strips of its
/// part, `Width` columns at a time.
template <int Width>
struct InnerProductsByStrips {
  static constexpr int block_rows = 32;
  static constexpr int block_cols = Width == 1 ? 1 : 16;

  constexpr void operator()(auto group, auto a, auto sign, auto x, auto length, auto alpha,
                            auto beta, auto y) const {
    const auto part = block_of(group.index(0), length, a.rows());
    const auto cols = block_of(group.index(1), block_cols, x.cols());
    const auto results = block_of(group.index(2), block_rows, y.rows());
    group.single([&] {
      auto block = local<block_rows * block_cols>(group, ElementIn<decltype(y)>());
      const auto at = [&](auto i, auto j) {
        return (j - cols.begin) * block_rows + (i - results.begin);
      };
      for (auto begin : range(part.begin, part.end, strip_rows)) {
        const Interval<decltype(begin)> strip{begin, weft::min(begin + strip_rows, part.end)};
        for (auto j : range(cols.begin, cols.end, Width)) {
          const auto add = [&](auto i, int q, auto product) { block[at(i, j + q)] += product; };
          strip_products<Width>(a, results, sign, x, columns_from<Width>(j, x), strip, add);
        }
      }
      for (auto j : range(cols.begin, cols.end)) {
        for (auto i : range(results.begin, results.end)) {
          store_element(y, i, group.index(0) * x.cols() + j, alpha * block[at(i, j)], beta);
        }
      }
    });
  }
};

/// The kernel for a GPU. The items of a group share the rows of its part, and each keeps a whole
/// block of Y in its registers until the group adds those up.
template <int Width>
struct InnerProductsByItems {
  static constexpr int block_rows = streamed_columns;
  static constexpr int block_cols = Width;

  constexpr void operator()(auto group, auto a, auto sign, auto x, auto length, auto alpha,
                            auto beta, auto y) const {
    using Column = std::array<ElementIn<decltype(y)>, block_rows>;
    const auto part = block_of(group.index(0), length, a.rows());
    const auto first_col = group.index(1) * block_cols;
    const auto first_row = group.index(2) * block_rows;
    const auto columns = columns_from<Width>(first_col, x);
    auto sums = array_of<Width>([&](int /*q*/) { return per_item(group, Column{}); });
    group.for_items([&](auto item) {
      for (auto i : range(part.begin + item.lane(), part.end, group.size(2))) {
        const auto of_x = array_of<Width>([&](int q) { return var(x(i, columns[q])); });
        unrolled<block_rows>([&](int p) {
          const auto of_a =
              select(first_row + p < a.cols(), [&] { return var(a(i, first_row + p)); }, of_x[0]);
          unrolled<Width>(
              [&](int q) { sums[q][item][p] += of_a * with_imaginary_sign(of_x[q], sign); });
        });
      }
    });

    const auto totals = array_of<Width>([&](int q) { return group.reduce(sums[q], plus); });
    group.single([&] {
      unrolled<block_rows * Width>([&](int k) {
        const auto i = first_row + k % block_rows;
        const auto j = first_col + k / block_rows;
        const auto total = with_imaginary_sign(totals[k / block_rows][k % block_rows], sign);
        when((i < y.rows()) & (j < x.cols()),
             [&] { store_element(y, i, group.index(0) * x.cols() + j, alpha * total, beta); });
      });
    });
  }
};

}  // namespace weft::detail
