#pragma once

#include <mutex>
#include <optional>
#include <variant>

#include "partitioned/split_matrix.hpp"
#include "runtime/fork.hpp"
#include "sparse/pattern_tools.hpp"
#include "weft/solvers/linear_operator.hpp"

namespace weft::detail {

[[noreturn]] inline void refuse_solver(const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, cause);
}

using Prelude = std::function<void()>;

/// While one lives, this thread's results go to a solver that judges them by its own residual.
class Approximating {
 public:
  Approximating() { ++depth(); }
  Approximating(const Approximating&) = delete;
  Approximating& operator=(const Approximating&) = delete;
  ~Approximating() { --depth(); }

  static bool is_on() { return depth() > 0; }

 private:
  static int& depth() {
    thread_local int count = 0;
    return count;
  }
};

template <class T>
class OperatorState {
 public:
  OperatorState(Device where, std::int64_t row_count, std::int64_t column_count)
      : device(where), rows(row_count), cols(column_count), blocks(row_count) {}
  OperatorState(const OperatorState&) = delete;
  OperatorState& operator=(const OperatorState&) = delete;
  virtual ~OperatorState() = default;

  /// The operands have been checked.
  virtual void apply(View<const T> x, View<T> y) = 0;
  [[nodiscard]] Prelude product(View<const T> x, View<T> y) {
    return [=, this] { apply(x, y); };
  }

  /// Whether it may be queued on vectors that have turned to garbage.
  [[nodiscard]] virtual bool takes_any_values() const { return false; }

  void set_partition(const std::optional<Partition>& given);

  /// Threads that share an operator would otherwise share its work vectors. It is held only while
  /// work is queued, since the device's default stream keeps that in order.
  [[nodiscard]] std::unique_lock<RecursiveWorkMutex> take_turn() {
    return std::unique_lock(mutex_);
  }

  Device device;
  std::int64_t rows;
  std::int64_t cols;
  Blocks blocks;  ///< The rows of all ranks.
  std::optional<Partition> partition;

 private:
  RecursiveWorkMutex mutex_;
};

template <class T>
class SparseOperator final : public OperatorState<T> {
 public:
  template <class Index>
  explicit SparseOperator(Csr<T, Index> given)
      : OperatorState<T>(given.device(), given.rows(), given.cols()), matrix(std::move(given)) {
    expect_many_products(std::get<Csr<T, Index>>(matrix));
  }
  SparseOperator(const Partition& owners, SplitMatrix<T> given)
      : SparseOperator(std::move(given.own)) {
    coupling = std::move(given.coupling);
    this->set_partition(owners);
  }

  void apply(View<const T> x, View<T> y) override;
  [[nodiscard]] bool takes_any_values() const override { return true; }

  /// Of a partitioned matrix, this sees the rank's own block.
  template <class Use>
  auto visit(Use use) const {
    return std::visit(use, matrix);
  }

  /// The same values under 32-bit indices, for the preconditioners that are built for those alone.
  [[nodiscard]] const Csr<T>& narrow();
  [[nodiscard]] SplitView<T> split_view() { return {narrow(), coupling.get()}; }

  /// An operator on this device alone, which shares the values.
  [[nodiscard]] LinearOperator<T> own_block() const;

  std::variant<Csr<T, std::int32_t>, Csr<T, std::int64_t>> matrix;
  std::unique_ptr<Coupling<T>> coupling;

 private:
  Csr<T> narrowed_;
};

template <class T>
class DenseOperator final : public OperatorState<T> {
 public:
  explicit DenseOperator(Dense<T> given);

  void apply(View<const T> x, View<T> y) override;
  [[nodiscard]] bool takes_any_values() const override { return true; }

  Dense<T> matrix;

 private:
  Array<T> parts_;
};

/// Each is null for another kind of operator.
template <class T>
SparseOperator<T>* as_sparse(const LinearOperator<T>& matrix) {
  return dynamic_cast<SparseOperator<T>*>(&matrix.weft_state());
}
template <class T>
DenseOperator<T>* as_dense(const LinearOperator<T>& matrix) {
  return dynamic_cast<DenseOperator<T>*>(&matrix.weft_state());
}

template <class T>
bool has_entries(const LinearOperator<T>& matrix) {
  return as_sparse(matrix) != nullptr || as_dense(matrix) != nullptr;
}

template <class T>
const Communicator& ranks_of(const LinearOperator<T>& matrix) {
  return matrix.weft_state().blocks.communicator();
}

/// Whether both give this rank the same rows, in the same order.
bool same_owners(const std::optional<Partition>& a, const std::optional<Partition>& b);

/// An operator whose values no one else can change or see changed: the same one, or a copy.
template <class T>
LinearOperator<T> unshared(LinearOperator<T> matrix);

/// A matrix whose values are to be taken: one on a device, or the parts of a partitioned one.
template <class T>
struct GivenValues {
  template <class Index>
  GivenValues(const Csr<T, Index>& matrix) : own(&matrix) {}
  GivenValues(const PartitionedMatrix<T>& matrix)
      : own(&matrix.own_block()),
        coupling(matrix.weft_parts().coupling.get()),
        partition(matrix.partition()) {}
  GivenValues(const SparseOperator<T>& matrix)
      : own(matrix.visit([](const auto& a) { return Own(&a); })),
        coupling(matrix.coupling.get()),
        partition(matrix.partition) {}

  using Own = std::variant<const Csr<T, std::int32_t>*, const Csr<T, std::int64_t>*>;
  Own own;
  const Coupling<T>* coupling = nullptr;
  std::optional<Partition> partition;
};

/// Gives a sparse operator new values, or throws, on all its ranks, where they have another
/// pattern.
template <class T>
void take_values(const LinearOperator<T>& kept, const std::type_identity_t<GivenValues<T>>& given);

}  // namespace weft::detail
