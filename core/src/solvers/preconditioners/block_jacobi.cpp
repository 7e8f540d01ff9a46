// Each rank solves with its own block alone, so applying it sends nothing.

#include "solvers/preconditioners/preconditioner.hpp"

namespace weft::detail {
namespace {

template <class T>
class BlockJacobi final : public Operator<T> {
 public:
  BlockJacobi(const PreconditionerTraits& local_solver, const SparseOperator<T>& matrix,
              const PreconditionerRequest& request)
      : Operator<T>(matrix.shape()), block_(matrix.own_block()) {
    PreconditionerRequest of_block = request;
    of_block.traits.reset();
    naming_the_block([&] { inner_ = approximate_inverse(local_solver, block_, of_block); });
  }

  void apply(DenseView<const T> r, DenseView<T> z) override { inner_->apply(r, z); }
  void refresh() override {
    naming_the_block([&] { inner_->refresh(); });
  }
  [[nodiscard]] bool is_recordable() override { return inner_->is_recordable(); }

 private:
  static void naming_the_block(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument) throw;
      refuse_solver(std::string("in the rank's own block, by local index: ") + error.what());
    }
  }

  LinearOperator<T> block_;
  OwnedOperator<T> inner_;
};

}  // namespace

template <class T>
OwnedOperator<T> on_own_block(const PreconditionerTraits& local_solver,
                              const SparseOperator<T>& matrix,
                              const PreconditionerRequest& request) {
  return std::make_unique<BlockJacobi<T>>(local_solver, matrix, request);
}

template <class T>
OwnedOperator<T> block_jacobi(const LinearOperator<T>& matrix,
                              const PreconditionerRequest& request) {
  return on_own_block(local_solver_named(request.options.local_solver), *as_sparse(matrix),
                      request);
}

#define INSTANTIATE(T)                                                                          \
  template PreconditionerFactory<T> block_jacobi<T>;                                            \
  template OwnedOperator<T> on_own_block(const PreconditionerTraits&, const SparseOperator<T>&, \
                                         const PreconditionerRequest&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
