#pragma once

#include <functional>

#include "dense/products.hpp"

namespace weft::detail {

/// Orthogonalisation against an orthonormal basis, on a device's default stream. Once it has seen
/// operands of a shape it allocates nothing for them, and on one rank the host never waits.
template <class T>
class GramSchmidt {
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

 private:
  SumOverRanks sum_over_ranks_;
  Array<T> workspace_;
  Array<T> second_parts_;
};

}  // namespace weft::detail
