#include "solvers/direct/matrix_factors.hpp"

#include "parallel/sequence.hpp"
#include "partitioned/entries.hpp"
#include "solvers/direct/augmented_system.hpp"
#include "solvers/direct/local_factors.hpp"
#include "solvers/matrix_traits.hpp"

namespace weft::detail {
namespace {

/// Of a singular matrix on one device.
template <class T>
class RegularizedFactors final : public MatrixFactors<T> {
 public:
  RegularizedFactors(const LinearOperator<T>& matrix, const FactorRequest& request)
      : MatrixFactors<T>(matrix.weft_state().shape(), request.how),
        augmented_(matrix),
        factors_(augmented_.matrix(), request) {
    factors_.refresh();
  }

  void apply(DenseView<const T> b, DenseView<T> x) override {
    Sequence::call(this->device, [=, this] {
      for (std::int64_t j = 0; j < b.cols(); ++j) {
        augmented_.solve(b.column(j), x.column(j), [&](View<const T> from, View<T> to) {
          factors_.apply(DenseView(from), DenseView(to));
        });
      }
    });
  }

  [[nodiscard]] FactorState state() const override { return factors_.state(); }
  std::int64_t count_negative_eigenvalues() override { refuse_solver("the matrix is singular"); }

 private:
  AugmentedSystem<T> augmented_;
  LocalFactors<T> factors_;
};

template <class T>
std::unique_ptr<MatrixFactors<T>> factors_on_one_device(const LinearOperator<T>& matrix,
                                                        const FactorRequest& request) {
  if (request.how == Factoring::regularized)
    return std::make_unique<RegularizedFactors<T>>(matrix, request);
  auto factors = std::make_unique<LocalFactors<T>>(matrix, request);
  factors->refresh();
  return factors;
}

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
  GatheredFactors(SparseOperator<T>& matrix, const FactorRequest& request)
      : MatrixFactors<T>(matrix.shape(), request.how),
        matrix_(matrix),
        whole_(on_rank_0(matrix.split_view())),
        factors_(factors_on_one_device(whole_, request)),
        b_(whole_.device(), whole_.rows()),
        x_(whole_.device(), whole_.rows()) {
    share_state();
  }

  void apply(DenseView<const T> b, DenseView<T> x) override { solve(&Operator<T>::apply, b, x); }
  void apply_adjoint(DenseView<const T> b, DenseView<T> x) override {
    solve(&Operator<T>::apply_adjoint, b, x);
  }

  void refresh() override {
    take_values(whole_, on_rank_0(matrix_.split_view()));
    factors_->refresh();
    share_state();
  }

  [[nodiscard]] FactorState state() const override { return state_; }
  std::int64_t count_negative_eigenvalues() override {
    return total_of(this->ranks(), whole_.rows() > 0 ? factors_->count_negative_eigenvalues() : 0);
  }

 private:
  void solve(decltype(&Operator<T>::apply) operation, DenseView<const T> b, DenseView<T> x) {
    const DenseView<T> whole_b = b_.first(b.cols());
    const DenseView<T> whole_x = x_.first(b.cols());
    Legs own_legs;
    Legs all_legs;
    for (std::int64_t j = 0; j < b.cols(); ++j) {
      Parcels<T> own = for_rank_0(to_host(b.column(j)));
      own_legs = own.legs;
      const Parcels<T> all = deliver(this->ranks(), std::move(own));
      all_legs = all.legs;
      copy(all.items, whole_b.column(j));
    }
    if (whole_.rows() > 0) (*factors_.*operation)(whole_b, whole_x);
    for (std::int64_t j = 0; j < b.cols(); ++j) {
      copy(deliver(this->ranks(), Parcels<T>{to_host(whole_x.column(j)), all_legs}, own_legs),
           x.column(j));
    }
    share_state();
  }

  void share_state() {
    const FactorState own = whole_.rows() > 0 ? factors_->state() : FactorState();
    std::array flags{1.0 * own.is_singular, 1.0 * own.is_on_host, 1.0 * own.is_single_precision};
    this->ranks().sum(flags);
    state_ = {flags[0] != 0, flags[1] != 0, flags[2] != 0};
  }

  SparseOperator<T>& matrix_;
  LinearOperator<T> whole_;
  std::unique_ptr<MatrixFactors<T>> factors_;
  WorkColumns<T> b_;
  WorkColumns<T> x_;
  FactorState state_;
};

template <class T>
void require_square_matrix(const LinearOperator<T>& matrix) {
  if (!has_entries(matrix)) {
    refuse_solver("the method direct needs a matrix, but this operator has none: use gmres or cg");
  }
  if (matrix.rows() != matrix.cols()) {
    refuse_solver("the matrix is " + shape_text(matrix.rows(), matrix.cols()) +
                  ", but must be square to be factored");
  }
}

}  // namespace

template <class T>
std::unique_ptr<MatrixFactors<T>> factors_of(const LinearOperator<T>& matrix,
                                             const FactorRequest& request) {
  require_square_matrix(matrix);
  if (!matrix.weft_state().blocks.is_split()) return factors_on_one_device(matrix, request);
  return std::make_unique<GatheredFactors<T>>(*as_sparse(matrix), request);
}

template <class T>
void renew_factors(std::unique_ptr<MatrixFactors<T>>& factors, const LinearOperator<T>& matrix,
                   FactorRequest request) {
  require_square_matrix(matrix);
  request.how = traits_of(matrix).factoring();
  // A failure may have left some ranks without.
  if (ranks_of(matrix).minimum(factors && factors->factoring == request.how) != 0)
    return factors->refresh();
  factors.reset();
  factors = factors_of(matrix, request);
}

template <class T>
FactorizationCost cost_of_factors(const LinearOperator<T>& matrix) {
  require_square_matrix(matrix);
  const FactorRequest request{traits_of(matrix).factoring()};
  if (!matrix.weft_state().blocks.is_split()) return LocalFactors<T>(matrix, request).cost();
  const FactorizationCost own =
      LocalFactors<T>(on_rank_0(as_sparse(matrix)->split_view()), request).cost();
  std::array all{own.entries, own.operations, own.bytes, own.seconds};
  ranks_of(matrix).sum(all);
  return {all[0], all[1], all[2], all[3]};
}

#define INSTANTIATE(T)                                                                      \
  template std::unique_ptr<MatrixFactors<T>> factors_of(const LinearOperator<T>&,           \
                                                        const FactorRequest&);              \
  template void renew_factors(std::unique_ptr<MatrixFactors<T>>&, const LinearOperator<T>&, \
                              FactorRequest);                                               \
  template FactorizationCost cost_of_factors(const LinearOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
