// The hierarchy of smoothed-aggregation multigrid, and its V-cycle.

#include <deque>
#include <optional>

#include "solvers/multigrid/coarse_inverse.hpp"
#include "solvers/multigrid/galerkin.hpp"
#include "solvers/multigrid/prolongator.hpp"
#include "solvers/preconditioners/chebyshev.hpp"
#include "solvers/preconditioners/inverse_diagonal.hpp"
#include "solvers/tables.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// The smoother takes the eigenvalues down to this fraction of the largest, and the coarser levels
// the rest.
constexpr double smoothed_ratio = 8;
// The smoother still damps eigenvalues a quarter above the estimate, so that may be rough.
constexpr int lanczos_steps = 10;
// A level that keeps more of its unknowns than this is not worth making.
constexpr double least_reduction = 0.9;
// A coarse diagonal within this many roundings of the terms that it was summed from is zero.
constexpr int diagonal_roundings = 16;

// Σ p² g over a row of Pᵀ: what the diagonal of Pᵀ A P would be if A were only the diagonal g.
constexpr auto restrict_diagonal = [](auto row, auto restrictor, auto fine, auto coarse) {
  auto sum = var(row, scalar_t<decltype(coarse)>());
  for (auto k : restrictor.row(row)) {
    sum += norm(restrictor.values()[k]) * fine[restrictor.columns()[k]];
  }
  coarse[row] = sum;
};

constexpr auto diagonal_magnitude = [](auto i, auto inverse, auto diagonal) {
  diagonal[i] = select(inverse[i] == 0, 0, 1 / abs(inverse[i]));
};

constexpr auto drop_cancelled = [](auto i, auto gross, auto inverse) {
  constexpr auto epsilon = numeric_limits<scalar_t<decltype(inverse)>>::epsilon();
  when(abs(inverse[i]) * gross[i] > 1 / (diagonal_roundings * epsilon), [&] { inverse[i] = 0; });
};

template <class T>
struct Level {
  Level(SplitView<T> a, int smoother_degree)
      : matrix(a),
        size{a.rows().total(), a.total_nnz()},
        smoother(
            a.own.device(), a.rows(),
            [a](DenseView<const T> x, DenseView<T> y) { a.multiply(1, x, 0, y); }, smoother_degree,
            smoothed_ratio) {}

  /// The transfer to the next level, and that level's matrix and vectors.
  struct Coarsening {
    SplitMatrix<T> prolongator;
    SplitMatrix<T> restrictor;
    Galerkin<T> galerkin;
    SplitMatrix<T> matrix;
    WorkColumns<T> b;
    WorkColumns<T> x;
  };

  SplitView<T> matrix;
  MultigridLevel size;  ///< Of all ranks.
  ChebyshevIteration<T> smoother;
  std::optional<Coarsening> next;
};

constexpr auto mark_own_unknown = [](auto j, auto i, auto modes) {
  modes(i, j) = cast<std::int32_t>(i) % cast<std::int32_t>(modes.cols()) == j;
};

template <class T>
Modes<T> finest_modes(Device device, std::int64_t n, const MultigridOptions& options) {
  const int block = options.block_size;
  const auto& given = options.near_null_space;
  const std::int64_t count = given.empty() ? block : std::ssize(given);
  if (given.empty()) {
    Dense<T> constants(n, count, uninitialized<T>(device, n * count));
    parallel_for({count, n}, mark_own_unknown, constants);
    return {std::move(constants), block};
  }
  std::vector<T> columns(n * count);
  for (std::int64_t j = 0; j < count; ++j) {
    for (std::int64_t i = 0; i < n; ++i) {
      columns[j * n + i] = static_cast<T>(given[j][i]);
    }
  }
  return {{n, count, to_device(device, columns)}, block};
}

template <class T>
class Multigrid final : public Operator<T> {
 public:
  Multigrid(SparseOperator<T>& matrix, const PreconditionerRequest& request)
      : Operator<T>(matrix.shape()),
        matrix_(matrix),
        options_(request.options.multigrid),
        skips_zeros_(request.skips_empty_rows()) {
    if (options_.near_null_space.empty()) options_.near_null_space = request.options.null_space;
    build();
  }

  void apply(DenseView<const T> r, DenseView<T> z) override { cycle(0, r, z); }

  // The transfers stay, and the coarse matrices follow the new values. Where coarsening ended
  // early, they may allow more. A failed set-up may have left the ranks unlike each other.
  void refresh() override {
    if (matrix_.blocks.communicator().minimum(coarsest_.has_value()) == 0) return build();
    Array<T> gross;
    for (Level<T>& level : levels_) {
      prepare(level, gross);
      if (!level.next) break;
      auto& next = *level.next;
      const RowBlock<T> r = joined(next.restrictor.view());
      const auto coarse =
          next.galerkin.product(r, joined(level.matrix), joined(next.prolongator.view()), HUGE_VAL);
      gross = restricted(r, gross);
      split_values(coarse.value(), next.matrix);  // NOLINT(bugprone-unchecked-optional-access)
    }
  }

  [[nodiscard]] std::vector<MultigridLevel> levels() const override {
    std::vector<MultigridLevel> sizes;
    for (const Level<T>& level : levels_) sizes.push_back(level.size);
    return sizes;
  }

 private:
  [[nodiscard]] bool is_coarsest(const Level<T>& level) const {
    return level.size.rows <= options_.coarsest_size;
  }

  // On a coarse level a diagonal may be zero, where an aggregate cannot carry every mode. It is
  // only rounding where an aggregate is a whole floating component, whose mode is a null vector.
  // `gross` tells: it is the diagonal without cancellation, and starts on the finest level.
  void prepare(Level<T>& level, Array<T>& gross) {
    const View<T> inverse_diagonal = level.smoother.inverse_diagonal();
    const std::int64_t n = inverse_diagonal.size();
    const bool is_finest = &level == &levels_.front();
    if (is_finest && !skips_zeros_) {
      invert_whole_diagonal("amg", matrix_, false, inverse_diagonal);
    } else {
      invert_diagonal(level.matrix.own, false, inverse_diagonal);
    }
    if (is_finest) {
      gross = uninitialized<T>(matrix_.device, n);
      parallel_for(n, diagonal_magnitude, inverse_diagonal, gross);
    } else {
      parallel_for(n, drop_cancelled, read_only(gross), inverse_diagonal);
    }
    if (!is_coarsest(level)) return level.smoother.find_largest(lanczos_steps);
    coarsest_.emplace(joined(level.matrix), inverse_diagonal);
  }

  static Array<T> restricted(const RowBlock<T>& r, View<const T> gross) {
    auto coarse = uninitialized<T>(gross.device(), r.local.rows());
    parallel_for(coarse.size(), restrict_diagonal, r.local, r.columns->appended_to(gross), coarse);
    return coarse;
  }

  void build() {
    coarsest_.reset();
    levels_.clear();
    Modes<T> modes = finest_modes<T>(matrix_.device, matrix_.rows, options_);
    Array<T> gross;
    for (Level<T>* level = &levels_.emplace_back(matrix_.split_view(), options_.smoother_degree);
         ;) {
      prepare(*level, gross);
      if (!is_coarsest(*level)) coarsen(*level, modes);
      if (!level->next) break;
      gross = restricted(joined(level->next->restrictor.view()), gross);
      level = &levels_.emplace_back(level->next->matrix.view(), options_.smoother_degree);
    }
    // A first product makes its workspace, which a cycle should not. The levels have had theirs.
    for (Level<T>& level : levels_) {
      if (!level.next) break;
      auto& next = *level.next;
      next.restrictor.view().multiply(1, level.smoother.scratch(), 0, next.b.first(1));
      next.prolongator.view().multiply(1, next.b.first(1), 0, level.smoother.scratch());
    }
  }

  void coarsen(Level<T>& level, Modes<T>& modes) const {
    const RowBlock<T> a = joined(level.matrix);
    const double widening =
        static_cast<double>(modes.vectors.cols()) / static_cast<double>(modes.block_size);
    auto both = prolongators<T>(a, level.smoother.inverse_diagonal(), level.smoother.largest(),
                                options_.strength, modes);
    if (!both || static_cast<double>(both->smoothed.columns->owners.total()) >
                     least_reduction * static_cast<double>(level.size.rows)) {
      return;
    }
    // In a graph where all nodes are near each other, smoothing would make the next level dense.
    if (!connect(level, a, std::move(both->smoothed), usual_growth * std::max(widening, 1.0))) {
      connect(level, a, std::move(both->tentative), HUGE_VAL);
    }
  }

  /// Makes the next level as Pᵀ A P, unless that would have too many entries.
  static bool connect(Level<T>& level, const RowBlock<T>& a, RowBlock<T> p, double most_growth) {
    RowBlock<T> r = transposed(p);
    Galerkin<T> galerkin;
    auto coarse = galerkin.product(r, a, p, most_growth);
    if (!coarse) return false;
    const Device device = a.local.device();
    const std::int64_t n = r.rows.size();
    level.next = {split(std::move(p)),       split(std::move(r)),       galerkin,
                  split(std::move(*coarse)), WorkColumns<T>(device, n), WorkColumns<T>(device, n)};
    for (const auto* part :
         {&level.next->prolongator, &level.next->restrictor, &level.next->matrix}) {
      expect_many_products(part->own);
    }
    return true;
  }

  // Smooths, corrects by X += P A_c⁻¹ R (B - A X), and smooths again.
  void cycle(std::size_t depth, DenseView<const T> b, DenseView<T> x) {
    Level<T>& level = levels_[depth];
    if (!level.next && coarsest_) return coarsest_->apply(b, x);
    level.smoother.improve(b, x, true);
    if (level.next) {
      auto& next = *level.next;
      const DenseView<T> coarse_b = next.b.first(b.cols());
      const DenseView<T> coarse_x = next.x.first(b.cols());
      next.restrictor.view().multiply(1, level.smoother.residual(b, x), 0, coarse_b);
      cycle(depth + 1, coarse_b, coarse_x);
      next.prolongator.view().multiply(1, coarse_x, 1, x);
    }
    level.smoother.improve(b, x, false);
  }

  SparseOperator<T>& matrix_;
  MultigridOptions options_;
  bool skips_zeros_;
  std::deque<Level<T>> levels_;  // Each refers to the one before, so none may move.
  /// None where coarsening ended early: the last level is then only smoothed.
  std::optional<CoarseInverse<T>> coarsest_;
};

}  // namespace

template <class T>
OwnedOperator<T> multigrid(const LinearOperator<T>& matrix, const PreconditionerRequest& request) {
  if constexpr (is_complex<T>) {
    return nullptr;  // Its row in the table keeps such a matrix away.
  } else {
    return std::make_unique<Multigrid<T>>(*as_sparse(matrix), request);
  }
}

#define INSTANTIATE(T) template PreconditionerFactory<T> multigrid<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
