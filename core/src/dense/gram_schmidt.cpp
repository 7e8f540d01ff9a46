// Classical Gram-Schmidt takes all the inner products of a pass at once, and two passes make a
// vector orthogonal to working precision (Giraud, Langou and Rozložník, 2005):
//
//   h = Vᴴ w,  w -= V h,  g = Vᴴ w,  w -= V g.
//
// Its time is that of reading V. A CPU does the two middle steps in one sweep, and the last step is
// left out where g is mere rounding.

#include "dense/gram_schmidt.hpp"

#include <cmath>
#include <vector>

#include "dense/combinations.hpp"
#include "dense/inner_products.hpp"
#include "kernel/grid.hpp"
#include "parallel/spans.hpp"
#include "weft/parallel/parallel_reduce.hpp"

namespace weft::detail {
namespace {

// A vector counts as orthogonal where ‖Vᴴ w‖ is at most this many epsilon of ‖w‖. That is about
// what the rounding of the inner products themselves leaves.
constexpr int orthogonal_epsilons = 16;

// w -= V h on a strip of rows, and then that strip's part of Vᴴ w and wᴴ w while V is in the cache.
constexpr auto subtract_and_measure_strip = [](auto group, auto v, auto h, auto w, auto parts) {
  subtract_combination(group, v, h, w);
  group.single([&] {
    const auto strip = block_of(group.index(2), group.size(2), v.rows());
    const auto all = block_of(var(group, 0), parts.rows(), parts.rows());
    const auto store = [&](auto i, int /*q*/, auto product) { parts(i, group.index(2)) = product; };
    strip_products<1>(v, all, -1, w, std::array{0}, strip, store);
  });
};

// w -= V g and h += g, unless w is orthogonal already. wᴴ w follows g, and this pass removes so
// little that Pythagoras gives the length of what it leaves, which follows h.
constexpr auto second_pass = [](auto group, auto v, auto g, auto w, auto h) {
  using Real = RealOf<ElementIn<decltype(w)>>;
  constexpr Real tolerance = orthogonal_epsilons * std::numeric_limits<Real>::epsilon();
  const auto count = v.cols();
  const auto square = real(g(count, 0));
  auto removed = var(group, Real());
  for (auto k : range(0, count)) removed += norm(g(k, 0));
  const auto is_needed = removed >= tolerance * tolerance * square;

  when(is_needed & (v.rows() > 0), [&] { subtract_combination(group, v, g, w); });
  when(group.index(2) == 0, [&] {
    group.for_all_items([&](auto item) {
      for (auto k : range(item.lane(), select(is_needed, count, 0), group.size(2))) h[k] += g(k, 0);
    });
    group.single([&] { h[count] = sqrt(abs(square - removed)); });
  });
};

constexpr auto magnitude_of_element = [](auto i, auto column) { return abs(column[i]); };

constexpr auto scale_column_twice = [](auto i, auto factor, auto column) {
  column[i] = factor * (factor * column[i]);
};

constexpr auto divide_column = [](auto i, auto length, auto column) { column[i] /= length; };

/// The launch of the kernels above that have an item for each row.
LaunchConfig<3> strips_of(Device device, std::int64_t rows) {
  return launch_config().size({1, 1, rows}).group_size({1, 1, combined_rows(device.weft_state())});
}

}  // namespace

template <class T>
GramSchmidt<T>::GramSchmidt(Device device, std::int64_t rows, std::int64_t most_vectors,
                            SumOverRanks sum)
    : sum_over_ranks_(std::move(sum)),
      workspace_(dense_product_workspace<T>(device, rows, most_vectors + 1)),
      second_parts_(zeros<T>(device, most_vectors + 1)) {
  if (works_in_tiles(device.weft_state())) return;
  const std::int64_t strips = divide_up(rows, combined_rows(device.weft_state()));
  room_for_parts(device, DenseView(second_parts_.view()), strips, workspace_);
}

template <class T>
void GramSchmidt<T>::project_out(DenseView<const T> basis, DenseView<T> w, DenseView<T> parts) {
  const Device device = second_parts_.device();
  dense_product<T>(device, 1, basis, Operation::conjugate_transpose, w, 0, parts, workspace_);
  sum_over_ranks_(parts.values());
  dense_product<T>(device, -1, basis, Operation::plain, parts, 1, w, workspace_);
}

template <class T>
void GramSchmidt<T>::orthogonalize(DenseView<const T> basis, View<T> w, View<T> parts) {
  const Device device = second_parts_.device();
  const View<T> h = parts.slice(0, basis.cols());
  const View<T> g = second_parts_.slice(0, basis.cols() + 1);
  dense_product<T>(device, 1, basis, Operation::conjugate_transpose, DenseView(w), 0, DenseView(h),
                   workspace_);
  sum_over_ranks_(h);
  subtract_and_measure(basis, h, w, g);
  sum_over_ranks_(g);
  // A rank with no rows needs one group too, for `parts`.
  launch(device, strips_of(device, std::max<std::int64_t>(w.size(), 1)), second_pass, basis,
         DenseView(read_only(g)), DenseView(w), parts);
}

// The many groups of a GPU together have more rows than its cache holds, so it takes two sweeps.
template <class T>
void GramSchmidt<T>::subtract_and_measure(DenseView<const T> basis, View<const T> parts, View<T> w,
                                          View<T> sums) {
  const Device device = second_parts_.device();
  if (works_in_tiles(device.weft_state())) {
    dense_product<T>(device, -1, basis, Operation::plain, DenseView(parts), 1, DenseView(w),
                     workspace_);
    return inner_products_and_square<T>(device, basis, w, sums, workspace_);
  }
  const std::int64_t strips = divide_up(w.size(), combined_rows(device.weft_state()));
  const DenseView<T> of_strips = room_for_parts(device, DenseView(sums), strips, workspace_);
  launch(device, strips_of(device, w.size()), subtract_and_measure_strip, basis, DenseView(parts),
         DenseView(w), of_strips);
  sum_parts<T>(device, 1, of_strips, 0, DenseView(sums));
}

template <class T>
std::int64_t GramSchmidt<T>::orthonormalize(DenseView<T> block) {
  using Real = RealOf<T>;
  const Device device = second_parts_.device();
  auto all_parts = uninitialized<T>(device, block.cols());
  for (std::int64_t j = 0; j < block.cols(); ++j) {
    const View<T> column = block.column(j);
    const View<T> parts = all_parts.slice(0, j + 1);
    scale_near_one(column);
    orthogonalize(block.slice_columns(0, j), column, parts);

    const std::vector<T> on_host = to_host(parts);
    const Real left = std::real(on_host.back());
    Real given = 0;
    for (const T part : on_host) given = std::hypot(given, std::abs(part));
    if (!is_independent<Real>(left, given)) return j;
    parallel_for(device, column.size(), divide_column, left, column);
  }
  return block.cols();
}

// The ranks can only add, so each gives the root of its largest magnitude: that sum cannot
// overflow.
template <class T>
void GramSchmidt<T>::scale_near_one(View<T> column) {
  using Real = RealOf<T>;
  const Device device = second_parts_.device();
  const Real largest = parallel_reduce(device, column.size(), maximum, Real(0),
                                       magnitude_of_element, read_only(column));
  const View<T> shared_root = second_parts_.slice(0, 1);
  copy(std::vector{T(std::sqrt(largest))}, shared_root);
  sum_over_ranks_(shared_root);
  const Real root = std::real(to_host(shared_root)[0]);
  if (!std::isnormal(root)) return;
  const Real factor = std::ldexp(Real(1), -std::ilogb(root));
  parallel_for(device, column.size(), scale_column_twice, factor, column);
}

#define INSTANTIATE(T) template class GramSchmidt<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
