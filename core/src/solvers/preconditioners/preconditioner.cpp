#include "solvers/preconditioners/preconditioner.hpp"

#include <fmt/format.h>

#include "solvers/matrix_traits.hpp"
#include "solvers/null_space.hpp"
#include "solvers/operators/lower_precision.hpp"
#include "solvers/operators/shared_operator.hpp"
#include "solvers/operators/work_columns.hpp"
#include "solvers/vector_steps.hpp"
#include "weft/solvers/preconditioner.hpp"

namespace weft {
namespace detail {
namespace {

/// Projects before and after, so that it stays symmetric, and rounding cannot feed the null space.
template <class T>
class ProjectedInverse final : public Operator<T> {
 public:
  ProjectedInverse(OwnedOperator<T> inner, const OperatorShape& shape, const SolverOptions& options)
      : Operator<T>(shape),
        inner_(std::move(inner)),
        null_space_(shape, options.null_space),
        projected_(shape.device, shape.rows) {}

  void apply(DenseView<const T> r, DenseView<T> z) override {
    const DenseView<T> projected = projected_.first(r.cols());
    VectorSteps<T>::copy(r, projected);
    null_space_.remove_from(projected);
    inner_->apply(projected, z);
    null_space_.remove_from(z);
  }
  void refresh() override { inner_->refresh(); }
  [[nodiscard]] double hidden_error() const override { return inner_->hidden_error(); }
  [[nodiscard]] bool is_recordable() override { return inner_->is_recordable(); }
  [[nodiscard]] std::vector<MultigridLevel> levels() const override { return inner_->levels(); }

 private:
  OwnedOperator<T> inner_;
  NullSpace<T> null_space_;
  WorkColumns<T> projected_;
};

/// What a user's Preconditioner is.
template <class T>
class PreconditionerState final : public Operator<T> {
 public:
  PreconditionerState(LinearOperator<T> given, SolverOptions options)
      : Operator<T>(given.weft_state().shape()),
        matrix_(unshared(std::move(given))),
        options_(std::move(options)) {
    if (this->rows != this->cols) {
      refuse_solver("a preconditioner needs a square matrix, but this one is " +
                    shape_text(this->rows, this->cols));
    }
    require_valid(options_, this->blocks);
    traits_ = preconditioner_in(options_);
    if (traits_ == nullptr)
      refuse_solver("a Preconditioner needs a name, as in {.preconditioner = \"amg\"}");
    inverse_ = make_preconditioner(*traits_, matrix_, {options_});
  }

  void apply(DenseView<const T> x, DenseView<T> y) override {
    const auto lock = this->lock();
    if (is_stale_) refresh();
    Sequence::run_once(this->device, [&] { inverse_->apply(x, y); });
  }

  [[nodiscard]] bool has_adjoint() override {
    const auto lock = this->lock();
    const bool commutes = acting_part(*traits_, options_).commutes_with_adjoint;
    return (commutes && matrix_.has_adjoint()) || is_own_adjoint();
  }

  void apply_adjoint(DenseView<const T> x, DenseView<T> y) override {
    const auto lock = this->lock();
    if (is_own_adjoint()) return apply(x, y);
    if (!has_adjoint()) return Operator<T>::apply_adjoint(x, y);
    if (!adjoint_)
      adjoint_ = std::make_unique<PreconditionerState>(adjoint_matrix(matrix_), options_);
    adjoint_->apply(x, y);
  }

  void refresh() override {
    ++this->version;
    adjoint_.reset();
    is_hermitian_.reset();
    is_stale_ = true;
    this->ranks().together([&] { inverse_->refresh(); });
    is_stale_ = false;
  }

  void update(const GivenValues<T>& given) {
    const auto lock = this->lock();
    this->ranks().together([&] {
      take_values(matrix_, given);
      refresh();
    });
  }

  [[nodiscard]] bool is_recordable() override {
    const auto lock = this->lock();
    return !is_stale_ && !this->blocks.is_split() && inverse_->is_recordable();
  }
  [[nodiscard]] std::vector<MultigridLevel> levels() const override { return inverse_->levels(); }

 private:
  bool is_own_adjoint() {
    if (!is_hermitian_) is_hermitian_ = traits_of(matrix_).is_hermitian;
    return *is_hermitian_ && !traits_->info.varies && traits_->keeps_symmetry;
  }

  LinearOperator<T> matrix_;
  SolverOptions options_;
  const PreconditionerTraits* traits_;
  OwnedOperator<T> inverse_;
  bool is_stale_ = false;
  // Found at their first need.
  std::optional<bool> is_hermitian_;
  OwnedOperator<T> adjoint_;
};

template <class T>
PreconditionerState<T>& state_of(const Preconditioner<T>& preconditioner) {
  return dynamic_cast<PreconditionerState<T>&>(preconditioner.weft_state());
}

template <class T>
OwnedOperator<T> in_precision(const PreconditionerTraits& traits, const LinearOperator<T>& matrix,
                              const PreconditionerRequest& request) {
  if (request.options.preconditioner_precision == Precision::full ||
      &traits == &no_preconditioner()) {
    return approximate_inverse(traits, matrix, request);
  }
  if (as_sparse(matrix) == nullptr) {
    refuse_solver(
        "preconditioner_precision needs a sparse matrix: pass an operator of floats as the "
        "preconditioner");
  }
  return inverse_in_lower_precision<T>(matrix, [&](const LinearOperator<LowerPrecision<T>>& lower) {
    return approximate_inverse(traits, lower, request);
  });
}

}  // namespace

template <class T>
OwnedOperator<T> approximate_inverse(const PreconditionerTraits& traits,
                                     const LinearOperator<T>& matrix,
                                     const PreconditionerRequest& request) {
  const SparseOperator<T>* sparse = as_sparse(matrix);
  if (traits.info.needs_sparse_matrix && sparse == nullptr) {
    refuse_solver(
        fmt::format("the preconditioner {} needs a sparse matrix: pass a weft::Preconditioner made "
                    "from one, or use none",
                    traits.info.name));
  }
  if (traits.is_serial && sparse != nullptr && sparse->coupling)
    return on_own_block(traits, *sparse, request);
  return factory_of<T>(traits)(matrix, request);
}

template <class T>
OwnedOperator<T> make_preconditioner(const PreconditionerTraits& traits,
                                     const LinearOperator<T>& matrix,
                                     const PreconditionerRequest& request,
                                     const LinearOperator<T>& own) {
  OwnedOperator<T> inverse =
      own ? std::make_unique<SharedOperator<T>>(own, SharedOperator<T>::as_preconditioner)
          : in_precision(traits, matrix, request);
  if (request.options.null_space.empty()) return inverse;
  return std::make_unique<ProjectedInverse<T>>(std::move(inverse), matrix.weft_state(),
                                               request.options);
}

}  // namespace detail

template <class T>
Preconditioner<T>::Preconditioner(LinearOperator<T> matrix, const SolverOptions& options)
    : LinearOperator<T>(detail::made_together(detail::ranks_of(matrix), [&] {
        return std::make_shared<detail::PreconditionerState<T>>(std::move(matrix), options);
      })) {}

template <class T>
void Preconditioner<T>::update(const Csr<T, std::int32_t>& matrix) {
  detail::state_of(*this).update(matrix);
}

template <class T>
void Preconditioner<T>::update(const Csr<T, std::int64_t>& matrix) {
  detail::state_of(*this).update(matrix);
}

template <class T>
void Preconditioner<T>::update(const PartitionedMatrix<T>& matrix) {
  detail::state_of(*this).update(matrix);
}

template <class T>
std::vector<MultigridLevel> Preconditioner<T>::levels() const {
  const auto lock = this->weft_state().lock();
  return this->weft_state().levels();
}

#define INSTANTIATE(T)                                               \
  template class Preconditioner<T>;                                  \
  template detail::OwnedOperator<T> detail::approximate_inverse(     \
      const detail::PreconditionerTraits&, const LinearOperator<T>&, \
      const detail::PreconditionerRequest&);                         \
  template detail::OwnedOperator<T> detail::make_preconditioner(     \
      const detail::PreconditionerTraits&, const LinearOperator<T>&, \
      const detail::PreconditionerRequest&, const LinearOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
