#include "solvers/operators/matrix_operator.hpp"

#include "dense/products.hpp"
#include "partitioned/row_block.hpp"

namespace weft {
namespace detail {
namespace {

template <class T, class Index>
bool have_same_pattern(const Csr<T, Index>& given, const Csr<T, Index>& kept) {
  return same_pattern(place_of(kept.device(), given), *given.weft_pattern(), *kept.weft_pattern());
}

Array<std::int32_t> narrowed(View<const std::int64_t> wide) {
  auto narrow = uninitialized<std::int32_t>(wide.device(), wide.size());
  parallel_for(wide.size(), [](auto i, auto from, auto to) { to[i] = from[i]; }, wide, narrow);
  return narrow;
}

}  // namespace

template <class T>
SparseOperator<T>::SparseOperator(const Partition& owners, SplitMatrix<T> given)
    : Operator<T>({given.own.device(), owners}),
      matrix(std::move(given.own)),
      coupling(std::move(given.coupling)) {
  expect_many_products(narrow());
}

template <class T>
void SparseOperator<T>::apply(DenseView<const T> x, DenseView<T> y) {
  if (coupling) return split_view().multiply(1, x, 0, y);
  visit([&](const auto& a) { multiply_in_sequence<T>(1, a, Operation::plain, x, 0, y); });
}

template <class T>
void SparseOperator<T>::apply_adjoint(DenseView<const T> x, DenseView<T> y) {
  if (!coupling) {
    return visit([&](const auto& a) {
      multiply_in_sequence<T>(1, a, Operation::conjugate_transpose, x, 0, y);
    });
  }
  if (!adjoint_) adjoint_ = adjoint_copy();
  adjoint_.weft_state().apply(x, y);
}

template <class T>
LinearOperator<T> SparseOperator<T>::adjoint_copy() {
  if (!this->partition) {
    return visit([](const auto& a) { return LinearOperator<T>(conjugate_transpose(a)); });
  }

  return LinearOperator<T>(
      std::make_shared<SparseOperator>(*this->partition, split(adjoint_of(joined(split_view())))));
}

template <class T>
LinearOperator<T> SparseOperator<T>::own_block() const {
  return visit([](const auto& a) {
    return LinearOperator<T>(std::make_shared<SparseOperator>(sharing_values(a)));
  });
}

template <class T>
const Csr<T>& SparseOperator<T>::narrow() {
  if (const auto* own = std::get_if<0>(&matrix)) return *own;
  const auto& wide = std::get<1>(matrix);
  if (narrowed_.weft_plan() != nullptr) return narrowed_;
  if (std::max(wide.rows(), wide.nnz()) >= INT32_MAX) {
    throw Error(ErrorCode::overflow,
                "this preconditioner or method takes fewer than 2^31 entries, as ilu0, ic0, amg "
                "and schur do: use jacobi or chebyshev");
  }
  narrowed_ = {make_pattern(wide.rows(), wide.cols(), narrowed(wide.row_offsets()),
                            narrowed(wide.columns())),
               Array<T>(retain(wide.values().weft_address()), wide.nnz())};
  expect_many_products(narrowed_);
  return narrowed_;
}

template <class T>
DenseOperator<T>::DenseOperator(Dense<T> given)
    : Operator<T>({given.device(), given.rows(), given.cols()}),
      matrix(std::move(given)),
      workspace_(dense_product_workspace<T>(this->device, this->rows, this->cols)) {}

template <class T>
void DenseOperator<T>::multiply(Operation operation, DenseView<const T> x, DenseView<T> y) {
  const auto lock = this->lock();
  dense_product<T>(this->device, 1, matrix, operation, x, 0, y, workspace_);
}

template <class T>
LinearOperator<T> unshared(LinearOperator<T> matrix) {
  SparseOperator<T>* sparse = as_sparse(matrix);
  if (sparse == nullptr || !matrix.weft_is_shared()) return matrix;
  if (const auto& partition = sparse->partition) {
    return LinearOperator<T>(partitioned_copy(*partition, sparse->split_view()));
  }
  return sparse->visit([](const auto& a) { return LinearOperator<T>(a); });
}

template <class T>
void take_values(const LinearOperator<T>& kept, const std::type_identity_t<GivenValues<T>>& given) {
  SparseOperator<T>* sparse = as_sparse(kept);
  const auto take = [&]<class Index>(const Csr<T, Index>* from) {
    auto* own = sparse != nullptr ? std::get_if<Csr<T, Index>>(&sparse->matrix) : nullptr;
    ranks_of(kept).together([&] {
      if (own == nullptr || !have_same_pattern(*from, *own) ||
          !same_owners(given.partition, sparse->partition) ||
          (given.coupling != nullptr &&
           (given.coupling->columns->numbers != sparse->coupling->columns->numbers ||
            !have_same_pattern(given.coupling->matrix, sparse->coupling->matrix)))) {
        refuse_solver(
            "update: the matrix has another pattern, partition or index type: give a Solver "
            "Reuse::rebuild, or make a new one");
      }
    });
    read_values(from->values(), [&] {
      copy(from->values(), own->values());
      if (given.coupling) copy(given.coupling->matrix.values(), sparse->coupling->matrix.values());
    });
  };
  std::visit(take, given.own);
  sparse->refresh();
}

}  // namespace detail

#define INSTANTIATE(T)                                                                           \
  template void detail::take_values<T>(const LinearOperator<T>&, const detail::GivenValues<T>&); \
  template class detail::SparseOperator<T>;                                                      \
  template class detail::DenseOperator<T>;                                                       \
  template LinearOperator<T> detail::unshared(LinearOperator<T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
