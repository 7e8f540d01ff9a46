#include "solvers/direct/refinement.hpp"

#include "parallel/sequence.hpp"
#include "solvers/scrambled_index.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// A step must leave at most this share of the error. Slower refinement would cost more than better
// factors do.
constexpr double slowest_contraction = 0.25;

// A residual within this multiple of its rounding may be the last.
constexpr long double near_rounding = 16;

// Over the root of its row's size, b suits a scaling of the rows alone as well as a symmetric one.
constexpr auto random_right_side = [](auto i, auto weights, auto b) {
  using R = scalar_t<decltype(weights)>;
  const auto random = cast<R>(scrambled_index(i + 1) >> 8) / R(1 << 22) - 1;
  b[i] = random * inverse_or_zero(sqrt(weights[i]));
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
    // No factors can mend a NaN in b, nor what is lost to underflow.
    if (!of_b.is_finite() || of_b.has_one_below({Limits::min(), Limits::min()})) return 0;
    const Norms size = equations_.norms(r.column(j));
    if (!size.is_finite()) return HUGE_VALL;
    Norms& of_x = rounding_[j];
    const auto ratio = [&] {
      return std::max(size.plain / (of_x.plain + of_b.plain),
                      size.scaled / (of_x.scaled + of_b.scaled));
    };
    if (of_x.plain == 0 || ratio() <= near_rounding)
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
  const DenseView<T> x = solution.first(1);
  const DenseView<T> r = residuals_.first(1);
  const DenseView<T> b = corrections_.first(1);
  parallel_for(b.rows(), random_right_side, equations_.weights(), b.column(0));
  inverse(b, x);
  const double x_size = equations_.largest(x.column(0));
  if (!std::isfinite(x_size)) return false;
  if (is_exact) {
    const long double moderate = std::sqrt(std::numeric_limits<RealOf<T>>::epsilon());
    const Norms rounding =
        equations_.rounding_of(x.column(0), r.column(0)).over(equations_.norms(b.column(0)));
    if (rounding.plain > 0 && std::max(rounding.plain, rounding.scaled) < moderate) return true;
  }
  find_residual(b, x, r);
  const DenseView<T> correction = b;
  inverse(r, correction);
  return equations_.largest(correction.column(0)) <= slowest_contraction * x_size;
}

#define INSTANTIATE(T) template class Refinement<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
