// The product from CSR. kernels.cpp and block_kernels.cpp include this for each instruction set.

namespace weft::cpu::HWY_NAMESPACE {

template <class T, class Index>
HWY_NOINLINE T sum_of_long_row(const T* values, const T* x, const Index* columns,
                               std::int64_t length) {
  Sums<T> sums;
  std::int64_t k = 0;
  for (; k + slice_height <= length; k += slice_height) {
    sums.add(values + k, Sums<T>::gathered(x, columns + k));
    prefetch_after(values + k, 512);
  }
  auto parts = sums.scalars();
  for (T* part = parts.data(); k < length; ++k, ++part) {
    *part = multiply_add(values[k], x[columns[k]], *part);
  }
  return std::accumulate(parts.begin(), parts.end(), T{0});
}

template <class T, class Index>
HWY_INLINE void multiply_row(const CsrView<T, Index>& matrix, const Product<T>& product,
                             std::int64_t row) {
  std::int64_t entry = matrix.row_offsets[row];
  const std::int64_t end = matrix.row_offsets[row + 1];
  T sum = 0;
  if (HWY_UNLIKELY(end - entry > widest_slice)) {
    sum = sum_of_long_row(matrix.values + entry, product.x, matrix.columns + entry, end - entry);
  } else {
    for (; entry < end; ++entry) {
      sum = multiply_add(matrix.values[entry], product.x[matrix.columns[entry]], sum);
    }
  }
  update(product, sum, row);
}

// Four real sums, none of which waits for another.
template <class Real, class Index>
HWY_INLINE void multiply_row(const CsrView<std::complex<Real>, Index>& matrix,
                             const Product<std::complex<Real>>& product, std::int64_t row) {
  std::array<Real, 2> by_real{};
  std::array<Real, 2> by_imaginary{};
  for (std::int64_t k = matrix.row_offsets[row], end = matrix.row_offsets[row + 1]; k < end; ++k) {
    const auto* value = reinterpret_cast<const Real*>(matrix.values + k);
    const auto* x = reinterpret_cast<const Real*>(product.x + matrix.columns[k]);
    for (int part = 0; part < 2; ++part) {
      by_real[part] = multiply_add(value[part], x[0], by_real[part]);
      by_imaginary[part] = multiply_add(value[part], x[1], by_imaginary[part]);
    }
  }
  update(product, {by_real[0] - by_imaginary[1], by_real[1] + by_imaginary[0]}, row);
}

// The arguments are copies, which no store to y can be thought to change.
template <class T, class Index>
void multiply_rows(const CsrView<T, Index> matrix, const Product<T> product, std::int64_t begin,
                   std::int64_t end) {
  for (std::int64_t row = begin; row < end; ++row) multiply_row(matrix, product, row);
}

template <class T>
HWY_NOINLINE void multiply_listed(const CsrView<T, std::int32_t>& given_matrix,
                                  const Product<T>& given_product, std::int64_t first_row,
                                  const std::uint8_t* rows, int count) {
  const CsrView<T, std::int32_t> matrix = given_matrix;
  const Product<T> product = given_product;
  for (int i = 0; i < count; ++i) multiply_row(matrix, product, first_row + rows[i]);
}

}  // namespace weft::cpu::HWY_NAMESPACE
