#include "solvers/null_space.hpp"

#include <numeric>

#include "dense/products.hpp"
#include "partitioned/global_sums.hpp"

namespace weft::detail {
namespace {

// Gram-Schmidt, twice over.
void orthonormalise(const Communicator& ranks, std::vector<std::vector<double>>& vectors) {
  const auto host_dot = [&](const std::vector<double>& x, const std::vector<double>& y) {
    return ranks.sum(std::inner_product(x.begin(), x.end(), y.begin(), 0.0));
  };
  for (std::size_t j = 0; j < vectors.size(); ++j) {
    std::vector<double>& v = vectors[j];
    const double given = std::sqrt(host_dot(v, v));
    for (std::size_t step = 0; step < 2 * j; ++step) {
      const std::vector<double>& u = vectors[step % j];
      const double part = host_dot(u, v);
      for (std::size_t i = 0; i < v.size(); ++i) v[i] -= part * u[i];
    }
    const double length = std::sqrt(host_dot(v, v));
    if (!(length > 1e-10 * given)) {
      refuse_solver("null_space: vector " + std::to_string(j) +
                    " is zero, or a combination of those before it");
    }
    for (double& element : v) element /= length;
  }
}

}  // namespace

template <class T>
NullSpace<T>::NullSpace(const LinearOperator<T>& matrix, std::vector<std::vector<double>> vectors)
    : ranks_(ranks_of(matrix)) {
  if (vectors.empty() || matrix.weft_state().blocks.total() == 0) return;
  const Device device = matrix.device();
  const std::int64_t size = matrix.rows();
  orthonormalise(ranks_, vectors);
  std::vector<T> columns;
  for (const auto& vector : vectors) {
    for (const double element : vector) columns.push_back(static_cast<RealOf<T>>(element));
  }
  basis_ = {size, vectors.size(), to_device(device, columns)};
  coefficients_ = zeros<T>(device, vectors.size());
  parts_ = dense_product_workspace<T>(device, size, basis_.cols());
}

template <class T>
void NullSpace<T>::remove_from(View<T> x) {
  if (empty()) return;
  const Device device = basis_.device();
  dense_product<T>(device, 1, basis_, Operation::transpose, DenseView(x), 0,
                   DenseView(coefficients_.view()), parts_);
  sum_over_ranks(ranks_, coefficients_.view());
  dense_product<T>(device, -1, basis_, Operation::plain, DenseView(coefficients_.view()), 1,
                   DenseView(x), parts_);
}

template <class T>
double NullSpace<T>::last_removed() const {
  double length = 0;
  for (const T part : to_host(coefficients_)) length = std::hypot(length, std::abs(part));
  return length;
}

#define INSTANTIATE(T) template class NullSpace<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
