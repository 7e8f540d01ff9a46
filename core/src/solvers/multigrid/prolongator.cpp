// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996):
//
//   1. Find the strong couplings of A, and group the nodes into aggregates along them.
//   2. Factor the near-null space as B = T B_c, aggregate by aggregate.
//   3. Filter the weak couplings out of A, which gives A_F.
//   4. Smooth T by one damped Jacobi step: P = (I − ω D⁻¹ A_F) T, with ω = 4 / (3 ρ(D⁻¹ A)).

#include "solvers/multigrid/prolongator.hpp"

#include <utility>

#include "solvers/multigrid/aggregates.hpp"
#include "solvers/multigrid/smoothing.hpp"
#include "solvers/multigrid/tentative.hpp"
#include "sparse/pattern_tools.hpp"

namespace weft::detail {
namespace {

// With aggregates of this many nodes, the next level is so small that a second cycle on it can make
// up for transfers that are not smoothed.
constexpr std::int64_t least_plain_aggregate = 9;
// With this many strong entries in a row, as in three dimensions, smoothing fills the next level.
// Wider aggregates make that half as costly, and take as few iterations.
constexpr double least_wide_row = 5.5;
constexpr double most_wide_row = 20;

constexpr auto average_with_mirrored = [](auto k, auto row, auto /*pattern*/, auto a,
                                          auto averages) {
  auto mirrored = var(a.values()[k]);
  when(a.columns()[k] < a.rows(), [&] { mirrored = conj(mirrored_element(a, row, k)); });
  averages[k] = (a.values()[k] + mirrored) / 2;
};

/// On the matrix's own pattern. Entries in other ranks' columns stay as they are.
template <class T>
RowBlock<T> hermitian_part(const RowBlock<T>& a) {
  Csr<T> part = with_pattern<T>(a.local.device(), a.local.weft_pattern());
  for_each_entry(part.device(), *part.weft_pattern(), average_with_mirrored, a.local,
                 part.values());
  return a.with(std::move(part));
}

constexpr auto copy_element = [](auto k, auto from, auto to) { to[k] = from[k]; };

Spacing spacing_for(const StrongGraph& strong, const Smoothing& smoothing, bool is_scalar) {
  const Blocks& nodes = strong.nodes->owners;
  const double length = nodes.communicator().sum(static_cast<double>(strong.pattern->nnz())) /
                        static_cast<double>(nodes.total());
  const bool is_wide = smoothing.is_finest && smoothing.is_hermitian && !smoothing.may_stay_plain &&
                       is_scalar && length > least_wide_row && length < most_wide_row;
  return is_wide ? Spacing::wide : Spacing::packed;
}

template <class T>
RowBlock<T> in_type(RowBlock<RealOf<T>> block) {
  if constexpr (is_complex<T>) {
    Csr<T> wide = with_pattern<T>(block.local.device(), block.local.weft_pattern());
    parallel_for(wide.nnz(), copy_element, read_only(block.local.values()), wide.values());
    return {std::move(wide), block.rows, block.columns};
  } else {
    return block;
  }
}

}  // namespace

template <class T>
std::optional<Prolongators<T>> prolongators(const RowBlock<T>& matrix,
                                            View<const T> inverse_diagonal,
                                            const Smoothing& smoothing, Modes<RealOf<T>>& modes) {
  const StrongGraph strong =
      smoothing.is_hermitian
          ? strong_graph(matrix, inverse_diagonal, modes.block_size, smoothing.strength)
          : strong_graph(hermitian_part(matrix), inverse_diagonal, modes.block_size,
                         smoothing.strength);
  const bool is_scalar = modes.count() == 1;
  const Aggregates aggregates = aggregate(strong, spacing_for(strong, smoothing, is_scalar));
  if (aggregates.ghosts->owners.total() == 0) return {};

  const bool stays_plain =
      smoothing.may_stay_plain && modes.vectors.cols() == 1 &&
      strong.nodes->owners.total() >= least_plain_aggregate * aggregates.ghosts->owners.total();
  auto factors = tentative_factors(matrix.rows, aggregates, modes.vectors, modes.block_size);
  Prolongators<T> both{in_type<T>(std::move(factors.prolongator)), std::nullopt};
  if (!stays_plain) {
    const ProlongatorSmoother<T> smoother(matrix, inverse_diagonal, smoothing.largest);
    both.smoothed =
        is_scalar ? smoother.smoothed_sparingly(both.tentative, strong, modes.vectors.column(0),
                                                smoothing.is_hermitian)
                  : smoother.smoothed(both.tentative);
  }
  modes = {std::move(factors.coarse_modes), factors.coarse_block_size};
  return both;
}

#define INSTANTIATE(T)                                                                    \
  template std::optional<Prolongators<T>> prolongators(const RowBlock<T>&, View<const T>, \
                                                       const Smoothing&, Modes<RealOf<T>>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
