#include "solvers/direct/refinement.hpp"

#include "parallel/sequence.hpp"
#include "solvers/scrambled_index.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// A step must leave at most this share of the error. Slower refinement would cost more than better
// factors do.
constexpr double slowest_contraction = 0.25;

// With a condition number of this many times 1/ε, a matrix is singular to working precision, as in
// LAPACK.
constexpr double singular_condition = 2;

// Over the root of its row's size, b suits a scaling of the rows alone as well as a symmetric one.
constexpr auto random_right_side = [](auto i, auto weights, auto b) {
  using R = scalar_t<decltype(weights)>;
  const auto random = cast<R>(scrambled_index(i + 1) >> 8) / R(1 << 22) - 1;
  b[i] = random / select(weights[i] == 0, R(1), sqrt(weights[i]));
};

// ε |A||x| with the signs of x, which are those of a null vector where there is one.
constexpr auto align_rounding = [](auto i, auto x, auto magnitudes) {
  constexpr auto epsilon = numeric_limits<RealOf<scalar_t<decltype(x)>>>::epsilon();
  magnitudes[i] *= epsilon * (x[i] * inverse_or_zero(abs(x[i])));
};

constexpr auto product_to_residual = [](auto i, auto b, auto r) { r[i] = b[i] - r[i]; };
constexpr auto add_correction = [](auto i, auto d, auto x) { x[i] += d[i]; };

}  // namespace

template <class T>
Refinement<T>::Refinement(LinearOperator<T> matrix)
    : matrix_(std::move(matrix)),
      equations_(matrix_),
      residuals_(matrix_.device(), matrix_.rows()),
      corrections_(matrix_.device(), matrix_.rows()) {
  equations_.weigh(residuals_.vector(), corrections_.vector());
}

template <class T>
void Refinement<T>::find_residual(DenseView<const T> b, DenseView<const T> x,
                                  DenseView<T> r) const {
  Sequence::run_once(matrix_.device(), [&] {
    matrix_.weft_state().apply(x, r);
    for_rows(r, product_to_residual, b, r);
  });
}

template <class T>
double Refinement<T>::solve(const Inverse& inverse, DenseView<const T> b, DenseView<T> x) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const DenseView<T> r = residuals_.first(b.cols());
  const DenseView<T> d = corrections_.first(b.cols());
  // The rounding of A x costs a product, and changes little once x has a few digits.
  rounding_.assign(b.cols(), Norms());
  const auto residual_over_rounding = [&](std::int64_t j) -> long double {
    const Norms of_b = equations_.norms(b.column(j)).times(Limits::epsilon());
    if (of_b.plain == 0 || !std::isfinite(of_b.plain)) return 0;
    const Norms size = equations_.norms(r.column(j));
    if (!std::isfinite(size.plain)) return HUGE_VALL;
    // Among subnormal numbers rounding is absolute, and the rows' weights mean nothing.
    const long double underflow = Limits::denorm_min() * static_cast<long double>(b.rows());
    const bool has_scaled =
        std::isfinite(of_b.scaled) && !of_b.has_one_below({Limits::min(), Limits::min()});
    Norms& of_x = rounding_[j];
    const auto ratio = [&] {
      return std::max(size.plain / (of_x.plain + of_b.plain + underflow),
                      has_scaled ? size.scaled / (of_x.scaled + of_b.scaled) : 0);
    };
    if (of_x.plain == 0 || ratio() <= settled_residual)
      of_x = equations_.rounding_of(x.column(j), d.column(j));
    return ratio();
  };

  inverse(b, x);
  for (long double before = HUGE_VALL;;) {
    find_residual(b, x, r);
    long double worst = 0;
    for (std::int64_t j = 0; j < b.cols(); ++j) worst = std::max(worst, residual_over_rounding(j));
    if (worst <= 1 || !(worst < before / 2)) return static_cast<double>(worst);
    before = worst;
    inverse(r, d);
    for_rows(x, add_correction, d, x);
  }
}

template <class T>
bool Refinement<T>::converges(const Inverse& inverse, bool is_exact) {
  WorkColumns<T> solution(matrix_.device(), matrix_.rows());
  const View<T> x = solution.vector();
  const View<T> r = residuals_.vector();
  const View<T> b = corrections_.vector();
  parallel_for(b.size(), random_right_side, equations_.weights(), b);
  inverse(DenseView(b), DenseView(x));
  const double x_size = equations_.largest(x);
  if (!std::isfinite(x_size)) return false;
  const Norms b_norms = equations_.norms(b);
  const Norms rounding = equations_.rounding_of(x, r).over(b_norms);
  const long double moderate = std::sqrt(std::numeric_limits<RealOf<T>>::epsilon());
  const bool is_moderate =
      rounding.plain > 0 && std::max(rounding.plain, rounding.scaled) < moderate;
  if (is_moderate && is_exact) return true;

  const auto response_to_r = [&] {
    inverse(DenseView(r), DenseView(b));
    return equations_.largest(b) / x_size;
  };
  // With no tolerance it is summed precisely. Its rounding could otherwise cancel it by chance.
  equations_.measure(b, b_norms, x, r, is_moderate ? 1 : 0);
  if (!(response_to_r() <= slowest_contraction)) return false;
  if (is_moderate) return true;
  // What the rounding of the entries alone could do to x: ε times Skeel's condition number.
  equations_.rounding_of(x, r);
  parallel_for(r.size(), align_rounding, read_only(x), r);
  return response_to_r() < singular_condition;
}

#define INSTANTIATE(T) template class Refinement<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
