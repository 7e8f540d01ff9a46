#include "solvers/tables.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

template <class T>
class Identity final : public Operator<T> {
 public:
  using Operator<T>::Operator;

  void apply(DenseView<const T> r, DenseView<T> z) override { VectorSteps<T>::copy(r, z); }
};

}  // namespace

template <class T>
OwnedOperator<T> identity(const LinearOperator<T>& matrix,
                          const PreconditionerRequest& /*request*/) {
  return std::make_unique<Identity<T>>(matrix.weft_state().shape());
}

#define INSTANTIATE(T) template PreconditionerFactory<T> identity<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
