#include "solvers/vector_steps.hpp"

#include "solvers/scrambled_index.hpp"

namespace weft::detail {
namespace {

constexpr auto one_dot = [](auto i, auto x, auto y) { return conj(x[i]) * y[i]; };

constexpr auto two_dots = [](auto i, auto x, auto y) {
  return sums_for(x, conj(x[i]) * y[i], norm(y[i]));
};

// Magnitudes stay in range where their squares would not.
constexpr auto share_of_size = [](auto i, auto share, auto x) {
  return share * (abs(real(x[i])) + abs(imag(x[i])));
};

constexpr auto draw_element = [](auto j, auto i, auto first, auto seed, auto x) {
  const auto bits = scrambled_index(scrambled_index(first + i) + scrambled_index(seed + j));
  x(i, j) = cast<float>(bits) / 0x1p30F - 1;
};

}  // namespace

template <class T>
void VectorSteps<T>::dot(const Communicator& ranks, DenseView<const T> x, DenseView<const T> y,
                         View<T> sums) {
  sum_all_rows(ranks, x, sums, one_dot, x, y);
}

template <class T>
void VectorSteps<T>::dots(const Communicator& ranks, DenseView<const T> x, DenseView<const T> y,
                          View<Sums<T>> sums) {
  sum_all_rows(ranks, x, sums, two_dots, x, y);
}

// One pass serves unless the squares leave the range.
template <class T>
double VectorSteps<T>::length(const Communicator& ranks, View<const T> x) {
  using Limits = std::numeric_limits<R>;
  auto sum = uninitialized<T>(x.device(), 1);
  dot(ranks, DenseView(x), DenseView(x), sum);
  const R square = std::real(to_host(sum)[0]);
  if (square > Limits::min() / Limits::epsilon() && square <= Limits::max())
    return std::sqrt(double{square});
  const auto [value, scale] = norm_over_ranks<T>(ranks, x);
  return double{value} / scale;
}

template <class T>
void VectorSteps<T>::randomize(std::int64_t first, std::int64_t seed, DenseView<T> x) {
  parallel_for({x.cols(), x.rows()}, draw_element, first, seed, x);
}

template <class T>
void VectorSteps<T>::copy(DenseView<const T> x, DenseView<T> y) {
  for_rows(y, [](auto i, auto u, auto v) { v[i] = u[i]; }, x, y);
}

template <class T>
void VectorSteps<T>::clear(DenseView<T> x) {
  for_rows(x, [](auto i, auto v) { v[i] = 0; }, x);
}

template <class T>
void VectorSteps<T>::conjugate(DenseView<const T> x, DenseView<T> y) {
  for_rows(y, [](auto i, auto u, auto v) { v[i] = conj(u[i]); }, x, y);
}

template <class T>
void VectorSteps<T>::combine(T a, View<const T> x, T b, View<T> y) {
  for_rows(
      DenseView(y), [](auto i, auto s, auto u, auto t, auto v) { v[i] = s * u[i] + t * v[i]; }, a,
      x, b, y);
}

template <class T>
void VectorSteps<T>::scale(View<const T> d, DenseView<const T> x, DenseView<T> y) {
  for_rows(y, [](auto i, auto s, auto u, auto v) { v[i] = s[i] * u[i]; }, d, x, y);
}

template <class T>
void VectorSteps<T>::weigh(View<const R> w, DenseView<T> y) {
  for_rows(y, [](auto i, auto s, auto v) { v[i] *= s[i]; }, w, y);
}

template <class T>
void VectorSteps<T>::unweigh(View<const R> w, DenseView<const T> x, DenseView<T> y) {
  for_rows(
      y, [](auto i, auto s, auto u, auto v) { v[i] = u[i] * inverse_or_zero(var(s[i])); }, w, x, y);
}

template <class T>
ColumnSizes<T>::ColumnSizes(const OperatorShape& shape)
    : rows_(shape.blocks), sizes_(uninitialized<RealOf<T>>(shape.device, 1)) {}

template <class T>
DenseView<const RealOf<T>> ColumnSizes<T>::find(DenseView<const T> x) {
  using R = RealOf<T>;
  if (sizes_.size() < x.cols()) sizes_ = uninitialized<R>(sizes_.device(), x.cols());
  const View<R> sizes = sizes_.slice(0, x.cols());
  const auto share = static_cast<R>(1 / std::sqrt(std::max<std::int64_t>(rows_.total(), 1)));
  sum_all_rows(rows_.communicator(), x, sizes, share_of_size, share, x);
  return {1, x.cols(), sizes};
}

#define INSTANTIATE(T)            \
  template struct VectorSteps<T>; \
  template class ColumnSizes<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
