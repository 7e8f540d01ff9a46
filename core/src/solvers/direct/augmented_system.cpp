#include "solvers/direct/augmented_system.hpp"

#include "partitioned/entries.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

/// Scales each row, or each column, so that its largest entry is near 1. Gives the factors.
template <class T>
std::vector<T> equilibrate(std::vector<Entry<T>>& entries, std::int64_t Entry<T>::* line,
                           std::int64_t n) {
  std::vector<RealOf<T>> largest(n);
  for (const Entry<T>& entry : entries) {
    largest[entry.*line] = std::max(largest[entry.*line], std::abs(entry.value));
  }
  std::vector<T> scales(n);
  std::ranges::transform(largest, scales.begin(), scale_to_one<RealOf<T>>);
  for (Entry<T>& entry : entries) entry.value *= scales[entry.*line];
  return scales;
}

}  // namespace

template <class T>
AugmentedSystem<T>::AugmentedSystem(const LinearOperator<T>& original) {
  using R = RealOf<T>;
  const Device device = original.device();
  const std::int64_t n = original.rows();
  const auto* dense = as_dense(original);
  auto entries = dense != nullptr ? entries_of(to_csr(dense->matrix))
                                  : entries_of(as_sparse(original)->narrow());
  row_scales_ = to_device(device, equilibrate(entries, &Entry<T>::row, n));
  column_scales_ = to_device(device, equilibrate(entries, &Entry<T>::column, n));

  // Singular values above δ are solved for at once. Rounding moves x along the null space by ε / δ.
  const R delta = std::pow(std::numeric_limits<R>::epsilon(), R(2) / 3);
  std::vector<Entry<T>> augmented;
  for (const auto& [row, column, value] : entries) {
    augmented.push_back({row, n + column, value});
    augmented.push_back({n + column, row, weft::conj(value)});
  }
  for (std::int64_t i = 0; i < 2 * n; ++i) augmented.push_back({i, i, i < n ? delta : -delta});
  matrix_ = matrix_of(device, 2 * n, 2 * n, std::move(augmented));
  b_ = zeros<T>(device, 2 * n);
  x_ = zeros<T>(device, 2 * n);
}

template <class T>
void AugmentedSystem<T>::solve(View<const T> b, View<T> x,
                               const std::function<void(View<const T>, View<T>)>& solve_augmented) {
  const std::int64_t n = b.size();
  VectorSteps<T>::scale(row_scales_, DenseView(b), DenseView(b_.slice(0, n)));
  solve_augmented(b_, x_);
  VectorSteps<T>::scale(column_scales_, DenseView(x_.slice(n, 2 * n)), DenseView(x));
}

#define INSTANTIATE(T) template class AugmentedSystem<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
