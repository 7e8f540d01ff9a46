// Which kernel makes a dense product, and into how many parts its sums are cut.

#include "dense/products.hpp"

#include <algorithm>

#include "dense/combinations.hpp"
#include "dense/inner_products.hpp"
#include "dense/plugin_gemm.hpp"
#include "dense/shared_elements.hpp"
#include "dense/tiled_product.hpp"
#include "kernel/grid.hpp"
#include "parallel/spans.hpp"

namespace weft::detail {
namespace {

constexpr std::int64_t dense_group_items = 256;

// With fewer terms, a part would cost about as much to store and add up as to make.
constexpr std::int64_t shortest_dense_part = 128;

// A GPU's tiles take over where Y has more rows and columns than this, and so fills most of a tile.
constexpr std::int64_t widest_skinny_product = TiledProduct::side / 2;

// On a GPU, the items of a warp share the sum over more parts than this.
constexpr std::int64_t most_parts_of_one_item = 8;
constexpr std::int64_t items_sharing_parts = 32;

/// Sums are cut into parts until there are about this many groups. The number for a CPU is fixed,
/// so that its results do not depend on its threads.
std::int64_t dense_groups_wanted(const DeviceState& device) {
  return works_in_tiles(device) ? 8 * std::int64_t{device.info.compute_units} : 128;
}

// Launched over {columns of Y, rows of Y, the items that share a sum}.
constexpr auto add_dense_parts = [](auto group, auto parts, auto alpha, auto beta, auto y) {
  const auto j = group.index(0);
  auto sums = per_item(group, ElementIn<decltype(y)>());
  group.for_items([&](auto item) {
    auto column = j + item.local(2) * y.cols();
    while_loop([&] { return column < parts.cols(); },
               [&] {
                 sums[item] += parts(item.index(1), column);
                 column += group.size(2) * y.cols();
               });
  });
  group.reduce_lanes(sums, plus);
  group.for_items([&](auto item) {
    when(item.local(2) == 0, [&] { store_element(y, item.index(1), j, alpha * sums[item], beta); });
  });
};

/// Y = alpha op(A) X + beta Y by Weft's own kernels.
template <class T>
struct GenericDenseProduct {
  void run() const {
    if (y.rows() == 0 || y.cols() == 0) return;
    const bool is_vector = y.cols() == 1;
    if (fills_tiles()) return by_tiles();
    if (operation == Operation::plain)
      return is_vector ? by_combinations<1>() : by_combinations<4>();
    if (works_in_tiles(device())) {
      const std::int64_t items = group_items(device(), dense_group_items);
      return is_vector ? by_inner_products<InnerProductsByItems<1>>(items)
                       : by_inner_products<InnerProductsByItems<4>>(items);
    }
    return is_vector ? by_inner_products<InnerProductsByStrips<1>>(1)
                     : by_inner_products<InnerProductsByStrips<2>>(1);
  }

  [[nodiscard]] const DeviceState& device() const { return place.weft_state()->device; }
  [[nodiscard]] RealOf<T> sign() const {
    return operation == Operation::conjugate_transpose ? -1 : 1;
  }

  [[nodiscard]] bool fills_tiles() const {
    return works_in_tiles(device()) && std::min(y.rows(), y.cols()) > widest_skinny_product &&
           group_items(device(), TiledProduct::items) == TiledProduct::items;
  }

  void by_tiles() const {
    const std::int64_t across = divide_up(y.cols(), TiledProduct::side);
    const std::int64_t down = divide_up(y.rows(), TiledProduct::side);
    const auto config =
        launch_config().group_size({1, TiledProduct::side_items, TiledProduct::side_items});
    in_parts(across * down, shortest_dense_part, [&](std::int64_t parts, const auto&... rest) {
      launch(place, config.group_count({parts, across, down}), TiledProduct(), a,
             operation != Operation::plain, sign(), x, rest...);
    });
  }

  template <int Width>
  void by_combinations() const {
    const std::int64_t rows = combined_rows(device());
    const std::int64_t across = divide_up(y.cols(), combinations_per_group);
    const auto config = launch_config().group_size({1, 1, rows});
    const std::int64_t groups = across * divide_up(y.rows(), rows);
    in_parts(groups, shortest_dense_part, [&](std::int64_t parts, const auto&... rest) {
      launch(place, config.size({parts, across, y.rows()}), Combinations<Width>(), a, x, rest...);
    });
  }

  template <class Kernel>
  void by_inner_products(std::int64_t items) const {
    const std::int64_t across = divide_up(y.cols(), Kernel::block_cols);
    const std::int64_t down = divide_up(y.rows(), Kernel::block_rows);
    const auto config = launch_config().group_size({1, 1, items});
    in_parts(across * down, strip_rows, [&](std::int64_t parts, const auto&... rest) {
      launch(place, config.group_count({parts, across, down}), Kernel(), a, sign(), x, rest...);
    });
  }

  /// Calls `launch_parts(parts, length, alpha, beta, y)`, for a kernel with so many `groups` in
  /// each part. One part goes straight to Y.
  void in_parts(std::int64_t groups, std::int64_t shortest, const auto& launch_parts) const {
    // Parts of whole warps keep a GPU's loads aligned.
    constexpr std::int64_t warp = 32;
    const std::int64_t terms = x.rows();
    const std::int64_t most = std::min(dense_groups_wanted(device()) / groups, terms / shortest);
    if (most <= 1) return launch_parts(1, terms, alpha, beta, y);
    const std::int64_t length = divide_up(terms, most * warp) * warp;
    const std::int64_t count = divide_up(terms, length);
    const DenseView<T> parts = room_for_parts(place, y, count, workspace);
    launch_parts(count, length, T(1), T(0), parts);
    sum_parts<T>(place, alpha, parts, beta, y);
  }

  Place place;
  T alpha;
  DenseView<const T> a;
  Operation operation;
  DenseView<const T> x;
  T beta;
  DenseView<T> y;
  Array<T>& workspace;
};

}  // namespace

std::int64_t combined_rows(const DeviceState& device) {
  return group_items(device, works_in_tiles(device) ? dense_group_items : strip_rows);
}

template <class T>
Array<T> dense_product_workspace(Place place, std::int64_t rows, std::int64_t cols) {
  const DeviceState& device = place.weft_state()->device;
  const std::int64_t by_groups = dense_groups_wanted(device) * combined_rows(device);
  return uninitialized<T>(place, std::min(by_groups, rows * cols / shortest_dense_part));
}

template <class T>
void sum_parts(Place place, T alpha, DenseView<const T> parts, T beta, DenseView<T> y) {
  const DeviceState& device = place.weft_state()->device;
  const std::int64_t items = group_items(device, dense_group_items);
  const bool is_shared = works_in_tiles(device) && parts.cols() > most_parts_of_one_item * y.cols();
  const std::int64_t lanes = is_shared ? std::min(items, items_sharing_parts) : 1;
  launch(place,
         launch_config().size({y.cols(), y.rows(), lanes}).group_size({1, items / lanes, lanes}),
         add_dense_parts, parts, alpha, beta, y);
}

template <class T>
void dense_product(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                   DenseView<const T> x, T beta, DenseView<T> y, Array<T>& workspace) {
  if (x.cols() > 1 && plugin_gemm(place, alpha, matrix, operation, x, beta, y)) return;
  GenericDenseProduct<T>{place, alpha, matrix, operation, x, beta, y, workspace}.run();
}

template <class T>
void inner_products_and_square(Place place, DenseView<const T> matrix, View<const T> x,
                               View<T> sums, Array<T>& workspace) {
  GenericDenseProduct<T>{place,        1, matrix,          Operation::conjugate_transpose,
                         DenseView(x), 0, DenseView(sums), workspace}
      .run();
}

template <class T>
void multiply_dense(Place place, T alpha, DenseView<const T> matrix, DenseView<const T> x, T beta,
                    DenseView<T> y, const MultiplyOptions& options) {
  ProductShape(matrix.rows(), matrix.cols(), options.operation).require_operands(x, y);
  if (share_elements<T>(matrix, y) || share_elements<T>(x, y)) {
    require_own_result(matrix.values(), x.values(), y.values());
  }
  place = place_of(place, {matrix.values().weft_address(), x.values().weft_address(),
                           y.values().weft_address()});
  if (!options.generic && plugin_gemm(place, alpha, matrix, options.operation, x, beta, y)) return;
  Array<T> workspace;
  GenericDenseProduct<T>{place, alpha, matrix, options.operation, x, beta, y, workspace}.run();
}

#define INSTANTIATE(T)                                                                            \
  template Array<T> dense_product_workspace(Place, std::int64_t, std::int64_t);                   \
  template void sum_parts(Place, T, DenseView<const T>, T, DenseView<T>);                         \
  template void dense_product(Place, T, DenseView<const T>, Operation, DenseView<const T>, T,     \
                              DenseView<T>, Array<T>&);                                           \
  template void inner_products_and_square(Place, DenseView<const T>, View<const T>, View<T>,      \
                                          Array<T>&);                                             \
  template void multiply_dense(Place, T, DenseView<const T>, DenseView<const T>, T, DenseView<T>, \
                               const MultiplyOptions&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
