#include "solvers/preconditioners/chebyshev.hpp"

#include <numbers>

#include "parallel/spans.hpp"
#include "solvers/preconditioners/inverse_diagonal.hpp"
#include "solvers/preconditioners/largest_eigenvalue.hpp"
#include "solvers/tables.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// Lanczos's estimate is a lower bound. Above the interval, the polynomial would not be definite.
constexpr double eigenvalue_margin = 1.1;

// x = ω D⁻¹ b
constexpr auto relax_from_zero = [](auto i, auto omega, auto d, auto b, auto x) {
  x[i] = omega * d[i] * b[i];
};

// next = x + ω D⁻¹ (b - A x), where `next` holds A x.
constexpr auto relax = [](auto i, auto omega, auto d, auto b, auto x, auto next) {
  next[i] = x[i] + omega * d[i] * (b[i] - next[i]);
};

// The same after `relax_from_zero`, whose x is ω₀ D⁻¹ b and so stands in for b.
constexpr auto relax_after_first = [](auto i, auto growth, auto omega, auto d, auto x, auto next) {
  next[i] = growth * x[i] - omega * d[i] * next[i];
};

constexpr auto subtract_from = [](auto i, auto b, auto q) { q[i] = b[i] - q[i]; };

// A CPU's plugin fuses the steps by itself, and has vector code for the product.
bool takes_fused_steps(const DeviceState& device) {
  return works_in_tiles(device) && !device.is_native();
}

/// The roots of the Chebyshev polynomial on [1 / ratio, 1], in Leja's order: the largest, and then
/// always the one with the greatest product of distances from those before it.
std::vector<double> chebyshev_roots(int degree, double ratio) {
  const double centre = (1 + 1 / ratio) / 2;
  const double radius = (1 - 1 / ratio) / 2;
  std::vector<std::pair<double, double>> left;  // The logarithm of that product, and the root.
  left.reserve(degree);
  for (int k = 0; k < degree; ++k) {
    left.emplace_back(0, centre + radius * std::cos(std::numbers::pi * (k + 0.5) / degree));
  }
  std::vector<double> roots;
  while (!left.empty()) {
    const auto farthest = std::ranges::max_element(left);
    roots.push_back(farthest->second);
    left.erase(farthest);
    for (auto& [distances, point] : left) distances += std::log(std::abs(point - roots.back()));
  }
  return roots;
}

template <class T>
class Chebyshev final : public Operator<T> {
 public:
  // A polynomial can damp a range of about its degree squared.
  Chebyshev(SparseOperator<T>& matrix, int degree)
      : Operator<T>(matrix.shape()),
        matrix_(matrix),
        inverse_diagonal_(uninitialized<T>(matrix.device, matrix.rows)),
        iteration_(
            inverse_diagonal_,
            [&matrix](DenseView<const T> x, DenseView<T> y) { matrix.apply(x, y); },
            matrix.coupling ? nullptr : std::get_if<Csr<T>>(&matrix.matrix), degree,
            4.0 * degree * degree) {
    refresh();
  }

  void apply(DenseView<const T> r, DenseView<T> z) override { iteration_.improve(r, z, true); }

  void refresh() override {
    constexpr int estimating_steps = 15;
    invert_whole_diagonal("chebyshev", matrix_, false, inverse_diagonal_.view());
    iteration_.set_largest(largest_scaled_eigenvalue<T>(
        [&](DenseView<const T> x, DenseView<T> y) { matrix_.apply(x, y); }, matrix_.blocks,
        inverse_diagonal_, estimating_steps));
  }

 private:
  SparseOperator<T>& matrix_;
  Array<T> inverse_diagonal_;
  ChebyshevIteration<T> iteration_;
};

}  // namespace

template <class T>
ChebyshevIteration<T>::ChebyshevIteration(View<const T> inverse_diagonal, BlockProduct<T> product,
                                          const Csr<T>* whole, int degree, double ratio)
    : inverse_diagonal_(inverse_diagonal),
      product_(std::move(product)),
      fused_(takes_fused_steps(inverse_diagonal.device().weft_state()) ? whole : nullptr),
      roots_(chebyshev_roots(degree, ratio)),
      other_(inverse_diagonal.device(), inverse_diagonal.size()) {}

template <class T>
DenseView<const T> ChebyshevIteration<T>::residual(DenseView<const T> b, DenseView<const T> x) {
  const DenseView<T> q = other_.first(b.cols());
  if (fused_ != nullptr) {
    multiply_and_relax<T>(*fused_, {b, {}}, 1, x, q);
  } else {
    product_(x, q);
    for_rows(q, subtract_from, b, q);
  }
  return q;
}

template <class T>
void ChebyshevIteration<T>::improve(DenseView<const T> b, DenseView<T> x, bool from_zero) {
  const View<const T> d = inverse_diagonal_;
  const bool is_odd = roots_.size() % 2 == 1;
  DenseView<T> now = x;
  DenseView<T> next = other_.first(b.cols());
  if (from_zero && is_odd) std::swap(now, next);
  for (std::size_t k = 0; k < roots_.size(); ++k) {
    const auto omega = static_cast<RealOf<T>>(1 / (roots_[k] * eigenvalue_margin * largest_));
    if (k == 0 && from_zero) {
      for_rows(b, relax_from_zero, omega, d, b, next);
    } else if (fused_ != nullptr) {
      multiply_and_relax<T>(*fused_, {b, d}, omega, now, next);
    } else if (k == 1 && from_zero) {
      product_(now, next);
      for_rows(b, relax_after_first, static_cast<RealOf<T>>(1 + roots_[0] / roots_[1]), omega, d,
               now, next);
    } else {
      product_(now, next);
      for_rows(b, relax, omega, d, b, now, next);
    }
    std::swap(now, next);
  }
  if (!from_zero && is_odd) VectorSteps<T>::copy(now, x);
}

template <class T>
OwnedOperator<T> chebyshev(const LinearOperator<T>& matrix, const PreconditionerRequest& request) {
  return std::make_unique<Chebyshev<T>>(*as_sparse(matrix), request.options.chebyshev_degree);
}

#define INSTANTIATE(T)                            \
  template PreconditionerFactory<T> chebyshev<T>; \
  template class ChebyshevIteration<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
