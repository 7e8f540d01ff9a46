#include "solvers/multigrid/hierarchy.hpp"

#include "solvers/multigrid/block_size.hpp"
#include "solvers/null_space.hpp"
#include "solvers/preconditioners/inverse_diagonal.hpp"
#include "solvers/preconditioners/largest_eigenvalue.hpp"
#include "solvers/vector_steps.hpp"
#include "sparse/row_fold.hpp"

namespace weft::detail {
namespace {

// The smoother still damps eigenvalues a quarter above the estimate, so that may be rough.
constexpr int lanczos_steps = 10;
// A level that keeps more of its unknowns than this is not worth making.
constexpr double least_reduction = 0.9;
// The finest transfers may stay unsmoothed where smoothing them costs most: with many long rows, as
// from blocks or from elements of higher order. Elsewhere it is worth the iterations that it saves.
constexpr std::int64_t least_plain_rows = 10000;
constexpr std::int64_t least_plain_row_length = 24;
// A coarse diagonal within this many roundings of the terms that it was summed from is zero.
constexpr int diagonal_roundings = 16;

// A smaller matrix stays in the cache, and its second copy would not pay.
constexpr std::int64_t least_entries_for_single = 1 << 20;
// A rounding ε in a residual that is magnified m times has a share ε √m of the correction's energy.
constexpr double most_single_magnification = 1e9;
// With that magnification on top, the inverse diagonals of all levels still fit in a float.
constexpr double widest_single_range = 1e20;

// The diagonal, and the sum of the magnitudes beside it.
template <class T, class R = RealOf<T>>
struct RowParts {
  T diagonal;
  R others;
  WEFT_FIELDS(diagonal, others)
};

struct PartsOfRow {
  static constexpr auto op = plus;
  static constexpr auto term(auto row, auto k, const auto& a) {
    const auto is_diagonal = a.columns()[k] == row;
    auto parts = var(row, RowParts<scalar_t<decltype(a.values())>>{});
    parts.diagonal = select(is_diagonal, a.values()[k], 0);
    parts.others = select(is_diagonal, 0, abs(a.values()[k]));
    return parts;
  }
};

// Inverts the diagonal. On a coarse level that may be zero, where an aggregate cannot carry every
// mode. It is only rounding where an aggregate is a whole floating component, whose mode is a null
// vector. `gross` tells: it is the diagonal without cancellation, and starts on the finest level.
//
// `coupled` leaves out the rows that have nothing beside their diagonal. It yields Gershgorin's
// bound on D⁻¹A, the magnification, and 1 for a row without an inverse.
constexpr auto invert_level_row = [](auto row, auto a, auto fold, auto is_finest, auto gross,
                                     auto inverse, auto coupled) {
  using R = scalar_t<decltype(gross)>;
  const auto parts = fold_row<PartsOfRow>(fold, row, a);
  const auto& diagonal = parts.diagonal;
  const auto& others = parts.others;
  when(is_finest, [&] { gross[row] = abs(diagonal); });
  const auto result = 1 / diagonal;
  const auto magnification = abs(result) * gross[row];
  const auto exists = is_finite(result) & (result != 0) &
                      (magnification < 1 / (diagonal_roundings * numeric_limits<R>::epsilon()));
  inverse[row] = select(exists, result, 0);
  coupled[row] = select(exists & (others > 0), result, 0);
  return std::array{select(exists, 1 + others * abs(result), R()),
                    select(exists, magnification, R()), cast<R>(!exists)};
};

constexpr auto magnification_of_row = [](auto row, auto gross, auto inverse) {
  return abs(inverse[row]) * gross[row];
};

// Yields the magnitude and its inverse, so that one maximum gives the range.
constexpr auto magnitude_range = [](auto i, auto values) {
  const auto magnitude = abs(values[i]);
  return std::array{magnitude, inverse_or_zero(magnitude)};
};

// Σ p² g over a row of Pᵀ: what the diagonal of Pᵀ A P would be if A were only the diagonal g.
struct RestrictedDiagonal {
  static constexpr auto op = plus;
  static constexpr auto term(auto /*row*/, auto k, const auto& r, const auto& fine) {
    return norm(r.values()[k]) * fine[r.columns()[k]];
  }
};

constexpr auto restrict_diagonal = [](auto row, auto fold, auto r, auto fine, auto coarse) {
  coarse[row] = fold_row<RestrictedDiagonal>(fold, row, r, fine);
};

template <class T>
Array<RealOf<T>> restricted(const RowBlock<T>& r, View<const RealOf<T>> gross) {
  using R = RealOf<T>;
  const View<const R> fine =
      r.rows.is_split() ? View<const R>(r.columns->appended_to(gross)) : gross;
  auto coarse = uninitialized<R>(gross.device(), r.local.rows());
  const LongRowTotals<R> fold(gross.device(), *r.local.weft_pattern(), RestrictedDiagonal(), 0,
                              r.local, fine);
  parallel_for(coarse.size(), restrict_diagonal, fold, r.local, fine, coarse);
  return coarse;
}

/// Makes the next level as Pᴴ A P, unless that would have too many entries.
template <class T>
bool connect(Level<T>& level, const RowBlock<T>& a, RowBlock<T> p, double most_growth) {
  RowBlock<T> r = adjoint_of(p);
  Galerkin<T> galerkin;
  auto coarse = galerkin.product(r, a, p, most_growth);
  if (!coarse) return false;
  level.next = {split(std::move(p)), split(std::move(r)), galerkin, split(std::move(*coarse))};
  return true;
}

}  // namespace

template <class T>
Hierarchy<T>::Hierarchy(SparseOperator<T>& matrix, const PreconditionerRequest& request,
                        bool is_hermitian)
    : matrix_(matrix),
      options_(request.options.multigrid),
      skips_zeros_(request.skips_empty_rows()),
      is_hermitian_(is_hermitian) {
  if (options_.near_null_space.empty()) options_.near_null_space = request.options.null_space;
  if (options_.block_size == 0) options_.block_size = find_block_size(matrix);
  build();
}

template <class T>
bool Hierarchy<T>::is_coarsest(const Level<T>& level) const {
  return level.size.rows <= options_.coarsest_size;
}

template <class T>
auto Hierarchy<T>::finest_modes() const -> Modes<R> {
  const std::int64_t n = matrix_.rows;
  const auto& given = options_.near_null_space;
  if (given.empty()) return {{n, 1, full(matrix_.device, n, R(1))}, options_.block_size};
  return {columns_near_one<R>(matrix_.shape(), given), options_.block_size};
}

template <class T>
Array<T> Hierarchy<T>::prepare(Level<T>& level, Array<R>& gross) {
  const RowBlock<T> a = joined(level.matrix);
  const std::int64_t n = a.local.rows();
  const bool is_finest = &level == &levels_.front();
  if (is_finest) gross = uninitialized<R>(matrix_.device, n);
  auto coupled = uninitialized<T>(matrix_.device, n);
  const LongRowTotals<RowParts<T>> fold(matrix_.device, *a.local.weft_pattern(), PartsOfRow(), {},
                                        a.local);
  const auto own = parallel_reduce(n, maximum, std::array<R, 3>(), invert_level_row, a.local, fold,
                                   is_finest, gross, level.inverse_diagonal, coupled);
  // This throws, and names the row.
  if (is_finest && !skips_zeros_ && own[2] != 0)
    invert_whole_diagonal("amg", matrix_, false, level.inverse_diagonal.view());

  std::array<double, 2> all{own[0], own[1]};
  if (is_coarsest(level)) {
    const Array<T> of_inverse = coarsest_.emplace(a, level.inverse_diagonal).diagonal();
    all[1] = parallel_reduce(n, maximum, R(), magnification_of_row, read_only(gross), of_inverse);
  }
  all_reduce(matrix_.ranks(), all, Combine::maximum);
  const auto [bound, magnification] = all;
  magnification_ = is_finest ? magnification : std::max(magnification_, magnification);
  level.largest = std::max(bound, 1.0);
  if (is_coarsest(level) || !is_hermitian_) return coupled;
  // A cycle in single precision has copies of the coarse matrices, so their plans are not to stay.
  const Csr<T> borrowed = sharing_values(level.matrix.own);
  const bool borrows = !is_finest && suits_single_precision();
  const SplitView<T> view = borrows ? SplitView<T>{borrowed, level.matrix.coupling} : level.matrix;
  level.largest = largest_scaled_eigenvalue<T>(
      [&](DenseView<const T> x, DenseView<T> y) { view.multiply(1, x, 0, y); }, a.rows, coupled,
      lanczos_steps, bound);
  return coupled;
}

template <class T>
void Hierarchy<T>::build() {
  coarsest_.reset();
  levels_.clear();
  Modes<R> modes = finest_modes();
  Array<R> gross;
  for (Level<T>* level = &levels_.emplace_back(matrix_.split_view());;) {
    const Array<T> coupled = prepare(*level, gross);
    if (!is_coarsest(*level)) coarsen(*level, coupled, modes);
    if (!level->next) break;
    gross = restricted<T>(joined(level->next->restrictor.view()), gross);
    level = &levels_.emplace_back(level->next->matrix.view());
  }
}

template <class T>
void Hierarchy<T>::coarsen(Level<T>& level, View<const T> coupled, Modes<R>& modes) const {
  const RowBlock<T> a = joined(level.matrix);
  const double widening =
      static_cast<double>(modes.count()) / static_cast<double>(modes.block_size);
  const bool is_finest = levels_.size() == 1;
  const bool may_stay_plain = is_hermitian_ && is_finest && level.size.rows >= least_plain_rows &&
                              level.size.nnz >= least_plain_row_length * level.size.rows;
  auto both = prolongators<T>(
      a, coupled, {options_.strength, level.largest, is_hermitian_, is_finest, may_stay_plain},
      modes);
  if (!both || static_cast<double>(both->tentative.columns->owners.total()) >
                   least_reduction * static_cast<double>(level.size.rows)) {
    return;
  }
  level.has_plain_transfers = !both->smoothed;
  // In a graph where all nodes are near each other, smoothing would make the next level dense.
  if (both->smoothed &&
      connect(level, a, std::move(*both->smoothed), usual_growth * std::max(widening, 1.0)))
    return;
  connect(level, a, std::move(both->tentative), HUGE_VAL);
}

// Where coarsening ended early, the new values may allow more. A failed set-up may have left the
// ranks unlike each other.
template <class T>
bool Hierarchy<T>::refresh() {
  if (matrix_.ranks().minimum(coarsest_.has_value()) == 0) {
    build();
    return false;
  }
  Array<R> gross;
  for (Level<T>& level : levels_) {
    prepare(level, gross);
    if (!level.next) break;
    auto& next = *level.next;
    const RowBlock<T> r = joined(next.restrictor.view());
    const auto coarse =
        next.galerkin.product(r, joined(level.matrix), joined(next.prolongator.view()), HUGE_VAL);
    gross = restricted<T>(r, gross);
    split_values(coarse.value(), next.matrix);  // NOLINT(bugprone-unchecked-optional-access)
  }
  return true;
}

template <class T>
bool Hierarchy<T>::suits_single_precision() const {
  return !std::is_same_v<T, LowerPrecision<T>> && options_.may_use_single_precision &&
         levels_.front().size.nnz >= least_entries_for_single;
}

template <class T>
std::optional<double> Hierarchy<T>::scale_for_single_precision() const {
  if (!suits_single_precision()) return {};
  std::array<double, 2> range{};
  for (const Level<T>& level : levels_) {
    const auto own = parallel_reduce(level.inverse_diagonal.size(), maximum, Sums<R>(),
                                     magnitude_range, level.inverse_diagonal);
    range = {std::max<double>(range[0], own[0]), std::max<double>(range[1], own[1])};
  }
  all_reduce(matrix_.ranks(), range, Combine::maximum);
  const auto [largest_inverse, largest_diagonal] = range;
  const bool is_safe = magnification_ < most_single_magnification && largest_diagonal > 0 &&
                       largest_inverse * largest_diagonal < widest_single_range;
  if (!is_safe) return {};
  return scale_to_one<double>(std::sqrt(largest_diagonal) / std::sqrt(largest_inverse));
}

#define INSTANTIATE(T) template class Hierarchy<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
