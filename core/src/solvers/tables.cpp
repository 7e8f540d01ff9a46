#include "solvers/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weft {
namespace detail {

// Each is defined in a file of its own, under methods/ or preconditioners/.
template <class T>
MethodFactory<T> conjugate_gradient;
template <class T>
MethodFactory<T> minres;
template <class T>
MethodFactory<T> bicgstab;
template <class T>
MethodFactory<T> gmres;
template <class T>
MethodFactory<T> direct;

template <class T>
PreconditionerFactory<T> identity;
template <class T>
PreconditionerFactory<T> jacobi;
template <class T>
PreconditionerFactory<T> chebyshev;
template <class T>
PreconditionerFactory<T> ilu0;
template <class T>
PreconditionerFactory<T> ic0;
template <class T>
PreconditionerFactory<T> multigrid;
template <class T>
PreconditionerFactory<T> schur;
template <class T>
PreconditionerFactory<T> block_jacobi;
template <class T>
PreconditionerFactory<T> exact_inverse;
template <class T>
PreconditionerFactory<T> nested_solver;

namespace {

template <class Traits, class Factory>
struct TableRow {
  Factory* make;
  Traits traits;
};

template <class T>
constexpr TableRow<MethodTraits, MethodFactory<T>> method_table[] = {
    {conjugate_gradient<T>,
     {.info = {.name = "cg",
               .summary = "conjugate gradients, for a symmetric definite matrix",
               .needs_hermitian = true,
               .needs_definite = true},
      .vectors = 4,
      .vector_passes = 10,
      .can_resume = true,
      .lowers_error = true}},
    {minres<T>,
     {.info = {.name = "minres",
               .summary = "MINRES, for a symmetric matrix that may be indefinite",
               .needs_hermitian = true},
      .vectors = 8,
      .vector_passes = 20,
      .needs_definite_preconditioner = true}},
    {bicgstab<T>,
     {.info = {.name = "bicgstab", .summary = "BiCGStab, for any matrix"},
      .vectors = 7,
      .products = 2,
      .vector_passes = 20,
      .takes_weights = true}},
    {gmres<T>,
     {.info = {.name = "gmres",
               .summary = "restarted flexible GMRES, for any matrix",
               .is_flexible = true},
      .vectors = 2,
      .vectors_per_restart = 2,
      .vector_passes = 50,
      .takes_weights = true}},
    {direct<T>,
     {.info = {.name = "direct",
               .summary = "LU, Cholesky or LDL factors, with iterative refinement",
               .is_direct = true},
      .vectors = 2}},
};

template <class T>
constexpr TableRow<PreconditionerTraits, PreconditionerFactory<T>> preconditioner_table[] = {
    {identity<T>, {.info = {.name = "none", .summary = "no preconditioner"}}},
    {jacobi<T>,
     {.info = {.name = "jacobi",
               .summary = "the inverse of the diagonal",
               .needs_sparse_matrix = true,
               .is_local_solver = true},
      .work = {.setup = 2}}},
    {chebyshev<T>,
     {.info = {.name = "chebyshev",
               .summary = "a polynomial in the matrix, which must be definite",
               .needs_sparse_matrix = true,
               .is_local_solver = true},
      .reads_matrix = true,
      .commutes_with_adjoint = false}},
    {ilu0<T>,
     {.info = {.name = "ilu0",
               .summary = "incomplete LU factors on the matrix's own pattern",
               .needs_sparse_matrix = true,
               .is_local_solver = true},
      .work = {.setup = 60, .application = 5},
      .patience = 300,
      .is_serial = true}},
    {ic0<T>,
     {.info = {.name = "ic0",
               .summary = "incomplete Cholesky factors, for a definite matrix",
               .needs_sparse_matrix = true,
               .is_local_solver = true},
      .work = {.setup = 60, .application = 5},
      .is_serial = true}},
    {multigrid<T>,
     {.info = {.name = "amg",
               .summary = "algebraic multigrid by smoothed aggregation",
               .needs_sparse_matrix = true,
               .is_local_solver = true},
      .work = {.setup = 200,
               .application = 5.5,
               .update_share = 0.5,
               .launches = 40,
               .has_coarse_levels = true},
      .patience = 100,
      .reads_matrix = true,
      .commutes_with_adjoint = false}},
    {schur<T>,
     {.info = {.name = "schur",
               .summary = "blocks for a saddle point, with an approximate Schur complement",
               .needs_sparse_matrix = true},
      .work = {.setup = 250,
               .application = 5,
               .update_share = 0.7,
               .launches = 50,
               .has_coarse_levels = true},
      .patience = 300,
      .commutes_with_adjoint = false,
      .keeps_symmetry = false}},
    {block_jacobi<T>,
     {.info = {.name = "block_jacobi",
               .summary = "the local solver on each rank's own block",
               .needs_sparse_matrix = true},
      .uses_local_solver = true}},
    {exact_inverse<T>,
     {.info = {.name = "direct",
               .summary = "complete LU, Cholesky or LDL factors",
               .is_local_solver = true}}},
    {nested_solver<T>,
     {.info = {.name = "solver",
               .summary = "another solver, which the option inner describes",
               .varies = true},
      .patience = 100,
      .reads_matrix = true,
      .commutes_with_adjoint = false}},
};

/// The row of this name among those that are `allowed`. `others` are more names that a user may
/// give.
template <class Row, std::size_t N>
const Row& row_named(const Row (&table)[N], std::string_view name, std::string_view what,
                     std::vector<std::string_view> others = {automatic},
                     bool (*allowed)(const Row&) = nullptr) {
  for (const Row& row : table) {
    if (allowed != nullptr && !allowed(row)) continue;
    if (row.traits.info.name == name) return row;
    others.push_back(row.traits.info.name);
  }
  refuse_solver(fmt::format("unknown {} '{}': there are {}", what, name, fmt::join(others, ", ")));
}

template <class Row, std::size_t N>
constexpr auto public_part(const Row (&table)[N]) {
  std::array<decltype(table[0].traits.info), N> list{};
  std::ranges::transform(table, list.begin(), [](const Row& row) { return row.traits.info; });
  return list;
}

}  // namespace

// Only the factories differ with the type.
const MethodTraits& method_named(std::string_view name) {
  return row_named(method_table<double>, name, "method").traits;
}

const PreconditionerTraits& preconditioner_named(std::string_view name) {
  return row_named(preconditioner_table<double>, name, "preconditioner").traits;
}

const PreconditionerTraits& local_solver_named(std::string_view name) {
  using Row = TableRow<PreconditionerTraits, PreconditionerFactory<double>>;
  const auto is_local = +[](const Row& row) { return row.traits.info.is_local_solver; };
  return row_named(preconditioner_table<double>, name, "local_solver", {}, is_local).traits;
}

const PreconditionerTraits& no_preconditioner() { return preconditioner_named("none"); }
const PreconditionerTraits& inner_solver() { return preconditioner_named("solver"); }

const PreconditionerTraits* preconditioner_in(const SolverOptions& options) {
  if (options.preconditioner != automatic) return &preconditioner_named(options.preconditioner);
  return options.inner.empty() ? nullptr : &inner_solver();
}

const PreconditionerTraits& acting_part(const PreconditionerTraits& traits,
                                        const SolverOptions& options) {
  return traits.uses_local_solver ? local_solver_named(options.local_solver) : traits;
}

template <class T>
MethodFactory<T>& factory_of(const MethodTraits& traits) {
  return *row_named(method_table<T>, traits.info.name, "method").make;
}

template <class T>
PreconditionerFactory<T>& factory_of(const PreconditionerTraits& traits) {
  return *row_named(preconditioner_table<T>, traits.info.name, "preconditioner").make;
}

#define INSTANTIATE(T)                                           \
  template MethodFactory<T>& factory_of<T>(const MethodTraits&); \
  template PreconditionerFactory<T>& factory_of<T>(const PreconditionerTraits&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace detail

std::span<const MethodInfo> solver_methods() {
  static constexpr auto list = detail::public_part(detail::method_table<double>);
  return list;
}

std::span<const PreconditionerInfo> preconditioners() {
  static constexpr auto list = detail::public_part(detail::preconditioner_table<double>);
  return list;
}

}  // namespace weft
