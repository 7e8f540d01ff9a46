// Under a real mpirun, with all ranks on this host.

#include <iterator>
#include <sstream>

#include "cli/cli.hpp"
#include "cli/solution_check.hpp"

namespace weft::test {
namespace {

using Words = std::vector<std::string>;

Words words_of(const std::string& line) {
  std::istringstream text(line);
  return {std::istream_iterator<std::string>(text), {}};
}

/// Each group of ranks is a count, and settings of its own.
Outcome run_ranks(const std::vector<std::pair<int, std::string>>& groups, const Words& command) {
  Words all = words_of(WEFT_MPIRUN);
  for (const auto& [count, settings] : groups) {
    const char* joint = &count == &groups.front().first ? "" : ": ";
    std::ranges::move(words_of(joint + ("-n " + std::to_string(count)) + " env " + settings),
                      std::back_inserter(all));
    std::ranges::copy(command, std::back_inserter(all));
  }
  return run(all);
}

Words solve_command(Words arguments) {
  arguments.insert(arguments.begin(), {WEFT_PROGRAM, "solve", "--mpi", "--json"});
  return arguments;
}

Outcome solve_on(int ranks, const Words& arguments) {
  return run_ranks({{ranks, ""}}, solve_command(arguments));
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

void check_one_refusal(const Outcome& outcome, const std::string& cause, int status = 2) {
  INFO(outcome.err);
  check_refusal(outcome, cause, status);
  CHECK(occurrences(outcome.err, "weft: ") == 1);
}

int iterations_of(const Outcome& outcome) {
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return std::stoi(parse_json(outcome.out).at("/iterations"));
}

void check_jacobi_cg(const std::vector<std::vector<std::pair<int, std::string>>>& jobs) {
  const std::vector<Record> matrices = reference_table("matrices/reference.tsv");
  const ScratchFolder folder;
  const std::string solution = folder.path() / "x.mtx";
  int solved = 0;
  for (const Record& matrix : matrices) {
    if (matrix.at("class") != "spd" || matrix.at("name") == "nos7") continue;
    const Words arguments = {matrix_file(matrix), "--method", "cg", "--preconditioner", "jacobi"};
    Words serial = arguments;
    serial.insert(serial.begin(), {"solve", "--json"});
    const int expected = iterations_of(run_weft(serial));
    for (const auto& job : jobs) {
      INFO(matrix.at("name"), " on ", job.front().first, " ranks and ", job.size() - 1,
           " more groups");
      std::filesystem::remove(solution);
      Words command = solve_command(arguments);
      command.insert(command.end(), {"-o", solution});
      const Outcome outcome = run_ranks(job, command);
      const int iterations = iterations_of(outcome);
      CAPTURE(iterations);
      CHECK(std::abs(iterations - expected) <= std::max(2.0, 0.05 * expected));
      CHECK(residuals_of(matrix, solution).plain <= 1e-8);
      if (job.size() > 1) CHECK_CONTAINS(outcome.out, "opencl:0");
    }
    ++solved;
  }
  CHECK(solved >= 7);
}

}  // namespace

TEST_CASE("Jacobi CG takes the serial iterations" * doctest::test_suite("mpi.iterations")) {
  check_jacobi_cg({{{1, ""}}, {{2, ""}}, {{3, ""}}, {{4, ""}}, {{8, ""}}});
}

TEST_CASE("also with CPU and OpenCL ranks mixed" * doctest::test_suite("mpi.mixed")) {
  check_jacobi_cg({{{2, "WEFT_BACKEND=cpu"}, {1, "WEFT_BACKEND=opencl"}}});
}

TEST_CASE("also with many mixed" * doctest::test_suite("mpi.many_mixed")) {
  const auto mixed = [](int opencl, int cpu) {
    return std::vector<std::pair<int, std::string>>{{opencl, "WEFT_BACKEND=opencl"},
                                                    {cpu, "WEFT_BACKEND=cpu"}};
  };
  check_jacobi_cg({mixed(1, 1), mixed(2, 2), mixed(3, 5)});
}

TEST_CASE("with no options, every nonsingular matrix is solved" *
          doctest::test_suite("mpi.automatic")) {
  const std::vector<Record> matrices = reference_table("matrices/reference.tsv");
  const ScratchFolder folder;
  const std::string solution = folder.path() / "x.mtx";
  int solved = 0;
  for (const Record& matrix : matrices) {
    if (matrix.at("spsolve_relres") == "-") continue;
    INFO(matrix.at("name"));
    std::filesystem::remove(solution);
    iterations_of(solve_on(3, {matrix_file(matrix), "-o", solution}));
    check_solution(matrix, solution);
    ++solved;
  }
  CHECK(solved >= 7);
}

TEST_CASE("multigrid CG on poisson3d:64 takes the serial iterations" * doctest::test_suite("mpi")) {
  const int serial = iterations_of(run_weft({"solve", "poisson3d:64", "--method", "cg", "--json"}));
  for (const int ranks : {1, 2, 3, 4, 8}) {
    CAPTURE(ranks);
    const Outcome outcome = solve_on(ranks, {"poisson3d:64", "--method", "cg"});
    CHECK(std::abs(iterations_of(outcome) - serial) <= 3);
    const Leaves report = parse_json(outcome.out);
    CHECK(report.at("/preconditioner") == "amg");
    CHECK(report.at("/ranks/" + std::to_string(ranks - 1) + "/rows") ==
          std::to_string(262144 / ranks));
  }
}

TEST_CASE("one file is written, in the input's order" * doctest::test_suite("mpi")) {
  const ScratchFolder folder;
  const std::string solution = folder.path() / "x.mtx";
  const std::string history = folder.path() / "history.csv";
  // More ranks than rows.
  iterations_of(solve_on(8, {folder.write("a.mtx", small_matrix), "--rhs",
                             folder.write("b.mtx", small_rhs), "-o", solution}));
  check_small_solution(solution);

  // A ring in steps of 7, which METIS deals out far from the input's order. Two columns.
  constexpr int n = 100;
  std::string matrix = "%%MatrixMarket matrix coordinate real general\n100 100 200\n";
  std::string rhs = "%%MatrixMarket matrix array real general\n100 2\n";
  for (int i = 0; i < n; ++i) {
    const std::string row = std::to_string(i + 1) + ' ';
    matrix += row + row + "3\n" + row + std::to_string((i + 7) % n + 1) + " -1\n";
  }
  for (int k = 0; k < 2 * n; ++k) rhs += std::to_string(3 * k - (k / n * n + (k + 7) % n)) + '\n';
  for (const std::string partition : {"metis", "blocks"}) {
    std::filesystem::remove(solution);
    const Outcome outcome = solve_on(
        3, {folder.write("a.mtx", matrix), "--rhs", folder.write("b.mtx", rhs), "-o", solution,
            "--partition", partition, "--method", "gmres", "--preconditioner", "block_jacobi",
            "--local-solver", "direct", "--history", history, "--rtol", "1e-12"});
    iterations_of(outcome);
    CHECK(parse_json(outcome.out).at("/partition") == partition);
    const std::vector<double> x = solution_in(solution);
    REQUIRE(x.size() == 2 * n);
    for (int k = 0; k < 2 * n; ++k) CHECK(x[k] == doctest::Approx(k).epsilon(1e-8));
    CHECK(occurrences(read_file(history), "\n") > 4);
  }
}

TEST_CASE("a failure on one rank ends all, with one message" * doctest::test_suite("mpi")) {
  const ScratchFolder folder;
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  check_one_refusal(solve_on(3, {folder.path() / "none.mtx"}), "none.mtx");
  check_one_refusal(solve_on(3, {folder.write("bad.mtx", banner + "2 2 2\n1 1 1\n5 1 1\n")}),
                    "bad.mtx:4: row index 5");
  check_one_refusal(solve_on(3, {"poisson2d:9", "--method", "guess"}), "weft: unknown method");
  check_one_refusal(solve_on(3, {"poisson2d:9", "-o", folder.path() / "no/x.mtx"}), "no/x.mtx");
  check_one_refusal(run_ranks({{2, ""}, {1, "WEFT_BACKEND=cpu:7"}}, solve_command({"poisson2d:9"})),
                    "rank 2: WEFT_BACKEND asks for 'cpu:7'");
#ifdef __SANITIZE_ADDRESS__
  MESSAGE("skipped a rank without memory: a sanitizer cannot limit its address space");
#else
  // Enough for MPI, and too little for this rank's rows and their multigrid.
  check_one_refusal(
      run_ranks({{1, ""}, {1, "prlimit --as=600000000"}}, solve_command({"poisson3d:160"})),
      "rank 1: ", 3);
#endif

  const std::string indefinite = folder.write("a.mtx", banner + "3 3 3\n1 1 1\n2 2 2\n3 3 -1\n");
  const Outcome broken = solve_on(3, {indefinite, "--method", "cg", "--preconditioner", "none"});
  CHECK(broken.status == 1);
  CHECK_CONTAINS(parse_json(broken.out).at("/reason"), "not positive definite");
  CHECK(occurrences(broken.err, "weft: ") == 1);
}

TEST_CASE("a program that owns its MPI" * doctest::test_suite("mpi")) {
  const auto lines_of = [](const char* scenario, const std::string& line) {
    const Outcome outcome = run_ranks({{4, ""}}, {WEFT_MPI_SCENARIOS, scenario});
    INFO(outcome.out, outcome.err);
    CHECK(outcome.status == 0);
    return occurrences(outcome.out, line);
  };
  CHECK(lines_of("halves", "heard 42 among 2\n") == 4);
  CHECK(lines_of("leaves", "caught rank 2: it has dropped the communicator") == 3);
  CHECK(lines_of("product_fails", "caught rank 3: multiply: this rank owns 16 rows") == 4);
  check_one_refusal(run_ranks({{4, ""}}, {WEFT_MPI_SCENARIOS, "others_never_come"}),
                    "rank 1: no mesh (other ranks did not stop", 3);
}

}  // namespace weft::test
