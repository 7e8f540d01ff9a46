// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996):
//
//   1. Find the strong couplings of A, and group the nodes into aggregates along them.
//   2. Factor the near-null space as B = T B_c, aggregate by aggregate.
//   3. Filter the weak couplings out of A, which gives A_F.
//   4. Smooth T by one damped Jacobi step: P = (I − ω D⁻¹ A_F) T, with ω = 4 / (3 ρ(D⁻¹ A)).
//
// Of a matrix that is not Hermitian, A_F keeps only what a_ij and a_ji have in common: the
// diffusion, without the convection. Where convection dominates P is then nearly T, which keeps the
// coarse matrices upwind.

#include "solvers/multigrid/prolongator.hpp"

#include <utility>

#include "solvers/multigrid/aggregates.hpp"
#include "solvers/multigrid/strength.hpp"
#include "solvers/multigrid/tentative.hpp"
#include "solvers/vector_steps.hpp"
#include "sparse/pattern_tools.hpp"
#include "weft/parallel/parallel_reduce.hpp"
#include "weft/sparse/filter.hpp"

namespace weft::detail {
namespace {

// A row that is this many times as long as the mean is left unsmoothed. It would join all the
// aggregates that it touches, and so fill the coarse matrix.
constexpr std::int64_t longest_smoothed_row = 8;

// With aggregates of this many nodes, the next level is so small that a second cycle on it can make
// up for transfers that are not smoothed.
constexpr std::int64_t least_plain_aggregate = 9;
// An entry that is this many times its mirror image is all convection.
constexpr int most_diffusive_ratio = 3;

/// The smaller of an entry and its mirror image. It is 0 where they differ much, or that is another
/// rank's.
constexpr auto common_part(auto a, auto row, auto k) {
  const auto own = var(a.values()[k]);
  auto mirrored = var(row, scalar_t<decltype(a.values())>());
  when(a.columns()[k] < a.rows(), [&] { mirrored = mirrored_element(a, row, k); });
  const auto are_alike =
      most_diffusive_ratio * real(own * conj(mirrored)) > weft::max(norm(own), norm(mirrored));
  return select(are_alike, select(norm(own) < norm(mirrored), own, mirrored), 0);
}

// A row of S = I − ω D⁻¹ A_F, whose pattern is a part of A's. What the filter takes out moves to
// the diagonal in such a way that A_F b = A b for the near-null vector b:
//
//   f_ii = a_ii + Σ (a_ij − f_ij) b_j / b_i.
//
// `d` is the inverse diagonal. It yields 1 where the row is left unsmoothed.
constexpr auto smoother_row = [](auto row, auto a, auto is_hermitian, auto mode, auto omega, auto d,
                                 auto longest, auto s) {
  const auto is_long = a.row_offsets()[row + 1] - a.row_offsets()[row] > longest;
  const auto factor = select(is_long, 0, -omega * d[row]);
  auto lumped = var(row, scalar_t<decltype(d)>());
  auto next = var(s.row_offsets()[row]);
  auto diagonal = var(row, -1);
  const auto last = s.row_offsets()[row + 1] - 1;
  when(next <= last, [&] {
    for (auto k : a.row(row)) {
      const auto column = a.columns()[k];
      const auto place = weft::min(next, last);
      const auto is_kept = s.columns()[place] == column;
      auto kept = select(is_kept, a.values()[k], 0);
      when(!is_hermitian, [&] { kept = select(is_kept, common_part(a, row, k), 0); });
      lumped += (a.values()[k] - kept) * mode[column];
      when(next <= last, [&] { s.values()[place] = factor * kept; });
      diagonal = select(is_kept & (column == row), next, diagonal);
      next += is_kept;
    }
    when(diagonal >= 0,
         [&] { s.values()[diagonal] += 1 + factor * lumped * inverse_or_zero(var(mode[row])); });
  });
  return cast<int>(is_long);
};

constexpr auto average_with_mirrored = [](auto row, auto a, auto averages) {
  for (auto k : a.row(row)) {
    auto mirrored = var(a.values()[k]);
    when(a.columns()[k] < a.rows(), [&] { mirrored = conj(mirrored_element(a, row, k)); });
    averages[k] = (a.values()[k] + mirrored) / 2;
  }
};

/// On the matrix's own pattern. Entries in other ranks' columns stay as they are.
template <class T>
RowBlock<T> hermitian_part(const RowBlock<T>& a) {
  Csr<T> part = with_pattern<T>(a.local.device(), a.local.weft_pattern());
  parallel_for(part.rows(), average_with_mirrored, a.local, part.values());
  return a.with(std::move(part));
}

constexpr auto copy_element = [](auto k, auto from, auto to) { to[k] = from[k]; };

template <class T>
RowBlock<T> smoother_for(const RowBlock<T>& a, View<const T> inverse_diagonal,
                         const Smoothing& smoothing, const StrongGraph& strong,
                         const Modes<RealOf<T>>& modes) {
  // A diagonal can keep the image of only one vector, and of scalar unknowns.
  const bool filters = modes.count() == 1;
  Csr<T> s = with_pattern<T>(a.local.device(), filters ? strong.pattern : a.local.weft_pattern());
  const auto omega = static_cast<RealOf<T>>(4 / (3 * smoothing.largest));
  const std::int64_t longest = longest_smoothed_row * (a.total_nnz() / a.rows.total() + 1);
  const bool has_zeros = parallel_reduce(a.local.rows(), maximum, 0, smoother_row, a.local,
                                         smoothing.is_hermitian || !filters,
                                         read_only(a.columns->appended_to(modes.vectors.column(0))),
                                         omega, inverse_diagonal, longest, s) != 0;
  return a.with(has_zeros || !smoothing.is_hermitian ? drop_small(s) : std::move(s));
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
  const Aggregates aggregates = aggregate(*strong.pattern, *strong.nodes);
  if (aggregates.ghosts->owners.total() == 0) return {};

  const bool stays_plain =
      smoothing.may_stay_plain && modes.vectors.cols() == 1 &&
      strong.nodes->owners.total() >= least_plain_aggregate * aggregates.ghosts->owners.total();
  std::optional<RowBlock<T>> smoother;
  if (!stays_plain) smoother = smoother_for(matrix, inverse_diagonal, smoothing, strong, modes);
  auto factors = tentative_factors(matrix.rows, aggregates, modes.vectors, modes.block_size);
  modes = {std::move(factors.coarse_modes), factors.coarse_block_size};
  Prolongators<T> both{in_type<T>(std::move(factors.prolongator)), std::nullopt};
  if (smoother) both.smoothed = product(*smoother, both.tentative);
  return both;
}

#define INSTANTIATE(T)                                                                    \
  template std::optional<Prolongators<T>> prolongators(const RowBlock<T>&, View<const T>, \
                                                       const Smoothing&, Modes<RealOf<T>>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
