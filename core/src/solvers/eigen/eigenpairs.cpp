// Chooses among the eigensolvers, and judges what they find.

#include "weft/solvers/eigenpairs.hpp"

#include <fmt/format.h>

#include <numeric>

#include "dense/instantiate.hpp"
#include "solvers/auto/cost_model.hpp"
#include "solvers/eigen/lanczos.hpp"
#include "solvers/eigen/lobpcg.hpp"
#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {
namespace {

// For each vector: LOBPCG's iterations, times its dense work beside multigrid's, and the solves of
// shift and invert, which share their reading of the factors.
constexpr double cycles_per_vector = 45;
constexpr double solves_per_vector = 5;

template <class T>
void require_fitting(const LinearOperator<T>& k, const LinearOperator<T>& m,
                     const EigenOptions<T>& options) {
  const auto refuse = [](const std::string& cause) { refuse_solver("eigenpairs: " + cause); };
  const std::int64_t n = k.rows();
  if (k.cols() != n) refuse("the matrix is " + shape_text(n, k.cols()) + ", not square");
  if (m && (m.rows() != n || m.cols() != n)) {
    refuse(fmt::format("K is {}, but M is {}", shape_text(n, n), shape_text(m.rows(), m.cols())));
  }
  if (m && (m.device() != k.device() ||
            !same_owners(m.weft_state().partition, k.weft_state().partition))) {
    refuse("K and M must be on one device, and have one partition");
  }
  for (const DenseView<const T>& block : {options.start, options.constraints}) {
    if (block.cols() == 0 || block.rows() == n) continue;
    refuse(fmt::format("the start and the constraints need {} rows, not {}", n, block.rows()));
  }
  const std::string& method = options.method;
  if (method != "auto" && method != "lobpcg" && method != "lanczos" && method != "shift_invert") {
    refuse("the method is auto, lobpcg, lanczos or shift_invert, not '" + method + "'");
  }
  if (options.which == Which::nearest && method != "auto" && method != "shift_invert") {
    refuse("only the method shift_invert finds the eigenvalues nearest to a shift");
  }
  if (options.which != Which::nearest && options.shift != 0)
    refuse("a shift goes with Which::nearest");
  if (!std::isfinite(options.shift)) refuse("the shift is not finite");
  if (!(options.rtol > 0 && options.rtol < 1)) refuse("rtol must lie between 0 and 1");
  if (options.max_iterations < 1) refuse("max_iterations must be at least 1");
}

template <class T>
LinearOperator<T> sparse_if_dense(LinearOperator<T> matrix) {
  const DenseOperator<T>* const dense = matrix ? as_dense(matrix) : nullptr;
  return dense != nullptr ? LinearOperator<T>(to_csr(dense->matrix)) : std::move(matrix);
}

/// Shift and invert at the wanted place: beside the user's shift, or below all eigenvalues.
template <class T>
Transform<T> place_shift(Pencil<T>& pencil, double most_seconds) {
  const bool is_nearest = pencil.options.which == Which::nearest;
  double centre = pencil.options.shift;
  // This much beside an eigenvalue, and the 0 of a singular K is one, the factors exist.
  double margin = 100 * pencil.epsilon * (pencil.typical_value + std::abs(centre));
  for (int attempt = 0; attempt < 24; ++attempt) {
    if (!is_nearest && attempt == (pencil.sign < 0 || !pencil.has_matrices() ? 0 : 1)) {
      const auto [value, error] = estimate_smallest(pencil);
      // A stiff K is often definite, and then 0 is far nearer than the estimate.
      if (attempt == 0 || value < error) centre = std::min(value, attempt == 0 ? value : 0.0);
      if (centre != 0) margin = std::max(margin, error);
    }
    if (auto made = inverse_transform(pencil, centre - margin, !is_nearest, most_seconds)) {
      return *std::move(made);
    }
    margin *= centre == 0 || is_nearest ? 100 : 4;
  }
  refuse_solver("eigenpairs: K − shift M could not be factored at any shift");
}

template <class T>
Eigenpairs<T> judged(Pencil<T>& pencil, Subspace<T> found, const char* method) {
  BlockSpace<T>& space = pencil.space;
  const EigenOptions<T>& options = pencil.options;
  const DenseView<T> all = found.vectors;
  space.orthonormalize(pencil.constraints, all.slice_columns(0, 0), all);
  const std::vector<double> values = pencil.rayleigh_ritz(all);
  const std::int64_t count = std::min(options.count, all.cols());
  std::int64_t first = 0;
  while (options.which == Which::nearest && first + count < all.cols() &&
         values[first + count] - options.shift < options.shift - values[first]) {
    ++first;
  }
  const DenseView<const T> x = all.slice_columns(first, first + count);
  Dense<T> work = space.new_block(2 * count);
  const DenseView<T> kx = work.view().slice_columns(0, count);
  pencil.apply(x, kx);
  const auto residuals = pencil.residuals(x, kx, std::span(values).subspan(first, count),
                                          work.view().slice_columns(count, 2 * count));

  Eigenpairs<T> result{.vectors = Dense<T>::zeros(x.device(), x.rows(), count),
                       .iterations = pencil.iterations,
                       .method = method};
  std::int64_t small = 0;
  for (std::int64_t j = 0; j < count; ++j) {
    const std::int64_t from = pencil.sign > 0 ? j : count - 1 - j;
    result.values.push_back(pencil.sign * values[first + from]);
    result.residuals.push_back(residuals[from].relative);
    copy(x.column(from), result.vectors.column(j));
    small += residuals[from].share <= 1;
  }
  result.converged = found.is_complete && small == options.count;
  result.reason = result.converged      ? "converged"
                  : pencil.is_cancelled ? "cancelled"
                  : found.is_complete
                      ? fmt::format(
                            "rounding keeps {} of the residuals above the tolerance: scale "
                            "the rows and columns of K and M alike",
                            options.count - small)
                      : fmt::format(
                            "iteration limit, with {} of {} pairs converged: raise "
                            "max_iterations, or give a preconditioner",
                            small, options.count);
  return result;
}

template <class T>
Eigenpairs<T> choose_and_find(Pencil<T>& pencil) {
  const EigenOptions<T>& options = pencil.options;
  const std::int64_t width = lobpcg_width(options.count);
  const bool has_room = 3 * width <= pencil.freedom();
  const std::optional<Outline> outline =
      as_sparse(pencil.stiffness) != nullptr && options.which == Which::smallest
          ? std::optional(outline_of(*as_sparse(pencil.stiffness)))
          : std::nullopt;

  const auto by_lanczos = [&] {
    pencil.begin_method();
    return judged(pencil, lanczos(pencil, plain_transform(pencil)), "lanczos");
  };
  const auto by_inverse = [&](double most_seconds) {
    pencil.begin_method();
    return judged(pencil, lanczos(pencil, place_shift(pencil, most_seconds)), "shift_invert");
  };
  const auto by_lobpcg = [&](bool may_give_up) {
    const LinearOperator<T> preconditioner =
        options.preconditioner
            ? options.preconditioner
            : usual_preconditioner(pencil, outline && outline->has_floating_part);
    if (!has_room || (!preconditioner && options.method == "auto")) return by_lanczos();
    pencil.begin_method();
    return judged(pencil, lobpcg(pencil, preconditioner, may_give_up), "lobpcg");
  };
  const auto by_inverse_within = [&](double seconds) -> std::optional<Eigenpairs<T>> {
    try {
      return by_inverse(seconds);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported && error.code() != ErrorCode::out_of_memory) throw;
      return {};
    }
  };

  if (options.method == "lanczos") return by_lanczos();
  if (options.method == "shift_invert" || options.which == Which::nearest)
    return by_inverse(HUGE_VAL);
  if (options.method == "lobpcg" || !pencil.has_matrices()) return by_lobpcg(false);

  if (!options.preconditioner || !has_room) {
    const Outline shape = outline ? *outline : outline_of(*as_sparse(pencil.stiffness));
    const auto vectors = static_cast<double>(width);
    const double iterating = iterative_cost(shape, method_named("cg"), preconditioner_named("amg"),
                                            cycles_per_vector * vectors)
                                 .total({});
    const RoadCost direct = guessed_direct_cost(shape, true);
    if (!has_room || direct.total({.solves = solves_per_vector * vectors}) < iterating) {
      auto found = by_inverse_within(has_room ? std::max(iterating, 0.01) : HUGE_VAL);
      if (found) return *std::move(found);
    }
  }
  Eigenpairs<T> iterated = by_lobpcg(true);
  if (iterated.converged || pencil.is_cancelled) return iterated;
  if (auto found = by_inverse_within(HUGE_VAL)) return *std::move(found);
  return iterated.method == "lobpcg" ? by_lobpcg(false) : std::move(iterated);
}

}  // namespace

template <class T>
Eigenpairs<T> find_eigenpairs(LinearOperator<T> stiffness, LinearOperator<T> mass,
                              const EigenOptions<T>& options) {
  const Communicator ranks = ranks_of(stiffness);
  return made_together(ranks, [&] {
    require_fitting(stiffness, mass, options);
    const DeviceScope scope(stiffness.device());
    Pencil<T> pencil(sparse_if_dense(std::move(stiffness)), sparse_if_dense(std::move(mass)),
                     options);
    if (options.count < 1 || options.count > pencil.freedom()) {
      refuse_solver(fmt::format("eigenpairs: the count is {}, but must be from 1 to {}",
                                options.count, pencil.freedom()));
    }
    return choose_and_find(pencil);
  });
}

#define INSTANTIATE(T)                                                         \
  template Eigenpairs<T> find_eigenpairs(LinearOperator<T>, LinearOperator<T>, \
                                         const EigenOptions<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
