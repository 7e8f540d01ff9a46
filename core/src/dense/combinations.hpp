#pragma once

// A X as combinations of the columns of A. An item has one row, and its group goes through the
// columns a few at a time. So a GPU reads whole cache lines, and a CPU reads a few long runs in a
// loop over the items that it can vectorise. See dense/kernel_tools.hpp for the launch.

#include <array>
#include <type_traits>

#include "dense/kernel_tools.hpp"

namespace weft::detail {

/// Enough streams to keep memory busy, and few enough for a CPU's prefetcher.
inline constexpr int streamed_columns = 4;

/// The columns of Y that one group takes in turn, while its rows of A stay in the cache.
inline constexpr int combinations_per_group = 32;

/// An item's sums. g++ 12 vectorises several across the columns, and a plain one across the items.
template <class T, int Width>
using RowOfSums = std::conditional_t<Width == 1, T, std::array<T, Width>>;

template <int Width>
constexpr auto& sum_of(auto& sums, [[maybe_unused]] int q) {
  if constexpr (Width == 1) {
    return sums;
  } else {
    return sums[q];
  }
}

/// Sum q += A(:, k) X(k, columns[q]), for `Depth` values of k from `first` on.
template <int Depth, int Width>
constexpr void add_columns(auto group, auto a, auto x, auto first, const auto& columns,
                           auto& sums) {
  group.for_items([&](auto item) {
    const auto row = array_of<Depth>([&](int k) { return var(a(item.index(2), first + k)); });
    unrolled<Width>([&](int q) {
      auto sum = var(sum_of<Width>(sums[item], q));
      unrolled<Depth>([&](int k) { sum += row[k] * x(first + k, columns[q]); });
      // g++ 12 does not vectorise an assignment of the whole.
      assign_members(sum_of<Width>(sums[item], q), sum);
    });
  });
}

/// Gives each item its row of A(:, terms) X(terms, columns), in RowOfSums.
template <int Width>
constexpr void add_combinations(auto group, auto a, auto x, const auto& terms, const auto& columns,
                                auto& sums) {
  const auto rest = terms.end - (terms.end - terms.begin) % streamed_columns;
  for (auto first : range(terms.begin, rest, streamed_columns)) {
    add_columns<streamed_columns, Width>(group, a, x, first, columns, sums);
  }
  for (auto first : range(rest, terms.end)) {
    add_columns<1, Width>(group, a, x, first, columns, sums);
  }
}

/// w -= A c, on the rows of a group.
constexpr void subtract_combination(auto group, auto a, auto c, auto w) {
  auto sums = per_item(group, ElementIn<decltype(w)>());
  add_combinations<1>(group, a, c, block_of(var(group, 0), a.cols(), a.cols()), std::array{0},
                      sums);
  group.for_items([&](auto item) { w(item.index(2), 0) -= sums[item]; });
}

/// The kernel, which makes `Width` columns of Y in one pass over A.
template <int Width>
struct Combinations {
  constexpr void operator()(auto group, auto a, auto x, auto length, auto alpha, auto beta,
                            auto y) const {
    const auto terms = block_of(group.index(0), length, a.cols());
    const auto own = block_of(group.index(1), combinations_per_group, x.cols());
    for (auto first : range(own.begin, own.end, Width)) {
      auto sums = per_item(group, RowOfSums<ElementIn<decltype(y)>, Width>{});
      add_combinations<Width>(group, a, x, terms, columns_from<Width>(first, x), sums);
      unrolled<Width>([&](int q) {
        when(first + q < own.end, [&] {
          store_column(group, y, group.index(0) * x.cols() + first + q, alpha, sums, q, beta);
        });
      });
    }
  }

 private:
  // The test of beta lies outside the loops over the items, so that those are vectorised.
  static constexpr void store_column(auto group, auto y, auto j, auto alpha, auto& sums, int q,
                                     auto beta) {
    const auto overwrite = [&](auto item) {
      y(item.index(2), j) = alpha * sum_of<Width>(sums[item], q);
    };
    const auto update = [&](auto item) {
      y(item.index(2), j) = alpha * sum_of<Width>(sums[item], q) + beta * y(item.index(2), j);
    };
    when(beta == 0, [&] { group.for_items(overwrite); }).otherwise([&] {
      group.for_items(update);
    });
  }
};

}  // namespace weft::detail
