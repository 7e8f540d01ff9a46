// The cycle of multigrid. It waits for memory, so a large one works in single precision.
//
// The hierarchy is still computed in double precision. Rounding its matrices afterwards does no
// harm, since each serves only the smoother of its level, and the coarsest is inverted unrounded.

#include "solvers/multigrid/hierarchy.hpp"
#include "solvers/operators/conversion.hpp"
#include "solvers/preconditioners/chebyshev.hpp"

namespace weft::detail {
namespace {

// The smoother takes the eigenvalues down to the largest over this times its degree, and the
// coarser levels the rest.
constexpr double smoothed_ratio = 3;
constexpr double plain_overcorrection = 1.8;
constexpr double convective_overcorrection = 1.3;
// Eigenvalues off the real axis get Jacobi's method, damped as if they all were this share of the
// bound.
constexpr double jacobi_share = 0.55;

constexpr auto convert_row = [](auto i, auto factor, auto from, auto to) {
  to[i] = converted_to<scalar_t<decltype(to)>>(factor * from[i]);
};

/// Cycles over a hierarchy of T's in the type W, with its matrices multiplied by a scale.
template <class T, class W>
class MultigridCycle final : public Operator<W> {
 public:
  MultigridCycle(const OperatorShape& shape, Hierarchy<T>& hierarchy, int smoother_degree,
                 double scale)
      : Operator<W>(shape),
        hierarchy_(hierarchy),
        scale_(scale),
        coarsest_b_(shape.device, hierarchy.levels().back().matrix.own.rows()),
        coarsest_x_(shape.device, hierarchy.levels().back().matrix.own.rows()) {
    for (const Level<T>& level : hierarchy.levels()) add_stage(level, smoother_degree);
    refresh();
  }

  void apply(DenseView<const W> r, DenseView<W> z) override { cycle(0, r, z, true); }

  void refresh() override {
    for (std::size_t depth = 0; depth < stages_.size(); ++depth) {
      const Level<T>& level = hierarchy_.levels()[depth];
      Stage& stage = stages_[depth];
      stage.smoother.set_largest(level.largest * (hierarchy_.is_hermitian() ? 1 : jacobi_share));
      if constexpr (is_rounded) {
        round_values(level.matrix, scale_, stage.matrix);
        demote_values<T>(level.inverse_diagonal, 1 / scale_, stage.rounded_diagonal);
      }
    }
    // A first product makes its workspace, which a cycle should not.
    for (Stage& stage : stages_) {
      const DenseView<W> vector = stage.smoother.scratch();
      stage.matrix.view.multiply(1, DenseView(stage.smoother.inverse_diagonal()), 0, vector);
      if (!stage.next) break;
      stage.next->restrictor.view.multiply(1, vector, 0, stage.next->b.first(1));
      stage.next->prolongator.view.multiply(1, stage.next->b.first(1), 0, vector);
    }
  }

 private:
  static constexpr bool is_rounded = !std::is_same_v<T, W>;

  /// The hierarchy's own, or a rounded copy.
  struct Matrix {
    std::unique_ptr<SplitMatrix<W>> copy;
    SplitView<W> view;
  };

  struct Transfers {
    Matrix prolongator;
    Matrix restrictor;
    WorkColumns<W> b;
    WorkColumns<W> x;
  };

  struct Stage {
    Matrix matrix;
    Array<W> rounded_diagonal;
    ChebyshevIteration<W> smoother;
    std::optional<Transfers> next{};
  };

  static Matrix matrix_for(SplitView<T> given) {
    if constexpr (is_rounded) {
      auto copy = std::make_unique<SplitMatrix<W>>(lower_with_pattern(given));
      const SplitView<W> view = copy->view();
      expect_many_products(view.own);
      return {std::move(copy), view};
    } else {
      expect_many_products(given.own);
      return {nullptr, given};
    }
  }

  static void round_values(SplitView<T> given, double scale, Matrix& matrix) {
    demote_values<T>(given.own.values(), scale, matrix.copy->own.values());
    if (given.coupling == nullptr) return;
    demote_values<T>(given.coupling->matrix.values(), scale,
                     matrix.copy->coupling->matrix.values());
  }

  static Matrix transfer_for(const SplitMatrix<T>& given) {
    Matrix matrix = matrix_for(given.view());
    if constexpr (is_rounded) round_values(given.view(), 1, matrix);
    return matrix;
  }

  void add_stage(const Level<T>& level, int degree) {
    Matrix matrix = matrix_for(level.matrix);
    Array<W> rounded;
    View<const W> diagonal;
    if constexpr (is_rounded) {
      rounded = uninitialized<W>(this->device, level.inverse_diagonal.size());
      diagonal = rounded;
    } else {
      diagonal = level.inverse_diagonal;
    }
    ChebyshevIteration<W> smoother(
        diagonal,
        [a = matrix.view](DenseView<const W> x, DenseView<W> y) { a.multiply(1, x, 0, y); },
        matrix.view.coupling == nullptr ? &matrix.view.own : nullptr, degree,
        hierarchy_.is_hermitian() ? smoothed_ratio * degree : 1);
    Stage& stage =
        stages_.emplace_back(Stage{std::move(matrix), std::move(rounded), std::move(smoother)});
    if (!level.next) return;
    const std::int64_t n = level.next->matrix.own.rows();
    stage.next.emplace(Transfers{transfer_for(level.next->prolongator),
                                 transfer_for(level.next->restrictor),
                                 {this->device, n},
                                 {this->device, n}});
  }

  void solve_coarsest(CoarseInverse<T>& inverse, DenseView<const W> b, DenseView<W> x) {
    if constexpr (is_rounded) {
      const DenseView<T> wide_b = coarsest_b_.first(b.cols());
      const DenseView<T> wide_x = coarsest_x_.first(b.cols());
      for_rows(b, convert_row, 1.0, b, wide_b);
      inverse.apply(wide_b, wide_x);
      for_rows(x, convert_row, 1 / scale_, wide_x, x);
    } else {
      inverse.apply(b, x);
    }
  }

  // Smooths, corrects by X += P A_c⁻¹ R (B - A X), and smooths again.
  void cycle(std::size_t depth, DenseView<const W> b, DenseView<W> x, bool from_zero) {
    Stage& stage = stages_[depth];
    if (auto& inverse = hierarchy_.coarsest(); !stage.next && inverse)
      return solve_coarsest(*inverse, b, x);
    stage.smoother.improve(b, x, from_zero);
    if (stage.next) {
      Transfers& next = *stage.next;
      const DenseView<W> coarse_b = next.b.first(b.cols());
      const DenseView<W> coarse_x = next.x.first(b.cols());
      next.restrictor.view.multiply(1, stage.smoother.residual(b, x), 0, coarse_b);
      cycle(depth + 1, coarse_b, coarse_x, true);
      if (visits_twice(depth + 1)) cycle(depth + 1, coarse_b, coarse_x, false);
      next.prolongator.view.multiply(static_cast<RealOf<W>>(overcorrection(depth)), coarse_x, 1, x);
    }
    stage.smoother.improve(b, x, false);
  }

  // Transfers that are hardly smoothed, or not at all, give a correction that is too small. The
  // finest level enlarges it (Braess, 1995), and the next is visited twice, as in a W-cycle.
  [[nodiscard]] double overcorrection(std::size_t depth) const {
    if (hierarchy_.levels()[depth].has_plain_transfers) return plain_overcorrection;
    return depth == 0 && !hierarchy_.is_hermitian() ? convective_overcorrection : 1;
  }
  [[nodiscard]] bool visits_twice(std::size_t depth) const {
    const Level<T>& level = hierarchy_.levels()[depth];
    const Level<T>& finer = hierarchy_.levels()[depth - 1];
    return (finer.has_plain_transfers || !hierarchy_.is_hermitian()) && level.next &&
           2 * level.size.nnz < finer.size.nnz;
  }

  Hierarchy<T>& hierarchy_;
  double scale_;
  std::deque<Stage> stages_;
  WorkColumns<T> coarsest_b_;
  WorkColumns<T> coarsest_x_;
};

template <class T>
class Multigrid final : public Operator<T> {
 public:
  Multigrid(SparseOperator<T>& matrix, const PreconditionerRequest& request, bool is_hermitian)
      : Operator<T>(matrix.shape()),
        hierarchy_(matrix, request, is_hermitian),
        smoother_degree_(request.options.multigrid.smoother_degree) {
    make_cycle(hierarchy_.scale_for_single_precision());
  }

  void apply(DenseView<const T> r, DenseView<T> z) override {
    if (rounded_)
      return rounded_->conversion.apply(*rounded_->cycle, static_cast<RealOf<T>>(rounded_->scale),
                                        r, z);
    cycle_->apply(r, z);
  }

  void refresh() override {
    // A failure must not leave a cycle over levels that are gone.
    auto cycle = std::move(cycle_);
    auto rounded = std::move(rounded_);
    const bool has_kept_levels = hierarchy_.refresh();
    const std::optional<double> scale = hierarchy_.scale_for_single_precision();
    const bool fits = scale ? rounded && is_near(*scale, rounded->scale) : cycle != nullptr;
    if (this->ranks().minimum(has_kept_levels && fits) == 0) return make_cycle(scale);
    if (rounded) rounded->cycle->refresh();
    if (cycle) cycle->refresh();
    cycle_ = std::move(cycle);
    rounded_ = std::move(rounded);
  }

  [[nodiscard]] std::vector<MultigridLevel> levels() const override {
    std::vector<MultigridLevel> sizes;
    for (const Level<T>& level : hierarchy_.levels()) sizes.push_back(level.size);
    return sizes;
  }

 private:
  using Lower = LowerPrecision<T>;

  struct Rounded {
    double scale;
    OwnedOperator<Lower> cycle;
    Conversion<T> conversion;
  };

  static bool is_near(double scale, double other) {
    return std::abs(std::log2(scale / other)) <= 8;
  }

  void make_cycle(std::optional<double> scale) {
    if (!scale) {
      cycle_ = std::make_unique<MultigridCycle<T, T>>(*this, hierarchy_, smoother_degree_, 1);
      return;
    }
    rounded_ = std::make_unique<Rounded>(Rounded{
        *scale,
        std::make_unique<MultigridCycle<T, Lower>>(*this, hierarchy_, smoother_degree_, *scale),
        Conversion<T>(*this)});
  }

  Hierarchy<T> hierarchy_;
  int smoother_degree_;
  // It has one of the two.
  OwnedOperator<T> cycle_;
  std::unique_ptr<Rounded> rounded_;
};

}  // namespace

template <class T>
OwnedOperator<T> multigrid(const LinearOperator<T>& matrix, const PreconditionerRequest& request) {
  const bool is_hermitian =
      request.is_taken_as_hermitian ||
      (request.traits ? *request.traits : traits_of(matrix)).free_part.is_hermitian;
  return std::make_unique<Multigrid<T>>(*as_sparse(matrix), request, is_hermitian);
}

#define INSTANTIATE(T) template PreconditionerFactory<T> multigrid<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
