// Knyazev's LOBPCG (2001), with the orthonormal basis S = [X P W] of Hetmaniuk and Lehoucq (2006).
// The new directions P are found among the coefficients, so only W is orthogonalised as long
// vectors. A vector that has converged stays in X, and adds nothing to W or P.

#include "solvers/eigen/lobpcg.hpp"

#include <numeric>

#include "dense/instantiate.hpp"
#include "solvers/eigen/transforms.hpp"
#include "solvers/matrix_traits.hpp"
#include "solvers/operators/matrix_operator.hpp"
#include "weft/solvers/preconditioner.hpp"

namespace weft::detail {
namespace {

// It is slow where this many iterations do not gain a digit.
constexpr std::int64_t patience = 25;
// The pair after the last that is wanted must be this near, so that none lies between.
constexpr double guard_residual = 0.1;
// The share of the tolerance to reach, so that the rounding of the last step cannot undo it.
constexpr double aimed_share = 0.7;
// Makes a singular K definite, as a share of a typical eigenvalue.
constexpr double preconditioner_shift = 1e-6;

/// Coefficients for [X P]: the first `width` Ritz vectors, and an orthonormal basis for the steps
/// that the active ones have taken (Duersch, Shao, Yang and Gu, 2018).
template <class W>
SmallMatrix<W> next_coefficients(const SmallMatrix<W>& ritz, std::int64_t width,
                                 std::span<const std::int64_t> active) {
  const std::int64_t m = ritz.rows;
  const SmallMatrix<W> rest = ritz.block(0, width, m, m - width);
  SmallMatrix<W> steps = rest.block(0, 0, width, m - width).adjoint().columns(active);
  std::vector<std::int64_t> kept;
  for (std::int64_t j = 0; j < steps.cols; ++j) {
    const double given = steps.column_length(j);
    for (int pass = 0; pass < 2; ++pass) {
      for (const std::int64_t k : kept) {
        W part = 0;
        for (std::int64_t i = 0; i < steps.rows; ++i) part += conj(steps(i, k)) * steps(i, j);
        for (std::int64_t i = 0; i < steps.rows; ++i) steps(i, j) -= part * steps(i, k);
      }
    }
    const double left = steps.column_length(j);
    if (!(left > 1e-12 * given)) continue;
    for (std::int64_t i = 0; i < steps.rows; ++i) steps(i, j) /= left;
    kept.push_back(j);
  }
  SmallMatrix<W> both(m, width + std::ssize(kept));
  both.place(0, 0, ritz.block(0, 0, m, width));
  both.place(0, width, rest * steps.columns(kept));
  return both;
}

}  // namespace

template <class T>
LinearOperator<T> usual_preconditioner(const Pencil<T>& pencil, bool is_singular) {
  if (pencil.sign < 0 || as_sparse(pencil.stiffness) == nullptr) return {};
  try {
    const LinearOperator<T> matrix =
        is_singular && pencil.has_matrices()
            ? shifted_matrix(pencil, -preconditioner_shift * pencil.typical_value)
            : pencil.stiffness;
    if (!traits_of(matrix).is_positive) return {};
    return Preconditioner<T>(matrix, {.method = "cg", .preconditioner = "amg"});
  } catch (const Error& error) {
    if (!is_unsuitable(error)) throw;
    return {};
  }
}

template <class T>
Subspace<T> lobpcg(Pencil<T>& pencil, const LinearOperator<T>& preconditioner, bool may_give_up) {
  using Small = SmallMatrix<Widened<T>>;
  BlockSpace<T>& space = pencil.space;
  const std::int64_t count = pencil.options.count;
  const std::int64_t width = lobpcg_width(count);
  Dense<T> basis = space.new_block(3 * width);
  Dense<T> other_basis = space.new_block(3 * width);
  Dense<T> products = space.new_block(2 * width);
  const auto part = [](Dense<T>& all, std::int64_t first, std::int64_t columns) {
    return all.view().slice_columns(first, first + columns);
  };

  // The preconditioner takes out of random vectors what penalties would blow up.
  space.randomize(part(preconditioner ? other_basis : basis, 0, width));
  if (preconditioner) preconditioner.apply(part(other_basis, 0, width), part(basis, 0, width));
  const std::int64_t given = std::min(pencil.options.start.cols(), count);
  if (given > 0)
    VectorSteps<T>::copy(pencil.options.start.slice_columns(0, given), part(basis, 0, given));
  space.orthonormalize(pencil.constraints, part(basis, 0, 0), part(basis, 0, width));
  std::vector<double> values = pencil.rayleigh_ritz(part(basis, 0, width));

  Small projected(width, width);  // Of K onto [X P].
  std::vector<double> history;
  bool is_complete = false;
  while (true) {
    const DenseView<T> r = part(other_basis, 0, width);
    pencil.apply(part(basis, 0, width), part(products, 0, width));
    const auto residuals =
        pencil.residuals(part(basis, 0, width), part(products, 0, width), values, r);
    const bool is_guarded =
        residuals[count].share <= aimed_share || residuals[count].relative < guard_residual;
    std::vector<std::int64_t> active;
    double worst = 0;
    for (std::int64_t j = 0; j < width; ++j) {
      if (residuals[j].share <= aimed_share) continue;
      if (j < count) worst = std::max(worst, residuals[j].relative);
      if (std::ssize(active) < j) copy(r.column(j), r.column(active.size()));
      active.push_back(j);
    }
    is_complete = worst == 0 && is_guarded;
    history.push_back(std::min(worst, history.empty() ? worst : history.back()));
    const bool is_slow = std::ssize(history) > 2 * patience && worst > 0 &&
                         history.back() > history.end()[-patience] / 10;
    if (is_complete || (may_give_up && is_slow) || !pencil.goes_on(worst)) break;

    const std::int64_t known = projected.rows;
    const std::int64_t added = std::ssize(active);
    const DenseView<T> w = part(basis, known, added);
    if (preconditioner) {
      preconditioner.apply(r.slice_columns(0, added), w);
    } else {
      VectorSteps<T>::copy(r.slice_columns(0, added), w);
    }
    space.orthonormalize(pencil.constraints, part(basis, 0, known), w);
    pencil.apply(w, part(products, width, added));

    const std::int64_t m = known + added;
    const Small fresh = space.inner(part(basis, 0, m), part(products, 0, width + added));
    Small h(m, m);
    h.place(0, 0, projected);
    h.place_both(0, 0, fresh.block(0, 0, m, width));
    h.place_both(0, known, fresh.block(0, width, m, added));
    const SmallEigenpairs ritz(h);
    const Small coefficients = next_coefficients(ritz.vectors, width, active);
    space.combine(1, part(basis, 0, m), coefficients, 0, part(other_basis, 0, coefficients.cols));
    std::swap(basis, other_basis);
    projected = coefficients.adjoint() * (h * coefficients);
    values.assign(ritz.values.begin(), ritz.values.begin() + width);
  }
  Dense<T> found = space.new_block(count);
  VectorSteps<T>::copy(part(basis, 0, count), found);
  return {std::move(found), is_complete};
}

#define INSTANTIATE(T)                                                     \
  template LinearOperator<T> usual_preconditioner(const Pencil<T>&, bool); \
  template Subspace<T> lobpcg(Pencil<T>&, const LinearOperator<T>&, bool);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
