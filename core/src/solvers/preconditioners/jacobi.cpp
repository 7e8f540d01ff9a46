#include "solvers/preconditioners/inverse_diagonal.hpp"
#include "solvers/tables.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

template <class T>
class Jacobi final : public Operator<T> {
 public:
  Jacobi(const SparseOperator<T>& matrix, const PreconditionerRequest& request)
      : Operator<T>(matrix.shape()),
        matrix_(matrix),
        takes_magnitudes_(request.must_be_definite),
        skips_empty_rows_(request.skips_empty_rows()),
        inverse_(uninitialized<T>(matrix.device, matrix.rows)) {
    refresh();
  }

  void apply(DenseView<const T> r, DenseView<T> z) override {
    VectorSteps<T>::scale(inverse_, r, z);
  }

  void refresh() override {
    if (!skips_empty_rows_) {
      return invert_whole_diagonal("jacobi", matrix_, takes_magnitudes_, inverse_.view());
    }
    matrix_.visit([&](const auto& a) { invert_diagonal(a, takes_magnitudes_, inverse_.view()); });
  }

  [[nodiscard]] View<const T> diagonal() const override { return inverse_; }

 private:
  const SparseOperator<T>& matrix_;
  bool takes_magnitudes_;
  bool skips_empty_rows_;
  Array<T> inverse_;
};

}  // namespace

template <class T>
OwnedOperator<T> jacobi(const LinearOperator<T>& matrix, const PreconditionerRequest& request) {
  return std::make_unique<Jacobi<T>>(*as_sparse(matrix), request);
}

#define INSTANTIATE(T) template PreconditionerFactory<T> jacobi<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
