#pragma once

// On a GPU, a row of A B with many products gets a whole group. That flags the row's columns in
// shared memory, one window of columns at a time, and so finds them in order.

#include "sparse/pattern_tools.hpp"

namespace weft::detail {

/// Whether a row with so many products, whose columns span so wide a range, is worth a group. A
/// group reads every flag of a window, whereas one work item takes the products one by one.
constexpr auto is_worth_a_group(auto products, auto span) {
  constexpr std::int64_t most_span_per_product = 256;
  constexpr std::int64_t most_products_for_an_item = 1 << 13;
  return (span <= most_span_per_product * products) | (products > most_products_for_an_item);
}

/// Counts the columns of these rows into `offsets`, or, once there is room for `columns`, lists
/// them.
template <class Index>
void collect_long_rows(Place place, View<const Index> rows, const Pattern<Index>& a,
                       const Pattern<Index>& b, View<Index> offsets, View<Index> columns);

}  // namespace weft::detail
