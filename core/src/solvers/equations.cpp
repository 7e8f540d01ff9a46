#include "solvers/equations.hpp"

#include "parallel/sequence.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// Up to this ratio of sizes, restarts with a lower aim make up for a plain norm. Without a matrix
// the sizes are estimates, which spread a thousandfold over a million rows by chance alone.
constexpr double even_ratio = 1e4;
constexpr double estimated_even_ratio = 1e7;
// Rounding cannot decide a test that is this many times above it.
constexpr long double safe_distance = 16;
// Rounding of this share of b is comparable to b.
constexpr long double hiding_rounding = 0.1;

// Yields the size, the weight, and 1 for an empty row. A size that overflowed spoils its weight.
constexpr auto weigh_row = [](auto i, auto sizes, auto weights) {
  using R = scalar_t<decltype(weights)>;
  const auto size = real(sizes[i]);
  const auto inverse = 1 / weft::max(size, numeric_limits<R>::min());
  const auto weight = select(size == 0, R(0), select(isfinite(size), inverse, size - size));
  weights[i] = weight;
  return sums_for(weights, size, weight, cast<R>(size == 0));
};

constexpr auto element_magnitudes = [](auto i, auto weights, auto v) {
  const auto magnitude = abs(v[i]);
  return sums_for(weights, magnitude, weights[i] * magnitude);
};

constexpr auto element_squares = [](auto i, auto plain, auto scaled, auto weights, auto v) {
  return sums_for(weights, norm(plain * v[i]), norm(scaled * (weights[i] * v[i])));
};

constexpr auto count_contradiction = [](auto i, auto weights, auto b) {
  return cast<int>((weights[i] == 0) & (b[i] != 0));
};

template <class R, std::size_t N>
std::array<double, N> largest_over_ranks(const Communicator& ranks, const std::array<R, N>& own) {
  std::array<double, N> all{};
  std::ranges::transform(own, all.begin(), [](R x) { return std::isnan(x) ? HUGE_VAL : x; });
  all_reduce(ranks, all, Combine::maximum);
  return all;
}

}  // namespace

template <class T>
Equations<T>::Equations(const LinearOperator<T>& matrix)
    : matrix_(matrix), sums_(matrix), weights_(uninitialized<R>(matrix.device(), matrix.rows())) {
  reserve_spare();
}

// Without a matrix the rows are weighed in each solve, which must not allocate.
template <class T>
void Equations<T>::reserve_spare() {
  if (spare_.empty() && !has_entries(matrix_)) {
    spare_ = uninitialized<T>(matrix_.device(), matrix_.rows());
  }
}

template <class T>
void Equations<T>::weigh(View<T> first, View<T> second) {
  fill(first, T(1));
  sums_.magnitudes(first, second);
  const auto [size, weight, empty] = largest_over_ranks(
      ranks(),
      parallel_reduce(second.size(), maximum, std::array<R, 3>(), weigh_row, second, weights_));
  has_empty_row_ = empty != 0;
  is_uneven_ = size * weight > (has_entries(matrix_) ? even_ratio : estimated_even_ratio);
  reserve_spare();
  sizes_ = norms(second);
}

template <class T>
std::array<double, 2> Equations<T>::largest_elements(View<const T> v) const {
  return largest_over_ranks(
      ranks(), parallel_reduce(v.size(), maximum, Sums<R>(), element_magnitudes, weights_, v));
}

template <class T>
std::array<double, 2> Equations<T>::squares(View<const T> v, R plain_scale, R scaled_scale) const {
  const Sums<R> own = parallel_reduce(v.size(), plus, Sums<R>(), element_squares, plain_scale,
                                      scaled_scale, weights_, v);
  std::array<double, 2> all{own[0], own[1]};
  ranks().sum(all);
  return all;
}

// One pass does, unless the squares have overflowed or may have lost terms to underflow.
template <class T>
Norms Equations<T>::norms(View<const T> v) const {
  const auto is_safe = [](double square) {
    return square >= std::sqrt(std::numeric_limits<R>::min()) && std::isfinite(square);
  };
  std::array<double, 2> sums = squares(v, 1, 1);
  if (std::ranges::all_of(sums, is_safe)) return {std::sqrt(sums[0]), std::sqrt(sums[1])};

  const auto [plain, scaled] = largest_elements(v);
  if (plain == 0 || !std::isfinite(plain)) return {plain, scaled};
  const R plain_scale = scale_to_one<R>(plain);
  const R scaled_scale = scale_to_one<R>(scaled);
  sums = squares(v, plain_scale, scaled_scale);
  return {std::sqrt(sums[0]) / static_cast<long double>(plain_scale),
          std::sqrt(sums[1]) / static_cast<long double>(scaled_scale)};
}

template <class T>
bool Equations<T>::contradict(View<const T> b) const {
  if (!has_empty_row_) return false;
  return ranks().maximum(parallel_reduce(b.size(), maximum, 0, count_contradiction, weights_, b)) >
         0;
}

template <class T>
Norms Equations<T>::rounding_of(View<const T> x, View<T> work) {
  sums_.magnitudes(x, work);
  const Norms rounding = norms(work).times(std::numeric_limits<R>::epsilon());
  // An overflow there must not excuse every residual.
  return rounding.is_finite() ? rounding : Norms();
}

template <class T>
Residual Equations<T>::measure(View<const T> b, const Norms& b_norms, View<const T> x, View<T> r,
                               long double tolerance) {
  constexpr long double epsilon = std::numeric_limits<R>::epsilon();
  // A x would not show a NaN whose column is empty.
  const double x_size = largest(x);
  if (!std::isfinite(x_size) || !b_norms.is_finite()) return {{NAN, NAN}};
  if (x_size == 0) return measure_zero(b, b_norms, r);
  Residual residual;
  const Norms most_rounding = sizes_.times(epsilon * x_size).over(b_norms);
  const bool may_decide =
      Norms{tolerance, tolerance}.has_one_below(most_rounding.times(safe_distance));
  if (may_decide) {
    const Norms rounding = rounding_of(x, r).over(b_norms);
    residual.rounding = {rounding.plain + epsilon, rounding.scaled + epsilon};
    residual.is_lost = !rounding.has_one_below({hiding_rounding, hiding_rounding});
  }
  if (may_decide && has_entries(matrix_)) {
    copy(b, r);
    sums_.subtract_precisely(x, r);
  } else {
    subtract_product(b, x, r);
  }
  residual.size = norms(r).over(b_norms);
  // A function's rounding may cancel a residual by chance.
  const long double trusted =
      std::min(hiding_rounding, safe_distance * std::max(tolerance, std::sqrt(epsilon)));
  residual.is_in_doubt = !has_entries(matrix_) && residual.size.scaled <= tolerance &&
                         residual.rounding.scaled > trusted;
  return residual;
}

template <class T>
Residual Equations<T>::measure_zero(View<const T> b, const Norms& b_norms, View<T> r) const {
  constexpr long double epsilon = std::numeric_limits<R>::epsilon();
  if (!b_norms.is_finite()) return {{NAN, NAN}};
  copy(b, r);
  return {b_norms.over(b_norms), {epsilon, epsilon}};
}

template <class T>
void Equations<T>::subtract_product(View<const T> b, View<const T> x, View<T> r) const {
  Operator<T>& matrix = matrix_.weft_state();
  const auto subtract = [&] {
    matrix.apply(DenseView(x), DenseView(r));
    VectorSteps<T>::combine(1, b, -1, r);
  };
  // Any other operator is shared, and must be done before it lets go of its lock.
  if (as_sparse(matrix_) == nullptr) return subtract();
  Sequence::run_once(matrix.device, subtract);
}

template <class T>
Norms Equations<T>::unrounded_residual(View<const T> b, View<const T> x, View<const T> e,
                                       View<T> r) {
  if (!std::isfinite(largest(e))) return {NAN, NAN};
  if (has_entries(matrix_)) {
    copy(b, r);
    sums_.subtract_precisely(x, r);
    sums_.subtract_precisely(e, r);
  } else {
    subtract_product(b, x, spare_);
    subtract_product(spare_, e, r);
  }
  return norms(r);
}

#define INSTANTIATE(T) template class Equations<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
