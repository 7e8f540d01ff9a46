// Strength of connection. The coupling of two unknowns is
//
//   c_ij = a_ij² / |a_ii a_jj|,
//
// and that of two nodes is the sum over their unknowns. With the threshold θ, it is strong where
//
//   c_ij > θ² min(max_k c_ik, max_k c_jk),  for k off the diagonal.

#include "solvers/multigrid/strength.hpp"

#include <utility>

#include "solvers/multigrid/tentative.hpp"
#include "sparse/pattern_tools.hpp"

namespace weft::detail {
namespace {

// `d` is the inverse diagonal. Between scalar unknowns, an entry with the diagonal's sign pushes
// them apart, so the smooth error does not follow it.
constexpr auto coupling_of_entry = [](auto k, auto row, auto pattern, auto values, auto d,
                                      auto is_scalar, auto couplings) {
  const auto over_row = values[k] * d[row];
  const auto over_column = values[k] * d[pattern.columns()[k]];
  couplings[k] = select(is_scalar & (over_row > 0), 0, abs(over_row) * abs(over_column));
};

constexpr auto find_strongest = [](auto row, auto couplings, auto strongest) {
  auto most = var(row, scalar_t<decltype(strongest)>());
  for (auto k : couplings.row(row)) {
    most = weft::max(most, select(couplings.columns()[k] == row, 0, couplings.values()[k]));
  }
  strongest[row] = most;
};

/// `share` is θ².
constexpr auto is_strong_coupling(auto row, auto k, auto couplings, auto share, auto strongest) {
  const auto column = couplings.columns()[k];
  const auto bound = share * weft::min(strongest[row], strongest[column]);
  return (row != column) & (couplings.values()[k] > bound);
}

constexpr auto count_strong = [](auto row, auto couplings, auto share, auto strongest,
                                 auto counts) {
  auto count = var(row, 0);
  for (auto k : couplings.row(row)) {
    count += is_strong_coupling(row, k, couplings, share, strongest);
  }
  counts[row] = count;
};

constexpr auto list_strong = [](auto row, auto couplings, auto share, auto strongest, auto offsets,
                                auto columns) {
  auto next = var(offsets[row]);
  for (auto k : couplings.row(row)) {
    when(is_strong_coupling(row, k, couplings, share, strongest), [&] {
      columns[next] = couplings.columns()[k];
      ++next;
    });
  }
};

/// Sᵀ C S, where S says to which node each unknown belongs.
template <class T>
RowBlock<T> summed_over_nodes(const RowBlock<T>& couplings, std::int64_t block_size) {
  const Ghosts nodes(couplings.rows.scaled(1, block_size), {});
  const auto itself = sequence<std::int32_t>(couplings.local.device(), nodes.local_size());
  const RowBlock<T> s = membership<T>(couplings.rows, block_size, itself, nodes, 1);
  return product(transposed(s), product(couplings, s));
}

template <class T>
SharedPattern<std::int32_t> strong_pattern(const RowBlock<T>& couplings, double threshold) {
  const Csr<T>& c = couplings.local;
  auto strongest = uninitialized<T>(c.device(), c.cols());
  parallel_for(c.rows(), find_strongest, c, strongest);
  couplings.columns->update(region_of(strongest));

  const auto share = static_cast<T>(threshold * threshold);
  auto offsets = uninitialized<std::int32_t>(c.device(), c.rows() + 1);
  parallel_for(c.rows(), count_strong, c, share, read_only(strongest), offsets);
  const std::int64_t nnz = counts_to_offsets(c.device(), offsets.view());
  auto columns = uninitialized<std::int32_t>(c.device(), nnz);
  parallel_for(c.rows(), list_strong, c, share, read_only(strongest), read_only(offsets), columns);
  return make_pattern(c.rows(), c.cols(), std::move(offsets), std::move(columns));
}

}  // namespace

template <class T>
StrongGraph strong_graph(const RowBlock<T>& a, View<const T> inverse_diagonal,
                         std::int64_t block_size, double threshold, RowBlock<T> scratch) {
  RowBlock<T> couplings = std::move(scratch);
  const Array<T> d = a.columns->appended_to(inverse_diagonal);
  for_each_entry(a.local.device(), *a.local.weft_pattern(), coupling_of_entry, a.local.values(), d,
                 block_size == 1, couplings.local.values());
  if (block_size > 1) couplings = summed_over_nodes(couplings, block_size);
  return {strong_pattern(couplings, threshold), couplings.columns};
}

#define INSTANTIATE(T)                                                                       \
  template StrongGraph strong_graph(const RowBlock<T>&, View<const T>, std::int64_t, double, \
                                    RowBlock<T>);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace weft::detail
