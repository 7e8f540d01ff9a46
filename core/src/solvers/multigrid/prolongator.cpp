// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996):
//
//   1. Find the strong couplings of A, and group the nodes into aggregates along them.
//   2. Factor the near-null space as B = T B_c, aggregate by aggregate.
//   3. Filter the weak couplings out of A, which gives A_F.
//   4. Smooth T by one damped Jacobi step: P = (I − ω D⁻¹ A_F) T, with ω = 4 / (3 ρ(D⁻¹ A)).

#include "solvers/multigrid/prolongator.hpp"

#include <utility>

#include "solvers/multigrid/aggregates.hpp"
#include "solvers/multigrid/strength.hpp"
#include "solvers/multigrid/tentative.hpp"
#include "sparse/pattern_tools.hpp"
#include "weft/parallel/parallel_reduce.hpp"
#include "weft/sparse/filter.hpp"

namespace weft::detail {
namespace {

// A row that is this many times as long as the mean is left unsmoothed. It would join all the
// aggregates that it touches, and so fill the coarse matrix.
constexpr std::int64_t longest_smoothed_row = 8;

// A row of A_F. The weak couplings move to the diagonal in such a way that A_F b = A b for the one
// near-null vector b, so P is no wider than the strong ones reach:
//
//   f_ij = a_ij where it is strong,  f_ii = a_ii + Σ a_ij b_j / b_i over the weak ones.
constexpr void filter_row(auto row, auto a, auto graph, auto modes, auto filtered) {
  // The graph's row is a part of A's, in the same order.
  auto next_strong = var(graph.row_offsets()[row]);
  const auto strong_end = graph.row_offsets()[row + 1];
  auto lumped = var(row, scalar_t<decltype(filtered)>());
  auto diagonal = var(row, std::int64_t{-1});
  for (auto k : a.row(row)) {
    const auto column = a.columns()[k];
    const auto is_strong =
        next_strong < strong_end && [&] { return graph.columns()[next_strong] == column; };
    const auto is_weak = (column != row) & !is_strong;
    next_strong += is_strong;
    diagonal = select(column == row, k, diagonal);
    filtered[k] = select(is_weak, 0, a.values()[k]);
    when(is_weak, [&] { lumped += a.values()[k] * (modes(column, 0) / modes(row, 0)); });
  }
  when(diagonal >= 0, [&] { filtered[diagonal] += lumped; });
}

// A row of S = I − ω D⁻¹ A_F, in the place of A_F's. Gives 1 where it has zeros off the diagonal.
constexpr auto jacobi_row(auto row, auto a, auto omega_over_diagonal, auto s) {
  auto has_zeros = var(row, 0);
  for (auto k : a.row(row)) {
    const auto is_diagonal = a.columns()[k] == row;
    const auto entry = is_diagonal - omega_over_diagonal * s[k];
    s[k] = entry;
    has_zeros |= (entry == 0) & !is_diagonal;
  }
  return has_zeros;
}

// Steps 3 and 4 take a row in turn, while it is in the cache. `d` is the inverse diagonal.
constexpr auto smoother_row = [](auto row, auto a, auto filters, auto graph, auto modes, auto omega,
                                 auto d, auto longest, auto s) {
  when(filters & (modes(row, 0) != 0), [&] { filter_row(row, a, graph, modes, s); }).otherwise([&] {
    for (auto k : a.row(row)) s[k] = a.values()[k];
  });
  const auto length = a.row_offsets()[row + 1] - a.row_offsets()[row];
  return jacobi_row(row, a, select(length > longest, 0, omega * d[row]), s);
};

/// Gives `smoother`, which has the pattern of A, the values of S. Says whether some are zero.
template <class T>
bool fill_smoother(const RowBlock<T>& a, View<const T> inverse_diagonal, double largest,
                   const StrongGraph& strong, const Modes<T>& modes, Csr<T>& smoother) {
  // A diagonal can keep the image of only one vector, and of scalar unknowns.
  const bool filters = modes.block_size == 1 && modes.vectors.cols() == 1;
  const Dense<T> all_modes = with_ghost_rows(modes.vectors, *a.columns);
  const auto omega = static_cast<T>(4 / (3 * largest));
  const std::int64_t longest = longest_smoothed_row * (a.total_nnz() / a.rows.total() + 1);
  return parallel_reduce(a.local.rows(), maximum, 0, smoother_row, a.local, filters,
                         *strong.pattern, all_modes, omega, inverse_diagonal, longest,
                         smoother.values()) != 0;
}

}  // namespace

template <class T>
std::optional<Prolongators<T>> prolongators(const RowBlock<T>& matrix,
                                            View<const T> inverse_diagonal, double largest,
                                            double strength, Modes<T>& modes) {
  // The values of S first hold the couplings, which saves an array as large as A's.
  RowBlock<T> smoother =
      matrix.with(with_pattern<T>(matrix.local.device(), matrix.local.weft_pattern()));
  StrongGraph strong = strong_graph(matrix, inverse_diagonal, modes.block_size, strength,
                                    matrix.with(sharing_values(smoother.local)));
  const Aggregates aggregates = aggregate(*strong.pattern, *strong.nodes);
  if (aggregates.ghosts->owners.total() == 0) return {};

  const bool has_zeros =
      fill_smoother(matrix, inverse_diagonal, largest, strong, modes, smoother.local);
  strong = {};  // The peak of memory comes below.
  if (has_zeros) smoother.local = drop_small(smoother.local);

  TentativeFactors<T> tentative =
      tentative_factors(matrix.rows, aggregates, modes.vectors, modes.block_size);
  const std::int64_t coarse_block_size = tentative.coarse_modes.cols();
  modes = {std::move(tentative.coarse_modes), coarse_block_size};
  RowBlock<T> smoothed = product(smoother, tentative.prolongator);
  return {{std::move(tentative.prolongator), std::move(smoothed)}};
}

#define INSTANTIATE(T)                                                                            \
  template std::optional<Prolongators<T>> prolongators(const RowBlock<T>&, View<const T>, double, \
                                                       double, Modes<T>&);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace weft::detail
