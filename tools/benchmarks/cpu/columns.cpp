#include "cases.hpp"
#include "systems.hpp"
#include "values.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {

// Multigrid CG for 32 right-hand sides in one call, against a call for each. Neither has a set-up.
void columns_case(Report& report) {
  constexpr int columns = 32;
  constexpr double seconds_for_a_case = 30;
  const auto measure = [&](const std::string& name, auto make, int block_size = 1) {
    if (!report.wants(name)) return;
    Csr<double> matrix = make();
    const std::int64_t n = matrix.rows();
    const Dense<double> b(n, columns, to_device(random_values(n * columns, 1)));
    auto together = Dense<double>::zeros(n, columns);
    auto in_turn = Dense<double>::zeros(n, columns);
    Solver<double> solver(
        std::move(matrix),
        {.method = "cg", .preconditioner = "amg", .multigrid = {.block_size = block_size}});
    bool converged = true;
    const auto ours = [&] {
      fill(together.values(), 0.0);
      converged &= std::ranges::all_of(solver.solve(b, together), &SolveResult::converged);
    };
    const auto theirs = [&] {
      fill(in_turn.values(), 0.0);
      for (int j = 0; j < columns; ++j)
        converged &= solver.solve(b.column(j), in_turn.column(j)).converged;
    };
    const double round = seconds_of(ours) + seconds_of(theirs);
    const int rounds =
        std::min(Method().rounds, std::max(static_cast<int>(seconds_for_a_case / round), 3));
    const Comparison times = compare_single_calls(ours, theirs, rounds);
    report.add("32 solves, " + name, "Weft, in turn", times, 2,
               converged && agree(to_host(together.values()), to_host(in_turn.values()), 1e-7));
  };
  measure("triangles 200^2", [] { return triangular_poisson(200).on_device(); });
  measure("triangles 700^2", [] { return triangular_poisson(700).on_device(); });
  measure("tetrahedra 66^3", [] { return tetrahedral_poisson(66).on_device(); });
  measure("Poisson 100^3", [] { return poisson3d(100); });
  measure("beam 14", [] { return tetrahedral_beam(14).on_device(); }, 3);
}

}  // namespace weft::benchmark
