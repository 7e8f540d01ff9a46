#include "dense/products.hpp"
#include "kernel/grid.hpp"
#include "parallel/spans.hpp"
#include "weft/kernel/launch.hpp"

namespace weft {
namespace {

using detail::with_imaginary_sign;

// A group takes a block of rows through the columns of its part, a few at a time: a GPU then reads
// whole cache lines, and a CPU a few long runs.
constexpr auto dense_rows_part = [](auto group, auto a, auto x, auto length, auto parts) {
  constexpr int columns_at_once = 8;
  auto sums = per_item(group, scalar_t<decltype(x)>());
  const auto last = weft::min((group.index(0) + 1) * length, a.cols());
  for (auto first : range(group.index(0) * length, last, columns_at_once)) {
    group.for_items([&](auto item) {
      for (auto j : range(first, weft::min(first + columns_at_once, last))) {
        sums[item] += a(item.index(1), j) * x[j];
      }
    });
  }
  group.for_items(
      [&](auto item) { parts[group.index(0) * a.rows() + item.index(1)] = sums[item]; });
};

// A group takes one part of one column.
constexpr auto dense_column_part = [](auto group, auto a, auto sign, auto x, auto length,
                                      auto parts) {
  auto sums = per_item(group, scalar_t<decltype(x)>());
  const auto first = group.index(0) * length;
  group.for_items([&](auto item) {
    for (auto i : range(first + item.lane(), weft::min(first + length, a.rows()), group.size(1))) {
      sums[item] += with_imaginary_sign(a(i, group.index(1)), sign) * x[i];
    }
  });
  const auto total = group.reduce(sums, plus);
  group.single([&] { parts[group.index(0) * a.cols() + group.index(1)] = total; });
};

constexpr auto sum_dense_parts = [](auto i, auto parts, auto alpha, auto beta, auto y) {
  auto sum = decltype(alpha)();
  for (auto k : range(i, parts.size(), y.size())) sum += parts[k];
  detail::store_product(y, i, alpha * sum, beta);
};

}  // namespace

namespace detail {
namespace {

template <class T>
void dense_times_vector(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                        View<const T> x, T beta, View<T> y, View<T> workspace) {
  if (y.size() == 0) return;
  const bool is_transposed = operation != Operation::plain;
  // Each sum is cut into parts until there are groups enough, so a thin matrix fills the device.
  const DeviceState& device = place.weft_state()->device;
  const std::int64_t items =
      is_transposed && !works_in_tiles(device) ? 1 : group_items(device, 256);
  const std::int64_t groups = is_transposed ? y.size() : divide_up(y.size(), items);
  const std::int64_t wanted = divide_up(dense_groups_wanted(device), groups);
  const std::int64_t length =
      std::max<std::int64_t>(divide_up(x.size(), wanted), shortest_dense_part);
  const std::int64_t count = divide_up(x.size(), length);
  const View<T> parts = workspace.slice(0, count * y.size());
  const auto config = launch_config().group_size({1, items});
  if (is_transposed) {
    const RealOf<T> sign = operation == Operation::conjugate_transpose ? -1 : 1;
    launch(place, config.group_count({count, groups}), dense_column_part, matrix, sign, x, length,
           parts);
  } else {
    launch(place, config.size({count, y.size()}), dense_rows_part, matrix, x, length, parts);
  }
  parallel_for(place, y.size(), sum_dense_parts, read_only(parts), alpha, beta, y);
}

}  // namespace

template <class T>
void dense_product(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                   DenseView<const T> x, T beta, DenseView<T> y, Array<T>& workspace) {
  for (std::int64_t j = 0; j < x.cols(); ++j) {
    dense_times_vector<T>(place, alpha, matrix, operation, x.column(j), beta, y.column(j),
                          workspace);
  }
}

template <class T>
void multiply_dense(Place place, T alpha, DenseView<const T> matrix, DenseView<const T> x, T beta,
                    DenseView<T> y, const MultiplyOptions& options) {
  ProductShape(matrix.rows(), matrix.cols(), options.operation).require_operands(x, y);
  require_own_result(matrix.values(), x.values(), y.values());
  place = place_of(place, {matrix.values().weft_address(), x.values().weft_address(),
                           y.values().weft_address()});
  auto workspace = dense_product_workspace<T>(place, matrix.rows(), matrix.cols());
  dense_product<T>(place, alpha, matrix, options.operation, x, beta, y, workspace);
}

#define INSTANTIATE(T)                                                                            \
  template void dense_product(Place, T, DenseView<const T>, Operation, DenseView<const T>, T,     \
                              DenseView<T>, Array<T>&);                                           \
  template void multiply_dense(Place, T, DenseView<const T>, DenseView<const T>, T, DenseView<T>, \
                               const MultiplyOptions&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace detail
}  // namespace weft
