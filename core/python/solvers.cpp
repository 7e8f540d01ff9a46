#include <nanobind/stl/tuple.h>

#include <chrono>

#include "held.hpp"
#include "weft/solvers/catalog.hpp"
#include "weft/solvers/eigenpairs.hpp"
#include "weft/solvers/factorization.hpp"
#include "weft/solvers/least_squares.hpp"
#include "weft/solvers/preconditioner.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::python {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;
using Vectors = std::vector<std::vector<double>>;

/// A monitor through which Ctrl-C ends the work. To take the GIL can cost milliseconds.
bool heed_signals(const SolveProgress& /*progress*/) {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point next_look;
  if (Clock::now() < next_look) return true;
  const nb::gil_scoped_acquire acquired;
  next_look = Clock::now() + std::chrono::milliseconds(100);
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return true;
}

Vectors vectors_of(const HeldArray* array) {
  Vectors vectors;
  Dense<double> copy;
  const DenseView<const double> all =
      array != nullptr ? array->columns(copy) : DenseView<const double>();
  for (std::int64_t j = 0; j < all.cols(); ++j) vectors.push_back(to_host(all.column(j)));
  return vectors;
}

SolverOptions options_of(const Settings& settings, const HeldArray* null_space,
                         const HeldArray* near_null_space, const HeldArray* coordinates,
                         int dimensions) {
  // Left to choose, a solver with a monitor would take one column at a time.
  SolverOptions options{.columns_at_once = std::numeric_limits<int>::max()};
  options.null_space = vectors_of(null_space);
  options.multigrid.near_null_space = vectors_of(near_null_space);
  if (coordinates != nullptr) {
    options.multigrid.near_null_space = rigid_body_modes(vectors_of(coordinates).at(0), dimensions);
    options.multigrid.block_size = dimensions;
  }
  for (const auto& [name, value] : settings) set_option(options, name, value);
  return options;
}

/// An operator that is made from a matrix, and can take another's values.
template <template <class> class Made>
struct HeldInverse : HeldOperator {
  template <class T>
  explicit HeldInverse(Made<T> given)
      : HeldOperator{LinearOperator<T>(given)}, made(std::move(given)) {}

  OfAnyValue<Made> made;
};

template <template <class> class Made>
auto bind_inverse(nb::module_& module, const char* name) {
  return nb::class_<HeldInverse<Made>, HeldOperator>(module, name, nb::dynamic_attr())
      .def(
          "update",
          [](HeldInverse<Made>& self, const HeldMatrix& matrix) {
            std::visit(
                []<class T, class U, class I>(Made<T>& made, const Csr<U, I>& a) {
                  if constexpr (!std::is_same_v<T, U>)
                    throw nb::type_error("the matrix has another dtype");
                  else
                    made.update(a);
                },
                self.made, matrix.csr);
          },
          WithoutGil());
}

/// Leaves the holder empty where it `takes` the operator, which then need not be copied.
template <class T>
LinearOperator<T> passed_on(LinearOperator<T>& held_map, bool takes) {
  return takes ? std::move(held_map) : held_map;
}

template <class T>
std::pair<HeldArray, std::vector<SolveResult>> solve_with(Solver<T>& solver, const HeldArray& b,
                                                          const HeldArray* guess) {
  if (guess != nullptr && guess->shape != b.shape)
    throw nb::value_error("x0 must have the shape of b");
  std::vector<SolveResult> results;
  HeldArray x = mapped<T>(b, solver.device(), solver.cols(), [&](auto given, DenseView<T> found) {
    Dense<T> by_columns;
    guess != nullptr ? copy(guess->columns(by_columns).values(), found.values())
                     : fill(found.values(), T());
    results = solver.solve(given, found);
  });
  return {std::move(x), std::move(results)};
}

void bind_linear_solvers(nb::module_& module) {
  const auto optional = nb::arg().none();
  const nb::class_<SolverOptions> opaque(module, "Options");
  module.def("options", options_of, nb::arg(), optional, optional, optional, nb::arg(),
             WithoutGil());

  nb::class_<SolveResult>(module, "Result")
      .def_ro("converged", &SolveResult::converged)
      .def_ro("reason", &SolveResult::reason)
      .def_ro("iterations", &SolveResult::iterations)
      .def_ro("residual", &SolveResult::residual)
      .def_ro("scaled_residual", &SolveResult::scaled_residual)
      .def_prop_ro("road", [](const SolveResult& self) {
        const SolveAttempt last = self.attempts.empty() ? SolveAttempt() : self.attempts.back();
        return std::pair(last.method, last.preconditioner);
      });

  bind_inverse<Solver>(module, "Solver")
      .def(
          "solve",
          [](HeldInverse<Solver>& self, const HeldArray& b, const HeldArray* guess) {
            return std::visit([&](auto& solver) { return solve_with(solver, b, guess); },
                              self.made);
          },
          nb::arg(), optional, WithoutGil())
      .def(
          "choice",
          [](const HeldInverse<Solver>& self) {
            return std::visit(
                [](const auto& solver) {
                  return std::tuple(solver.method(), solver.preconditioner(), solver.choice());
                },
                self.made);
          },
          WithoutGil());
  module.def(
      "solver",
      [](HeldOperator& matrix, bool takes, SolverOptions options, const HeldOperator* own) {
        options.monitor = heed_signals;
        return std::visit(
            [&]<class T>(LinearOperator<T>& a) {
              return HeldInverse<Solver>(
                  Solver<T>(passed_on(a, takes), options,
                            own != nullptr ? own->as<T>() : LinearOperator<T>()));
            },
            matrix.map);
      },
      nb::arg(), nb::arg(), nb::arg(), optional, WithoutGil());

  bind_inverse<Preconditioner>(module, "Preconditioner");
  module.def(
      "preconditioner",
      [](HeldOperator& matrix, bool takes, const SolverOptions& options) {
        return std::visit(
            [&]<class T>(LinearOperator<T>& a) {
              return HeldInverse<Preconditioner>(Preconditioner<T>(passed_on(a, takes), options));
            },
            matrix.map);
      },
      WithoutGil());

  bind_inverse<Factorization>(module, "Factorization")
      .def(
          "inertia",
          [](const HeldInverse<Factorization>& self) {
            const Inertia signs =
                std::visit([](const auto& factors) { return factors.inertia(); }, self.made);
            return std::pair(signs.positive, signs.negative);
          },
          WithoutGil());
  module.def(
      "factorization",
      [](HeldOperator& matrix, bool takes) {
        return std::visit(
            [&]<class T>(LinearOperator<T>& a) {
              return HeldInverse<Factorization>(Factorization<T>(passed_on(a, takes)));
            },
            matrix.map);
      },
      WithoutGil());
}

auto held_eigenpairs(const HeldOperator& stiffness, const HeldOperator* mass, std::int64_t count,
                     int which, double shift, const std::string& method, std::optional<double> rtol,
                     std::optional<std::int64_t> max_iterations, const HeldOperator* preconditioner,
                     const HeldArray* start, const HeldArray* constraints) {
  return std::visit(
      [&]<class T>(const LinearOperator<T>& k) {
        EigenOptions<T> options{count, static_cast<Which>(which), shift, method,
                                rtol.value_or(default_rtol)};
        options.max_iterations = max_iterations.value_or(options.max_iterations);
        options.monitor = heed_signals;
        Dense<T> start_copy, constraints_copy;
        if (preconditioner != nullptr) options.preconditioner = preconditioner->as<T>();
        if (start != nullptr) options.start = start->columns(start_copy);
        if (constraints != nullptr) options.constraints = constraints->columns(constraints_copy);
        const Eigenpairs<T> pairs =
            eigenpairs(k, mass != nullptr ? mass->as<T>() : LinearOperator<T>(), options);
        const Dense<T>& vectors = pairs.vectors;
        return std::tuple(
            pairs.values,
            held(to_device(k.device(), vectors.values()), {vectors.rows(), vectors.cols()}),
            pairs.converged, pairs.reason);
      },
      stiffness.map);
}

auto held_fit(const HeldOperator& matrix, const HeldArray& b, double damping,
              const std::string& method, std::optional<double> rtol,
              std::optional<std::int64_t> max_iterations) {
  LeastSquaresOptions options{damping, method, rtol.value_or(default_rtol)};
  options.max_iterations = max_iterations.value_or(options.max_iterations);
  options.monitor = heed_signals;
  std::vector<SolveResult> results;
  HeldArray x = std::visit(
      [&]<class T>(const LinearOperator<T>& a) {
        return mapped<T>(b, a.device(), a.cols(), [&](auto given, auto found) {
          for (std::int64_t j = 0; j < given.cols(); ++j) {
            results.push_back(least_squares(a, given.column(j), found.column(j), options));
          }
        });
      },
      matrix.map);
  return std::pair(std::move(x), std::move(results));
}

}  // namespace

void bind_solvers(nb::module_& module) {
  bind_linear_solvers(module);
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  module.def("eigenpairs", held_eigenpairs, given, optional, given, given, given, given, optional,
             optional, optional, optional, optional, WithoutGil());
  module.def("least_squares", held_fit, given, given, given, given, optional, optional,
             WithoutGil());
}

}  // namespace weft::python
