#include "dense/gram_schmidt.hpp"

namespace weft::detail {
namespace {

// The second pass removes so little that Pythagoras gives the length of what it leaves.
constexpr auto join_passes = [](auto /*one*/, auto second, auto parts) {
  const auto count = parts.size() - 1;
  auto square = real(second[count]);
  for (auto k : range(0, count)) {
    square -= norm(second[k]);
    parts[k] += second[k];
  }
  parts[count] = sqrt(abs(square));
};

}  // namespace

template <class T>
GramSchmidt<T>::GramSchmidt(Device device, std::int64_t rows, std::int64_t most_vectors,
                            SumOverRanks sum)
    : sum_over_ranks_(std::move(sum)),
      workspace_(dense_product_workspace<T>(device, rows, most_vectors)),
      second_parts_(zeros<T>(device, most_vectors + 1)) {}

template <class T>
void GramSchmidt<T>::project_out(DenseView<const T> basis, DenseView<T> w, DenseView<T> parts) {
  const Device device = second_parts_.device();
  dense_product<T>(device, 1, basis, Operation::conjugate_transpose, w, 0, parts, workspace_);
  sum_over_ranks_(parts.values());
  dense_product<T>(device, -1, basis, Operation::plain, parts, 1, w, workspace_);
}

template <class T>
void GramSchmidt<T>::orthogonalize(DenseView<const T> basis, View<T> w, View<T> parts) {
  const Device device = second_parts_.device();
  const std::int64_t count = basis.cols();
  const DenseView<T> column(w);
  project_out(basis, column, DenseView(parts.slice(0, count)));

  const View<T> second = second_parts_.slice(0, count + 1);
  const DenseView<T> along(second.slice(0, count));
  const DenseView<T> square(second.slice(count, count + 1));
  dense_product<T>(device, 1, basis, Operation::conjugate_transpose, column, 0, along, workspace_);
  dense_product<T>(device, 1, column, Operation::conjugate_transpose, column, 0, square,
                   workspace_);
  sum_over_ranks_(second);
  dense_product<T>(device, -1, basis, Operation::plain, along, 1, column, workspace_);
  parallel_for(1, join_passes, second, parts);
}

#define INSTANTIATE(T) template class GramSchmidt<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
