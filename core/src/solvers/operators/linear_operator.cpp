// The operator that users hold, and the kinds that have no matrix.

#include "parallel/sequence.hpp"
#include "partitioned/partition_state.hpp"
#include "solvers/operators/lower_precision.hpp"
#include "solvers/operators/matrix_operator.hpp"

namespace weft {
namespace detail {
namespace {

template <class T>
class FunctionOperator final : public Operator<T> {
 public:
  using Function = typename LinearOperator<T>::Function;

  FunctionOperator(const OperatorShape& shape, Function function, Function adjoint = nullptr)
      : Operator<T>(shape), function_(std::move(function)), adjoint_(std::move(adjoint)) {
    if (!function_) refuse_solver("LinearOperator: the function is empty");
  }

  void apply(DenseView<const T> x, DenseView<T> y) override { call(function_, x, y); }
  [[nodiscard]] bool has_adjoint() override { return adjoint_ != nullptr; }
  void apply_adjoint(DenseView<const T> x, DenseView<T> y) override { call(adjoint_, x, y); }
  [[nodiscard]] bool is_recordable() override { return false; }

 private:
  void call(const Function& function, DenseView<const T> x, DenseView<T> y) const {
    Sequence::call(this->device, [=, &function] {
      for (std::int64_t j = 0; j < x.cols(); ++j) function(x.column(j), y.column(j));
    });
  }

  Function function_;
  Function adjoint_;
};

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

OperatorShape transposed_shape(const OperatorShape& shape) {
  return shape.partition ? shape : OperatorShape(shape.device, shape.cols, shape.rows);
}

template <class T>
class AdjointOperator final : public Operator<T> {
 public:
  explicit AdjointOperator(LinearOperator<T> original)
      : Operator<T>(transposed_shape(original.weft_state())), original_(std::move(original)) {}

  void apply(DenseView<const T> x, DenseView<T> y) override {
    Sequence::call(this->device, [=, this] { original().apply_adjoint(x, y); });
  }
  [[nodiscard]] bool has_adjoint() override { return true; }
  void apply_adjoint(DenseView<const T> x, DenseView<T> y) override { original().apply(x, y); }
  [[nodiscard]] bool is_recordable() override { return false; }

 private:
  [[nodiscard]] Operator<T>& original() const {
    Operator<T>& state = original_.weft_state();
    if (state.rows != this->cols || state.device != this->device) {
      refuse_solver("the solver was rebuilt with another size or device: take its adjoint again");
    }
    return state;
  }

  LinearOperator<T> original_;
};

}  // namespace

OperatorShape::OperatorShape(Device where, const Partition& owners)
    : device(where),
      rows(owners.owned_size()),
      cols(rows),
      blocks(ownership_of(owners).blocks()),
      partition(owners) {}

bool same_owners(const std::optional<Partition>& a, const std::optional<Partition>& b) {
  return a && b ? ownership_of(*a) == ownership_of(*b) : !a && !b;
}

}  // namespace detail

template <class T>
LinearOperator<T>::LinearOperator(Device device, Dim size, Function function)
    : LinearOperator(device, size, size, std::move(function), nullptr) {}

template <class T>
LinearOperator<T>::LinearOperator(Device device, Dim rows, Dim cols, Function function,
                                  Function adjoint)
    : state_(std::make_shared<detail::FunctionOperator<T>>(
          detail::OperatorShape(device, rows.value, cols.value), std::move(function),
          std::move(adjoint))) {}

template <class T>
LinearOperator<T>::LinearOperator(Device device, const Partition& partition, Function function)
    : state_(std::make_shared<detail::FunctionOperator<T>>(detail::OperatorShape(device, partition),
                                                           std::move(function))) {}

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
LinearOperator<T> LinearOperator<T>::weft_converting(
    const LinearOperator<detail::LowerPrecision<T>>& lower) {
  return detail::converting<T>(lower);
}

template <class T>
detail::Operator<T>& LinearOperator<T>::weft_state() const {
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
void LinearOperator<T>::apply(DenseView<const T> x, DenseView<T> y) const {
  detail::guarded(detail::ranks_of(*this), [&] {
    detail::ProductShape(rows(), cols(), Operation::plain).require_operands(x, y);
    detail::require_own_result<T>({}, x.values(), y.values());
    detail::place_of(device(), {x.values().weft_address(), y.values().weft_address()});
    if (x.cols() > 0) state_->apply(x, y);
  });
}

template <class T>
bool LinearOperator<T>::has_adjoint() const {
  return detail::made_together(detail::ranks_of(*this), [&] { return state_->has_adjoint(); });
}

template <class T>
LinearOperator<T> LinearOperator<T>::adjoint() const {
  if (!has_adjoint()) {
    detail::refuse_solver(
        "adjoint: the operator has none: a function needs a second function for it, and amg and "
        "chebyshev a Hermitian matrix; a preconditioner that is an inner solver has none");
  }
  return LinearOperator(std::make_shared<detail::AdjointOperator<T>>(*this));
}

#define INSTANTIATE(T) template class LinearOperator<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
