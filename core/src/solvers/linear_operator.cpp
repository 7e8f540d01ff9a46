#include "dense/products.hpp"
#include "parallel/sequence.hpp"
#include "partitioned/partition_state.hpp"
#include "solvers/operator_state.hpp"

namespace weft {
namespace detail {
namespace {

template <class T>
class FunctionOperator final : public OperatorState<T> {
 public:
  FunctionOperator(Device where, std::int64_t size, typename LinearOperator<T>::Function function)
      : OperatorState<T>(where, size, size), function_(std::move(function)) {
    if (!function_) refuse_solver("LinearOperator: the function is empty");
  }

  void apply(View<const T> x, View<T> y) override {
    Sequence::call(this->device, [=, this] { function_(x, y); });
  }

 private:
  typename LinearOperator<T>::Function function_;
};

/// Reads the values after the work of every stream, and before the caller's next on any.
template <class T, class Read>
void read_values(View<const T> values, Read read) {
  wait_for_other_streams(values.weft_address());
  read();
  default_stream(values.device()).synchronize();
}

template <class M>
M private_copy(const M& matrix) {
  M copy;
  read_values(matrix.values(), [&] { copy = matrix.clone(matrix.device()); });
  return copy;
}

// Memory that is borrowed, or whose handle is out, stays the user's even when it is moved.
template <class T, class Index>
Csr<T, Index> taken_over(Csr<T, Index>&& matrix) {
  const auto is_own = [](Address array) {
    return array.allocation != nullptr && array.allocation->exposed() == nullptr;
  };
  if (!is_own(matrix.values().weft_address()) || !is_own(matrix.row_offsets().weft_address()) ||
      !is_own(matrix.columns().weft_address())) {
    return private_copy(matrix);
  }
  wait_for_other_streams(matrix.values().weft_address());
  return std::move(matrix);
}

template <class T, class Index>
bool have_same_pattern(const Csr<T, Index>& given, const Csr<T, Index>& kept) {
  return same_pattern(place_of(kept.device(), given), *given.weft_pattern(), *kept.weft_pattern());
}

template <class T>
std::shared_ptr<OperatorState<T>> partitioned_copy(const Partition& partition,
                                                   SplitView<T> matrix) {
  std::shared_ptr<OperatorState<T>> made;
  guarded(partition.communicator(), [&] {
    made = std::make_shared<SparseOperator<T>>(
        partition,
        SplitMatrix<T>(matrix.own.clone(), matrix.coupling ? matrix.coupling->clone() : nullptr));
  });
  return made;
}

Array<std::int32_t> narrowed(View<const std::int64_t> wide) {
  auto narrow = uninitialized<std::int32_t>(wide.device(), wide.size());
  parallel_for(wide.size(), [](auto i, auto from, auto to) { to[i] = from[i]; }, wide, narrow);
  return narrow;
}

}  // namespace

template <class T>
void OperatorState<T>::set_partition(const std::optional<Partition>& given) {
  partition = given;
  blocks = given ? ownership_of(*given).blocks() : Blocks(rows);
}

template <class T>
void SparseOperator<T>::apply(View<const T> x, View<T> y) {
  if (coupling) return split_view().multiply(1, DenseView(x), 0, DenseView(y));
  visit([&](const auto& a) {
    multiply_in_sequence<T>(1, a, Operation::plain, DenseView(x), 0, DenseView(y));
  });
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
                "ilu0, ic0 and amg take fewer than 2^31 entries: use jacobi or chebyshev");
  }
  narrowed_ = {make_pattern(wide.rows(), wide.cols(), narrowed(wide.row_offsets()),
                            narrowed(wide.columns())),
               Array<T>(retain(wide.values().weft_address()), wide.nnz())};
  expect_many_products(narrowed_);
  return narrowed_;
}

template <class T>
DenseOperator<T>::DenseOperator(Dense<T> given)
    : OperatorState<T>(given.device(), given.rows(), given.cols()),
      matrix(std::move(given)),
      parts_(dense_product_workspace<T>(this->device, this->rows, this->cols)) {}

template <class T>
void DenseOperator<T>::apply(View<const T> x, View<T> y) {
  const auto turn = this->take_turn();
  dense_product<T>(this->device, 1, matrix, Operation::plain, DenseView(x), 0, DenseView(y),
                   parts_);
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
}

bool same_owners(const std::optional<Partition>& a, const std::optional<Partition>& b) {
  return a && b ? ownership_of(*a) == ownership_of(*b) : !a && !b;
}

}  // namespace detail

template <class T>
LinearOperator<T>::LinearOperator(Device device, Dim size, Function function)
    : state_(
          std::make_shared<detail::FunctionOperator<T>>(device, size.value, std::move(function))) {}

template <class T>
LinearOperator<T>::LinearOperator(Device device, const Partition& partition, Function function)
    : LinearOperator(device, partition.owned_size(), std::move(function)) {
  state_->set_partition(partition);
}

template <class T>
LinearOperator<T>::LinearOperator(const PartitionedMatrix<T>& matrix)
    : state_(detail::partitioned_copy(matrix.partition(), matrix.weft_parts().view())) {}

template <class T>
LinearOperator<T>::LinearOperator(PartitionedMatrix<T>&& matrix) {
  const PartitionedMatrix<T> taken = std::move(matrix);
  state_ =
      std::make_shared<detail::SparseOperator<T>>(taken.partition(), std::move(taken.weft_parts()));
}

template <class T>
LinearOperator<T>::LinearOperator(const Csr<T, std::int32_t>& matrix)
    : LinearOperator(detail::private_copy(matrix)) {}

template <class T>
LinearOperator<T>::LinearOperator(const Csr<T, std::int64_t>& matrix)
    : LinearOperator(detail::private_copy(matrix)) {}

template <class T>
LinearOperator<T>::LinearOperator(Csr<T, std::int32_t>&& matrix)
    : state_(std::make_shared<detail::SparseOperator<T>>(detail::taken_over(std::move(matrix)))) {}

template <class T>
LinearOperator<T>::LinearOperator(Csr<T, std::int64_t>&& matrix)
    : state_(std::make_shared<detail::SparseOperator<T>>(detail::taken_over(std::move(matrix)))) {}

template <class T>
LinearOperator<T>::LinearOperator(const Dense<T>& matrix)
    : state_(std::make_shared<detail::DenseOperator<T>>(detail::private_copy(matrix))) {}

template <class T>
detail::OperatorState<T>& LinearOperator<T>::weft_state() const {
  if (!state_) detail::refuse_solver("the operator or solver is empty, or was moved from");
  return *state_;
}

template <class T>
std::int64_t LinearOperator<T>::rows() const {
  return weft_state().rows;
}

template <class T>
std::int64_t LinearOperator<T>::cols() const {
  return weft_state().cols;
}

template <class T>
Device LinearOperator<T>::device() const {
  return weft_state().device;
}

template <class T>
void LinearOperator<T>::apply(View<const T> x, View<T> y) const {
  detail::guarded(detail::ranks_of(*this), [&] {
    detail::ProductShape(rows(), cols(), Operation::plain).require_vectors(x.size(), y.size());
    detail::require_own_result({}, x, y);
    detail::place_of(device(), {x.weft_address(), y.weft_address()});
    state_->apply(x, y);
  });
}

#define INSTANTIATE(T)                                                                           \
  template class detail::OperatorState<T>;                                                       \
  template void detail::take_values<T>(const LinearOperator<T>&, const detail::GivenValues<T>&); \
  template class detail::SparseOperator<T>;                                                      \
  template class detail::DenseOperator<T>;                                                       \
  template class LinearOperator<T>;                                                              \
  template LinearOperator<T> detail::unshared(LinearOperator<T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
