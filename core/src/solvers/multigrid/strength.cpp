// Strength of connection. The coupling of two unknowns is
//
//   c_ij = |a_ij| / √|a_ii a_jj|,
//
// and that of two nodes is the 2-norm of their unknowns'. With the threshold θ, it is strong where
//
//   c_ij > θ min(max_k c_ik, max_k c_jk),  for k off the diagonal.

#include "solvers/multigrid/strength.hpp"

#include <utility>

#include "solvers/multigrid/tentative.hpp"
#include "sparse/row_fold.hpp"
#include "weft/parallel/parallel_reduce.hpp"
#include "weft/sparse/filter.hpp"

namespace weft::detail {
namespace {

// √|1 / a_ii|, with the diagonal's sign.
constexpr auto scale_of_row = [](auto i, auto d, auto scales) {
  scales[i] = select(real(d[i]) < 0, -1, 1) * sqrt(abs(d[i]));
};

/// Between real scalar unknowns, an entry with the diagonal's sign pushes them apart, so the smooth
/// error does not follow it. Its coupling is negative.
constexpr auto coupling_at(auto a, auto scales, auto row, auto k) {
  const auto value = var(a.values()[k]);
  const auto of_column = abs(scales[a.columns()[k]]);
  if constexpr (Complex<decltype(value)>) {
    return abs(value * (scales[row] * of_column));
  } else {
    return -value * (scales[row] * of_column);
  }
}

constexpr auto square_coupling = [](auto k, auto row, auto /*pattern*/, auto a, auto scales,
                                    auto squares) {
  squares[k] = norm(coupling_at(a, scales, row, k));
};

constexpr auto negated_root = [](auto k, auto values) { values[k] = -sqrt(values[k]); };

// The largest coupling, and the largest negated one.
struct CouplingRange {
  static constexpr auto op = [](const auto& a, const auto& b) {
    return std::array{weft::max(a[0], b[0]), weft::max(b[1], a[1])};
  };
  static constexpr auto term(auto row, auto k, const auto& a, const auto& scales) {
    const auto coupling = coupling_at(a, scales, row, k);
    const auto is_diagonal = a.columns()[k] == row;
    return std::array{select(is_diagonal, 0, coupling),
                      select(is_diagonal, numeric_limits<decltype(coupling)>::lowest(), -coupling)};
  }
};

// Yields 1 where the row may have a weak coupling.
constexpr auto find_strongest = [](auto row, auto fold, auto a, auto scales, auto threshold,
                                   auto strongest) {
  const auto found = fold_row<CouplingRange>(fold, row, a, scales);
  strongest[row] = found[0];
  return cast<int>(!(-found[1] > threshold * found[0]));
};

// A node with no coupling of its own, as in a boundary row, is no one's neighbour.
constexpr auto is_in_graph(auto row, auto k, auto a, auto scales, auto threshold, auto strongest) {
  const auto column = a.columns()[k];
  const auto own = var(strongest[row]);
  const auto other = var(strongest[column]);
  const auto coupling = coupling_at(a, scales, row, k);
  return (row == column) |
         ((other > 0) & ((coupling > threshold * own) | (coupling > threshold * other)));
}

constexpr auto mark_strong = [](auto k, auto row, auto /*pattern*/, auto a, auto scales,
                                auto threshold, auto strongest, auto marks) {
  marks[k] = is_in_graph(row, k, a, scales, threshold, strongest);
};

constexpr auto count_strong = [](auto row, auto a, auto scales, auto threshold, auto strongest,
                                 auto counts) {
  auto count = var(row, 0);
  for (auto k : a.row(row)) count += is_in_graph(row, k, a, scales, threshold, strongest);
  counts[row] = count;
};

// Each column is written to the next place, which only a strong one keeps.
constexpr auto list_strong = [](auto row, auto a, auto scales, auto threshold, auto strongest,
                                auto offsets, auto columns) {
  auto next = var(offsets[row]);
  const auto end = var(offsets[row + 1]);
  auto k = var(a.row_offsets()[row]);
  while_loop([&] { return (next < end) & (k < a.row_offsets()[row + 1]); },
             [&] {
               columns[next] = a.columns()[k];
               next += is_in_graph(row, k, a, scales, threshold, strongest);
               k += 1;
             });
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
StrongGraph strong_part(const RowBlock<T>& matrix, View<const RealOf<T>> scales, double threshold) {
  using R = RealOf<T>;
  const Csr<T>& a = matrix.local;
  auto strongest = uninitialized<R>(a.device(), a.cols());
  const auto share = static_cast<R>(threshold);
  const LongRowTotals<std::array<R, 2>> fold(a.device(), *a.weft_pattern(), CouplingRange(),
                                             {0, std::numeric_limits<R>::lowest()}, a, scales);
  const int has_weak =
      parallel_reduce(a.rows(), maximum, 0, find_strongest, fold, a, scales, share, strongest);
  matrix.columns->update(region_of(strongest));
  if (has_weak == 0) return {a.weft_pattern(), matrix.columns};

  if (has_long_rows(a.device(), *a.weft_pattern())) {
    auto marks = uninitialized<std::int32_t>(a.device(), a.nnz() + 1);
    for_each_entry(a.device(), *a.weft_pattern(), mark_strong, a, scales, share,
                   read_only(strongest), marks);
    return {keep_marked(a.device(), a, std::move(marks)).weft_pattern(), matrix.columns};
  }
  auto offsets = uninitialized<std::int32_t>(a.device(), a.rows() + 1);
  parallel_for(a.rows(), count_strong, a, scales, share, read_only(strongest), offsets);
  const std::int64_t nnz = counts_to_offsets(a.device(), offsets.view());
  if (nnz == a.nnz()) return {a.weft_pattern(), matrix.columns};
  auto columns = uninitialized<std::int32_t>(a.device(), nnz);
  parallel_for(a.rows(), list_strong, a, scales, share, read_only(strongest), read_only(offsets),
               columns);
  return {make_pattern(a.rows(), a.cols(), std::move(offsets), std::move(columns)), matrix.columns};
}

}  // namespace

template <class T>
StrongGraph strong_graph(const RowBlock<T>& a, View<const T> inverse_diagonal,
                         std::int64_t block_size, double threshold) {
  using R = RealOf<T>;
  const Device device = a.local.device();
  auto scales = uninitialized<R>(device, a.local.cols());
  parallel_for(a.local.rows(), scale_of_row, inverse_diagonal, scales);
  a.columns->update(region_of(scales));
  if (block_size == 1) return strong_part<T>(a, scales, threshold);

  RowBlock<R> couplings{with_pattern<R>(device, a.local.weft_pattern()), a.rows, a.columns};
  for_each_entry(device, *a.local.weft_pattern(), square_coupling, a.local, read_only(scales),
                 couplings.local.values());
  couplings = summed_over_nodes(couplings, block_size);
  parallel_for(couplings.local.nnz(), negated_root, couplings.local.values());
  return strong_part<R>(couplings, full(device, couplings.local.cols(), R(1)), threshold);
}

#define INSTANTIATE(T) \
  template StrongGraph strong_graph(const RowBlock<T>&, View<const T>, std::int64_t, double);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
