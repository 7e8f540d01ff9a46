#include "solvers/methods/cycle.hpp"

#include "solvers/operators/matrix_operator.hpp"
#include "solvers/operators/shared_operator.hpp"

namespace weft::detail {

template <class T>
Cycle<T>::Cycle(LinearOperator<T> matrix)
    : matrix_(std::move(matrix)),
      has_mixed_devices_(
          !is_same_on_all_ranks(ranks(), shape().device.backend() + shape().device.name())),
      equations(matrix_),
      columns(shape().device),
      r(columns, rows()),
      e(columns, rows()),
      progress(columns) {
  replace_matrix(matrix_);
}

// Products and sums make their workspaces at their first use, and a solve should not allocate.
template <class T>
void Cycle<T>::replace_matrix(LinearOperator<T> matrix) {
  matrix_ = std::move(matrix);
  columns.width = 1;
  is_weighted = false;
  const Scalars<Sums<T>> unused(columns);
  VectorSteps<T>::clear(r);
  dots(r, r, unused);
  if (as_sparse(matrix_) == nullptr) {
    // Without entries the equations are weighed in each solve, which must not allocate.
    if (!has_entries(matrix_) && !unweighted_) unweighted_.emplace(shape().device, rows());
    shared_matrix_ = std::make_unique<SharedOperator<T>>(matrix_, SharedOperator<T>::as_given);
  } else {
    shared_matrix_.reset();
    multiply(r, e);
  }
}

template <class T>
void Cycle<T>::weigh_equations() {
  equations.weigh(r.column(0), e.column(0));
  if (equations.is_uneven() && !unweighted_) unweighted_.emplace(shape().device, rows());
}

template <class T>
void Cycle<T>::multiply(DenseView<const T> x, DenseView<T> y) {
  (shared_matrix_ ? *shared_matrix_ : matrix_.weft_state()).apply(x, y);
  if (is_weighted) VectorSteps<T>::weigh(equations.weights(), y);
}

template <class T>
void Cycle<T>::precondition(DenseView<const T> v, DenseView<T> z) {
  if (!is_weighted || !is_preconditioned || !unweighted_) return preconditioner->apply(v, z);
  const DenseView<T> plain = unweighted_->first(v.cols());
  VectorSteps<T>::unweigh(equations.weights(), v, plain);
  preconditioner->apply(plain, z);
}

// Ranks wait at every sum anyway.
template <class T>
bool Cycle<T>::is_recordable() {
  return !shape().blocks.is_split() && matrix_.weft_state().is_recordable() &&
         preconditioner->is_recordable();
}

template <class T>
auto Cycle<T>::look() const -> std::vector<Progress<R>> {
  std::vector<Progress<R>> all = to_host(progress.list());
  if (!has_mixed_devices_) return all;
  std::vector<double> most;
  for (const Progress<R>& own : all) {
    most.insert(most.end(), {1.0 * own.stop, 1.0 * own.iterations, own.residual});
  }
  all_reduce(ranks(), most, Combine::maximum);
  for (std::size_t j = 0; j < all.size(); ++j) {
    all[j].stop = static_cast<std::int32_t>(most[3 * j]);
    all[j].iterations = static_cast<std::int32_t>(most[3 * j + 1]);
    all[j].residual = static_cast<R>(most[3 * j + 2]);
  }
  return all;
}

#define INSTANTIATE(T) template class Cycle<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
