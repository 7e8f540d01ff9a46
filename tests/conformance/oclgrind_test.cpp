// Oclgrind reports races and bad accesses in its log, and leaves the exit status alone.

#include "suite_run.hpp"

namespace weft::test {
namespace {

struct Watched {
  SuiteRun suite;
  std::string log;
};

Watched watch(const std::vector<std::string>& options, std::vector<std::string> environment) {
  const ScratchFolder folder;
  const std::filesystem::path log = folder.path() / "log";
  environment.insert(environment.end(), {"OCLGRIND_DATA_RACES=1", "OCLGRIND_LOG=" + log.string()});
  return {run_suite(options, environment), read_file(log)};
}

TEST_SUITE("oclgrind") {
  TEST_CASE("the suite's kernels have no race and stay in bounds") {
    const Watched watched = watch({"--quick"}, {});
    CHECK(watched.suite.names("failed") == "");
    for (const char* area : {"launch.", "control.", "atomics.", "groups.", "collectives.",
                             "reduce.", "algorithm.", "spmv.", "solve."}) {
      CHECK_CONTAINS(watched.suite.names("passed"), area);
    }
    CHECK(watched.log == "");
  }

  TEST_CASE("a kernel without its barriers shows in the log") {
    const std::vector<std::string> options = {"--only", "groups.shared_sum"};
    CHECK(watch(options, wrapped_with("none")).log == "");
    CHECK_CONTAINS(watch(options, wrapped_with("dropped_barrier")).log, "data race");
  }
}

}  // namespace
}  // namespace weft::test
