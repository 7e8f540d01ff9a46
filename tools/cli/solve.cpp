#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <memory>

#include "command.hpp"
#include "destination.hpp"
#include "fit.hpp"
#include "history.hpp"
#include "linear_system.hpp"
#include "output.hpp"
#include "solve_report.hpp"
#include "solve_watcher.hpp"
#include "solver_names.hpp"
#include "stopwatch.hpp"
#include "weft/io/matrix_market.hpp"
#include "weft/solvers/catalog.hpp"
#include "weft/solvers/solver.hpp"

namespace weft::cli {
namespace {

// No limit of our own. Left to choose, a solver with a monitor would take one column at a time.
constexpr int columns_together = std::numeric_limits<int>::max();

struct SolveArguments {
  SystemFiles files;
  SolverOptions solver = {.columns_at_once = columns_together};
  std::string device;
  std::string output;
  std::string history;
  std::string plot;
  bool json = false;
  bool mpi = false;
  bool least_squares = false;
  std::optional<double> damping;
  std::string partition = "auto";
};

// The solver takes the matrix over, so that it is never held twice.
template <class T>
History solve_columns(const Communicator& ranks, LinearSystem<T>& system,
                      const SolveArguments& arguments, SolveReport& report) {
  Dense<T>& x = system.x;
  const bool wants_history = !arguments.history.empty() || !arguments.plot.empty();
  SolveWatcher watcher(x.cols(), arguments.solver.rtol, wants_history,
                       !arguments.files.guess.empty());
  SolverOptions options = arguments.solver;
  options.expected_solves = x.cols();
  options.null_space = std::move(system.null_space);
  options.multigrid.near_null_space = std::move(system.rigid_modes);
  options.multigrid.block_size = system.block_size;
  if (ranks.rank() == 0) options.monitor = watcher.monitor();
  Stopwatch watch;
  Solver<T> solver(std::move(system.matrix), std::move(options));
  synchronize();
  report.setup_seconds = watch.lap();
  const Traffic before = ranks.traffic();
  report.results = solver.solve(system.b, x);
  report.solve_seconds = watch.lap();
  report.method = solver.method();
  report.preconditioner = solver.preconditioner();
  report.choice = solver.choice();
  report.levels = solver.levels();
  if (arguments.mpi) {
    const Traffic after = ranks.traffic();
    report.ranks =
        gather_reports(ranks, {report.device_id,
                               x.device().compute_units(),
                               x.rows(),
                               {after.messages - before.messages, after.bytes - before.bytes,
                                after.reductions - before.reductions}});
  }
  return watcher.finish(report.results);
}

bool wants_metis(const SolveArguments& arguments) {
  const std::string& name = arguments.partition;
  const bool is_generated = MatrixInput::is_generated(arguments.files.matrix);
  const auto refuse = [](const std::string& cause) {
    throw Error(ErrorCode::invalid_argument, "--partition " + cause);
  };
  if (name == "auto") return !is_generated && Partition::has_metis();
  if (name != "blocks" && name != "metis")
    refuse("takes auto, blocks or metis, not '" + name + "'");
  if (!arguments.mpi) refuse("goes with --mpi");
  if (name == "metis" && is_generated) {
    refuse("metis needs the whole matrix on one rank, but a generated one never is: give blocks");
  }
  return name == "metis";
}

template <class T>
Exit solve_as(const Communicator& ranks, SystemInput& input, const SolveArguments& arguments) {
  const bool by_metis = wants_metis(arguments);
  auto system =
      arguments.mpi ? partitioned_system<T>(ranks, input, by_metis) : whole_system<T>(input);
  add_vectors(ranks, input, system);
  Dense<T>& x = system.x;
  SolveReport report{.matrix = arguments.files.matrix,
                     .rows = input.rows,
                     .entries = system.entries,
                     .rhs = arguments.files.rhs,
                     .device_id = x.device().id(),
                     .device_name = x.device().name(),
                     .partition = by_metis ? "metis" : "blocks"};
  const History history = solve_columns(ranks, system, arguments, report);
  const bool converged = report.overall().converged;
  const bool keep = !arguments.output.empty();
  if (system.partition && from_rank_0(ranks, keep && converged) != 0) {
    x = collected(*system.partition, x);
  }
  const Exit status = converged ? Exit::done : Exit::not_met;
  if (ranks.rank() != 0) return status;

  // The files first: a closed stdout must not cost them.
  if (keep && converged) write_files([&] { write_matrix(arguments.output, x); });
  if (!arguments.history.empty()) save(arguments.history, history_csv(history));
  if (!arguments.plot.empty()) {
    save(arguments.plot,
         history_plot(history, arguments.solver.rtol, arguments.files.matrix, report.caption()));
  }
  print(arguments.json ? report.json() : report.text());
  if (converged) return status;
  if (keep) complain(arguments.output + ": not written, as the solve did not converge");
  complain(report.advice(arguments.solver));
  return status;
}

Exit solve_on(const Communicator& ranks, const SolveArguments& arguments) {
  check_options(arguments.solver);
  if (ranks.rank() == 0) {
    const SystemFiles& files = arguments.files;
    require_destinations(
        {arguments.output, arguments.history, arguments.plot},
        {files.matrix, files.rhs, files.guess, files.coordinates, files.null_space_file()});
  }
  SystemInput input(ranks, arguments.files, arguments.solver.multigrid.block_size);

  const DeviceScope scope(chosen_device(arguments.device));
  return input.is_complex ? solve_as<std::complex<double>>(ranks, input, arguments)
                          : solve_as<double>(ranks, input, arguments);
}

Exit solve_by_least_squares(const SolveArguments& arguments) {
  const SolveArguments usual;
  const SystemFiles& files = arguments.files;
  const SolverOptions& solver = arguments.solver;
  const std::pair<const char*, bool> others[] = {
      {"--guess", !files.guess.empty()},
      {"--coordinates", !files.coordinates.empty()},
      {"--null-space", !files.null_space.empty()},
      {"--preconditioner", solver.preconditioner != usual.solver.preconditioner},
      {"--atol", solver.atol != usual.solver.atol},
      {"--restart", solver.restart != usual.solver.restart},
      {"--block-size", solver.multigrid.block_size != usual.solver.multigrid.block_size},
      {"--local-solver", solver.local_solver != usual.solver.local_solver},
      {"--partition", arguments.partition != usual.partition},
      {"--history", !arguments.history.empty()},
      {"--plot", !arguments.plot.empty()},
      {"--mpi", arguments.mpi}};
  for (const auto& [name, is_given] : others) {
    if (!is_given) continue;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} does not go with --least-squares", name));
  }
  const DeviceScope scope(chosen_device(arguments.device));
  return run_fit(
      {files.matrix,
       files.rhs,
       arguments.output,
       {arguments.damping.value_or(0), solver.method, solver.rtol, solver.max_iterations},
       arguments.json});
}

Exit run_solve(const SolveArguments& arguments) {
  if (arguments.least_squares) return solve_by_least_squares(arguments);
  if (arguments.damping)
    throw Error(ErrorCode::invalid_argument, "--damping goes with --least-squares");
  const auto work = [&](const Communicator& ranks) { return solve_on(ranks, arguments); };
  return arguments.mpi ? run_over_mpi(work) : work(Communicator());
}

Option choice_option(const char* names, const char* value_name, const char* lead,
                     std::string& target, const std::vector<std::string>& choices) {
  return {names,   value_name, fmt::format("{} {}", lead, fmt::join(choices, ", ")),
          &target, false,      choices};
}

}  // namespace

Command solve_command() {
  const auto arguments = std::make_shared<SolveArguments>();
  SolverOptions& solver = arguments->solver;
  return {
      .name = "solve",
      .summary = "Solve A x = b",
      .options =
          {matrix_option(arguments->files.matrix),
           {"--rhs", "FILE", "b, with a column for each system; without it, A times ones",
            &arguments->files.rhs},
           {"--guess", "FILE", "The initial x, with the columns of b; without it, zeros",
            &arguments->files.guess},
           choice_option("--method", "M", "One of", solver.method, method_choices()),
           choice_option("--preconditioner", "P", "One of", solver.preconditioner,
                         preconditioner_choices()),
           choice_option("--local-solver", "S", "On each rank's own block:", solver.local_solver,
                         local_solver_choices()),
           {"--rtol", "R", "Stop once |b - A x| <= R |b|, also with each row scaled to unit size",
            &solver.rtol},
           {"--atol", "A", "Also stop once |b - A x| <= A", &solver.atol},
           {"--max-iterations", "N", "Give up after this many", &solver.max_iterations},
           {"--restart", "N", "The iterations after which gmres starts afresh", &solver.restart},
           {"--block-size", "N", "The unknowns of a node, for amg; with 0 the pattern tells",
            &solver.multigrid.block_size},
           {"--coordinates", "FILE", "A row of 2 or 3 for each node of an elastic body, for amg",
            &arguments->files.coordinates},
           {"--null-space", "constant|FILE",
            "Of a singular symmetric matrix, with a column for each vector",
            &arguments->files.null_space},
           {"--least-squares", "", "Minimise |b - A x|, for any shape; M is auto, lsmr or cholesky",
            &arguments->least_squares},
           {"--damping", "D", "With --least-squares, minimise |b - A x|^2 + D^2 |x|^2",
            &arguments->damping},
           device_option(arguments->device),
           {"--mpi", "", "Split the rows over the ranks that mpirun or srun has started",
            &arguments->mpi},
           {"--partition",
            "HOW",
            "With --mpi: blocks, metis, or auto, which is metis for a file",
            &arguments->partition,
            false,
            {"auto", "blocks", "metis"}},
           {"-o,--output", "FILE", "Write x there, if the solve converges", &arguments->output},
           {"--history", "FILE", "Write each iteration's residual there, as CSV",
            &arguments->history},
           {"--plot", "FILE", "Plot the residuals there, as SVG", &arguments->plot},
           json_option(arguments->json)},
      .notes = describe_choices(),
      .examples =
          "  weft solve poisson3d:100\n"
          "  weft solve A.mtx --rhs b.mtx --rtol 1e-10 -o x.mtx\n"
          "  weft solve A.mtx --method gmres --preconditioner ilu0 --plot residual.svg\n"
          "  weft solve beam.mtx --rhs load.mtx --coordinates nodes.mtx\n"
          "  weft solve tall.npz --rhs b.npy --least-squares -o x.npy\n"
          "  weft solve 1138_bus.tar.gz --device opencl --json\n"
          "  mpirun -n 4 weft solve --mpi poisson3d:200",
      .run = [arguments] { return run_solve(*arguments); }};
}

}  // namespace weft::cli
