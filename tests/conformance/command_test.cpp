#include "suite_run.hpp"

namespace weft::test {
namespace {

TEST_SUITE("command") {
  TEST_CASE("the report for people") {
    const Outcome outcome =
        run({WEFT_PROGRAM, "conformance", "--only", "memory.fill"}, wrapped_with("refused_fill"));
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.out, "\nfailed       memory.fill\n    expected no error, got: ");
    CHECK(outcome.out.ends_with("\nwrapped:0: 0 passed, 1 failed, 0 unsupported\n"));
    CHECK(outcome.err == "");
  }

  TEST_CASE("--quick leaves out the large checks") {
    CHECK(run_suite({"--only", "_read"}).names("passed") == "memory.large_read");
    const SuiteRun suite = run_suite({"--only", "memory.", "--quick"});
    CHECK(suite.checks.contains("memory.read"));
    CHECK(!suite.checks.contains("memory.large_read"));
  }

  TEST_CASE("running nothing is a usage error") {
    const auto refusal = [](std::vector<std::string> words) {
      words.insert(words.begin(), {WEFT_PROGRAM, "conformance"});
      const Outcome outcome = run(words);
      CHECK(outcome.status == 2);
      CHECK(outcome.out == "");
      return outcome.err;
    };
    CHECK_CONTAINS(refusal({"--only", "nonesuch"}), "no check has 'nonesuch' in its name");
    CHECK_CONTAINS(refusal({"--only", "large_read", "--quick"}), "leave out --quick");
    CHECK_CONTAINS(refusal({"--device", "nonesuch"}), "no plugin named 'nonesuch'");
  }
}

// Unsupported is no failure, so a plugin that lost an ability would otherwise pass unnoticed.
TEST_SUITE("device") {
  TEST_CASE("the device passes, and supports all that its backend does") {
    const SuiteRun suite = run_suite({});
    const bool may_decline_products = suite.device.starts_with("opencl");
    const bool may_decline_blocks = !suite.device.starts_with("cpu");
    const bool has_two_devices =
        suite.device.starts_with("cuda") || suite.device.starts_with("hip");
    for (const auto& entry : suite.checks) {
      const std::string& name = entry.first;
      const bool optional = (name == "memory.between_devices" && !has_two_devices) ||
                            (may_decline_products && name.starts_with("spmv.plugin_")) ||
                            (may_decline_blocks && name.starts_with("spmv.plugin_block")) ||
                            name.starts_with("gemm.plugin_");
      if (optional && entry.second.outcome == "unsupported") continue;
      CHECK_MESSAGE(entry.second.outcome == "passed", name, ": ", entry.second.details);
    }
    CHECK(suite.process.err == "");
  }
}

}  // namespace
}  // namespace weft::test
