#include "solvers/operators/lower_precision.hpp"

#include "solvers/operators/conversion.hpp"
#include "solvers/operators/shared_operator.hpp"

namespace weft::detail {
namespace {

// Yields the sum of the logarithms, and the number of entries that are not zero.
constexpr auto entry_exponent = [](auto k, auto values) {
  const auto magnitude = abs(values[k]);
  const auto counts = (magnitude > 0) & isfinite(magnitude);
  return std::array{select(counts, log2(magnitude), 0), cast<double>(counts)};
};

// Yields 1 for a diagonal entry that underflows. One beside the diagonal may.
constexpr auto loses_diagonal = [](auto row, auto a, auto lower) {
  const auto entry = abs(element_or_zero(lower, row, row));
  return cast<int>((element_or_zero(a, row, row) != 0) &
                   (entry < numeric_limits<decltype(entry)>::min()));
};

template <class T>
class ConvertedOperator final : public Operator<T> {
 public:
  using Lower = LowerPrecision<T>;

  explicit ConvertedOperator(const LinearOperator<Lower>& lower)
      : Operator<T>(lower.weft_state().shape()),
        given_(lower),
        lower_(lower, SharedOperator<Lower>::as_given),
        conversion_(*this) {}

  void apply(DenseView<const T> x, DenseView<T> y) override {
    const auto lock = this->lock();
    if (given_.rows() != this->rows || given_.device() != this->device) {
      refuse_solver("the solver was rebuilt with another size or device: convert it again");
    }
    conversion_.apply(lower_, 1, x, y);
  }

  [[nodiscard]] bool has_adjoint() override { return given_.has_adjoint(); }
  void apply_adjoint(DenseView<const T> x, DenseView<T> y) override {
    const auto lock = this->lock();
    if (!adjoint_) adjoint_ = converting<T>(given_.adjoint());
    adjoint_.weft_state().apply(x, y);
  }

  [[nodiscard]] bool is_recordable() override { return lower_.is_recordable(); }

 private:
  LinearOperator<Lower> given_;
  SharedOperator<Lower> lower_;
  Conversion<T> conversion_;
  LinearOperator<T> adjoint_;
};

/// With s A in single precision, A⁻¹ is s (s A)⁻¹. The scale s is a power of 2 that brings the
/// typical entry near 1.
template <class T>
class LowerInverse final : public Operator<T> {
 public:
  using Lower = LowerPrecision<T>;

  LowerInverse(SparseOperator<T>& matrix, const MakeInverse<Lower>& make)
      : Operator<T>(matrix.shape()),
        matrix_(matrix),
        lower_(with_same_pattern()),
        conversion_(matrix) {
    scale_ = typical_scale();
    copy_values();
    inverse_ = make(lower_);
  }

  void apply(DenseView<const T> r, DenseView<T> z) override {
    conversion_.apply(*inverse_, scale_, r, z);
  }

  void refresh() override {
    scale_ = typical_scale();
    copy_values();
    inverse_->refresh();
  }

  [[nodiscard]] double hidden_error() const override { return inverse_->hidden_error(); }
  [[nodiscard]] bool is_recordable() override { return inverse_->is_recordable(); }
  [[nodiscard]] std::vector<MultigridLevel> levels() const override { return inverse_->levels(); }

 private:
  [[nodiscard]] LinearOperator<Lower> with_same_pattern() const {
    if (!this->partition) {
      return matrix_.visit([&](const auto& a) {
        return LinearOperator<Lower>(with_pattern<Lower>(this->device, a.weft_pattern()));
      });
    }
    return LinearOperator<Lower>(std::make_shared<SparseOperator<Lower>>(
        *this->partition, lower_with_pattern(matrix_.split_view())));
  }

  // The geometric mean, which a few penalties hardly move.
  [[nodiscard]] double typical_scale() const {
    const View<const T> values = matrix_.visit([](const auto& a) { return a.values(); });
    auto sums =
        parallel_reduce(values.size(), plus, std::array<double, 2>(), entry_exponent, values);
    this->ranks().sum(sums);
    const auto [exponents, count] = sums;
    return count == 0 ? 1 : scale_to_one<double>(std::exp2(exponents / count));
  }

  void copy_values() {
    SparseOperator<Lower>& lower = *as_sparse(lower_);
    const auto overflows = [&](View<const T> from, View<Lower> to) {
      return demote_values(from, scale_, to);
    };
    const bool own = overflows(matrix_.visit([](const auto& a) { return a.values(); }),
                               std::visit([](auto& a) { return a.values(); }, lower.matrix));
    const bool coupled = lower.coupling && overflows(matrix_.coupling->matrix.values(),
                                                     lower.coupling->matrix.values());
    const bool underflows = matrix_.visit([&]<class Index>(const Csr<T, Index>& a) {
      const auto& rounded = std::get<Csr<Lower, Index>>(lower.matrix);
      return parallel_reduce(a.rows(), maximum, 0, loses_diagonal, a, rounded) != 0;
    });
    if (this->ranks().maximum(own || coupled || underflows) == 0) return;
    refuse_solver(
        "the matrix's entries span too wide a range for single precision: leave "
        "preconditioner_precision at full, or use a smaller penalty");
  }

  SparseOperator<T>& matrix_;
  LinearOperator<Lower> lower_;
  Conversion<T> conversion_;
  double scale_ = 1;
  OwnedOperator<Lower> inverse_;
};

}  // namespace

template <class T>
LinearOperator<T> converting(const LinearOperator<LowerPrecision<T>>& lower) {
  if constexpr (std::is_same_v<T, LowerPrecision<T>>) {
    return lower;
  } else {
    if (!lower) return {};
    return LinearOperator<T>(std::make_shared<ConvertedOperator<T>>(lower));
  }
}

template <class T>
OwnedOperator<T> inverse_in_lower_precision(const LinearOperator<T>& matrix,
                                            const MakeInverse<LowerPrecision<T>>& make) {
  if constexpr (std::is_same_v<T, LowerPrecision<T>>) {
    return make(matrix);
  } else {
    return std::make_unique<LowerInverse<T>>(*as_sparse(matrix), make);
  }
}

#define INSTANTIATE(T)                                                             \
  template LinearOperator<T> converting(const LinearOperator<LowerPrecision<T>>&); \
  template OwnedOperator<T> inverse_in_lower_precision(const LinearOperator<T>&,   \
                                                       const MakeInverse<LowerPrecision<T>>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
