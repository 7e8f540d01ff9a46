#include "solvers/null_space.hpp"

#include <fmt/format.h>

#include "partitioned/global_sums.hpp"

namespace weft::detail {

template <class T>
Dense<T> columns_near_one(const OperatorShape& shape,
                          const std::vector<std::vector<double>>& vectors) {
  std::vector<T> columns;
  for (const auto& vector : vectors) {
    double largest = 0;
    for (const double element : vector) largest = std::max(largest, std::abs(element));
    const auto scale = scale_to_one<double>(shape.ranks().maximum(largest));
    for (const double element : vector) columns.push_back(static_cast<RealOf<T>>(scale * element));
  }
  return {shape.rows, std::ssize(vectors), to_device(shape.device, columns)};
}

template <class T>
NullSpace<T>::NullSpace(const OperatorShape& shape,
                        const std::vector<std::vector<double>>& vectors) {
  if (vectors.empty() || shape.blocks.total() == 0) return;
  const std::int64_t count = std::ssize(vectors);
  basis_ = columns_near_one<T>(shape, vectors);
  parts_ = zeros<T>(shape.device, count);
  gram_schmidt_.emplace(shape.device, shape.rows, count, summing_over<T>(shape.ranks()));
  const std::int64_t dependent = gram_schmidt_->orthonormalize(basis_);
  if (dependent == count) return;
  refuse_solver(
      fmt::format("null_space: vector {} is zero, or a combination of those before it", dependent));
}

template <class T>
void NullSpace<T>::remove_from(DenseView<T> x) {
  if (!gram_schmidt_) return;
  const std::int64_t count = basis_.cols() * x.cols();
  if (parts_.size() < count) parts_ = zeros<T>(basis_.device(), count);
  gram_schmidt_->project_out(basis_, x, {basis_.cols(), x.cols(), parts_.slice(0, count)});
}

template <class T>
double NullSpace<T>::last_removed() const {
  double length = 0;
  for (const T part : to_host(parts_.slice(0, basis_.cols())))
    length = std::hypot(length, std::abs(part));
  return length;
}

#define INSTANTIATE(T)                                                            \
  template Dense<T> columns_near_one<T>(const OperatorShape&,                     \
                                        const std::vector<std::vector<double>>&); \
  template class NullSpace<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
