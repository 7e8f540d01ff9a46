#include "solvers/eigen/pencil.hpp"

#include <fmt/format.h>

#include "dense/instantiate.hpp"
#include "solvers/convergence.hpp"
#include "solvers/matrix_traits.hpp"
#include "solvers/operators/matrix_operator.hpp"
#include "weft/solvers/factorization.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::detail {
namespace {

// A residual within this many epsilon of |K||x| is rounding.
constexpr double rounding_epsilons = 64;

constexpr auto sample_rows = [](auto i, auto step, auto sizes, auto samples) {
  samples[i] = real(sizes[i * step]);
};

}  // namespace

template <class T>
Pencil<T>::Pencil(LinearOperator<T> k, LinearOperator<T> m, const EigenOptions<T>& given)
    : stiffness(std::move(k)),
      mass(std::move(m)),
      options(given),
      sign(given.which == Which::largest ? -1 : 1),
      tolerance(aimed_rtol<RealOf<T>>(given.rtol)),
      space(stiffness.weft_state().shape(), mass),
      constraints_(space.new_block(given.constraints.cols())),
      row_sums_(stiffness),
      work_(space.shape.device, space.shape.rows),
      has_monitor_(space.shape.ranks().maximum(given.monitor != nullptr) != 0) {
  require_hermitian(stiffness, mass ? "K" : "the matrix");
  if (mass) {
    require_hermitian(mass, "M");
    require_definite_mass();
  }
  measure_rows();
  if (given.constraints.cols() > 0) VectorSteps<T>::copy(given.constraints, constraints_);
  constraints = constraints_.view().slice_columns(0, space.span_of(constraints_));
}

template <class T>
bool Pencil<T>::has_matrices() const {
  return as_sparse(stiffness) != nullptr && (!mass || as_sparse(mass) != nullptr);
}

template <class T>
void Pencil<T>::require_hermitian(const LinearOperator<T>& matrix, const char* name) {
  const Block probes = work_.first(4);
  const Block x = probes.slice_columns(0, 2);
  const Block y = probes.slice_columns(2, 4);
  space.randomize(x);
  matrix.apply(x, y);
  const auto forms = space.inner(x, y);  // Which refuses what is not finite.
  const bool is_hermitian =
      as_sparse(matrix) != nullptr
          ? traits_of(matrix).is_hermitian
          : std::abs(forms(0, 1) - conj(forms(1, 0))) <= std::sqrt(epsilon) * length(y.column(0));
  if (is_hermitian) return;
  refuse_solver(fmt::format("eigenpairs: {} is not {}, and only such problems can be solved", name,
                            is_complex<T> ? "Hermitian" : "symmetric"));
}

// CG cannot reduce a random residual without meeting each direction of negative curvature. It takes
// some tens of iterations for a mass matrix.
template <class T>
void Pencil<T>::require_definite_mass() {
  const auto refuse = [] {
    refuse_solver(
        "eigenpairs: M is not positive definite: remove the unknowns that have no mass, or "
        "exchange "
        "K and M if K is definite");
  };
  const bool is_sparse = as_sparse(mass) != nullptr;
  if (is_sparse && !traits_of(mass).is_positive) refuse();
  const Block both = work_.first(2);
  space.randomize(both.slice_columns(0, 1));
  VectorSteps<T>::clear(both.slice_columns(1, 2));
  const SolverOptions cg{"cg", is_sparse ? "jacobi" : "none", 1e-4, 300};
  const SolveResult result = Solver<T>(mass, cg).solve(both.column(0), both.column(1));
  if (result.status == SolveStatus::breakdown) refuse();
  if (result.converged) {
    if (!(std::real(space.inner(both, both)(0, 1)) > 0)) refuse();
  } else if (is_sparse) {
    try {
      if (Factorization<T>(mass, {.may_use_single_precision = false}).inertia().negative == 0)
        return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument && error.code() != ErrorCode::unsupported)
        throw;
    }
    refuse();
  }
}

template <class T>
void Pencil<T>::measure_rows() {
  const std::int64_t n = space.shape.rows;
  const std::int64_t step = 1 + n / 4096;
  const Block both = work_.first(2);
  fill(both.column(0), T(1));
  auto samples = uninitialized<RealOf<T>>(space.shape.device, divide_up(n, step));
  const auto sizes_of = [&](const LinearOperator<T>& matrix) {
    RowSums<T>(matrix).magnitudes(both.column(0), both.column(1));
    parallel_for(samples.size(), sample_rows, step, read_only(both.column(1)), samples);
    return to_host(samples);
  };
  const std::vector<RealOf<T>> of_k = sizes_of(stiffness);
  const std::vector<RealOf<T>> of_m =
      mass ? sizes_of(mass) : std::vector<RealOf<T>>(of_k.size(), 1);
  std::vector<double> ratios;
  for (std::size_t i = 0; i < of_k.size(); ++i) {
    if (of_k[i] > 0 && of_m[i] > 0) ratios.push_back(double{of_k[i]} / of_m[i]);
  }
  std::ranges::sort(ratios);
  const Communicator& ranks = space.shape.ranks();
  largest_value = ranks.maximum(ratios.empty() ? 0 : ratios.back());
  typical_value = ranks.minimum(ratios.empty() ? HUGE_VAL : ratios[(ratios.size() - 1) / 2]);
  if (largest_value == 0) largest_value = typical_value = 1;
}

template <class T>
void Pencil<T>::apply(ConstBlock x, Block y) const {
  stiffness.apply(x, y);
  for (std::int64_t j = 0; sign < 0 && j < y.cols(); ++j) {
    VectorSteps<T>::combine(0, x.column(j), -1, y.column(j));
  }
}

template <class T>
std::vector<double> Pencil<T>::rayleigh_ritz(Block x) {
  const Block kx = work_.first(x.cols());
  apply(x, kx);
  SmallEigenpairs pairs(space.inner(x, kx));
  space.rotate(x, pairs.vectors);
  return std::move(pairs.values);
}

template <class T>
auto Pencil<T>::residuals(ConstBlock x, ConstBlock kx, std::span<const double> values, Block r)
    -> std::vector<Residual> {
  using R = RealOf<T>;
  VectorSteps<T>::copy(kx, r);
  // The constraints' own forces are no residual.
  const auto forces = space.inner(constraints, kx);
  space.combine(-1, space.weighted(constraints), forces, 1, r);
  const ConstBlock mx = space.weighted(x);
  std::vector<Residual> found;
  for (std::int64_t j = 0; j < x.cols(); ++j) {
    VectorSteps<T>::combine(static_cast<R>(-values[j]), mx.column(j), 1, r.column(j));
    const double weight = mass ? length(mx.column(j)) : 1;
    const double error = length(r.column(j)) / weight;
    const double value = std::abs(values[j]);
    if (!std::isfinite(error)) refuse_not_finite();
    double rounding = rounding_epsilons * epsilon * (typical_value + value);
    // |K||x| takes a product, so it is found only where it may matter.
    if (error > tolerance * value && error < 100 * rounding_epsilons * epsilon * largest_value) {
      row_sums_.magnitudes(x.column(j), work_.vector());
      rounding += rounding_epsilons * epsilon * length(work_.vector()) / weight;
    }
    found.push_back({error / (value > rounding ? value : typical_value),
                     error / std::max(tolerance * value, rounding)});
    const auto scale = static_cast<R>(std::sqrt(typical_value) / (error * weight));
    if (std::isfinite(scale)) VectorSteps<T>::combine(0, mx.column(j), scale, r.column(j));
  }
  return found;
}

template <class T>
bool Pencil<T>::goes_on(double worst_residual) {
  ++iterations;
  if (has_monitor_) {
    const bool cancels = options.monitor && !options.monitor({iterations, worst_residual});
    is_cancelled = is_cancelled || space.shape.ranks().maximum(cancels) != 0;
  }
  return !is_cancelled && iterations - earlier_iterations_ < options.max_iterations;
}

#define INSTANTIATE(T) template class Pencil<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
