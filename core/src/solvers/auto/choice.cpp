#include "solvers/auto/choice.hpp"

#include <fmt/format.h>

#include "runtime/log.hpp"

namespace weft::detail {
namespace {

// Up to this size factors are cheap whatever the pattern, and nothing is as sure.
constexpr std::int64_t small_rows = 2000;
// Rank 0 gathers a partitioned matrix to factor it, and holds this many bytes for each entry then.
constexpr double gathered_bytes_per_entry = 100;

/// The roads for a sparse matrix, where the options name neither method nor preconditioner.
class RoadPlanner {
 public:
  RoadPlanner(const MatrixTraits& traits, const Outline& matrix, const SolverOptions& options)
      : traits_(traits), matrix_(matrix), options_(options) {}

  std::vector<Road> roads() && {
    if (!traits_.free_part.is_hermitian) {
      add_unsymmetric();
    } else if (traits_.free_part.has_one_sign && !matrix_.is_surely_indefinite) {
      add_definite();
    } else {
      add_indefinite();
    }
    add_direct();
    log(WEFT_LOG_DEBUG, description());
    return std::move(roads_);
  }

 private:
  [[nodiscard]] std::string description() const {
    std::string text = fmt::format(
        "auto: the graph is {:.0f} deep and {:.0f} wide, with {} unknowns a node and {:.2f} of a "
        "row beside its diagonal{}{}{}; it expects",
        matrix_.depth, matrix_.width, matrix_.block_size, matrix_.share_beside_diagonal,
        matrix_.is_balanced ? ", balanced rows" : "",
        matrix_.is_dominant ? ", a dominant diagonal" : "",
        matrix_.has_floating_part ? ", a floating part" : "");
    for (const Road& road : roads_) {
      text += fmt::format(" {}+{} {:.3g} s + {:.0f} x {:.3g} s,", road.method->info.name,
                          road.preconditioner->info.name, road.cost.setup, road.cost.iterations,
                          road.cost.iteration);
    }
    text.pop_back();
    return text;
  }

  // The iterations below are for 8 digits, and were fitted to finite elements and differences.

  /// How much harder than diffusion the matrix is. Entries that cancel each other beside the
  /// diagonal make it so: about 3 times for elasticity, and 15 for plates or rubber.
  [[nodiscard]] double hardness() const {
    constexpr double of_diffusion = 0.63;
    const double excess = std::max(matrix_.share_beside_diagonal - of_diffusion, 0.0);
    return std::exp(11 * std::min(excess, 0.27));
  }
  /// Without a coarse level, news must cross the graph a few times, unless the diagonal dominates.
  [[nodiscard]] double local_iterations() const {
    if (matrix_.is_dominant) return 30;
    if (matrix_.width == 0) return 5 * matrix_.depth * hardness();
    return std::max(2 * matrix_.depth, 4 * std::cbrt(matrix_.rows)) * hardness() *
           (matrix_.is_balanced ? 1 : 4) * (matrix_.block_size > 1 ? 2 : 1);
  }
  [[nodiscard]] double incomplete_iterations() const {
    return local_iterations() / (matrix_.is_balanced ? 2.7 : 5);
  }
  /// Where constants are not smooth, as for edge elements, the coarse levels do not help.
  [[nodiscard]] double multigrid_iterations() const {
    return matrix_.is_balanced || matrix_.is_dominant ? 20 * hardness() : local_iterations() / 4;
  }
  /// Jacobi's method smooths upwind differences well, and stabilised elements poorly.
  [[nodiscard]] double convective_iterations() const {
    return 1.3 * multigrid_iterations() *
           std::exp(12 * std::clamp(matrix_.share_beside_diagonal - 0.5, 0.0, 0.12));
  }
  [[nodiscard]] double saddle_iterations() const { return matrix_.is_balanced ? 135 : 200; }
  [[nodiscard]] double indefinite_iterations() const { return 100 * matrix_.depth; }

  [[nodiscard]] const char* diagonal() const { return traits_.has_diagonal ? "jacobi" : "none"; }

  void add_definite() {
    add("cg", "jacobi", local_iterations());
    add("cg", "ic0", incomplete_iterations());
    add("cg", "amg", multigrid_iterations());
    add("minres", "jacobi", indefinite_iterations()).is_reserve = true;
  }

  void add_indefinite() {
    if (traits_.free_part.is_saddle_point) add("minres", "schur", saddle_iterations());
    add("minres", diagonal(), indefinite_iterations());
  }

  void add_unsymmetric() {
    // Where the diagonal does not lead, a preconditioner that rests on it may be of no use.
    // Negated rows do it no harm, and leave the rows' sums as they were.
    const bool has_negated_rows = traits_.has_diagonal && matrix_.share_beside_diagonal < 0.55 &&
                                  (matrix_.is_balanced || matrix_.is_dominant);
    const bool is_tame =
        (traits_.free_part.has_one_sign || has_negated_rows) && !matrix_.is_surely_indefinite;
    const double local = is_tame ? local_iterations() : indefinite_iterations();
    if (traits_.free_part.is_saddle_point) add("gmres", "schur", saddle_iterations());
    if (is_tame && traits_.free_part.has_one_sign) add("bicgstab", "amg", convective_iterations());
    add("bicgstab", diagonal(), local);
    if (traits_.has_diagonal) {
      add("bicgstab", "ilu0", is_tame ? incomplete_iterations() : local / 3);
      add("gmres", "ilu0", 2 * local).is_reserve = true;
    }
    add("gmres", diagonal(), 6 * local).is_reserve = true;
  }

  Road& add(const char* method_name, const char* preconditioner_name, double iterations) {
    const MethodTraits& method = method_named(method_name);
    const PreconditionerTraits& preconditioner = preconditioner_named(preconditioner_name);
    const double digits = std::clamp(-std::log10(options_.rtol), 1.0, 16.0);
    iterations = std::max(iterations * digits / 8, 1.0);
    // One that the limit on iterations would cut short comes late.
    if (iterations > static_cast<double>(options_.max_iterations)) iterations *= 4;
    roads_.push_back(
        {.method = &method,
         .preconditioner = &preconditioner,
         .cost = iterative_cost(matrix_, method, preconditioner, iterations),
         .skips_fixed_rows = method.info.needs_hermitian && traits_.gains_without_fixed_rows()});
    return roads_.back();
  }

  void add_direct() {
    const bool fits =
        !traits_.is_split || matrix_.entries * gathered_bytes_per_entry < matrix_.least_memory;
    if (!options_.null_space.empty() || !fits) return;
    Road& direct = roads_.emplace_back(Road{&method_named("direct"), &no_preconditioner()});
    if (traits_.rows <= small_rows) return;
    direct.cost = guessed_direct_cost(matrix_, traits_.factoring() != Factoring::lu);
    // It would only find the matrix singular.
    direct.is_reserve = matrix_.has_floating_part;
  }

  const MatrixTraits& traits_;
  const Outline& matrix_;
  const SolverOptions& options_;
  std::vector<Road> roads_;
};

/// From the strongest.
std::vector<Road> roads_with_method(const MethodTraits& method, const MatrixTraits& traits) {
  const auto road = [&](const char* name) { return Road{&method, &preconditioner_named(name)}; };
  if (traits.free_part.is_saddle_point && !method.info.needs_definite && traits.rows > small_rows) {
    if (!traits.has_diagonal) return {road("schur"), road("none")};
    // A diagonal of mixed signs may also come from rows that were negated.
    if (method.info.needs_hermitian) return {road("schur"), road("jacobi")};
    return {road("ilu0"), road("schur"), road("jacobi")};
  }
  if (!traits.has_diagonal) return {road("none")};
  if (traits.may_be_definite() && traits.rows > small_rows) return {road("amg"), road("jacobi")};
  if (method.info.needs_hermitian) return {road("jacobi")};
  return {road("ilu0"), road("jacobi")};
}

std::vector<Road> roads_with_preconditioner(const PreconditionerTraits& preconditioner,
                                            const MatrixTraits& traits) {
  const Road general{&method_named("gmres"), &preconditioner};
  if (!traits.is_hermitian || preconditioner.info.varies) return {general};
  return {{&method_named(traits.has_one_sign ? "cg" : "minres"), &preconditioner}, general};
}

std::vector<Road> roads_without_pattern(const MatrixTraits& traits) {
  const Road general{&method_named("gmres"), &no_preconditioner()};
  if (!traits.is_dense) return {general};
  return {{&method_named("direct"), &no_preconditioner()}, general};
}

}  // namespace

Choice choose(const SolverOptions& options, bool has_own_preconditioner,
              const std::function<MatrixTraits()>& survey,
              const std::function<Outline()>& outline) {
  const MethodTraits* const method =
      options.method == automatic ? nullptr : &method_named(options.method);
  const PreconditionerTraits* const preconditioner =
      has_own_preconditioner ? &custom_preconditioner : preconditioner_in(options);
  if (method != nullptr && method->info.is_direct)
    return {Roads({{method, &no_preconditioner()}}), survey()};
  if (method != nullptr && preconditioner != nullptr) return {Roads({{method, preconditioner}})};

  const MatrixTraits traits = survey();
  std::vector<Road> roads;
  if (method != nullptr) {
    roads = roads_with_method(*method, traits);
  } else if (preconditioner != nullptr) {
    roads = roads_with_preconditioner(*preconditioner, traits);
  } else if (traits.is_sparse) {
    roads = RoadPlanner(traits, outline(), options).roads();
  } else {
    roads = roads_without_pattern(traits);
  }
  return {Roads(std::move(roads), static_cast<double>(options.expected_solves)), traits, true};
}

}  // namespace weft::detail
