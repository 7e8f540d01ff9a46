// Scaling the columns makes a fit fast and accurate, but changes which solution is the shortest. So
// where there are many, a second fit, with Aᴴ, takes the part in A's null space out of the first.

#include "weft/solvers/least_squares.hpp"

#include <fmt/format.h>

#include "dense/instantiate.hpp"
#include "solvers/convergence.hpp"
#include "solvers/endings.hpp"
#include "solvers/least_squares/fit.hpp"
#include "solvers/operators/matrix_operator.hpp"
#include "solvers/stopwatch.hpp"

namespace weft::detail {
namespace {

template <class T>
void require_problem(const LinearOperator<T>& a, View<const T> b, View<T> x,
                     const LeastSquaresOptions& options) {
  const auto refuse = [](const std::string& cause) { refuse_solver("least_squares: " + cause); };
  if (b.size() != a.rows() || x.size() != a.cols()) {
    refuse(fmt::format("the matrix is {}, but b has {} elements and x has {}",
                       shape_text(a.rows(), a.cols()), b.size(), x.size()));
  }
  if (views_overlap(b, x)) refuse("x overlaps b: give it an array of its own");
  if (!a.has_adjoint()) refuse("the operator needs an adjoint");
  if (options.ranks.size() > 1 && a.weft_state().partition)
    refuse("a partitioned matrix has its own ranks");
  if (!is_same_on_all_ranks(options.ranks, std::to_string(a.cols())))
    refuse("all ranks need the same columns");
  if (options.method != "auto" && options.method != "lsmr" && options.method != "cholesky") {
    refuse("the method is auto, lsmr or cholesky, not '" + options.method + "'");
  }
  if (!(options.damping >= 0 && std::isfinite(options.damping)))
    refuse("the damping must be 0 or more, and finite");
  if (!(options.rtol > 0 && options.rtol < 1)) refuse("rtol must lie between 0 and 1");
  if (options.max_iterations < 1) refuse("max_iterations must be at least 1");
  use_together(a.device(), {b.weft_address().allocation, x.weft_address().allocation});
  wait_for_other_streams(b.weft_address());
  wait_for_other_streams(x.weft_address());
}

template <class T>
LinearMap<T> map_of(const LinearOperator<T>& a, const Communicator& sharing_rows) {
  const OperatorShape& shape = a.weft_state();
  return {shape.device, shape.partition ? shape.blocks : Blocks(shape.cols),
          shape.partition ? shape.blocks : Blocks(sharing_rows, shape.rows),
          [a](View<const T> x, View<T> y) { a.apply(x, y); },
          [sharing_rows, adjoint = a.adjoint()](View<const T> y, View<T> x) {
            adjoint.apply(y, x);
            sum_over_ranks(sharing_rows, x);
          }};
}

/// Replaces x by its part in the range of Aᴴ.
template <class T>
bool shorten(const LinearMap<T>& a, const Csr<T>* entries, View<T> x, FitProgress& progress) {
  const Csr<T> adjoint = entries != nullptr ? conjugate_transpose(*entries) : Csr<T>();
  auto y = zeros<T>(a.device, a.range.size());
  if (!Fit<T>(a.transposed(), entries != nullptr ? &adjoint : nullptr, 0, progress).solve(x, y))
    return false;
  a.adjoint(y, x);
  return true;
}

template <class T>
SolveResult fit_and_judge(LinearOperator<T> matrix, View<const T> b, View<T> x,
                          const LeastSquaresOptions& options, const Communicator& ranks) {
  Stopwatch watch;
  if (const DenseOperator<T>* dense = as_dense(matrix)) matrix = to_csr(dense->matrix);
  SparseOperator<T>* const sparse = as_sparse(matrix);
  const bool has_own_entries = sparse != nullptr && !sparse->coupling &&
                               sparse->visit([](const auto& a) { return a.nnz() <= INT32_MAX; });
  const Csr<T>* const entries = ranks.minimum(has_own_entries) != 0 ? &sparse->narrow() : nullptr;
  const LinearMap<T> a = map_of(matrix, options.ranks);
  FitProgress progress{options, ranks, aimed_rtol<RealOf<T>>(options.rtol)};

  Fit<T> fit(a, entries, options.damping, progress);
  bool has_settled = fit.solve(b, x);
  if (has_settled && fit.may_be_too_long()) {
    has_settled = shorten(a, entries, x, progress) && fit.improve(b, x);
  }

  SolveResult result{.iterations = progress.iterations};
  result.converged = fit.judge(b, x, result) && has_settled;
  SolveEnding ending = SolveEnding::converged;
  const auto end = [&](SolveEnding why, const char* reason) {
    ending = why;
    result.status = status_of(why);
    result.reason = reason;
  };
  if (result.converged) {
    end(SolveEnding::converged, "converged");
  } else if (progress.is_cancelled) {
    end(SolveEnding::cancelled, "cancelled");
  } else if (progress.iterations >= options.max_iterations) {
    end(SolveEnding::iteration_limit, "iteration limit: raise it, or give some damping");
  } else if (!std::isfinite(result.scaled_residual)) {
    end(SolveEnding::not_finite, "breakdown: A or b holds a value that is not finite");
  } else {
    end(SolveEnding::rounding,
        "stagnated: the columns are too nearly dependent for this precision: give some damping");
  }
  result.attempts.push_back({"lsmr", fit.is_factored() ? "cholesky" : "none", result.iterations, 0,
                             watch.lap(), ending, result.reason});
  return result;
}

}  // namespace

template <class T>
SolveResult fit_least_squares(LinearOperator<T> matrix, View<const T> b, View<T> x,
                              const LeastSquaresOptions& options) {
  const Communicator ranks = options.ranks.size() > 1 ? options.ranks : ranks_of(matrix);
  return made_together(ranks, [&] {
    require_problem(matrix, b, x, options);
    const DeviceScope scope(matrix.device());
    return fit_and_judge(std::move(matrix), b, x, options, ranks);
  });
}

#define INSTANTIATE(T)                                                              \
  template SolveResult fit_least_squares(LinearOperator<T>, View<const T>, View<T>, \
                                         const LeastSquaresOptions&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
