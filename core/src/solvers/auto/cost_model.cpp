#include "solvers/auto/cost_model.hpp"

namespace weft::detail {
namespace {

// Of one core, and of one card.
constexpr double cpu_bytes_per_second = 60e9;
constexpr double gpu_bytes_per_second = 1e12;
constexpr double gpu_launch_seconds = 4e-6;
// For each launch of an application. The host waits for many of them.
constexpr double launches_in_a_setup = 40;
// Of incomplete factors on a GPU: the sweeps over each triangle, and the host's search for levels.
constexpr double usual_sweeps = 8;
constexpr double scheduling_seconds_per_entry = 5e-9;
// Complex products have no vector code.
constexpr double complex_product_factor = 2;

// Of a direct solver on one core: what it spends on each row and each entry of the matrix, and on
// each entry of its factors.
constexpr double factor_seconds_per_row = 6e-7;
constexpr double factor_seconds_per_entry = 2e-8;
constexpr double factor_seconds_per_fill = 2e-8;
// With its refinement.
constexpr double solve_seconds_per_fill = 2.5e-9;
// The share of a factorisation that new values repeat.
constexpr double refactoring_share = 0.7;

}  // namespace

RoadCost iterative_cost(const Outline& matrix, const MethodTraits& method,
                        const PreconditionerTraits& preconditioner, double iterations) {
  // Cores share the memory's bandwidth, and cards do not.
  const double bandwidth = matrix.is_on_gpu
                               ? gpu_bytes_per_second * matrix.compute_units
                               : cpu_bytes_per_second * std::sqrt(matrix.compute_units);
  const double launch = matrix.is_on_gpu ? gpu_launch_seconds : 0;
  const double vector = matrix.rows * matrix.value_bytes / bandwidth;
  const double product = matrix.entries * (matrix.value_bytes + 4) / bandwidth *
                             (matrix.is_complex ? complex_product_factor : 1) +
                         2 * vector;
  const PreconditionerWork& work = preconditioner.work;
  double application = work.application * product + work.launches * launch;
  double setup = work.setup * product + launches_in_a_setup * work.launches * launch;
  if (preconditioner.is_serial && matrix.is_on_gpu) {
    // The factors are made and tried level by level. Where the diagonal leads, sweeps then apply
    // them.
    const double by_levels = 2 * matrix.depth * launch;
    setup += 1.5 * by_levels + matrix.entries * scheduling_seconds_per_entry;
    const bool takes_sweeps =
        matrix.is_dominant || (matrix.is_balanced && matrix.share_beside_diagonal < 0.55);
    application =
        takes_sweeps ? usual_sweeps * (application + 2 * launch) : application + by_levels;
  } else if (preconditioner.is_serial) {
    application *= std::sqrt(matrix.compute_units);
    setup *= std::sqrt(matrix.compute_units);
  }
  return {.setup = setup,
          .update = work.update_share * setup,
          .iteration = method.products * (product + application + 4 * launch) +
                       method.vector_passes * vector,
          .iterations = iterations};
}

RoadCost guessed_direct_cost(const Outline& matrix, bool is_symmetric) {
  const double analysis =
      matrix.rows * factor_seconds_per_row + matrix.entries * factor_seconds_per_entry;
  // With up to three neighbours a row, a graph is nearly a tree or flat, and hardly fills in.
  if (matrix.entries <= 4 * matrix.rows)
    return direct_cost({.entries = 2 * matrix.entries, .seconds = analysis / 2});
  if (matrix.width == 0)
    return direct_cost({.entries = 5 * matrix.entries, .seconds = 3 * analysis});

  // A fit to nested dissection, on meshes in two and three dimensions. The second term is that of
  // the dense separators, which rule in three.
  const double w = matrix.width;
  const double length = std::min(matrix.entries / matrix.rows, 45.0);
  const double fill = (is_symmetric && !matrix.is_complex ? 1 : 2) * matrix.rows *
                      (0.3 * std::sqrt(w * length) + 3.5e-4 * length * w * std::sqrt(w));
  return direct_cost({.entries = fill, .seconds = analysis + fill * factor_seconds_per_fill});
}

RoadCost direct_cost(const FactorizationCost& analysis) {
  return {.setup = analysis.seconds,
          .update = refactoring_share * analysis.seconds,
          .iteration = analysis.entries * solve_seconds_per_fill,
          .iterations = 1};
}

}  // namespace weft::detail
