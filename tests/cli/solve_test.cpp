#include <cmath>
#include <cstdlib>
#include <sstream>

#include "cli/cli.hpp"
#include "solvers/elastic_beam.hpp"

namespace weft::test {
namespace {

// A folder with a.mtx, b.mtx and an old x.mtx.
struct SmallSystem {
  SmallSystem() {
    folder.write("a.mtx", small_matrix);
    folder.write("b.mtx", small_rhs);
    folder.write("x.mtx", "old");
  }

  [[nodiscard]] Outcome solve(std::vector<std::string> words) const {
    words.insert(words.begin(), "solve");
    return run_weft(words, {}, folder.path());
  }

  void check_untouched(int files = 3) const {
    CHECK(read_file(folder.path() / "x.mtx") == "old");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == files);
  }

  ScratchFolder folder;
};

}  // namespace

TEST_CASE_FIXTURE(SmallSystem, "solve finds a known solution" * doctest::test_suite("device")) {
  const Outcome outcome = solve({"a.mtx", "--rhs", "b.mtx", "--method", "cg", "--preconditioner",
                                 "jacobi", "-o", "x.mtx", "--json"});
  CHECK(outcome.status == 0);
  check_small_solution(folder.path() / "x.mtx");
  const Leaves report = parse_json(outcome.out);
  CHECK(report.at("/converged") == "true");
  CHECK(report.at("/iterations") == "3");  // as many as there are eigenvalues
  CHECK(report.at("/method") == "cg");
  CHECK(report.at("/preconditioner") == "jacobi");
  const char* backend = std::getenv("WEFT_BACKEND");
  REQUIRE(backend != nullptr);
  CHECK(report.at("/device").starts_with(backend));
  CHECK(std::stod(report.at("/relative_residual")) < 1e-12);
  CHECK(std::stod(report.at("/setup_seconds")) > 0);
  CHECK(std::stod(report.at("/solve_seconds")) > 0);
  CHECK(report.at("/reason") == "converged");
  CHECK(report.at("/choice") == "null");
  CHECK(report.at("/operator_complexity") == "null");
}

TEST_CASE_FIXTURE(SmallSystem,
                  "a direct solve says where it factored" * doctest::test_suite("device")) {
  const Outcome outcome = solve({"a.mtx", "--rhs", "b.mtx", "-o", "x.mtx", "--json"});
  check_small_solution(folder.path() / "x.mtx");
  const Leaves report = parse_json(outcome.out);
  CHECK(report.at("/method") == "direct");
  CHECK_CONTAINS(report.at("/choice"), "is symmetric");
  // OpenCL has no factorisation of its own.
  const bool on_host = report.at("/device").starts_with("opencl");
  CHECK((report.at("/factored_on_host") == "true") == on_host);
  const std::string text = solve({"a.mtx"}).out;
  CHECK_CONTAINS(text, on_host ? "direct, factored on the host\n" : "direct\n");
  CHECK_CONTAINS(text, "Chosen because     " + report.at("/choice") + '\n');
}

TEST_SUITE_BEGIN("host");

TEST_CASE_FIXTURE(SmallSystem, "every method and preconditioner can be named") {
  const auto check = [&](const char* method, const char* preconditioner) {
    folder.write("x.mtx", "old");
    const Leaves report =
        parse_json(solve({"a.mtx", "--rhs", "b.mtx", "--method", method, "--preconditioner",
                          preconditioner, "--rtol", "1e-14", "-o", "x.mtx", "--json"})
                       .out);
    CHECK(report.at("/method") == method);
    CHECK(report.at("/preconditioner") == preconditioner);
    check_small_solution(folder.path() / "x.mtx");
  };
  for (const char* method : {"cg", "minres", "bicgstab", "gmres", "direct"}) check(method, "none");
  for (const char* name : {"jacobi", "chebyshev", "ilu0", "ic0", "amg"}) check("cg", name);
}

TEST_CASE_FIXTURE(SmallSystem, "a complex matrix or right-hand side makes the system complex") {
  const auto check = [&](const std::vector<std::string>& words, const std::vector<double>& parts) {
    CHECK(solve(words).status == 0);
    const std::vector<double> x = solution_in(folder.path() / "x.mtx");
    REQUIRE(x.size() == parts.size());
    for (std::size_t k = 0; k < x.size(); ++k) CHECK(std::abs(x[k] - parts[k]) < 1e-12);
  };
  const std::string banner = "%%MatrixMarket matrix array complex general\n";
  folder.write("z.mtx", banner + "1 1\n1 2\n");
  check({"z.mtx", "-o", "x.mtx"}, {1, 0});
  check({"poisson2d:1", "--rhs", "z.mtx", "-o", "x.mtx"}, {0.25, 0.5});
  folder.write("five.mtx", "%%MatrixMarket matrix array real general\n1 1\n5\n");
  check({"z.mtx", "--rhs", "five.mtx", "-o", "x.mtx"}, {1, -2});
}

TEST_CASE_FIXTURE(SmallSystem,
                  "each column of the right-hand side is solved, and all must converge") {
  const std::string banner = "%%MatrixMarket matrix array real general\n";
  folder.write("b.mtx", banner + "3 3\n0\n0\n0\n2\n8\n8\n4\n-1\n0\n");
  const Leaves failed = parse_json(solve({"a.mtx", "--rhs", "b.mtx", "--method", "cg",
                                          "--max-iterations", "1", "-o", "x.mtx", "--json"})
                                       .out);
  CHECK(failed.at("/converged") == "false");
  CHECK(failed.at("/reason") == failed.at("/right_hand_sides/1/reason"));
  CHECK(failed.at("/right_hand_sides/0/converged") == "true");
  check_untouched();

  CHECK_CONTAINS(solve({"a.mtx", "--rhs", "b.mtx", "-o", "x.mtx"}).out,
                 "\n1       0           0.00e+00  0.00e+00  converged\n2 ");
  CHECK_CONTAINS(read_file(folder.path() / "x.mtx"), "general\n3 3\n");
  const std::vector<double> x = solution_in(folder.path() / "x.mtx");
  const std::vector<double> expected = {0, 0, 0, 1, 2, 3, 1, 0, 0};
  REQUIRE(x.size() == expected.size());
  for (std::size_t k = 0; k < x.size(); ++k) CHECK(std::abs(x[k] - expected[k]) < 1e-12);

  folder.write("b.mtx", banner + "1 3\n2\n8\n8\n");
  CHECK(solve({"a.mtx", "--rhs", "b.mtx", "-o", "x.mtx"}).status == 0);
  check_small_solution(folder.path() / "x.mtx");
}

TEST_CASE_FIXTURE(SmallSystem,
                  "CG on a large Poisson problem gets multigrid, whose levels are shown") {
  const Leaves report = parse_json(solve({"poisson3d:20", "--method", "cg", "--json"}).out);
  CHECK(report.at("/method") == "cg");
  CHECK(report.at("/preconditioner") == "amg");
  CHECK(report.at("/levels/0/rows") == "8000");
  CHECK(std::stoi(report.at("/levels/1/rows")) < 2000);
  double entries = 0;
  for (const auto& [path, leaf] : report)
    entries += path.ends_with("/entries") ? std::stod(leaf) : 0;
  CHECK(std::stod(report.at("/operator_complexity")) == doctest::Approx(entries / 53600));
  CHECK_CONTAINS(solve({"poisson3d:20", "--method", "cg"}).out, "\n1      8000  53600    6.7\n2 ");
}

TEST_CASE_FIXTURE(SmallSystem, "a guess, an absolute tolerance and a restart reach the solver") {
  const std::string banner = "%%MatrixMarket matrix array real general\n";
  const auto iterations = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"a.mtx", "--rhs", "b.mtx", "--method", "gmres", "--preconditioner",
                               "none", "--json"});
    const Outcome outcome = solve(words);
    CHECK(outcome.status == 0);
    return std::stoi(parse_json(outcome.out).at("/iterations"));
  };
  folder.write("guess.mtx", banner + "3 1\n1\n2\n3\n");
  CHECK(iterations({}) == 3);
  CHECK(iterations({"--guess", "guess.mtx", "-o", "x.mtx"}) == 0);
  check_small_solution(folder.path() / "x.mtx");
  CHECK(iterations({"--atol", "12"}) == 0);  // ‖b‖ is 11.5.
  CHECK(iterations({"--restart", "1"}) > 10);

  folder.write("two.mtx", banner + "3 2\n1\n2\n3\n1\n2\n3\n");
  check_refusal(solve({"a.mtx", "--guess", "two.mtx"}),
                "a column for each of the 1 right-hand sides");
  check_refusal(solve({"poisson2d:2", "--guess", "guess.mtx"}), "the guess is 3 x 1");
  check_refusal(solve({"a.mtx", "--guess", "guess.mtx", "-o", "guess.mtx"}), "guess.mtx");
}

TEST_CASE_FIXTURE(SmallSystem, "a null space is the constant, or comes from a file") {
  const std::string banner = "%%MatrixMarket matrix array real general\n";
  folder.write("springs.mtx", banner + "3 3\n1\n-1\n0\n-1\n2\n-1\n0\n-1\n1\n");
  folder.write("load.mtx", banner + "3 1\n3\n0\n-3\n");
  folder.write("null.mtx", banner + "3 1\n7\n7\n7\n");
  for (const char* null_space : {"constant", "null.mtx"}) {
    folder.write("x.mtx", "old");
    CHECK(solve({"springs.mtx", "--rhs", "load.mtx", "--guess", "null.mtx", "--null-space",
                 null_space, "-o", "x.mtx"})
              .status == 0);
    const std::vector<double> x = solution_in(folder.path() / "x.mtx");
    REQUIRE(x.size() == 3);
    CHECK(std::abs(x[0] - 3) + std::abs(x[1]) + std::abs(x[2] + 3) < 1e-7);
  }
}

TEST_CASE_FIXTURE(SmallSystem, "coordinates give multigrid the rigid-body modes") {
  const ElasticBeam beam(24, 3);
  write_matrix_market(folder.path() / "beam.mtx", beam.problem.matrix());
  write_matrix_market(folder.path() / "load.mtx",
                      Dense(beam.problem.n, 1, to_device(beam.problem.rough_vector())));
  std::string nodes =
      "%%MatrixMarket matrix array real general\n" + std::to_string(beam.problem.n / 3) + " 3\n";
  for (int axis = 0; axis < 3; ++axis) {
    for (int k = axis; k < beam.problem.n; k += 3)
      nodes += std::to_string(beam.coordinates[k]) + '\n';
  }
  folder.write("nodes.mtx", nodes);
  const auto iterations = [&](const char* option, const char* value) {
    const Outcome outcome = solve({"beam.mtx", "--rhs", "load.mtx", "--method", "cg",
                                   "--preconditioner", "amg", option, value, "--json"});
    return std::stoi(parse_json(outcome.out).at("/iterations"));
  };
  CHECK(iterations("--block-size", "3") < iterations("--block-size", "1"));
  CHECK(2 * iterations("--coordinates", "nodes.mtx") < iterations("--block-size", "3"));
  check_refusal(solve({"a.mtx", "--coordinates", "nodes.mtx"}), "a row of 2 or 3 for each node");
  check_refusal(solve({"beam.mtx", "--coordinates", "nodes.mtx", "--block-size", "2"}),
                "--block-size is 2");
  check_refusal(solve({"a.mtx", "--block-size", "2"}), "does not divide the 3 rows");
}

TEST_CASE_FIXTURE(SmallSystem, "the history from a guess has no residual of a zero start") {
  folder.write("guess.txt", "5\n6\n7\n");
  CHECK(solve({"a.mtx", "--rhs", "b.mtx", "--guess", "guess.txt", "--method", "cg", "--history",
               "h.csv", "--plot", "h.svg"})
            .status == 0);
  CHECK_CONTAINS(read_file(folder.path() / "h.csv"), "right_hand_side\n1,");
}

TEST_CASE_FIXTURE(SmallSystem, "the history is written for a solve that fails too") {
  const std::string name = "<a>&\x01\xff.mtx";
  folder.write(name, small_matrix);
  const Outcome outcome =
      solve({name, "--rhs", "b.mtx", "--method", "cg", "--preconditioner", "none",
             "--max-iterations", "2", "--history", "h.csv", "--plot", "h.svg", "--json"});
  CHECK(outcome.status == 1);
  std::istringstream csv(read_file(folder.path() / "h.csv"));
  std::string line;
  std::getline(csv, line);
  CHECK(line == "iteration,relative_residual,right_hand_side");
  std::vector<double> residuals;
  while (std::getline(csv, line)) {
    CHECK(line.starts_with(std::to_string(residuals.size()) + ','));
    CHECK(line.ends_with(",1"));
    residuals.push_back(std::stod(line.substr(2)));
  }
  REQUIRE(residuals.size() == 3);
  CHECK(residuals[0] == 1);
  // The first step goes 132 / 432 along b, and A b is (0, 30, 24).
  CHECK(residuals[1] == doctest::Approx(std::hypot(2, 7.0 / 6, 2.0 / 3) / std::sqrt(132)));
  CHECK(residuals[2] == std::stod(parse_json(outcome.out).at("/relative_residual")));

  const std::string plot = read_file(folder.path() / "h.svg");
  CHECK_CONTAINS(plot, ">&#60;a&#62;&#38;\\x01\uFFFD.mtx</text>");
  // From the top left corner, by halves of the width.
  CHECK_CONTAINS(plot, "points='80.0,70.0 410.0,");
}

TEST_CASE_FIXTURE(SmallSystem, "a failure names its reason, and what to try") {
  folder.write("c.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n1\n1\n");
  folder.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n0\n");
  const Outcome singular = solve({"c.mtx", "--rhs", "b.mtx"});
  CHECK(singular.status == 1);
  CHECK_CONTAINS(singular.out, "  gave up on direct (breakdown: the matrix is singular");
  CHECK_CONTAINS(singular.err, "if it is singular, b must lie in its range");
  const Outcome limited = solve({"c.mtx", "--rhs", "b.mtx", "--max-iterations", "0"});
  CHECK_CONTAINS(limited.err, "raise --max-iterations from 0, or check the matrix");
  const Outcome named = solve({"c.mtx", "--rhs", "b.mtx", "--method", "direct"});
  CHECK_CONTAINS(named.out, "not converged: breakdown");
  CHECK_CONTAINS(named.err, "leave out --method");
  folder.write("third.mtx", "%%MatrixMarket matrix array real general\n2 2\n3\n0\n0\n1\n");
  const Outcome strict = solve({"third.mtx", "--rhs", "b.mtx", "--rtol", "1e-30"});
  CHECK_CONTAINS(strict.out, "not converged: stagnated: rounding");
  CHECK((strict.out + strict.err).find("rtol") == std::string::npos);
}

TEST_CASE_FIXTURE(SmallSystem, "each attempt is listed, in order") {
  folder.write("c.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n1\n1\n");
  folder.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n0\n");
  const Leaves report = parse_json(solve({"c.mtx", "--rhs", "b.mtx", "--json"}).out);
  CHECK(report.at("/attempts/0/method") == "direct");
  CHECK(report.at("/attempts/0/ending") == "singular");
  CHECK(report.at("/attempts/1/ending") != "converged");
  CHECK_CONTAINS(solve({"c.mtx", "--rhs", "b.mtx"}).out, " s  singular\n2 ");

  const Outcome limited = solve({"poisson3d:20", "--max-iterations", "1", "--json"});
  CHECK(parse_json(limited.out).at("/attempts/0/ending") == "iteration_limit");
  CHECK_CONTAINS(limited.err, "or give --method direct");
}

TEST_CASE_FIXTURE(SmallSystem, "columns that are solved together keep their own histories") {
  // CG takes a step for each eigenvector of a diagonal matrix that b holds: column j has j % 4.
  // There are more columns than are solved at once.
  constexpr int columns = 37;
  std::string b = "%%MatrixMarket matrix array real general\n3 " + std::to_string(columns) + '\n';
  std::string expected;
  for (int j = 1; j <= columns; ++j) {
    for (int row = 0; row < 3; ++row) b += row < j % 4 ? "1\n" : "0\n";
    for (int step = 0; step <= j % 4; ++step) {
      expected +=
          std::to_string(step) + (step < j % 4 ? " above " : " below ") + std::to_string(j) + '\n';
    }
  }
  folder.write("b.mtx", b);
  folder.write("d.mtx",
               "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 1\n2 2 2\n3 3 3\n");
  CHECK(solve({"d.mtx", "--rhs", "b.mtx", "--method", "cg", "--preconditioner", "none", "--history",
               "h.csv"})
            .status == 0);

  std::istringstream csv(read_file(folder.path() / "h.csv"));
  std::string line;
  std::getline(csv, line);
  std::string found;
  while (std::getline(csv, line)) {
    const double residual = std::stod(line.substr(line.find(',') + 1));
    found += line.substr(0, line.find(',')) + (residual > 1e-8 ? " above " : " below ") +
             line.substr(line.rfind(',') + 1) + '\n';
  }
  CHECK(found == expected);
}

TEST_CASE_FIXTURE(SmallSystem, "without --rhs the solution is all ones") {
  const Outcome outcome =
      solve({"poisson3d:6", "--preconditioner", "none", "--rtol", "1e-12", "-o", "x.mtx"});
  CHECK_CONTAINS(outcome.out, "Result             converged\n");
  CHECK_CONTAINS(outcome.out, "cg, preconditioner none\n");
  const std::vector<double> x = solution_in(folder.path() / "x.mtx");
  CHECK(x.size() == 216);
  for (const double value : x) CHECK(std::abs(value - 1) < 1e-10);
}

TEST_CASE_FIXTURE(SmallSystem, "not converging has status 1, and keeps the old solution") {
  const Outcome outcome =
      solve({"poisson2d:50", "--method", "cg", "--max-iterations", "2", "-o", "x.mtx", "--json"});
  CHECK(outcome.status == 1);
  CHECK(parse_json(outcome.out).at("/converged") == "false");
  CHECK(parse_json(outcome.out).at("/iterations") == "2");
  CHECK_CONTAINS(outcome.err, "x.mtx: not written");
  CHECK_CONTAINS(outcome.err, "raise --max-iterations from 2");
  check_untouched();
}

TEST_CASE_FIXTURE(SmallSystem, "what cannot be solved is refused by name") {
  const std::string array = "%%MatrixMarket matrix array real general\n";
  const auto refuses = [&](const std::string& text, std::vector<std::string> words,
                           const char* cause) {
    folder.write("c.mtx", text);
    words.insert(words.end(), {"-o", "x.mtx"});
    check_refusal(solve(words), cause);
    check_untouched(4);
  };
  refuses(array + "2 1\n1\n2\n", {"c.mtx"}, "c.mtx:2: the matrix is 2 x 1, not square");
  refuses(array + "2 1\n1\n2\n", {"a.mtx", "--rhs", "c.mtx"},
          "c.mtx:2: the right-hand side is 2 x 1, but the matrix has 3 rows");
  refuses(array + "3 1\n1\nnan\n2\n", {"a.mtx", "--rhs", "c.mtx"}, "c.mtx:4: value is not finite");
  refuses(array + "1 1\ninf\n", {"c.mtx"}, "c.mtx:3: value is not finite");
  refuses(array + "2 2\n1e308\n1\n1e308\n1\n", {"c.mtx"}, "the sum of row 1 is not finite");
  refuses(array + "3 0\n", {"a.mtx", "--rhs", "c.mtx"}, "the right-hand side is 3 x 0");
  refuses("", {"a.mtx", "--history", "./x.mtx"}, "would replace another output");
  refuses("", {"a.mtx", "--history", "new", "--plot", "./new"}, "would replace another output");
  refuses("", {"a.mtx", "--plot", "a.mtx"}, "would replace an input");
  refuses("", {"a.mtx", "--method", "guess"}, "guess");
  refuses("", {"a.mtx", "--least-squares", "--restart", "7"}, "--restart does not go with");
  refuses("", {"a.mtx", "--preconditioner", "magic"}, "magic");
  refuses("", {"a.mtx", "--rtol", "-1"}, "rtol");
  refuses("", {"a.mtx", "--device", "cpu:9"}, "cpu:9");
  refuses("", {"poisson3d:700"}, "too many entries for 32-bit indices");
}

TEST_CASE_FIXTURE(SmallSystem, "a bad option or output path is found before the matrix is read") {
  check_refusal(solve({"absent.mtx", "-o", "no/x.mtx"}), "no/x.mtx: cannot write");
  check_refusal(solve({"absent.mtx", "--method", "guess"}), "unknown method 'guess'");
  check_refusal(solve({"absent.mtx", "-o", "."}), ".: cannot write");
  std::filesystem::create_symlink("h.csv", folder.path() / "link");
  check_refusal(solve({"a.mtx", "-o", "link", "--history", "h.csv"}),
                "would replace another output");
  std::filesystem::remove(folder.path() / "link");
  check_refusal(solve({"a.mtx", "-o", "./a.mtx"}), "would replace an input");
  CHECK(read_file(folder.path() / "a.mtx") == small_matrix);
  check_refusal(run_shell("\"$0\" solve a.mtx -o x.mtx >>x.mtx", folder.path()),
                "the file that takes stdout");
  check_untouched();
}

TEST_CASE_FIXTURE(SmallSystem, "a write that runs out of room keeps the old solution") {
  check_refusal(run_shell("ulimit -f 2; \"$0\" solve poisson2d:20 -o x.mtx", folder.path()),
                "x.mtx: cannot write", 3);
  check_untouched();
}

// A shell starts its background jobs with Ctrl-C ignored, so env turns it on again.
TEST_CASE_FIXTURE(SmallSystem, "Ctrl-C ends a solve, and keeps the old solution") {
  const Outcome outcome = run_shell(
      "WEFT_LOG=debug env --default-signal=INT \"$0\" solve poisson2d:300 --device cpu -o x.mtx"
      " --method gmres --preconditioner none --rtol 0 --max-iterations 100000000 2>log &\n"
      "for k in $(seq 600); do grep -qs sliced log && echo solving && break; sleep 0.1; done\n"
      "kill -INT $!; wait $!",
      folder.path());
  CHECK(outcome.out == "solving\n");
  CHECK(outcome.status == 130);
  check_untouched(4);
}

TEST_CASE_FIXTURE(SmallSystem, "Ctrl-C lets a file that is being written be finished") {
  // The pipe holds far less than the solution, so the signal comes in the middle of it.
  const Outcome outcome = run_shell(
      "mkfifo pipe; env --default-signal=INT \"$0\" solve poisson2d:150 --device cpu -o pipe &\n"
      "exec <pipe; read -r banner; kill -INT $!; wc -l; wait $!",
      folder.path());
  CHECK(outcome.out == "22501\n");
  CHECK(outcome.status == 130);
}

TEST_CASE("outputs follow what a redirected stream already holds") {
  const ScratchFolder folder;
  const Outcome outcome = run_shell(
      "ln -s /dev/fd/5 link; { echo first; echo old >&2; echo kept >&5\n"
      "WEFT_PROFILE=/dev/stderr \"$0\" solve poisson2d:1 -o /dev/stdout --plot link"
      " --history /proc/self/fd/1; echo last; } >out 2>>err 5>five",
      folder.path());
  CHECK(outcome.status == 0);
  const std::string out = read_file(folder.path() / "out");
  CHECK(out.starts_with("first\n"));
  CHECK_CONTAINS(out, "general\n1 1\n1.0000000000000000e+00\niteration,");
  CHECK(out.ends_with("\nlast\n"));
  CHECK(read_file(folder.path() / "err").starts_with("old\n"));
  CHECK_CONTAINS(read_file(folder.path() / "err"), "traceEvents");
  CHECK(read_file(folder.path() / "five").starts_with("kept\n<"));
}

TEST_CASE("the solution can go down a pipe") {
  const Outcome outcome = run_shell("\"$0\" solve poisson2d:1 -o /dev/stdout | cat");
  CHECK_CONTAINS(outcome.out, "general\n1 1\n1.0000000000000000e+00\n");
}

TEST_SUITE_END();

TEST_CASE("the residual shows on a terminal" * doctest::test_suite("terminal")) {
  if (run({"script", "--version"}).status != 0) skip("util-linux's script is not installed");
  // The line appears only after a while. This solve takes far longer, and ends once it is seen.
  const ScratchFolder folder;
  folder.write("solve.sh",
               "\"$1\" solve poisson2d:700 --device cpu --method gmres --preconditioner none"
               " --rtol 0 --max-iterations 1000000 &\n"
               "for k in $(seq 600); do grep -q residual seen && break; sleep 0.1; done\n"
               "kill $!");
  const Outcome shown = run_shell("script -qfc \"sh solve.sh '$0'\" seen", folder.path());
  CHECK_CONTAINS(shown.out, "\rsolving [");
  CHECK_CONTAINS(shown.out, ", residual ");
}

}  // namespace weft::test
