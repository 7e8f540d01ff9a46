// Complete factors as a preconditioner: of a rank's own block, of earlier values, or in single
// precision.

#include "solvers/direct/matrix_factors.hpp"

#include "solvers/tables.hpp"

namespace weft::detail {
namespace {

template <class T>
class ExactInverse final : public Operator<T> {
 public:
  explicit ExactInverse(const LinearOperator<T>& matrix)
      : Operator<T>(matrix.weft_state().shape()), matrix_(matrix) {
    refresh();
  }

  void apply(DenseView<const T> r, DenseView<T> z) override {
    if (!factors_) refresh();
    factors_->apply(r, z);
  }

  void refresh() override {
    renew_factors(factors_, matrix_, {.use = FactorUse::preconditioner});
    if (factors_->state().is_singular) {
      refuse_solver(
          "the matrix is singular: use another preconditioner or local_solver than direct");
    }
  }

  [[nodiscard]] bool is_recordable() override { return false; }

 private:
  LinearOperator<T> matrix_;
  std::unique_ptr<MatrixFactors<T>> factors_;
};

}  // namespace

template <class T>
OwnedOperator<T> exact_inverse(const LinearOperator<T>& matrix,
                               const PreconditionerRequest& /*request*/) {
  return std::make_unique<ExactInverse<T>>(matrix);
}

#define INSTANTIATE(T) template PreconditionerFactory<T> exact_inverse<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
