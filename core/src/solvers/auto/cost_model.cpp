#include "solvers/auto/cost_model.hpp"

namespace weft::detail {
namespace {

// Of one core, and of one card.
constexpr double cpu_bytes_per_second = 60e9;
constexpr double gpu_bytes_per_second = 1e12;
constexpr double gpu_launch_seconds = 4e-6;
// For each launch of an application. The host waits for many of them.
constexpr double launches_in_a_setup = 40;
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
  // A triangular solve goes level by level on a GPU, and on one core of a CPU.
  const double launches = work.launches + (preconditioner.is_serial ? 2 * matrix.depth : 0);
  const double serial =
      preconditioner.is_serial && !matrix.is_on_gpu ? std::sqrt(matrix.compute_units) : 1;
  const double application = serial * work.application * product + launches * launch;
  const double setup = serial * work.setup * product + launches_in_a_setup * launches * launch;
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
