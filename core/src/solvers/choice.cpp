#include "solvers/choice.hpp"

namespace weft::detail {
namespace {

// Up to this size factors are cheap whatever the pattern, and nothing is as sure.
constexpr std::int64_t small_rows = 2000;
// The estimated time of a factorisation that is tried first, and of one that is a last resort.
constexpr double quick_seconds = 3;
constexpr double last_resort_seconds = 100;
// A partitioned matrix is factored on one rank, which may not even hold a larger one.
constexpr std::int64_t most_gathered_rows = 200000;

using Preconditioners = std::vector<const PreconditionerTraits*>;

bool suits_multigrid(const MatrixTraits& traits) {
  const bool takes_values =
      !traits.is_complex || !preconditioner_named("amg").info.needs_real_values;
  return takes_values && traits.has_one_sign && traits.rows > small_rows;
}

/// From the strongest.
Preconditioners preconditioners_for(const MethodTraits& method, const MatrixTraits& traits) {
  const PreconditionerTraits* const jacobi = &preconditioner_named("jacobi");
  if (!traits.has_diagonal) return {&no_preconditioner()};
  if (traits.is_hermitian && suits_multigrid(traits)) return {&preconditioner_named("amg"), jacobi};
  if (method.info.needs_hermitian) return {jacobi};
  return {&preconditioner_named("ilu0"), jacobi};
}

const MethodTraits& hermitian_method(const MatrixTraits& traits) {
  return method_named(traits.has_one_sign ? "cg" : "minres");
}

std::vector<Candidate> by_matrix(const MatrixTraits& traits, bool is_singular) {
  const MethodTraits& direct = method_named("direct");
  const MethodTraits& gmres = method_named("gmres");
  const MethodTraits& bicgstab = method_named("bicgstab");
  const PreconditionerTraits* const none = &no_preconditioner();
  if (traits.is_dense) return {{&direct, none}, {&gmres, none}};
  if (!traits.is_sparse) return {{&gmres, none}};

  std::vector<Candidate> list;
  const auto add = [&](const MethodTraits& method, std::size_t rank) {
    const Preconditioners strongest = preconditioners_for(method, traits);
    if (rank < strongest.size()) list.push_back({&method, strongest[rank]});
  };
  const auto add_direct = [&](double most_seconds) {
    if (is_singular || (traits.is_split && traits.rows > most_gathered_rows)) return;
    list.push_back({&direct, none, most_seconds});
  };
  const bool direct_first = traits.rows <= small_rows || !traits.has_diagonal ||
                            (traits.is_hermitian && !traits.has_one_sign);
  if (direct_first) add_direct(quick_seconds);
  if (traits.is_hermitian) {
    add(hermitian_method(traits), 0);
  } else {
    if (traits.is_mostly_hermitian && suits_multigrid(traits)) {
      list.push_back({&bicgstab, &preconditioner_named("amg")});
    }
    add(bicgstab, 0);
    add(gmres, 0);
  }
  add_direct(last_resort_seconds);
  if (traits.may_be_definite())
    list.push_back({&method_named("minres"), &preconditioner_named("jacobi")});
  if (!traits.is_hermitian) add(gmres, 1);
  return list;
}

}  // namespace

Choice choose(const SolverOptions& options, bool has_own_preconditioner,
              const std::function<MatrixTraits()>& survey) {
  const MethodTraits* const method =
      options.method == automatic ? nullptr : &method_named(options.method);
  const PreconditionerTraits* const preconditioner =
      has_own_preconditioner ? &custom_preconditioner : preconditioner_in(options);
  if (method != nullptr && method->info.is_direct)
    return {{{method, &no_preconditioner()}}, survey()};
  if (method != nullptr && preconditioner != nullptr) return {{{method, preconditioner}}};

  const MatrixTraits traits = survey();
  std::vector<Candidate> list;
  if (method != nullptr) {
    for (const auto* fitting : preconditioners_for(*method, traits))
      list.push_back({method, fitting});
  } else if (preconditioner == nullptr) {
    list = by_matrix(traits, !options.null_space.empty());
  } else {
    if (traits.is_hermitian && !preconditioner->info.varies)
      list.push_back({&hermitian_method(traits), preconditioner});
    list.push_back({&method_named("gmres"), preconditioner});
  }
  return {std::move(list), traits, true};
}

}  // namespace weft::detail
