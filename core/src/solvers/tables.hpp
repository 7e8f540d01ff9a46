#pragma once

// The methods and the preconditioners by name, with all that other code needs to know of each.

#include "solvers/matrix_traits.hpp"
#include "solvers/operators/operator.hpp"
#include "weft/solvers/catalog.hpp"

namespace weft::detail {

/// What the options say in the place of a name, to leave the choice to the solver.
inline constexpr std::string_view automatic = "auto";

struct MethodTraits {
  MethodInfo info;
  /// That it keeps for each right-hand side: some, and some for each iteration up to a restart.
  int vectors = 0;
  int vectors_per_restart = 0;
  /// In an iteration: the products, each with an application of the preconditioner, and the vectors
  /// that it reads or writes beside those.
  int products = 1;
  int vector_passes = 0;
  /// It needs no symmetry, and so can work on weighted equations.
  bool takes_weights = false;
  /// It keeps its residual up to date, and can go on to a lower target once it has reached one.
  bool can_resume = false;
  /// It lowers the error even while the residual rises somewhat.
  bool lowers_error = false;
  bool needs_definite_preconditioner = false;
};

/// For the costs that `auto` weighs.
struct PreconditionerWork {
  // Each takes as long as this many products with the matrix.
  double setup = 0;
  double application = 0;
  double update_share = 1;  ///< Of the set-up, for new values.
  double launches = 0;      ///< In an application.
  bool has_coarse_levels = false;
};

struct PreconditionerTraits {
  PreconditionerInfo info;
  PreconditionerWork work{};
  /// The iterations in which the residual must fall tenfold, where something else can be tried at
  /// no known cost.
  int patience = 1000;
  /// Applying it multiplies by the matrix, and so would see new values at once.
  bool reads_matrix = false;
  /// It needs whole rows on one device. Across ranks it is applied to each rank's own block.
  bool is_serial = false;
  /// It only hands each rank's own block to the `local_solver`.
  bool uses_local_solver = false;
  /// The one that is made from Aᴴ is its adjoint.
  bool commutes_with_adjoint = true;
  /// It is Hermitian for a Hermitian matrix, even where no method asks for that.
  bool keeps_symmetry = true;
};

/// Each throws, listing the names, where the table has no such row.
const MethodTraits& method_named(std::string_view name);
const PreconditionerTraits& preconditioner_named(std::string_view name);
const PreconditionerTraits& local_solver_named(std::string_view name);

const PreconditionerTraits& no_preconditioner();
const PreconditionerTraits& inner_solver();
/// The one that the options name, or imply by `inner`. Null where they leave it to the solver.
const PreconditionerTraits* preconditioner_in(const SolverOptions& options);
/// That which does the work of a preconditioner: itself, or its local solver.
const PreconditionerTraits& acting_part(const PreconditionerTraits& traits,
                                        const SolverOptions& options);

/// Those of a user's own. They are in no table.
inline constexpr MethodTraits custom_method{{"custom"}};
inline constexpr PreconditionerTraits custom_preconditioner{{.name = "custom", .varies = true}};

template <class T>
class Cycle;
template <class T>
class Method;

/// What a method is made with. The options outlive it.
struct MethodRequest {
  const SolverOptions& options;
  FactorRequest factors;  ///< For a direct method.
};

template <class T>
using MethodFactory = std::unique_ptr<Method<T>>(Cycle<T>& cycle, const MethodRequest& request);

template <class T>
MethodFactory<T>& factory_of(const MethodTraits& traits);

/// What a preconditioner is made with. It keeps no reference to the options.
struct PreconditionerRequest {
  /// `auto` divides by a diagonal only where its zeros are those of empty rows.
  [[nodiscard]] bool skips_empty_rows() const { return options.preconditioner == automatic; }

  const SolverOptions& options;
  /// Even for an indefinite matrix.
  bool must_be_definite = false;
  /// The method would not work with any other matrix.
  bool is_taken_as_hermitian = false;
  /// Of the matrix, where they have been found already.
  std::optional<MatrixTraits> traits{};
};

/// The matrix is one that the row's properties allow.
template <class T>
using PreconditionerFactory = OwnedOperator<T>(const LinearOperator<T>& matrix,
                                               const PreconditionerRequest& request);

template <class T>
PreconditionerFactory<T>& factory_of(const PreconditionerTraits& traits);

/// As check_options, for a matrix with these rows. Collective.
void require_valid(const SolverOptions& options, const Blocks& rows);

}  // namespace weft::detail
