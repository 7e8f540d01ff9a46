// A block preconditioner for a saddle point [K G; B C] (Murphy, Golub and Wathen, 2000). With
// S ≈ B K⁻¹ G − C it is
//
//   [K 0; 0 S] for MINRES, which needs one that is definite, and otherwise [K G; 0 −S].
//
// Another preconditioner stands for the inverse of each of K and S.

#include "solvers/operators/work_columns.hpp"
#include "solvers/preconditioners/preconditioner.hpp"
#include "solvers/preconditioners/saddle_blocks.hpp"
#include "solvers/row_balance.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// The constant is a null vector of S where 1ᵀ S 1 is within this many roundings of S's trace.
constexpr int null_roundings = 100;
// A lower aim would soon meet the rounding.
constexpr double most_hidden_error = 1e4;

constexpr auto gather_rows = [](auto j, auto i, auto rows, auto whole, auto part) {
  part(i, j) = whole(rows[i], j);
};

constexpr auto scatter_rows = [](auto j, auto i, auto rows, auto part, auto whole) {
  whole(rows[i], j) = part(i, j);
};

constexpr auto element_of = [](auto i, auto v) { return var(v[i]); };

// z = sign (z + γ 1 1ᵀ r)
constexpr auto add_constant = [](auto i, auto sign, auto gamma, auto sum, auto z) {
  z[i] = sign * (z[i] + gamma * sum[0]);
};

constexpr auto diagonal_element = [](auto row, auto a) { return element_or_zero(a, row, row); };

/// One of the two blocks on the diagonal.
template <class T>
struct DiagonalBlock {
  DiagonalBlock(View<const std::int32_t> places, LinearOperator<T> given)
      : rows(places),
        matrix(std::move(given)),
        r(places.device(), places.size()),
        z(places.device(), places.size()) {}

  void set_up(const std::vector<SolverOptions>& given, const char* usual,
              const PreconditionerRequest& outer) {
    if (!given.empty()) require_valid(given.front(), matrix.weft_state().blocks);
    options = given.empty() ? SolverOptions() : given.front();
    const PreconditionerTraits* const named = preconditioner_in(options);
    inverse = make_preconditioner(
        named != nullptr ? *named : preconditioner_named(usual), matrix,
        {.options = options, .is_taken_as_hermitian = outer.is_taken_as_hermitian});
  }

  void take_values_of(const LinearOperator<T>& newer) {
    take_values(matrix, *as_sparse(newer));
    inverse->refresh();
  }

  DenseView<T> gather(DenseView<const T> whole) {
    const DenseView<T> part = r.first(whole.cols());
    parallel_for({part.cols(), part.rows()}, gather_rows, rows, whole, part);
    return part;
  }
  DenseView<T> solve(DenseView<const T> part) {
    const DenseView<T> solution = z.first(part.cols());
    inverse->apply(part, solution);
    return solution;
  }
  void scatter(DenseView<const T> part, DenseView<T> whole) const {
    parallel_for({part.cols(), part.rows()}, scatter_rows, rows, part, whole);
  }

  View<const std::int32_t> rows;
  LinearOperator<T> matrix;
  SolverOptions options;
  OwnedOperator<T> inverse;
  WorkColumns<T> r;
  WorkColumns<T> z;
};

template <class T>
class Schur final : public Operator<T> {
 public:
  Schur(const LinearOperator<T>& matrix, const PreconditionerRequest& request)
      : Operator<T>(matrix.weft_state().shape()),
        matrix_(*as_sparse(matrix)),
        is_triangular_(!request.must_be_definite),
        blocks_(
            matrix_, request.options.schur,
            (request.traits ? *request.traits : traits_of(matrix)).free_part.is_mostly_negative),
        matrices_(blocks_.matrices()),
        primal_(blocks_.primal_rows(), matrices_.primal),
        complement_(blocks_.constraint_rows(), matrices_.complement),
        sums_(this->device, 1) {
    // Where K is a stiffness matrix, S is like a mass matrix, and the other way round.
    const bool is_stiff = balance_of(*as_sparse(primal_.matrix)).is_balanced();
    const SolverOptions& options = request.options;
    primal_.set_up(options.for_primal, is_stiff ? "amg" : "jacobi", request);
    complement_.set_up(options.for_complement, is_stiff ? "jacobi" : "amg", request);
    weigh_constant();
  }

  void apply(DenseView<const T> r, DenseView<T> z) override {
    const DenseView<T> constraint_r = complement_.gather(r);
    const DenseView<T> constraint_z = complement_.solve(constraint_r);
    const DenseView<T> sums = sums_of(constraint_r);
    for_rows(constraint_z, add_constant, RealOf<T>(is_triangular_ ? -1 : 1), gamma_, sums,
             constraint_z);
    complement_.scatter(constraint_z, z);

    const DenseView<T> primal_r = primal_.gather(r);
    if (is_triangular_) matrices_.gradient.view().multiply(-1, constraint_z, 1, primal_r);
    primal_.scatter(primal_.solve(primal_r), z);
  }

  void refresh() override {
    auto newer = blocks_.matrices();
    matrices_.gradient = std::move(newer.gradient);
    primal_.take_values_of(newer.primal);
    complement_.take_values_of(newer.complement);
    weigh_constant();
  }

  [[nodiscard]] double hidden_error() const override { return hidden_error_; }
  [[nodiscard]] bool is_recordable() override {
    return primal_.inverse->is_recordable() && complement_.inverse->is_recordable();
  }
  [[nodiscard]] std::vector<MultigridLevel> levels() const override {
    const std::vector<MultigridLevel> of_primal = primal_.inverse->levels();
    return of_primal.empty() ? complement_.inverse->levels() : of_primal;
  }

 private:
  DenseView<T> sums_of(DenseView<const T> columns) {
    const View<T> sums = sums_.first(columns.cols()).values().slice(0, columns.cols());
    sum_all_rows(this->ranks(), columns, sums, element_of, columns);
    return {1, columns.cols(), sums};
  }
  T sum_of(DenseView<const T> column) { return read_element<T>({}, sums_of(column).values(), 0); }

  // A pressure that is pinned in one place leaves the constant a nearly null vector of the true
  // complement, which its approximation does not know. So the constant gets a correction of its
  // own, with γ = 1 / 1ᵀ S 1. Without that, the residual falls while the error stays.
  void weigh_constant() {
    expect_many_products(matrices_.gradient.own);
    Dense<T> x = Dense<T>::zeros(this->device, this->rows, 1);
    Dense<T> y = x.clone();
    const DenseView<T> ones = complement_.z.first(1);
    fill(ones.column(0), T(1));
    const DenseView<T> image = primal_.r.first(1);
    matrices_.gradient.view().multiply(1, ones, 0, image);
    primal_.scatter(primal_.solve(image), x);
    fill(ones.column(0), T(-1));
    complement_.scatter(ones, x);
    matrix_.apply(x, y);
    const T energy = sum_of(complement_.gather(y));

    const Csr<T>& s = as_sparse(complement_.matrix)->narrow();
    std::array trace{parallel_reduce(s.rows(), plus, T(), diagonal_element, s)};
    sum_over_ranks(this->ranks(), std::span<T>(trace));
    constexpr RealOf<T> least = null_roundings * std::numeric_limits<RealOf<T>>::epsilon();
    const T share = energy / trace[0];
    // The error in the place of the pin shifts all other pressures, which adds up in the norm.
    hidden_error_ = std::real(share) > least
                        ? std::clamp(1 / std::sqrt(1.0 * std::real(share)), 1.0, most_hidden_error)
                        : 1;
    gamma_ =
        std::real(share) > least ? T(1) / (is_triangular_ ? energy : T(std::real(energy))) : T();
  }

  SparseOperator<T>& matrix_;
  bool is_triangular_;
  SaddleBlocks<T> blocks_;
  typename SaddleBlocks<T>::Matrices matrices_;
  DiagonalBlock<T> primal_;
  DiagonalBlock<T> complement_;
  WorkColumns<T> sums_;
  T gamma_{};
  double hidden_error_ = 1;
};

}  // namespace

template <class T>
OwnedOperator<T> schur(const LinearOperator<T>& matrix, const PreconditionerRequest& request) {
  return std::make_unique<Schur<T>>(matrix, request);
}

#define INSTANTIATE(T) template PreconditionerFactory<T> schur<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
