#include "solvers/preconditioners/chebyshev.hpp"

#include <numbers>

#include "dense/host_eigen.hpp"
#include "parallel/sequence.hpp"
#include "solvers/preconditioners/inverse_diagonal.hpp"
#include "solvers/scrambled_index.hpp"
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

// D⁻¹A is Hermitian in the inner product with the weights |D|. A row without a diagonal stays 0.
constexpr auto over_magnitude(auto value, auto d) {
  return value / weft::max(abs(d), numeric_limits<decltype(abs(d))>::min());
}

// The vectors are left at their length, and these kernels yield its square.
constexpr auto lanczos_start = [](auto i, auto first, auto d, auto v, auto old_v) {
  using R = scalar_t<decltype(abs(d[i]))>;
  const auto random =
      select(d[i] == 0, 0, cast<R>(scrambled_index(first + i) >> 8) / R(1 << 22) - 1);
  old_v[i] = 0;
  v[i] = sqrt(abs(d[i])) * random;
  return sums_for(v, random * random)[0];
};

constexpr auto lanczos_project = [](auto i, auto d, auto v, auto q) {
  return conj(v[i]) * over_magnitude(var(d[i]), var(d[i])) * q[i];
};

constexpr auto lanczos_next = [](auto i, auto scale, auto alpha, auto back, auto d, auto v, auto q,
                                 auto old_v) {
  const auto next = scale * (d[i] * q[i] - alpha * v[i]) - back * old_v[i];
  old_v[i] = next;
  return sums_for(v, over_magnitude(norm(next), var(d[i])))[0];
};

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
        iteration_(
            matrix.device, matrix.blocks,
            [&matrix](DenseView<const T> x, DenseView<T> y) { matrix.apply(x, y); }, degree,
            4.0 * degree * degree) {
    refresh();
  }

  void apply(DenseView<const T> r, DenseView<T> z) override { iteration_.improve(r, z, true); }

  void refresh() override {
    invert_whole_diagonal("chebyshev", matrix_, false, iteration_.inverse_diagonal());
    iteration_.find_largest(15);
  }

 private:
  SparseOperator<T>& matrix_;
  ChebyshevIteration<T> iteration_;
};

}  // namespace

template <class T>
ChebyshevIteration<T>::ChebyshevIteration(Device device, Blocks rows, Product product, int degree,
                                          double ratio)
    : rows_(std::move(rows)),
      product_(std::move(product)),
      roots_(chebyshev_roots(degree, ratio)),
      inverse_diagonal_(uninitialized<T>(device, rows_.size())),
      other_(device, rows_.size()) {}

template <class T>
void ChebyshevIteration<T>::find_largest(int steps) {
  using R = RealOf<T>;
  const View<const T> d = inverse_diagonal_;
  WorkColumns<T> work(d.device(), d.size());
  const DenseView<T> pair = work.first(2);
  const DenseView<T> q = pair.slice_columns(0, 1);
  DenseView<T> old_v = pair.slice_columns(1, 2);
  DenseView<T> v = scratch();
  auto total = uninitialized<T>(d.device(), 1);
  const auto sum = [&](auto kernel, const auto&... args) {
    sum_all_rows(rows_.communicator(), q, total.view(), kernel, args...);
    return std::real(read_element({}, read_only(total), 0));
  };

  std::vector<double> diagonal;
  std::vector<double> beside;
  Sequence::run_once(d.device(), [&] {
    R old_beta = 1;
    R beta = std::sqrt(sum(lanczos_start, rows_.first(), d, v, old_v));
    // Beyond an invariant subspace there is only noise.
    for (int step = 0; step < steps && beta > std::sqrt(std::numeric_limits<R>::epsilon());
         ++step) {
      product_(v, q);
      const R alpha = sum(lanczos_project, d, v, q) / (beta * beta);
      diagonal.push_back(alpha);
      beside.push_back(step == 0 ? 0 : beta);
      const R square = sum(lanczos_next, 1 / beta, alpha, beta / old_beta, d, v, q, old_v);
      std::swap(v, old_v);
      old_beta = std::exchange(beta, std::sqrt(square));
    }
  });
  // The eigenvalues' mean is 1.
  const double largest = largest_eigenvalue(diagonal, beside);
  largest_ = largest > 1 ? largest : 1;
}

template <class T>
DenseView<const T> ChebyshevIteration<T>::residual(DenseView<const T> b, DenseView<const T> x) {
  const DenseView<T> q = other_.first(b.cols());
  product_(x, q);
  for_rows(q, subtract_from, b, q);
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
