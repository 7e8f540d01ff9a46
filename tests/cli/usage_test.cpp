#include "cli/cli.hpp"
#include "weft/solvers/catalog.hpp"

namespace weft::test {

TEST_SUITE_BEGIN("host");

TEST_CASE("help has examples, and the version is the project's") {
  CHECK(run_weft({"--version"}).out == "weft " WEFT_VERSION "\n");
  const Outcome help = run_weft({"--help"});
  CHECK(help.status == 0);
  for (const std::string command : {"backends", "use", "inspect", "solve", "eigen", "multiply",
                                    "convert", "bench", "conformance"}) {
    CHECK_CONTAINS(help.out, "\n  " + command + ' ');
    CHECK_CONTAINS(run_weft({command, "--help"}).out, "Examples:\n  weft " + command);
  }
}

TEST_CASE("the help has the library's methods and preconditioners") {
  const std::string help = run_weft({"solve", "--help"}).out;
  for (const MethodInfo& method : solver_methods()) CHECK_CONTAINS(help, method.summary);
  for (const PreconditionerInfo& preconditioner : preconditioners()) {
    // No flag gives a nested solver its options.
    const bool is_listed = help.find(preconditioner.summary) != std::string::npos;
    CHECK(is_listed == (preconditioner.name != "solver"));
  }
}

TEST_CASE("bash completes commands, flags and choices, and leaves the rest to file names") {
  const std::string script = run_weft({"--completion"}).out;
  const auto completed = [&](const std::string& line) {
    return run({"bash", "-c",
                script + "COMP_WORDS=(" + line +
                    "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                    "_weft weft \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo ${COMPREPLY[*]}"})
        .out;
  };
  CHECK(completed("weft b") == "backends bench\n");
  CHECK(completed("weft solve A.mtx --m") == "--method --max-iterations --mpi\n");
  CHECK(completed("weft solve --preconditioner i") == "ilu0 ic0\n");
  CHECK(completed("weft inspect b") == "\n");
}

TEST_CASE("bad usage has status 2") {
  check_refusal(run_weft({}), "a command is needed");
  check_refusal(run_weft({"slove"}), "slove");
  check_refusal(run_weft({"solve"}), "MATRIX is required (see 'weft solve --help')");
  check_refusal(run_weft({"solve", "poisson2d:2", "--rtol", "small"}), "--rtol");
  check_refusal(run_weft({"solve", "poisson2d:2", "-o", ""}), "the value is empty");
  check_refusal(run_weft({"backends", "--timeout", "0"}), "--timeout");
  for (const char* name :
       {"poisson2d", "poisson2d:", "poisson3d:0", "poisson3d:-2", "poisson2d:4x"}) {
    check_refusal(run_weft({"inspect", name}), "give the unknowns a side");
  }
}

TEST_CASE("a result that cannot be written is an error") {
  check_refusal(run_shell("\"$0\" inspect poisson2d:2 >/dev/full"), "cannot write to stdout", 3);
  check_refusal(run_shell("\"$0\" --version >&-"), "cannot write to stdout", 3);
}

TEST_CASE("a name cannot drive the terminal") {
  check_refusal(run_weft({"inspect", "é\x1b[2J\xC2\x9B.mtx"}),
                R"(é\x1b[2J\xc2\x9b.mtx: cannot open)");
}

TEST_SUITE_END();

}  // namespace weft::test
