#include "solvers/eigen/transforms.hpp"

#include "dense/instantiate.hpp"
#include "partitioned/entries.hpp"
#include "solvers/direct/matrix_factors.hpp"
#include "solvers/matrix_traits.hpp"
#include "solvers/operators/matrix_operator.hpp"
#include "weft/solvers/solver.hpp"
#include "weft/sparse/arithmetic.hpp"

namespace weft::detail {
namespace {

template <class T>
using Inverse = std::function<void(DenseView<const T>, DenseView<T>)>;

template <class T>
void scale_block(double factor, DenseView<T> x) {
  for (std::int64_t j = 0; j < x.cols(); ++j) {
    VectorSteps<T>::combine(0, x.column(j), static_cast<RealOf<T>>(factor), x.column(j));
  }
}

/// A solve that falls short shows in the residuals at the end.
template <class T>
Inverse<T> by_solver(const Pencil<T>& pencil, LinearOperator<T> matrix, std::string method) {
  const SolverOptions options{.method = std::move(method),
                              .rtol = std::max(pencil.tolerance / 1000, 8 * pencil.epsilon),
                              .expected_solves = 100};
  return [solver = std::make_shared<Solver<T>>(std::move(matrix), options)](DenseView<const T> b,
                                                                            DenseView<T> x) {
    VectorSteps<T>::clear(x);
    solver->solve(b, x);
  };
}

template <class T>
LinearOperator<T> shifted_function(Pencil<T>& pencil, double shift) {
  const OperatorShape& shape = pencil.space.shape;
  const auto function = [&pencil, shift,
                         mx = std::make_shared<Dense<T>>(pencil.space.new_block(1))](
                            View<const T> x, View<T> y) {
    pencil.apply(DenseView(x), DenseView(y));
    if (pencil.mass) pencil.mass.apply(x, mx->column(0));
    VectorSteps<T>::combine(static_cast<RealOf<T>>(-shift), pencil.mass ? mx->column(0) : x, 1, y);
  };
  if (shape.partition) return {shape.device, *shape.partition, function};
  return {shape.device, shape.rows, function};
}

template <class T>
Inverse<T> by_factors(const Pencil<T>& pencil, double shift, bool is_lower_bound,
                      double most_seconds) {
  const LinearOperator<T> matrix = shifted_matrix(pencil, shift);
  const MatrixTraits traits = traits_of(matrix);
  if (is_lower_bound && !traits.is_positive) return {};
  const Factoring how = traits.is_positive ? Factoring::cholesky_first : Factoring::ldlh;
  const std::shared_ptr<MatrixFactors<T>> factors =
      factors_of(matrix, {how, FactorUse::method, most_seconds, false});
  if (factors->state().is_singular) return {};
  try {
    if (is_lower_bound && factors->count_negative_eigenvalues() > 0) return {};
  } catch (const Error& error) {
    // Only a matrix that is not definite cannot be counted.
    if (error.code() != ErrorCode::unsupported && error.code() != ErrorCode::invalid_argument)
      throw;
    return {};
  }
  return [matrix, factors](DenseView<const T> b, DenseView<T> x) { factors->apply(b, x); };
}

/// The inverse within the constraints Y: with Z = A⁻¹ M Y, it is A⁻¹ − Z (Yᴴ M Z)⁻¹ Yᴴ M A⁻¹.
template <class T>
Inverse<T> constrained(Pencil<T>& pencil, Inverse<T> inverse) {
  using Small = SmallMatrix<Widened<T>>;
  BlockSpace<T>& space = pencil.space;
  const DenseView<const T> y = pencil.constraints;
  const auto z = std::make_shared<Dense<T>>(space.new_block(y.cols()));
  inverse(space.weighted(y), *z);
  const SmallEigenpairs pairs(space.inner(y, space.weighted(*z)));
  const Small reciprocal =
      Small::of(y.cols(), y.cols(),
                [&](auto i, auto j) { return pairs.vectors(i, j) / pairs.values[j]; }) *
      pairs.vectors.adjoint();
  return [=, &space](DenseView<const T> b, DenseView<T> x) {
    inverse(b, x);
    space.combine(-1, *z, reciprocal * space.inner(y, space.weighted(x)), 1, x);
  };
}

}  // namespace

template <class T>
LinearOperator<T> shifted_matrix(const Pencil<T>& pencil, double shift) {
  SparseOperator<T>& k = *as_sparse(pencil.stiffness);
  SparseOperator<T>* const m = pencil.mass ? as_sparse(pencil.mass) : nullptr;
  const auto of_k = static_cast<RealOf<T>>(pencil.sign);
  const auto of_m = static_cast<RealOf<T>>(-shift);
  const Csr<T> unit = m != nullptr ? Csr<T>() : diagonal_matrix(full(k.device, k.rows, T(1)));
  Csr<T> own = add(of_k, k.narrow(), of_m, m != nullptr ? m->narrow() : unit);
  if (!k.coupling || !k.partition) return own;

  // The two may need other ghosts.
  std::vector<std::int64_t> numbers = k.coupling->columns->numbers;
  if (m != nullptr) std::ranges::copy(m->coupling->columns->numbers, std::back_inserter(numbers));
  const SharedGhosts ghosts = make_ghosts(k.blocks, std::move(numbers));
  const auto renumbered = [&](const SparseOperator<T>* part) {
    auto entries = part != nullptr ? entries_of(part->coupling->matrix) : std::vector<Entry<T>>();
    for (Entry<T>& entry : entries) {
      entry.column = position_in(ghosts->numbers, part->coupling->columns->numbers[entry.column]);
    }
    return matrix_of(k.device, k.rows, ghosts->size(), std::move(entries));
  };
  Csr<T> coupling = add(of_k, renumbered(&k), of_m, renumbered(m));
  return LinearOperator<T>(std::make_shared<SparseOperator<T>>(
      *k.partition, SplitMatrix<T>(std::move(own), k.blocks, ghosts, std::move(coupling))));
}

template <class T>
Transform<T> plain_transform(Pencil<T>& pencil) {
  const Inverse<T> inverse = pencil.mass ? by_solver(pencil, pencil.mass, "auto") : nullptr;
  const auto work =
      std::make_shared<WorkColumns<T>>(pencil.space.shape.device, pencil.space.shape.rows);
  return {[&pencil, inverse, work](DenseView<const T> x, DenseView<T> y) {
            const DenseView<T> kx = inverse ? work->first(x.cols()) : y;
            pencil.stiffness.apply(x, kx);
            if (inverse) inverse(kx, y);
            scale_block(-pencil.sign / pencil.typical_value, y);
          },
          pencil.typical_value};
}

template <class T>
std::optional<Transform<T>> inverse_transform(Pencil<T>& pencil, double shift, bool is_lower_bound,
                                              double most_seconds) {
  Inverse<T> inverse = pencil.has_matrices()
                           ? by_factors(pencil, shift, is_lower_bound, most_seconds)
                           : by_solver(pencil, shifted_function(pencil, shift), "minres");
  if (!inverse) return {};
  if (pencil.constraints.cols() > 0) inverse = constrained(pencil, std::move(inverse));
  // θ then reaches about as far above 1 as below.
  const double unit = pencil.typical_value * std::sqrt(pencil.epsilon);
  return Transform<T>{[&pencil, inverse, unit](DenseView<const T> x, DenseView<T> y) {
                        inverse(pencil.space.weighted(x), y);
                        scale_block(unit, y);
                      },
                      unit, shift};
}

#define INSTANTIATE(T)                                                 \
  template LinearOperator<T> shifted_matrix(const Pencil<T>&, double); \
  template Transform<T> plain_transform(Pencil<T>&);                   \
  template std::optional<Transform<T>> inverse_transform(Pencil<T>&, double, bool, double);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
