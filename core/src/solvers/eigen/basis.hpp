#pragma once

#include "dense/small_matrix.hpp"
#include "solvers/operators/work_columns.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {

/// Blocks of columns in the inner product of M, on all ranks together.
template <class T>
class BlockSpace {
 public:
  using Small = SmallMatrix<Widened<T>>;
  using Block = DenseView<T>;
  using ConstBlock = DenseView<const T>;

  /// `mass` may be no operator.
  BlockSpace(OperatorShape where, LinearOperator<T> mass);

  [[nodiscard]] Dense<T> new_block(std::int64_t columns) const;
  void randomize(Block x);

  /// M X, which lasts until the next call of any function here.
  ConstBlock weighted(ConstBlock x);
  /// Aᴴ B.
  Small inner(ConstBlock a, ConstBlock b);
  /// Y = alpha V C + beta Y.
  void combine(T alpha, ConstBlock v, const Small& c, T beta, Block y);
  /// Replaces the first columns by V C.
  void rotate(Block v, const Small& c);

  /// Makes W orthonormal, and orthogonal to both of two orthonormal bases. Random directions stand
  /// in for those that W lacks. Gives the parts that W had along the second basis.
  Small orthonormalize(ConstBlock locked, ConstBlock basis, Block w);
  /// The same without random directions. The first columns span W, and it returns their count.
  std::int64_t span_of(Block w);

  const OperatorShape shape;

 private:
  std::int64_t clean(ConstBlock locked, ConstBlock basis, Block w, Small* parts);

  LinearOperator<T> mass_;
  WorkColumns<T> weighted_;
  WorkColumns<T> rotated_;
  Array<T> workspace_;
  std::int64_t drawn_ = 0;
};

/// The error for an operator that gave NaN or infinity.
[[noreturn]] void refuse_not_finite();

}  // namespace weft::detail
