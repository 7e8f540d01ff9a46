#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include "weft/partitioned/partitioned_matrix.hpp"
#include "weft/sparse/convert.hpp"

namespace weft {
namespace detail {
template <class T>
class Operator;
}

/// Anything that maps a vector linearly to another, on one device and on its default stream: a
/// matrix, a function, a Preconditioner or a Solver. Copies share it, and threads that use it at
/// once take turns, except in a function of your own. T is a type that a matrix holds.
///
/// A partitioned one maps each rank's owned elements, and counts those as its rows. All calls that
/// compute with it are collective.
template <class T>
class WEFT_API LinearOperator {
 public:
  using value_type = T;
  /// Writes all of y, and does not read it first.
  using Function = std::function<void(View<const T> x, View<T> y)>;

  /// No operator.
  LinearOperator() = default;

  /// A square operator without a matrix.
  LinearOperator(Device device, Dim size, Function function);
  LinearOperator(Dim size, Function function)
      : LinearOperator(default_device(), size, std::move(function)) {}
  /// One of any shape. `adjoint` computes y = Aᴴ x, and may be empty.
  LinearOperator(Device device, Dim rows, Dim cols, Function function, Function adjoint);
  LinearOperator(Dim rows, Dim cols, Function function, Function adjoint)
      : LinearOperator(default_device(), rows, cols, std::move(function), std::move(adjoint)) {}
  /// A partitioned one, whose function is called on all ranks together.
  LinearOperator(Device device, const Partition& partition, Function function);
  LinearOperator(const Partition& partition, Function function)
      : LinearOperator(default_device(), partition, std::move(function)) {}

  /// Keeps a copy of a matrix's values, or takes over a matrix that is moved here.
  LinearOperator(const Csr<T, std::int32_t>& matrix);
  LinearOperator(const Csr<T, std::int64_t>& matrix);
  LinearOperator(Csr<T, std::int32_t>&& matrix);
  LinearOperator(Csr<T, std::int64_t>&& matrix);
  LinearOperator(const Dense<T>& matrix);
  LinearOperator(const PartitionedMatrix<T>& matrix);
  LinearOperator(PartitionedMatrix<T>&& matrix);
  template <class Index>
  LinearOperator(const Coo<T, Index>& matrix) : LinearOperator(matrix.weft_stored()) {}
  template <class Index>
  LinearOperator(const Csc<T, Index>& matrix) : LinearOperator(weft::to_csr(matrix)) {}

  /// An operator in single precision as one in double: its operands are converted on the way.
  template <std::same_as<detail::LowerPrecision<T>> Lower>
    requires(!std::is_same_v<Lower, T>)
  LinearOperator(const LinearOperator<Lower>& lower) : LinearOperator(weft_converting(lower)) {}

  explicit operator bool() const { return state_ != nullptr; }

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t cols() const;
  [[nodiscard]] Device device() const;

  /// y = A x. They may not overlap.
  void apply(View<const T> x, View<T> y) const { apply(DenseView(x), DenseView(y)); }
  /// The same for several columns. A matrix is read once for all of them.
  void apply(DenseView<const T> x, DenseView<T> y) const;

  [[nodiscard]] bool has_adjoint() const;
  /// Aᴴ, which shares this operator and follows its updates. It throws where there is none.
  [[nodiscard]] LinearOperator adjoint() const;

  /// For the library's own use. It throws where there is no operator.
  [[nodiscard]] detail::Operator<T>& weft_state() const;
  [[nodiscard]] bool weft_is_shared() const { return state_.use_count() > 1; }
  explicit LinearOperator(std::shared_ptr<detail::Operator<T>> state) : state_(std::move(state)) {}

 private:
  static LinearOperator weft_converting(const LinearOperator<detail::LowerPrecision<T>>& lower);

  std::shared_ptr<detail::Operator<T>> state_;
};

template <detail::Matrix M>
LinearOperator(M) -> LinearOperator<typename M::value_type>;

}  // namespace weft
