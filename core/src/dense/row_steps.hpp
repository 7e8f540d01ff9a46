#pragma once

// Kernels over the rows of a block of columns, on the device's default stream. The kernel is
// written for one column, and a DenseView among its arguments stands for each of its columns in
// turn.
//
// Item i may use only element i of an array that any nearby step writes, so that a Sequence can
// fuse the steps.

#include "parallel/fusion.hpp"
#include "weft/dense/dense_view.hpp"

namespace weft::detail {

template <class Argument>
auto column_argument(const Argument& argument, std::int64_t /*j*/) {
  return to_argument(argument);
}
template <class T>
auto column_argument(const DenseView<T>& argument, std::int64_t j) {
  return argument.column(j).weft_argument();
}

/// The rows and columns of a step, and its place in the source.
struct StepShape {
  template <class T>
  StepShape(const DenseView<T>& block, Site where = Site::current())
      : device(block.device()), rows(block.rows()), cols(block.cols()), site(where) {}

  Device device;
  std::int64_t rows;
  std::int64_t cols;
  Site site;
};

/// `kernel(i, args...)` for each row of each column.
template <class K, class... Args>
void for_rows(const StepShape& shape, K /*kernel*/, const Args&... args) {
  for (std::int64_t j = 0; j < shape.cols; ++j) {
    [&]<class... A>(const A&... arguments) {
      static_assert(is_item_kernel<K, A...>(std::make_index_sequence<1>()));
      std::array<Slot, Bindings<A...>::slots> slots;
      Bindings<A...>::flatten(arguments..., slots.data());
      Fusion::step({code_of<ItemKernel<K, 1, A...>>, slots, shape.device, shape.site}, shape.rows);
    }(column_argument(args, j)...);
  }
}

/// The same, and `sums[j]` takes the sum of what the kernel yields in column j.
template <class Sum, class K, class... Args>
void sum_rows(const StepShape& shape, View<Sum> sums, K /*kernel*/, const Args&... args) {
  using Plus = std::remove_const_t<decltype(plus)>;
  for (std::int64_t j = 0; j < shape.cols; ++j) {
    Sum zeros{};
    Reduction reduction = reduction_of<Sum, Plus>(zeros);
    reduction.target = sums.slice(j, j + 1).weft_address();
    reduction.finish_on_device = finish_on_device<Sum, Plus>;
    [&]<class... A>(const A&... arguments) {
      static_assert(is_reduction<Sum, Plus, K, A...>(std::make_index_sequence<1>()));
      std::array<Slot, reduce_slots + Bindings<A...>::slots> slots;
      Bindings<A...>::flatten(arguments..., slots.data() + reduce_slots);
      Fusion::sum({code_of<ReduceKernel<Sum, Plus, K, 1, A...>>, slots, sums.device(), shape.site},
                  shape.rows, reduction);
    }(column_argument(args, j)...);
  }
}

}  // namespace weft::detail
