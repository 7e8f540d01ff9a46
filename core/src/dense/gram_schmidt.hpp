#pragma once

#include <functional>

#include "dense/products.hpp"

namespace weft::detail {

/// Whether a vector of length `given` adds a direction to a basis, of which Gram-Schmidt has left
/// the length `left`. Rounding alone leaves a few epsilon of it for each vector of the basis. It
/// also serves in kernels.
template <class Real>
constexpr auto is_independent(auto left, auto given) {
  return left > 1000 * std::numeric_limits<Real>::epsilon() * given;
}

/// Classical Gram-Schmidt against an orthonormal basis, on a device's default stream. Once it has
/// seen operands of a shape it allocates nothing for them, and on one rank only `orthonormalize`
/// makes the host wait.
template <class T>
class WEFT_API GramSchmidt {
 public:
  /// Adds up, in place, the sums of all the ranks that share the rows.
  using SumOverRanks = std::function<void(View<T> sums)>;

  /// For a basis of at most `most_vectors` columns.
  GramSchmidt(Device device, std::int64_t rows, std::int64_t most_vectors, SumOverRanks sum);

  /// One pass: `parts` = Vᴴ W, and W -= V `parts`. `parts` has no gaps between its columns.
  void project_out(DenseView<const T> basis, DenseView<T> w, DenseView<T> parts);

  /// Two passes, with one sum over the ranks for each. `parts` takes w's part along each column of
  /// the basis, and then the length of what is left of it.
  void orthogonalize(DenseView<const T> basis, View<T> w, View<T> parts);

  /// Makes at most `most_vectors` columns orthonormal in place, whatever their scales. It stops at
  /// the first that is zero, not finite or a combination of those before it, which it leaves
  /// undefined, and returns its index. Otherwise it returns `block.cols()`.
  std::int64_t orthonormalize(DenseView<T> block);

 private:
  /// w -= V `parts`, and then `sums` takes Vᴴ w and wᴴ w over this rank's rows.
  void subtract_and_measure(DenseView<const T> basis, View<const T> parts, View<T> w, View<T> sums);
  /// Multiplies by the power of 2 that brings the largest element near 1.
  void scale_near_one(View<T> column);

  SumOverRanks sum_over_ranks_;
  Array<T> workspace_;
  Array<T> second_parts_;
};

}  // namespace weft::detail
