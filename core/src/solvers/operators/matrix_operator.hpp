#pragma once

#include <variant>

#include "partitioned/split_matrix.hpp"
#include "solvers/operators/operator.hpp"
#include "sparse/pattern_tools.hpp"

namespace weft::detail {

template <class T>
class SparseOperator final : public Operator<T> {
 public:
  template <class Index>
  explicit SparseOperator(Csr<T, Index> given)
      : Operator<T>({given.device(), given.rows(), given.cols()}), matrix(std::move(given)) {
    expect_many_products(std::get<Csr<T, Index>>(matrix));
  }
  SparseOperator(const Partition& owners, SplitMatrix<T> given);

  void apply(DenseView<const T> x, DenseView<T> y) override;
  [[nodiscard]] bool has_adjoint() override { return true; }
  void apply_adjoint(DenseView<const T> x, DenseView<T> y) override;
  void refresh() override { adjoint_ = {}; }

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
  /// Aᴴ as a matrix of its own.
  [[nodiscard]] LinearOperator<T> adjoint_copy();

  std::variant<Csr<T, std::int32_t>, Csr<T, std::int64_t>> matrix;
  std::unique_ptr<Coupling<T>> coupling;

 private:
  Csr<T> narrowed_;
  LinearOperator<T> adjoint_;  ///< Of a partitioned matrix, once it has been needed.
};

template <class T>
class DenseOperator final : public Operator<T> {
 public:
  explicit DenseOperator(Dense<T> given);

  void apply(DenseView<const T> x, DenseView<T> y) override { multiply(Operation::plain, x, y); }
  [[nodiscard]] bool has_adjoint() override { return true; }
  void apply_adjoint(DenseView<const T> x, DenseView<T> y) override {
    multiply(Operation::conjugate_transpose, x, y);
  }

  Dense<T> matrix;

 private:
  void multiply(Operation operation, DenseView<const T> x, DenseView<T> y);

  Array<T> workspace_;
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

/// Reads the values after the work of every stream, and before the caller's next on any.
template <class T, class Read>
void read_values(View<const T> values, Read read) {
  wait_for_other_streams(values.weft_address());
  read();
  default_stream(values.device()).synchronize();
}

template <class T>
std::shared_ptr<Operator<T>> partitioned_copy(const Partition& partition, SplitView<T> matrix) {
  std::shared_ptr<Operator<T>> made;
  guarded(partition.communicator(), [&] {
    made = std::make_shared<SparseOperator<T>>(
        partition,
        SplitMatrix<T>(matrix.own.clone(), matrix.coupling ? matrix.coupling->clone() : nullptr));
  });
  return made;
}

/// Aᴴ, with entries of its own where A has entries, so that it can be factored or coarsened.
template <class T>
LinearOperator<T> adjoint_matrix(const LinearOperator<T>& matrix) {
  if (SparseOperator<T>* sparse = as_sparse(matrix)) return sparse->adjoint_copy();
  if (const DenseOperator<T>* dense = as_dense(matrix)) return conjugate_transpose(dense->matrix);
  return matrix.adjoint();
}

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
