// Between sparse and dense.

#include "weft/sparse/convert.hpp"

#include "sparse/pattern_tools.hpp"

namespace weft::detail {
namespace {

constexpr auto expand_entry = [](auto k, auto row, auto pattern, auto values, auto row_stride,
                                 auto column_stride, auto dense) {
  dense[row * row_stride + pattern.columns()[k] * column_stride] = values[k];
};

constexpr auto count_nonzeros = [](auto row, auto dense, auto counts) {
  auto count = var(row, std::int64_t{0});
  for (auto column : range(0, dense.cols())) count += dense(row, column) != 0;
  counts[row] = count;
  return count;
};

constexpr auto compress_row = [](auto row, auto dense, auto offsets, auto columns, auto values) {
  auto k = var(offsets[row]);
  for (auto column : range(0, dense.cols())) {
    when(dense(row, column) != 0, [&] {
      columns[k] = column;
      values[k] = dense(row, column);
      k += 1;
    });
  }
};

constexpr auto transpose_element = [](auto i, auto j, auto from, auto sign, auto to) {
  to(j, i) = with_imaginary_sign(from(i, j), sign);
};

}  // namespace

template <class T, class Index>
Dense<T> expanded(Place place, const Csr<T, Index>& stored, bool by_columns) {
  place = place_of(place, stored);
  const std::int64_t rows = by_columns ? stored.cols() : stored.rows();
  auto dense = Dense<T>::zeros(place, rows, by_columns ? stored.rows() : stored.cols());
  for_each_entry(place, *stored.weft_pattern(), expand_entry, stored.values(),
                 by_columns ? rows : 1, by_columns ? 1 : rows, dense.values());
  return dense;
}

template <class T, class Index>
Csr<T, Index> compressed(Place place, const Dense<T>& matrix) {
  place = place_of(place, {matrix.values().weft_address()});
  const std::int64_t rows = matrix.rows();
  require_indices_fit<Index>(rows, matrix.cols(), 0);
  auto offsets = uninitialized<Index>(place, rows + 1);
  const std::int64_t nnz =
      parallel_reduce(place, rows, plus, std::int64_t{0}, count_nonzeros, matrix, offsets);
  require_indices_fit<Index>(rows, matrix.cols(), nnz);
  counts_to_offsets(place, offsets.view());
  auto columns = uninitialized<Index>(place, nnz);
  auto values = uninitialized<T>(place, nnz);
  parallel_for(place, rows, compress_row, matrix, read_only(offsets), columns, values);
  return {make_pattern(rows, matrix.cols(), std::move(offsets), std::move(columns)),
          std::move(values)};
}

template <class T>
Dense<T> transposed(Place place, const Dense<T>& matrix, bool conjugate) {
  place = place_of(place, {matrix.values().weft_address()});
  Dense<T> result(matrix.cols(), matrix.rows(),
                  uninitialized<T>(place, matrix.rows() * matrix.cols()));
  parallel_for(place, {matrix.rows(), matrix.cols()}, transpose_element, matrix,
               RealOf<T>(conjugate ? -1 : 1), result);
  return result;
}

#define INSTANTIATE(T) template Dense<T> transposed(Place, const Dense<T>&, bool);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T, Index)                                    \
  template Dense<T> expanded(Place, const Csr<T, Index>&, bool); \
  template Csr<T, Index> compressed(Place, const Dense<T>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
