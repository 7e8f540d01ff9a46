#pragma once

#include <optional>
#include <vector>

#include "dense/gram_schmidt.hpp"
#include "solvers/operators/operator.hpp"

namespace weft::detail {

/// Collective: a user's vectors as columns on the device. A double may lie outside the range of T,
/// so each is scaled by the power of 2 that brings its largest element near 1.
template <class T>
Dense<T> columns_near_one(const OperatorShape& shape,
                          const std::vector<std::vector<double>>& vectors);

/// The null space that a user has named, as an orthonormal basis on the device.
template <class T>
class NullSpace {
 public:
  /// Throws where the vectors are not independent.
  NullSpace(const OperatorShape& shape, const std::vector<std::vector<double>>& vectors);

  [[nodiscard]] bool empty() const { return basis_.cols() == 0; }

  /// Takes its part in the null space out of each column. On one rank, the host does not wait.
  void remove_from(DenseView<T> x);
  void remove_from(View<T> x) { remove_from(DenseView(x)); }

  /// The length of the part that was last taken out of a single column.
  [[nodiscard]] double last_removed() const;

 private:
  Dense<T> basis_;
  Array<T> parts_;
  std::optional<GramSchmidt<T>> gram_schmidt_;
};

}  // namespace weft::detail
