#include "partitioned/ranks.hpp"
#include "solvers/elastic_beam.hpp"
#include "solvers/saddle_points.hpp"
#include "weft/solvers/factorization.hpp"

namespace weft::test {
namespace {

template <class T>
std::int64_t iterations_on(const Partition& partition, const Problem<T>& problem, Solver<T>& solver,
                           const std::vector<T>& b) {
  const SolveResult result = solve_on(partition, problem, solver, b);
  CHECK_MESSAGE(result.converged, result.reason);
  return result.iterations;
}

template <class T>
std::int64_t iterations_on(const Partition& partition, const Problem<T>& problem,
                           const SolverOptions& options, const std::vector<T>& b) {
  Solver solver(matrix_of(partition, problem), options);
  INFO(options.method, " with ", options.preconditioner);
  return iterations_on(partition, problem, solver, b);
}

std::vector<Vector> owned_parts(const Partition& partition, std::vector<Vector> vectors) {
  for (Vector& vector : vectors) vector = owned_part(partition, vector);
  return vectors;
}

}  // namespace

TEST_CASE_TEMPLATE("each method takes the iterations that it takes on one device" *
                       doctest::test_suite("device"),
                   T, float, double, Complex) {
  const Problem<T> problem = stencil<T>(2, 9, 5, -1, -1);
  const auto b = problem.rough_vector();
  for (const char* method : every_method) {
    const bool is_direct = method == std::string("direct");
    const SolverOptions options{method, is_direct ? "none" : "jacobi", is_single<T> ? 1e-4 : 1e-9};
    const std::int64_t serial = problem.iterations(options, b);
    on_ranks({4}, [&](const Communicator& ranks) {
      CAPTURE(options.method);
      CHECK(std::abs(iterations_on(scattered(ranks, problem.n), problem, options, b) - serial) <=
            1);
    });
  }
}

TEST_CASE("several columns, a nest in float and an adjoint work across ranks" *
          doctest::test_suite("device")) {
  const Problem<> problem = laplacian(2, 14);
  const Problem<> general = stencil<double>(2, 14, 4, -1.5, -0.5);
  const Problem<> transposed = stencil<double>(2, 14, 4, -0.5, -1.5);
  const std::vector<Vector> solutions{problem.rough_vector(), Vector(problem.n, 1.0),
                                      Vector(problem.n, 0.0)};
  on_ranks({3}, [&](const Communicator& ranks) {
    const Partition partition = scattered(ranks, problem.n);
    const auto block_of = [&](const Problem<>* factor) {
      Vector all;
      for (const Vector& x : solutions) {
        std::ranges::copy(owned_part(partition, factor != nullptr ? factor->times(x) : x),
                          std::back_inserter(all));
      }
      return Dense(partition.owned_size(), 3, to_device(all));
    };
    const auto check = [&](const LinearOperator<double>& inverse, const Problem<>& of) {
      auto x = Dense<double>::zeros(partition.owned_size(), 3);
      inverse.apply(block_of(&of), x);
      CHECK(is_near(to_host(x.values()), to_host(block_of(nullptr).values()), 1e-8));
    };
    const SolverOptions multigrid{
        .method = "cg", .preconditioner = "amg", .rtol = 1e-12, .multigrid = {.coarsest_size = 20}};
    check(Solver(matrix_of(partition, problem), multigrid), problem);
    SolverOptions inner = multigrid;
    inner.max_iterations = 2;
    check(Solver(matrix_of(partition, problem),
                 {.rtol = 1e-12, .inner = {inner}, .preconditioner_precision = Precision::single}),
          problem);
    check(Solver(matrix_of(partition, general), {"bicgstab", "ilu0", 1e-12}).adjoint(), transposed);
    check(Factorization(matrix_of(partition, general)).adjoint(), transposed);
  });
}

// Under mpirun this has MUMPS's own stand-in for MPI in the same process as the real one.
TEST_CASE("a large matrix is factored across ranks") {
  const Problem<> problem = laplacian(3, 14);
  const Vector solution = problem.rough_vector();
  on_ranks({3}, [&](const Communicator& ranks) {
    const Partition partition = scattered(ranks, problem.n);
    const auto matrix = matrix_of(partition, problem);
    CHECK(Factorization<double>::estimate(matrix).entries > 1e5);
    Factorization factors(matrix);
    factors.update(matrix);
    auto x = uninitialized<double>(partition.owned_size());
    factors.solve(to_device(owned_part(partition, problem.times(solution))), x);
    CHECK(is_near(to_host(x), owned_part(partition, solution), 1e-12));
    CHECK(factors.inertia() == Inertia{problem.n, 0});
  });
}

TEST_CASE("each method takes two reductions an iteration") {
  const Problem<> problem = laplacian(2, 30);
  on_ranks({3}, [&](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, problem.n);
    const auto a = matrix_of(partition, problem);
    const auto b = to_device(owned_part(partition, problem.rough_vector()));
    for (const char* method : krylov_methods) {
      const auto reductions_of = [&](int iterations) {
        Solver solver(a, {method, "jacobi", 1e-14, iterations});
        PartitionedVector<double> x(partition);
        const Traffic before = ranks.traffic();
        CHECK(solver.solve(b, x).iterations == iterations);
        return ranks.traffic().reductions - before.reductions;
      };
      INFO(std::string(method));
      CHECK(reductions_of(15) - reductions_of(5) == 2 * 10);
    }
  });
}

TEST_CASE("every preconditioner works with empty ranks, and with ranks that have no neighbour") {
  Problem<> diagonal{40};
  for (int i = 0; i < diagonal.n; ++i) diagonal.add(i, i, i + 1);
  for (const Problem<>& problem : {laplacian(1, 3), diagonal, laplacian(2, 20)}) {
    on_ranks({8}, [&](const Communicator& ranks) {
      const auto partition =
          problem.n > 40 ? scattered(ranks, problem.n) : Partition::uniform(ranks, problem.n);
      for (const char* name : {"auto", "none", "jacobi", "chebyshev", "ilu0", "ic0", "amg"}) {
        iterations_on(partition, problem, {"cg", name}, problem.rough_vector());
      }
      for (const char* method : every_method) {
        iterations_on(partition, problem, {method}, problem.rough_vector());
      }
    });
  }
}

TEST_CASE("penalties and mixed units mislead no rank") {
  on_ranks({3}, [](const Communicator& ranks) {
    for (const HeldPlate& plate : misleading_plates(8)) {
      const auto partition = scattered(ranks, plate.problem.n);
      for (const char* method : {"auto", "gmres", plate.is_symmetric ? "cg" : "bicgstab"}) {
        Solver solver(matrix_of(partition, plate.problem), {method});
        PartitionedVector<double> x(partition);
        const SolveResult result = solver.solve(to_device(owned_part(partition, plate.b)), x);
        INFO(std::string(method), ": ", result.reason);
        CHECK(result.converged);
        CHECK(is_near(to_host(x.owned()), owned_part(partition, plate.exact), 1e-6));
      }
    }
  });
}

TEST_CASE("across ranks a singular system is solved where it can be, and only there") {
  const auto problem = dense_problem({{6, 3, 4}, {1, 4, 2}, {7, 7, 6}});
  on_ranks({2}, [&](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, problem.n);
    Solver solver(matrix_of(partition, problem));
    CHECK_FALSE(solve_on(partition, problem, solver, {0, 2, 0}).converged);
    CHECK(solve_on(partition, problem, solver, {1, 2, 3}).converged);
  });
}

TEST_CASE("a saddle point's blocks hardly notice the partition" * doctest::test_suite("device")) {
  for (const auto kind : {StaggeredFlow::stokes, StaggeredFlow::darcy, StaggeredFlow::oseen}) {
    const StaggeredFlow flow(16, kind);
    const Vector b = flow.problem.times(flow.solution());
    const SolverOptions options{kind == StaggeredFlow::oseen ? "gmres" : "minres", "schur"};
    const std::int64_t serial = flow.problem.iterations(options, b);
    on_ranks({3}, [&](const Communicator& ranks) {
      const Partition partition = scattered(ranks, flow.problem.n);
      const auto matrix = matrix_of(partition, flow.problem);
      Solver solver(matrix, options);
      solver.update(matrix);
      PartitionedVector<double> x(partition);
      CHECK(solver.solve(to_device(owned_part(partition, b)), x).iterations <= 3 * serial / 2);
      CHECK(is_near(to_host(x.owned()), owned_part(partition, flow.solution()), 1e-5));
    });
  }
}

TEST_CASE("across ranks auto factors a large matrix that nothing else solves") {
  Problem<> shuffle{201000};
  for (int i = 0; i < shuffle.n; ++i)
    shuffle.add(i, static_cast<int>((7919LL * i + 5) % shuffle.n), 2 + std::sin(i));
  const Vector exact = shuffle.rough_vector();
  on_ranks({2}, [&](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, shuffle.n);
    Solver solver(matrix_of(partition, shuffle));
    PartitionedVector<double> x(partition);
    CHECK(solver.solve(to_device(owned_part(partition, shuffle.times(exact))), x).converged);
    CHECK(is_near(to_host(x.owned()), owned_part(partition, exact), 1e-12));
  });
}

TEST_CASE("a system with no rows is solved") {
  on_ranks({2}, [](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, 0);
    Solver solver(matrix_of(partition, Problem<>()));
    PartitionedVector<double> x(partition);
    CHECK(solver.solve(zeros<double>(0), x).converged);
  });
}

TEST_CASE("block Jacobi is the serial solve with the blocks as its preconditioner") {
  const Problem<> problem = laplacian(2, 24);
  const Vector b = problem.rough_vector();
  on_ranks({3}, [&](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, problem.n);
    const int share = problem.n / ranks.size();
    Problem<> blocks{problem.n};
    for (std::size_t k = 0; k < problem.values.size(); ++k) {
      if (problem.rows[k] / share != problem.cols[k] / share) continue;
      blocks.add(problem.rows[k], problem.cols[k], problem.values[k]);
    }
    const auto serial = [&](const LinearOperator<double>& preconditioner) {
      Solver<double> solver(problem.matrix(), {"cg"}, preconditioner);
      return problem.iterations(solver, b);
    };
    const auto by_name = [&](const char* local) {
      return iterations_on(
          partition, problem,
          {.method = "cg", .preconditioner = "block_jacobi", .local_solver = local}, b);
    };
    const std::int64_t exact = serial(Solver(blocks.matrix(), {"direct"}));
    CHECK(std::abs(by_name("direct") - exact) <= 1);
    for (const char* local : {"jacobi", "ilu0", "ic0"}) {
      CHECK(std::abs(by_name(local) - serial(Preconditioner(blocks.matrix(), {"auto", local}))) <=
            1);
    }
    for (const char* local : {"chebyshev", "amg"}) CHECK(by_name(local) < by_name("jacobi"));

    const auto a = matrix_of(partition, problem);
    Solver<double> with_own(a, {"cg"}, Solver(a.own_block(), {"direct"}));
    CHECK(std::abs(iterations_on(partition, problem, with_own, b) - exact) <= 1);
  });
}

TEST_CASE("multigrid and Chebyshev hardly notice the partition" * doctest::test_suite("device")) {
  const Problem<> problem = laplacian(2, 36);
  const Vector b = problem.rough_vector();
  for (const char* name : {"amg", "chebyshev"}) {
    const SolverOptions options{
        .method = "cg", .preconditioner = name, .multigrid = {.coarsest_size = 30}};
    const std::int64_t serial = problem.iterations(options, b);
    on_ranks({4}, [&](const Communicator& ranks) {
      for (const Partition& partition :
           {Partition::uniform(ranks, problem.n), scattered(ranks, problem.n)}) {
        CHECK(std::abs(iterations_on(partition, problem, options, b) - serial) <= 2);
      }
    });
  }
}

TEST_CASE("multigrid takes rigid-body modes across ranks") {
  const ElasticBeam beam(20, 3);
  const Vector b = beam.problem.rough_vector();
  const SolverOptions options{.method = "cg",
                              .preconditioner = "amg",
                              .multigrid = {3, rigid_body_modes(beam.coordinates, 3)}};
  const std::int64_t serial = beam.problem.iterations(options, b);
  on_ranks({4}, [&](const Communicator& ranks) {
    for (const Partition& partition :
         {Partition::uniform(ranks, beam.problem.n, 3), scattered(ranks, beam.problem.n, 3)}) {
      // From the rank's own coordinates, as a user has them.
      SolverOptions own = options;
      own.multigrid.near_null_space =
          rigid_body_modes(ranks, owned_part(partition, beam.coordinates), 3);
      CHECK(iterations_on(partition, beam.problem, own, b) <= serial + serial / 2);
    }
  });
}

TEST_CASE("a null space is kept out across ranks") {
  const Problem<> problem = neumann(20);
  Vector b(problem.n);
  b.front() = 1;
  b.back() = -1;
  on_ranks({3}, [&](const Communicator& ranks) {
    const auto partition = scattered(ranks, problem.n);
    Solver solver(
        matrix_of(partition, problem),
        {.preconditioner = "amg", .null_space = owned_parts(partition, {Vector(problem.n, 1)})});
    CHECK(solve_on(partition, problem, solver, b).converged);
    PartitionedVector<double> x(partition);
    PartitionedVector<double> ones(partition);
    fill(ones.owned(), 1.0);
    fill(x.owned(), 1.0 + ranks.rank());
    CHECK(solver.solve(to_device(owned_part(partition, b)), x).converged);
    CHECK(std::abs(dot(x, ones)) < 1e-10);
    CHECK(solver.solve(ones, x).status == SolveStatus::inconsistent);
  });
}

TEST_CASE("auto sees an asymmetry that lies only between ranks") {
  on_ranks({2}, [](const Communicator& ranks) {
    const auto partition = Partition::from_count(ranks, 5);
    const auto choice_with = [&](int row, int column) {
      Problem<> problem = laplacian(1, 5 * ranks.size());
      problem.add(row, column, 0.25);
      return Solver(matrix_of(partition, problem), {.preconditioner = "jacobi"}).method();
    };
    CHECK(choice_with(4, 4) == "cg");
    CHECK(choice_with(4, 5) == "gmres");
    CHECK(choice_with(9, 0) == "gmres");
  });
}

TEST_CASE("a solver takes new values, and refuses another pattern with nothing changed") {
  const Problem<> first = laplacian(2, 20);
  const Problem<> second = stencil<double>(2, 20, 12.5, -3, -3);
  Problem<> other = first;
  other.add(0, first.n - 1, 0);
  const Vector b = first.rough_vector();
  on_ranks({3}, [&](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, first.n);
    for (const SolverOptions& options :
         {SolverOptions{"cg", "amg"},
          {"direct"},
          {.preconditioner = "block_jacobi", .local_solver = "direct"}}) {
      CAPTURE(options.preconditioner);
      Solver solver(matrix_of(partition, first), options);
      const auto a = matrix_of(partition, second);
      solver.update(a);
      CHECK(iterations_on(partition, second, solver, b) <=
            iterations_on(partition, second, options, b) + 1);
      CHECK_CONTAINS(error_of([&] { solver.update(matrix_of(partition, other)); }),
                     "another pattern");
      CHECK_CONTAINS(error_of([&] { solver.update(a.own_block()); }), "another pattern");
      CHECK(solve_on(partition, second, solver, b).converged);
      solver.update(LinearOperator<double>(matrix_of(partition, first)), Reuse::keep);
      CHECK(solve_on(partition, first, solver, b).converged);
      const auto moved = scattered(ranks, first.n);
      solver.update(matrix_of(moved, other), Reuse::rebuild);
      CHECK(solve_on(moved, other, solver, b).converged);
    }
  });
}

TEST_CASE("an operator without a matrix, a separate preconditioner, and Newton's method") {
  const Problem<> problem = laplacian(2, 16);
  on_ranks({3}, [&](const Communicator& ranks) {
    const auto partition = scattered(ranks, problem.n);
    const auto a = matrix_of(partition, problem);
    const auto b = to_device(owned_part(partition, problem.row_sums()));
    // F(x) = A x + x^3 - A 1 - 1.
    auto at = zeros<double>(partition.owned_size());
    const LinearOperator<double> jacobian(partition, [&](View<const double> v, View<double> y) {
      multiply(1, a, v, 0, y);
      parallel_for(
          y.size(), [](auto i, auto u, auto w, auto to) { to[i] += 3 * u[i] * u[i] * w[i]; }, at, v,
          y);
    });
    Preconditioner amg(a, {.preconditioner = "amg"});
    amg.update(a);
    Solver<double> solver(jacobian, {"cg"}, amg);
    PartitionedVector<double> x(partition);
    const NewtonResult result = newton(
        solver,
        [&](View<const double> u, View<double> f) {
          multiply(1, a, u, 0, f);
          parallel_for(
              f.size(),
              [](auto i, auto w, auto c, auto to) { to[i] += w[i] * w[i] * w[i] - c[i] - 1; }, u, b,
              f);
        },
        [&](View<const double> u) { copy(u, at); }, x);
    CHECK(result.converged);
    CHECK(is_near(to_host(x.owned()), Vector(partition.owned_size(), 1), 1e-7));
  });
}

TEST_CASE("right-hand sides of very different sizes on different ranks") {
  on_ranks({3}, [](const Communicator& ranks) {
    Problem<> problem{ranks.size()};
    for (int i = 0; i < problem.n; ++i) problem.add(i, i, 2);
    const auto partition = Partition::uniform(ranks, problem.n);
    Solver solver(matrix_of(partition, problem), {"cg", "none"});
    for (const double size : {1e-200, 1e200}) {
      const double own = ranks.rank() == 1 ? size : ranks.rank() * 1e-3 * size;
      auto x = zeros<double>(1);
      CHECK(solver.solve(to_device(Vector{own}), x).converged);
      CHECK(to_host(x)[0] / size == doctest::Approx(own / size / 2).epsilon(1e-12));
    }
  });
}

}  // namespace weft::test
