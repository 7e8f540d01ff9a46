#pragma once

// What a solver is told, and what it tells. New fields go at the end of each struct.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/partitioned/communicator.hpp"
#include "weft/sparse/host_csr.hpp"

namespace weft {

/// The `rtol` of options that give none. In double precision it is 1e-8. In single precision it
/// stands for 1e-5, or up to 1e-3 where rounding leaves more. It lies one bit below 1e-8, so that
/// a tolerance of 1e-8 that is asked for is held to in single precision too.
inline constexpr double default_rtol = 1e-8 * (1 - 0x1p-53);

struct SolveProgress {
  std::int64_t iteration = 0;
  double residual = 0;      ///< The method's running estimate of ‖b − Ax‖/‖b‖.
  std::int64_t column = 0;  ///< Which of several right-hand sides it is.
};

struct MultigridOptions {
  /// The unknowns of one node, which lie side by side: 3 for elasticity in three dimensions. With 0
  /// Weft reads it from the pattern.
  int block_size = 0;
  /// Vectors that the matrix nearly annihilates, such as rigid_body_modes gives. Without any, the
  /// null space where there is one, and else a constant for each unknown of a node.
  std::vector<std::vector<double>> near_null_space{};
  /// From 0 to 1: how strong a coupling must be, beside its nodes' strongest, to join them.
  double strength = 0.3;
  /// A level with at most this many unknowns is inverted. Up to 2000.
  int coarsest_size = 200;
  /// Of the Chebyshev polynomial that smooths before and after each coarse correction.
  int smoother_degree = 2;
  /// Whether a large hierarchy may be kept and applied in single precision, where that is safe.
  bool may_use_single_precision = true;
};

/// For a saddle point [K G; B C], whose second block of rows are the constraints. They may lie
/// anywhere among the others. Across ranks, each rank gives its own part, by local index.
struct SchurOptions {
  /// The constraints' rows. Without any, those with a zero on the diagonal, or with its rarer sign.
  std::vector<std::int64_t> constraints{};
  /// Stands for B K⁻¹ G − C, with the constraints in ascending order: for Stokes flow, the pressure
  /// mass matrix over the viscosity. Without it, K's diagonal stands for K.
  HostCsr<double> complement{};
};

enum class Precision {
  full,   ///< That of the matrix.
  single  ///< float, or std::complex<float>.
};

struct SolverOptions {
  /// auto, or one of `solver_methods()`.
  std::string method = "auto";
  /// auto, or one of `preconditioners()`.
  std::string preconditioner = "auto";
  /// The aim for ‖b − Ax‖/‖b‖, both as it is and with each row scaled to unit size.
  double rtol = default_rtol;
  std::int64_t max_iterations = 10000;
  /// Called after each iteration. Returning false cancels the solve.
  std::function<bool(const SolveProgress&)> monitor = nullptr;
  /// A solve has also converged once ‖b − Ax‖ is at most this.
  double atol = 0;
  /// The iterations after which GMRES starts afresh.
  int restart = 30;
  /// Of the Chebyshev preconditioner, which takes one product fewer than this. An odd one stays
  /// definite even where the largest eigenvalue is underestimated.
  int chebyshev_degree = 5;
  /// Spans the null space of a singular symmetric matrix: one vector of ones for a pure Neumann
  /// problem. The solution has no part in it.
  std::vector<std::vector<double>> null_space{};
  MultigridOptions multigrid{};
  /// What block_jacobi applies to each rank's own block.
  std::string local_solver = "ilu0";
  /// One element: the options of a solver for the same matrix that is to be the preconditioner.
  std::vector<SolverOptions> inner{};
  /// In which the preconditioner, with all that is nested in it, keeps its values and computes.
  Precision preconditioner_precision = Precision::full;
  /// The most right-hand sides that are solved together, as far as the memory allows. With 0 Weft
  /// chooses, and takes them one at a time where there is a monitor.
  int columns_at_once = 0;
  /// How many right-hand sides you expect to solve. With many, `auto` starts with a dearer set-up.
  std::int64_t expected_solves = 1;
  SchurOptions schur{};
  /// For schur, at most one element each: the options of a preconditioner for K, and of one for the
  /// complement. Without them, Weft chooses.
  std::vector<SolverOptions> for_primal{};
  std::vector<SolverOptions> for_complement{};
};

/// How a solve ended.
enum class SolveStatus {
  converged,
  stagnated,  ///< Three restarts in a row gained too little.
  iteration_limit,
  breakdown,     ///< Something is singular, not definite or not finite.
  inconsistent,  ///< b has a part in the null space; x is the least-squares solution.
  cancelled      ///< By the monitor, or an early `finish`.
};

/// Why a solve, or one attempt at it, ended. Each belongs to one status.
enum class SolveEnding {
  converged,
  iteration_limit,
  cancelled,
  no_progress,  ///< The residual stopped falling.
  rounding,     ///< Rounding keeps the residual above the tolerance.
  not_finite,
  indefinite_matrix,
  indefinite_preconditioner,
  stuck,             ///< The method would have divided by zero.
  singular,          ///< The matrix could not be factored.
  lost_in_rounding,  ///< x grew until the rounding of A x hid b.
  empty_row,         ///< An equation says that 0 equals another number.
  outside_range,     ///< b has a part in the null space.
  unsuitable,        ///< The set-up refused the matrix, or would have cost too much.
  too_slow           ///< Another method promised to end sooner.
};

/// The name of the enumerator.
WEFT_API std::string_view name_of(SolveEnding ending);

/// One method and preconditioner that a solver tried.
struct SolveAttempt {
  std::string method;
  std::string preconditioner;
  std::int64_t iterations = 0;
  /// 0 where an earlier solve has reported the set-up. Columns that are solved together report the
  /// same one, and their times overlap.
  double setup_seconds = 0;
  double solve_seconds = 0;
  SolveEnding ending = SolveEnding::cancelled;
  std::string reason{};         ///< For people.
  bool is_regularized = false;  ///< The method direct, in its form for singular matrices.
};

struct SolveResult {
  /// Both residuals meet the tolerance, or one does and the other is only the rounding of x.
  bool converged = false;
  /// For people: the status in words, and then its cause and what to try.
  std::string reason;
  std::int64_t iterations = 0;
  double residual = 0;  ///< ‖b − Ax‖/‖b‖, recomputed from the final x; 0 where b is 0.
  /// A direct solver's device could not factor, so the host did, and each solve copies b and x.
  bool factored_on_host = false;
  SolveStatus status = SolveStatus::cancelled;
  /// `residual` with each equation divided by the sum of the magnitudes in its row of A.
  double scaled_residual = 0;
  /// All that was tried, in order, with the set-ups that were refused since the last solve.
  std::vector<SolveAttempt> attempts{};
};

/// What `update` does with the preconditioner.
enum class Reuse {
  keep,     ///< Nothing: it stays that of the earlier values.
  refresh,  ///< Gives it the new values, and keeps its analysis or its multigrid transfers.
  rebuild   ///< Starts afresh, and `auto` chooses again. The matrix may have another pattern.
};

/// The size of one level's matrix. New fields go at the end.
struct MultigridLevel {
  std::int64_t rows = 0;
  std::int64_t nnz = 0;
};

/// The translations and rotations of a body in 2 or 3 dimensions, as a near-null space. Each
/// node's coordinates lie side by side, as its unknowns do.
WEFT_API std::vector<std::vector<double>> rigid_body_modes(std::span<const double> coordinates,
                                                           int dimensions);
/// Collective: the same for the nodes that each rank owns, about one centre for all.
WEFT_API std::vector<std::vector<double>> rigid_body_modes(const Communicator& ranks,
                                                           std::span<const double> coordinates,
                                                           int dimensions);

}  // namespace weft
