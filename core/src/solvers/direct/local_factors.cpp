#include "solvers/direct/local_factors.hpp"

#include <fmt/format.h>

#include "parallel/sequence.hpp"
#include "solvers/matrix_traits.hpp"
#include "solvers/operators/shared_operator.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// With more columns at once, reading the factors is a small part of a solve.
constexpr std::int64_t most_refined_columns = 32;

// The multiple of its rounding beyond which a residual is an error, where no better factors can be
// had.
constexpr double tolerable_residual = 1e4;

// A solve waits for memory. So for each entry of the factors it takes as long as this many
// operations of factoring, and this many more for each column.
constexpr double solve_work_per_entry = 30;
constexpr double solve_work_per_column = 4;

std::vector<std::uint32_t> kinds_for(Factoring how) {
  switch (how) {
    case Factoring::cholesky_first:
      return {WEFT_CHOLESKY_OR_LDLH, WEFT_CHOLESKY, WEFT_LDLH, WEFT_LU};
    case Factoring::ldlh: return {WEFT_LDLH, WEFT_LU};
    case Factoring::ldlt: return {WEFT_LDLT, WEFT_LU};
    case Factoring::lu:
    case Factoring::regularized: break;
  }
  return {WEFT_LU};
}

std::uint32_t shortcuts_for(const FactorRequest& request) {
  if (request.how == Factoring::regularized) return 0;
  const bool may_be_single =
      request.may_use_single_precision && request.use != FactorUse::preconditioner;
  return WEFT_STATIC_PIVOTS | (may_be_single ? WEFT_SINGLE_PRECISION : 0);
}

template <class T>
SquareMatrix square_matrix_of(const LinearOperator<T>& matrix) {
  if (const DenseOperator<T>* dense = as_dense(matrix)) return dense->matrix;
  return as_sparse(matrix)->visit([](const auto& a) { return SquareMatrix(a); });
}

/// A pivot that stands for 0 holds the rounding of all the rows before it.
bool may_be_only_rounding(double pivot, std::int64_t rows, double epsilon) {
  return !(pivot > std::max(static_cast<double>(rows) * epsilon, std::cbrt(epsilon)));
}

}  // namespace

template <class T>
LocalFactors<T>::LocalFactors(LinearOperator<T> matrix, const FactorRequest& request)
    : MatrixFactors<T>(matrix.weft_state().shape(), request.how),
      matrix_(std::move(matrix)),
      request_(request),
      kinds_(kinds_for(request.how)),
      allowed_shortcuts_(shortcuts_for(request)) {
  analyse(Site::device_first);
}

// Changes nothing where it throws.
template <class T>
void LocalFactors<T>::analyse(Site site) {
  auto analysed = std::make_unique<PluginFactors>(square_matrix_of(matrix_), kinds_, site);
  if (const FactorizationCost cost = analysed->cost(); cost.seconds > request_.most_seconds) {
    throw Error(ErrorCode::unsupported,
                fmt::format("its factors would have about {:.0f} entries", cost.entries));
  }
  factors_ = std::move(analysed);
  report_.reset();
  analysis_is_fresh_ = true;
  site_ = site;
}

template <class T>
void LocalFactors<T>::refresh() {
  report_.reset();
  refinements_ = {};
  if (std::exchange(has_been_refreshed_, true)) analysis_is_fresh_ = false;
  if (site_ == Site::host) analyse(Site::device_first);
  factor();
}

template <class T>
void LocalFactors<T>::factor() {
  refinement_work_ = 0;
  report_.reset();
  while (!report_) {
    const std::optional<weft_factor_report> report = factors_->factor(allowed_shortcuts_);
    if (!report) {
      if (!analyse_again()) not_offered(this->device.weft_state(), "factor this matrix");
    } else if (report->outcome == WEFT_NOT_DEFINITE && std::erase(kinds_, WEFT_CHOLESKY) > 0) {
      analyse(site_);
    } else if (report->outcome != WEFT_FACTORED || is_sound(*report)) {
      report_ = report;
    } else if (!give_up_shortcut(report->shortcuts)) {
      report_ = {.outcome = WEFT_SINGULAR};
    }
  }
}

template <class T>
bool LocalFactors<T>::is_sound(const weft_factor_report& report) {
  needs_refinement_ = false;
  if (report.shortcuts == 0 && request_.use != FactorUse::alone) return true;
  const bool is_single = (report.shortcuts & WEFT_SINGLE_PRECISION) != 0;
  const double epsilon =
      is_single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<RealOf<T>>::epsilon();
  const bool has_good_pivots = !may_be_only_rounding(report.smallest_pivot, this->rows, epsilon);
  // A dense matrix has had the best pivot at each step, and a residual would cost as much as the
  // solve.
  needs_refinement_ = !has_good_pivots || report.shortcuts != 0 || as_dense(matrix_) == nullptr;
  if (!needs_refinement_) return true;
  // Made even where it is not asked, so that the first solve need not allocate.
  Refinement<T>& judge = refinement(false);
  if (has_good_pivots) return true;
  // Where the plugin declines a solve, the first true one finds that out.
  bool was_declined = false;
  const bool converges = judge.converges(
      [&](DenseView<const T> b, DenseView<T> x) { was_declined |= !substitute(b, x, false); },
      report.shortcuts == 0);
  return converges || was_declined;
}

// Each of these two prepares for better factors, or gives false where there are none. A shortcut
// stays given up for later values, which are likely to be alike.
template <class T>
bool LocalFactors<T>::give_up_shortcut(std::uint32_t taken) {
  if (taken == 0) return false;
  const bool is_single = (taken & WEFT_SINGLE_PRECISION) != 0;
  // Only the CPU plugin is sure to have careful pivots.
  const bool is_on_cpu_plugin = this->device.weft_state().is_native() || factors_->on_host();
  if (!is_single && !is_on_cpu_plugin) return analyse_again();
  const std::uint32_t dropped = is_single ? WEFT_SINGLE_PRECISION : WEFT_STATIC_PIVOTS;
  return (std::exchange(allowed_shortcuts_, allowed_shortcuts_ & ~dropped) & dropped) != 0;
}

// An old analysis may have matched large entries to the diagonal that are now small.
template <class T>
bool LocalFactors<T>::analyse_again() {
  if (analysis_is_fresh_ && site_ == Site::host) return false;
  analyse(analysis_is_fresh_ ? Site::host : site_);
  return true;
}

// Once refinement has cost what double precision would, further solves are likely to repay that.
template <class T>
void LocalFactors<T>::leave_single_precision_where_it_pays() {
  if (!state().is_single_precision || fits_only_in_single_ || refinement_work_ <= cost().operations)
    return;
  give_up_shortcut(WEFT_SINGLE_PRECISION);
  try {
    factor();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    fits_only_in_single_ = true;
    allowed_shortcuts_ |= WEFT_SINGLE_PRECISION;
    factor();
  }
}

template <class T>
Refinement<T>& LocalFactors<T>::refinement(bool is_adjoint) {
  std::unique_ptr<Refinement<T>>& kept = refinements_[is_adjoint ? 1 : 0];
  if (!kept) kept = std::make_unique<Refinement<T>>(is_adjoint ? adjoint_matrix(matrix_) : matrix_);
  return *kept;
}

// Of symmetric factors, the adjoint is the same or their conjugate.
template <class T>
bool LocalFactors<T>::substitute(DenseView<const T> b, DenseView<T> x, bool is_adjoint) {
  if (!is_adjoint || factors_->kind() != WEFT_LDLT) {
    return factors_->solve(b, x, is_adjoint && factors_->kind() == WEFT_LU);
  }
  if (!conjugated_) conjugated_.emplace(this->device, this->rows);
  const DenseView<T> conjugate_b = conjugated_->first(b.cols());
  VectorSteps<T>::conjugate(b, conjugate_b);
  if (!factors_->template solve<T>(conjugate_b, x)) return false;
  VectorSteps<T>::conjugate(x, x);
  return true;
}

// False where it has prepared for better factors.
template <class T>
bool LocalFactors<T>::try_to_solve(DenseView<const T> b, DenseView<T> x, bool is_adjoint) {
  if (!report_ || report_->outcome != WEFT_FACTORED) refuse_solver("the matrix is singular");
  const std::uint32_t shortcuts = report_->shortcuts;
  const double solve_work =
      cost().entries *
      (solve_work_per_entry + solve_work_per_column * static_cast<double>(b.cols()));
  bool was_declined = false;
  bool is_first = true;
  const auto inverse = [&](DenseView<const T> from, DenseView<T> to) {
    was_declined = was_declined || !substitute(from, to, is_adjoint);
    if (!std::exchange(is_first, false)) refinement_work_ += solve_work;
  };
  double residual = 0;
  if (needs_refinement_ && request_.use != FactorUse::preconditioner) {
    residual = refinement(is_adjoint).solve(inverse, b, x);
  } else {
    inverse(b, x);
  }
  if (was_declined) {
    if (!analyse_again()) not_offered(this->device.weft_state(), "solve with these factors");
    return false;
  }
  if (residual > settled_residual && give_up_shortcut(shortcuts)) return false;
  if (residual > tolerable_residual && request_.use == FactorUse::alone && !is_preconditioning()) {
    refuse_solver("the solution overflows, or the matrix is too close to singular for its factors");
  }
  return true;
}

template <class T>
void LocalFactors<T>::solve_block(DenseView<const T> b, DenseView<T> x, bool is_adjoint) {
  try {
    if (!report_) factor();
    leave_single_precision_where_it_pays();
    while (!try_to_solve(b, x, is_adjoint)) factor();
  } catch (const Error& error) {
    if (request_.use != FactorUse::method || !is_unsuitable(error)) throw;
    // The solver takes this for a breakdown, and goes on to its next method.
    report_ = {.outcome = WEFT_SINGULAR};
    VectorSteps<T>::clear(x);
  }
}

template <class T>
void LocalFactors<T>::solve(DenseView<const T> b, DenseView<T> x, bool is_adjoint) {
  Sequence::call(this->device, [=, this] {
    for (std::int64_t j = 0; j < b.cols(); j += most_refined_columns) {
      const std::int64_t end = std::min(j + most_refined_columns, b.cols());
      solve_block(b.slice_columns(j, end), x.slice_columns(j, end), is_adjoint);
    }
  });
}

template <class T>
void LocalFactors<T>::apply(DenseView<const T> b, DenseView<T> x) {
  solve(b, x, false);
}

template <class T>
void LocalFactors<T>::apply_adjoint(DenseView<const T> b, DenseView<T> x) {
  solve(b, x, true);
}

template <class T>
FactorState LocalFactors<T>::state() const {
  return {.is_singular = report_ && report_->outcome != WEFT_FACTORED,
          .is_on_host = factors_->on_host() && !this->device.weft_state().is_native(),
          .is_single_precision = report_ && (report_->shortcuts & WEFT_SINGLE_PRECISION) != 0};
}

// Only exact symmetric factors have the inertia of the matrix (Sylvester's law).
template <class T>
std::int64_t LocalFactors<T>::count_negative_eigenvalues() {
  if (report_ && report_->shortcuts == 0) {
    if (factors_->kind() == WEFT_CHOLESKY) return 0;
    if (report_->has_inertia != 0) return report_->negative_eigenvalues;
  }
  const DenseOperator<T>* const dense = as_dense(matrix_);
  const LinearOperator<T> sparse =
      dense != nullptr ? LinearOperator<T>(to_csr(dense->matrix)) : matrix_;
  const MatrixTraits traits = traits_of(sparse);
  if (!traits.is_hermitian) refuse_solver("inertia: the matrix is not symmetric or Hermitian");
  for (const std::uint32_t kind : {WEFT_CHOLESKY, WEFT_LDLH}) {
    if (kind == WEFT_CHOLESKY && !traits.is_positive) continue;
    for (const Site site : {Site::device_first, Site::host}) {
      PluginFactors exact(square_matrix_of(sparse), {&kind, 1}, site);
      const auto report = exact.factor();
      if (report && report->outcome == WEFT_NOT_DEFINITE) break;
      if (report && report->outcome == WEFT_SINGULAR)
        refuse_solver("inertia: the matrix is singular");
      if (report && kind == WEFT_CHOLESKY) return 0;
      if (report && report->has_inertia != 0) return report->negative_eigenvalues;
      if (exact.on_host() || this->device.weft_state().is_native()) break;
    }
  }
  throw Error(ErrorCode::unsupported,
              "inertia: an indefinite matrix needs MUMPS or cuDSS, and neither can be used here "
              "(WEFT_LOG=info says why)");
}

#define INSTANTIATE(T) template class LocalFactors<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
