#include "solvers/direct/matrix_factors.hpp"

#include <fmt/format.h>

#include "parallel/sequence.hpp"
#include "partitioned/entries.hpp"
#include "solvers/direct/augmented_system.hpp"
#include "solvers/direct/factorization.hpp"
#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {
namespace {

/// Of a matrix on one device.
template <class T>
class LocalFactors final : public MatrixFactors<T> {
 public:
  LocalFactors(const LinearOperator<T>& matrix, Factoring how, double most_operations)
      : MatrixFactors<T>(matrix.weft_state().shape()),
        augmented_(how == Factoring::regularized ? std::make_unique<AugmentedSystem<T>>(matrix)
                                                 : nullptr),
        matrix_(augmented_ ? augmented_->matrix() : matrix),
        most_operations_(most_operations),
        is_cholesky_(how == Factoring::cholesky_first),
        factors_(analysed()) {
    refresh();
  }

  void apply(DenseView<const T> b, DenseView<T> x) override {
    Sequence::call(this->device, [=, this] {
      for (std::int64_t j = 0; j < b.cols(); ++j) solve(b.column(j), x.column(j));
    });
  }

  void refresh() override {
    status_ = factors_.factor();
    if (status_ != FactorStatus::not_definite) return;
    is_cholesky_ = false;
    factors_ = analysed();
    status_ = factors_.factor();
  }

  void solve(View<const T> b, View<T> x) {
    if (!augmented_) return factors_.solve(b, x);
    augmented_->solve(b, x, [&](View<const T> from, View<T> to) { factors_.solve(from, to); });
  }

  [[nodiscard]] bool is_singular() const override { return status_ != FactorStatus::ok; }
  [[nodiscard]] bool on_host() const override { return factors_.on_host(); }

 private:
  [[nodiscard]] Factorization<T> analysed() const {
    const auto* dense = as_dense(matrix_);
    Factorization<T> factors =
        dense != nullptr
            ? Factorization<T>(dense->matrix.values(), dense->rows,
                               dense->matrix.leading_dimension())
            : as_sparse(matrix_)->visit([&](const auto& a) {
                return Factorization<T>(a, is_cholesky_ ? FactorKind::cholesky : FactorKind::lu);
              });
    if (factors.cost().operations <= most_operations_) return factors;
    throw Error(ErrorCode::unsupported,
                fmt::format("its factors would have about {:.0f} entries", factors.cost().entries));
  }

  std::unique_ptr<AugmentedSystem<T>> augmented_;
  LinearOperator<T> matrix_;
  double most_operations_;
  bool is_cholesky_;
  Factorization<T> factors_;
  FactorStatus status_ = FactorStatus::ok;
};

/// Collective: all rows on rank 0, and none on the others.
template <class T>
Csr<T> on_rank_0(SplitView<T> matrix) {
  const Ghosts& columns = *matrix.coupling->columns;
  const Blocks& rows = matrix.coupling->rows;
  auto entries = entries_of(matrix.own);
  for (Entry<T> entry : entries_of(matrix.coupling->matrix)) {
    entry.column += rows.size();
    entries.push_back(entry);
  }
  for (Entry<T>& entry : entries) {
    entry = {rows.first() + entry.row, columns.number_of(entry.column), entry.value};
  }
  const std::int64_t n = rows.communicator().rank() == 0 ? rows.total() : 0;
  return matrix_of(matrix.own.device(), n, n,
                   deliver(rows.communicator(), for_rank_0(std::move(entries))).items);
}

/// Of a partitioned matrix: rank 0 factors all of it, and solves for all.
template <class T>
class GatheredFactors final : public MatrixFactors<T> {
 public:
  GatheredFactors(SparseOperator<T>& matrix, Factoring how, double most_operations)
      : MatrixFactors<T>(matrix.shape()),
        matrix_(matrix),
        whole_(on_rank_0(matrix.split_view())),
        factors_(whole_, how, most_operations),
        b_(uninitialized<T>(whole_.device(), whole_.rows())),
        x_(uninitialized<T>(whole_.device(), whole_.rows())) {
    share_outcome();
  }

  void apply(DenseView<const T> b, DenseView<T> x) override {
    for (std::int64_t j = 0; j < b.cols(); ++j) {
      Parcels<T> own = for_rank_0(to_host(b.column(j)));
      const Legs own_legs = own.legs;
      Parcels<T> all = deliver(this->ranks(), std::move(own));
      copy(all.items, b_);
      factors_.solve(b_, x_);
      copy(x_, all.items);
      copy(deliver(this->ranks(), std::move(all), own_legs), x.column(j));
    }
  }

  void refresh() override {
    take_values(whole_, on_rank_0(matrix_.split_view()));
    factors_.refresh();
    share_outcome();
  }

  [[nodiscard]] bool is_singular() const override { return outcome_[0] != 0; }
  [[nodiscard]] bool on_host() const override { return outcome_[1] != 0; }

 private:
  void share_outcome() {
    const bool counts = whole_.rows() > 0;
    outcome_ = {1.0 * (counts && factors_.is_singular()), 1.0 * (counts && factors_.on_host())};
    this->ranks().sum(outcome_);
  }

  SparseOperator<T>& matrix_;
  LinearOperator<T> whole_;
  LocalFactors<T> factors_;
  Array<T> b_;
  Array<T> x_;
  std::array<double, 2> outcome_{};
};

}  // namespace

template <class T>
std::unique_ptr<MatrixFactors<T>> factors_of(const LinearOperator<T>& matrix, Factoring how,
                                             double most_operations) {
  if (!has_entries(matrix)) {
    refuse_solver("the method direct needs a matrix, but this operator has none: use gmres or cg");
  }
  if (matrix.weft_state().blocks.is_split()) {
    return std::make_unique<GatheredFactors<T>>(*as_sparse(matrix), how, most_operations);
  }
  return std::make_unique<LocalFactors<T>>(matrix, how, most_operations);
}

#define INSTANTIATE(T)                                                                       \
  template std::unique_ptr<MatrixFactors<T>> factors_of(const LinearOperator<T>&, Factoring, \
                                                        double);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
