#pragma once

// The steps on vectors that the methods and the preconditioners share. All run on the default
// stream of their arrays' device. Their sums are over all ranks, at the price of one reduction for
// all the columns.

#include <array>

#include "dense/row_steps.hpp"
#include "partitioned/global_sums.hpp"
#include "solvers/operators/operator.hpp"

namespace weft::detail {

/// What one pass over the vectors yields. Kernels that give the same type share their second stage.
template <class T>
using Sums = std::array<T, 2>;
template <class T>
using ManySums = std::array<T, 5>;

constexpr auto is_finite(auto value) {
  const auto has_finite_real = weft::isfinite(weft::real(value));
  const auto has_finite_imag = weft::isfinite(weft::imag(value));
  return has_finite_real & has_finite_imag;
}

constexpr auto inverse_or_zero(auto value) { return select(value == 0, 0, 1 / value); }

/// Values as the sums of an array's type.
template <class Elements>
constexpr auto sums_for(const Elements& /*array*/, auto... values) {
  using Sum = Value<scalar_t<Elements>, ModeOf<Elements>>;
  return std::array{Sum(values)...};
}

template <class Sum>
struct TermOf : std::type_identity<Sum> {};
template <class T, std::size_t N>
struct TermOf<std::array<T, N>> : std::type_identity<T> {};

/// As sum_rows, over the rows of all ranks. The sums stay on the device.
template <class Sum, class Kernel, class... Args>
void sum_all_rows(const Communicator& ranks, const StepShape& shape, View<Sum> sums, Kernel kernel,
                  const Args&... args) {
  using T = typename TermOf<Sum>::type;
  sum_rows(shape, sums, kernel, args...);
  sum_over_ranks(ranks,
                 view_at<T>(sums.weft_address(), bytes_of<Sum>(shape.cols) / bytes_of<T>(1)));
}

template <class T>
struct VectorSteps {
  using R = RealOf<T>;

  /// xᴴy for each column.
  static void dot(const Communicator& ranks, DenseView<const T> x, DenseView<const T> y,
                  View<T> sums);
  /// xᴴy and yᴴy for each column.
  static void dots(const Communicator& ranks, DenseView<const T> x, DenseView<const T> y,
                   View<Sums<T>> sums);

  /// The 2-norm, for which the host waits.
  static double length(const Communicator& ranks, View<const T> x);
  /// Numbers from -1 to 1 that depend only on the seed, the column, and the row counted from
  /// `first`.
  static void randomize(std::int64_t first, std::int64_t seed, DenseView<T> x);

  /// These two are kernels, and so neither end a graph nor a fused pass.
  static void copy(DenseView<const T> x, DenseView<T> y);
  static void clear(DenseView<T> x);
  /// Y = conj(X), also in place.
  static void conjugate(DenseView<const T> x, DenseView<T> y);
  /// y = a x + b y.
  static void combine(T a, View<const T> x, T b, View<T> y);
  /// Y = D X, for a diagonal D.
  static void scale(View<const T> d, DenseView<const T> x, DenseView<T> y);
  /// Y = W Y.
  static void weigh(View<const R> w, DenseView<T> y);
  /// Y = W⁻¹ X, or 0 where w is.
  static void unweigh(View<const R> w, DenseView<const T> x, DenseView<T> y);
};

/// Finds how large each column of a block is, without the host. Over its size, a column has a
/// length near 1.
template <class T>
class ColumnSizes {
 public:
  explicit ColumnSizes(const OperatorShape& shape);

  /// An element for each column, valid until the next call.
  DenseView<const RealOf<T>> find(DenseView<const T> x);

 private:
  Blocks rows_;
  Array<RealOf<T>> sizes_;
};

}  // namespace weft::detail
