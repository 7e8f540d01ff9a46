#include <weft/weft.hpp>

#include "support/support.hpp"

TEST_CASE("a global array, a change of device and queued work end in a clean exit") {
  // On a cold cache the driver is still compiling when main returns.
  const weft::test::ScratchFolder cache;
  const auto outcome =
      weft::test::run({SCENARIOS, "exit"}, {"XDG_CACHE_HOME=" + cache.path().string()});
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
}

TEST_CASE("after a fork the CPU works, and a device with a driver says why it cannot") {
  const auto outcome = weft::test::run({SCENARIOS, "fork"});
  const bool is_cpu = weft::default_device().backend() == "cpu";
  CHECK_CONTAINS(outcome.out, is_cpu ? "child 4938\n" : "started before a fork");
  CHECK_CONTAINS(outcome.out, "parent 2469\n");
}

TEST_CASE("a child multiplies on the CPU though it was forked during another thread's product" *
          doctest::test_suite("cpu")) {
  // A corner of the grid has 4 on the diagonal and two neighbours.
  CHECK(weft::test::run({SCENARIOS, "fork-in-a-product"}).out == "22222");
}
