#include "weft/solvers/factorization.hpp"

#include "solvers/direct/matrix_factors.hpp"
#include "solvers/operators/matrix_operator.hpp"
#include "solvers/operators/work_columns.hpp"
#include "solvers/vector_steps.hpp"

namespace weft {
namespace detail {
namespace {

/// What the copies of a Factorization share.
template <class T>
class FactorizationState final : public Operator<T> {
 public:
  FactorizationState(LinearOperator<T> matrix, const FactorizationOptions& options)
      : Operator<T>(matrix.weft_state().shape()),
        matrix_(unshared(std::move(matrix))),
        request_{.use = FactorUse::alone,
                 .may_use_single_precision = options.may_use_single_precision} {
    factor();
  }

  void apply(DenseView<const T> b, DenseView<T> x) override {
    const auto lock = this->lock();
    factors().apply(b, x);
  }
  [[nodiscard]] bool has_adjoint() override { return true; }
  void apply_adjoint(DenseView<const T> b, DenseView<T> x) override {
    const auto lock = this->lock();
    factors().apply_adjoint(b, x);
  }
  [[nodiscard]] bool is_recordable() override { return false; }

  void update(const GivenValues<T>& given) {
    const auto lock = this->lock();
    this->ranks().together([&] {
      take_values(matrix_, given);
      factor();
    });
  }

  // Dense factors have no analysis to keep.
  void update(const Dense<T>& given) {
    const auto lock = this->lock();
    if (as_dense(matrix_) == nullptr || given.rows() != this->rows || given.cols() != this->cols ||
        given.device() != this->device) {
      refuse_solver(
          "update: the matrix has another format, size or device: make a new Factorization");
    }
    matrix_ = given;
    factors_.reset();
    factor();
  }

  /// The caller holds the lock.
  MatrixFactors<T>& factors() {
    if (!is_factored_) refuse_solver("there are no factors, since the last update failed");
    return *factors_;
  }

 private:
  void factor() {
    is_factored_ = false;
    renew_factors(factors_, matrix_, request_);
    if (factors_->state().is_singular) {
      refuse_solver(
          "the matrix is singular to working precision, or holds a value that is not finite: a "
          "Solver also takes singular systems that have a solution");
    }
    is_factored_ = true;
  }

  LinearOperator<T> matrix_;
  FactorRequest request_;
  std::unique_ptr<MatrixFactors<T>> factors_;
  bool is_factored_ = false;
};

template <class T>
FactorizationState<T>& shared_factors(const Factorization<T>& factorization) {
  return dynamic_cast<FactorizationState<T>&>(factorization.weft_state());
}

template <class T>
FactorState present_state(const Factorization<T>& factorization) {
  const auto lock = factorization.weft_state().lock();
  return shared_factors(factorization).factors().state();
}

}  // namespace
}  // namespace detail

template <class T>
Factorization<T>::Factorization(LinearOperator<T> matrix, const FactorizationOptions& options)
    : LinearOperator<T>(detail::made_together(detail::ranks_of(matrix), [&] {
        return std::make_shared<detail::FactorizationState<T>>(std::move(matrix), options);
      })) {}

template <class T>
FactorizationCost Factorization<T>::estimate(const LinearOperator<T>& matrix) {
  return detail::made_together(detail::ranks_of(matrix),
                               [&] { return detail::cost_of_factors(matrix); });
}

template <class T>
void Factorization<T>::update(const Csr<T, std::int32_t>& matrix) {
  detail::shared_factors(*this).update(matrix);
}

template <class T>
void Factorization<T>::update(const Csr<T, std::int64_t>& matrix) {
  detail::shared_factors(*this).update(matrix);
}

template <class T>
void Factorization<T>::update(const PartitionedMatrix<T>& matrix) {
  detail::shared_factors(*this).update(matrix);
}

template <class T>
void Factorization<T>::update(const Dense<T>& matrix) {
  detail::shared_factors(*this).update(matrix);
}

template <class T>
void Factorization<T>::solve(DenseView<const T> b, DenseView<T> x, Operation operation) const {
  detail::guarded(detail::ranks_of(*this), [&] {
    const std::int64_t n = this->rows();
    if (b.rows() != n || x.rows() != n || b.cols() != x.cols()) {
      detail::refuse_solver("solve: a " + detail::shape_text(n, n) + " matrix does not fit b of " +
                            detail::shape_text(b.rows(), b.cols()) + " and x of " +
                            detail::shape_text(x.rows(), x.cols()));
    }
    if (detail::views_overlap(b.values(), x.values()))
      detail::refuse_solver("solve: x overlaps b: give it an array of its own");
  });
  if (operation == Operation::plain) return this->apply(b, x);
  if (operation == Operation::conjugate_transpose || !detail::is_complex<T>)
    return this->adjoint().apply(b, x);
  // Aᵀ x = b is Aᴴ conj(x) = conj(b).
  detail::WorkColumns<T> work(b.device(), b.rows());
  const DenseView<T> conjugate_b = work.first(b.cols());
  detail::VectorSteps<T>::conjugate(b, conjugate_b);
  this->adjoint().apply(conjugate_b, x);
  detail::VectorSteps<T>::conjugate(x, x);
}

template <class T>
Inertia Factorization<T>::inertia() const {
  const auto lock = this->weft_state().lock();
  const std::int64_t negative = detail::made_together(detail::ranks_of(*this), [&] {
    return detail::shared_factors(*this).factors().count_negative_eigenvalues();
  });
  return {this->weft_state().blocks.total() - negative, negative};
}

template <class T>
bool Factorization<T>::is_single_precision() const {
  return detail::present_state(*this).is_single_precision;
}

template <class T>
bool Factorization<T>::is_on_host() const {
  return detail::present_state(*this).is_on_host;
}

#define INSTANTIATE(T) template class Factorization<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
