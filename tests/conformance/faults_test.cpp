// The suite can fail: each planted fault is caught by the check that is meant to catch it.

#include "suite_run.hpp"

namespace weft::test {
namespace {

void check_caught(const std::string& fault, const std::string& check, const std::string& detail) {
  CHECK(run_suite({"--only", check}, wrapped_with("none")).names("passed") == check);
  const SuiteRun faulty = run_suite({"--only", check}, wrapped_with(fault));
  CHECK(faulty.names("failed") == check);
  CHECK_CONTAINS(faulty.checks.at(check).details, detail);
}

TEST_SUITE("any_plugin") {
  TEST_CASE("a dropped copy") { check_caught("dropped_copy", "memory.copy", "4099 bytes at 0"); }
  TEST_CASE("a wrong offset") { check_caught("wrong_offset", "memory.write", "2 bytes at 1"); }
  TEST_CASE("a required function that calls itself unsupported") {
    check_caught("refused_fill", "memory.fill", "fill is not written yet");
  }
  TEST_CASE("time in the wrong unit") {
    check_caught("milliseconds", "ordering.elapsed_time", "seconds around a slow kernel");
  }
  TEST_CASE("a failure stops no other check, and fails none that it does not touch") {
    const SuiteRun suite =
        run_suite({"--only", "memory.", "--quick"}, wrapped_with("refused_fill"));
    CHECK(suite.names("failed") == "memory.fill memory.reuse_after_free memory.sizes");
    CHECK_CONTAINS(suite.names("passed"), "memory.read memory.within_one_array memory.write");
  }
}

TEST_SUITE("queueing_plugin") {
  TEST_CASE("an ignored event") {
    check_caught("ignored_event", "ordering.stream_waits_for_event", "after the wait");
  }
  TEST_CASE("a function that is wrong only at ties") {
    check_caught("wrong_rounding", "maths.float", "rint with 0.5 (f32): expected 0 (f32), got 1");
  }
  TEST_CASE("an operator that is wrong for one type") {
    check_caught("wrong_operator", "operators.integers",
                 "a | b with 1 (u64), 1 (u64): expected 1 (u64), got 0");
  }
  TEST_CASE("a device without 64-bit atomics") {
    const SuiteRun suite = run_suite({"--only", "atomics."}, wrapped_with("minimal"));
    CHECK(suite.names("passed") == "atomics.32_bits");
    CHECK(suite.names("unsupported") == "atomics.64_bits atomics.double");
  }
  TEST_CASE("dropped barriers") {
    check_caught("dropped_barrier", "groups.shared_sum", "300 ones in groups of 256");
  }
}

TEST_SUITE("with_blas") {
  TEST_CASE("an ignored leading dimension") {
    check_caught("packed_matrix", "gemm.plugin_float", "401 by 27 sums of 399, plain");
  }
  TEST_CASE("the BLAS takes complex products") {
    CHECK(run_suite({"--only", "gemm.plugin_complex"}).names("passed") ==
          "gemm.plugin_complex_double");
  }
}

TEST_SUITE("cpu_plugin") {
  TEST_CASE("a plan that keeps old values") {
    check_caught("stale_values", "spmv.plugin_large", "changed values");
  }
  TEST_CASE("a plugin with only what is required lacks just the checks that need more") {
    const SuiteRun suite = run_suite({"--quick"}, wrapped_with("minimal"));
    CHECK(suite.names("failed") == "");
    for (const auto& entry : suite.checks) {
      const std::string& name = entry.first;
      // Sorting moves doubles as integers.
      const bool needs_fp64 = name.ends_with("double") && name != "algorithm.sort_double";
      const bool needs_more = needs_fp64 || name.starts_with("handles.") ||
                              name.starts_with("spmv.plugin_") || name == "memory.between_devices";
      const std::string expected = needs_more ? "unsupported" : "passed";
      CHECK_MESSAGE(entry.second.outcome == expected, name);
    }
  }
}

}  // namespace
}  // namespace weft::test
