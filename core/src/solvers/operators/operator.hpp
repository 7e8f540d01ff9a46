#pragma once

#include <optional>

#include "dense/operands.hpp"
#include "partitioned/blocks.hpp"
#include "runtime/fork.hpp"
#include "weft/solvers/linear_operator.hpp"
#include "weft/solvers/options.hpp"

namespace weft::detail {

[[noreturn]] inline void refuse_solver(const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, cause);
}

/// These say that a method or a preconditioner does not suit the matrix, and not that the device
/// has failed.
inline bool is_unsuitable(const Error& error) {
  using enum ErrorCode;
  const ErrorCode code = error.code();
  return code == invalid_argument || code == unsupported || code == overflow ||
         code == out_of_memory;
}

/// Where an operator's vectors are, and how long.
struct OperatorShape {
  OperatorShape(Device where, std::int64_t row_count, std::int64_t column_count)
      : device(where), rows(row_count), cols(column_count), blocks(row_count) {}
  /// A square one, with the rows that this rank owns.
  OperatorShape(Device where, const Partition& owners);

  [[nodiscard]] const Communicator& ranks() const { return blocks.communicator(); }

  Device device;
  std::int64_t rows;
  std::int64_t cols;
  Blocks blocks;  ///< The rows of all ranks.
  std::optional<Partition> partition;
};

/// Whether both give this rank the same rows, in the same order.
bool same_owners(const std::optional<Partition>& a, const std::optional<Partition>& b);

/// What a matrix, a preconditioner, a factorisation, a Krylov method and a whole solver have in
/// common. All work goes on the device's default stream, and all calls are collective.
///
/// One that is made from a matrix refers to it, and its owner keeps that alive. Making or
/// refreshing it throws Error(invalid_argument) where the values do not allow it.
template <class T>
class Operator : public OperatorShape {
 public:
  explicit Operator(const OperatorShape& shape) : OperatorShape(shape) {}
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  [[nodiscard]] const OperatorShape& shape() const { return *this; }

  /// Y = A X, for operands that have been checked. Y is not read.
  virtual void apply(DenseView<const T> x, DenseView<T> y) = 0;

  [[nodiscard]] virtual bool has_adjoint() { return false; }
  /// Y = Aᴴ X, where it has one.
  virtual void apply_adjoint(DenseView<const T> /*x*/, DenseView<T> /*y*/) {
    refuse_solver("the operator has no adjoint");
  }

  /// The matrix that it was made from has new values.
  virtual void refresh() {}

  /// Whether `apply` queues the same work whatever its operands hold, even garbage. It may then be
  /// recorded, and queued ahead of the host. Any other makes a Sequence::call of its work.
  [[nodiscard]] virtual bool is_recordable() { return true; }

  /// Of a preconditioner that knows of an error which a residual hardly shows: how many times lower
  /// than the tolerance a method should aim.
  [[nodiscard]] virtual double hidden_error() const { return 1; }

  /// Its elements, where it only scales, so that a method can do that in a step of its own.
  [[nodiscard]] virtual View<const T> diagonal() const { return {}; }
  [[nodiscard]] virtual std::vector<MultigridLevel> levels() const { return {}; }

  /// For one that users share, and whose work vectors their threads would otherwise share too. It
  /// is held only while work is queued, since the stream keeps that in order.
  [[nodiscard]] std::unique_lock<RecursiveWorkMutex> lock() { return std::unique_lock(mutex_); }

  /// Rises whenever a user's call makes earlier recordings of `apply` void.
  std::uint64_t version = 0;

 private:
  RecursiveWorkMutex mutex_;
};

template <class T>
using OwnedOperator = std::unique_ptr<Operator<T>>;

template <class T>
const Communicator& ranks_of(const LinearOperator<T>& matrix) {
  return matrix.weft_state().ranks();
}

}  // namespace weft::detail
