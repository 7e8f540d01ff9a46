// Complete factors as a preconditioner: of a rank's own block, of earlier values, or in single
// precision.

#include "solvers/direct/matrix_factors.hpp"
#include "solvers/matrix_traits.hpp"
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

  void apply(DenseView<const T> r, DenseView<T> z) override { factors_->apply(r, z); }

  // The new values may be of another kind.
  void refresh() override {
    const Factoring how = traits_of(matrix_).factoring();
    if (factors_ && how == how_) {
      factors_->refresh();
    } else {
      factors_ = factors_of(matrix_, how, HUGE_VAL);
      how_ = how;
    }
    if (factors_->is_singular()) {
      refuse_solver(
          "the matrix is singular: use another preconditioner or local_solver than direct");
    }
  }

  [[nodiscard]] bool is_recordable() override { return false; }

 private:
  LinearOperator<T> matrix_;
  std::unique_ptr<MatrixFactors<T>> factors_;
  Factoring how_ = Factoring::lu;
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
