// The product of column panels with packed columns. block_kernels.cpp includes this for each
// instruction set.

namespace weft::cpu::HWY_NAMESPACE {

template <int width, class T>
HWY_NOINLINE void sum_packed_stripe(const PanelView<T>& matrix, const PackedRows<width, T> x,
                                    const Stripe& stripe, T* sums) {
  const PanelEntry* const entries = matrix.panels.entries();
  const T* const values = matrix.values;
  std::int64_t k = matrix.csr.row_offsets[stripe.first_row];
  std::int64_t first_column = std::int64_t{stripe.first_panel()} << panel_bits;
  for (const std::int64_t end : matrix.panels.panel_ends(stripe)) {
    for (; k < end; ++k) {
      const PanelEntry ahead = entries[std::min(k + 2 * entries_ahead, end - 1)];
      __builtin_prefetch(x[first_column + (ahead & UINT16_MAX)]);
      T* const at = sums + std::int64_t{entries[k] >> panel_bits} * width;
      RowSums<width, T> sum(at);
      sum.add(values[k], x[first_column + (entries[k] & UINT16_MAX)]);
      sum.store(at);
    }
    first_column += std::int64_t{1} << panel_bits;
  }
}

template <int width, class T>
void multiply_packed_stripe(const PanelView<T>& matrix, const PackedProduct<T>& product,
                            const Stripe& stripe, T* sums) {
  sum_packed_stripe<width, T>(matrix, {product.packed, product.mask}, stripe, sums);
  const T* next = sums;
  WindowSums<width, T> totals;
  for (std::int64_t first = stripe.first_row; first < stripe.end_row; first += window_rows) {
    const RowRange rows{first, std::min<std::int64_t>(first + window_rows, stripe.end_row)};
    if (stripe.has_a_sum_for_each_row) {
      update_from_packed<width>(product, next, rows);
      next += rows.size() * width;
      continue;
    }
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      RowSums<width, T> total;
      const int parts = sums_of_row(matrix.csr.length(first + i));
      for (int part = 0; part < parts; ++part, next += width) total.add(RowSums<width, T>(next));
      // One sum is taken as it is, since adding it to 0 could change the sign of a zero.
      (parts == 1 ? RowSums<width, T>(next - width) : total).store(totals[i]);
    }
    update_from_packed<width>(product, totals[0], rows);
  }
  std::fill_n(sums, next - sums, T{0});
}

}  // namespace weft::cpu::HWY_NAMESPACE
