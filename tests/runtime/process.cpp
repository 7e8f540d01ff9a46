#include <array>
#include <weft/weft.hpp>

#include "support/forks.hpp"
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
  if (!weft::test::can_fork_beside_threads()) return;
  // A corner of the grid has 4 on the diagonal and two neighbours.
  CHECK(weft::test::run({SCENARIOS, "fork-in-a-product"}).out == "22222");
}

TEST_CASE("a child can use the CPU whatever the other threads were doing" *
          doctest::test_suite("cpu")) {
  if (!weft::test::can_fork_beside_threads()) return;
  const weft::test::ScratchFolder folder;
  for (const char* setting : {"WEFT_LOG=off", "WEFT_LOG=debug", "WEFT_PROFILE=1"}) {
    for (const char* moment : {"work", "first-use"}) {
      INFO(std::string(setting), ' ', std::string(moment));
      CHECK(weft::test::run({FORK_SCENARIOS, moment}, {setting}, folder.path()).out == "0 failed");
    }
  }
}

TEST_CASE("queued work is waited for, whichever threads load, queue and exit" *
          doctest::test_suite("exit")) {
  // Only the first run builds the kernel. After it, PoCL starts its compiler only at the launch.
  const weft::test::ScratchFolder built;
  using Threads = std::array<std::string, 3>;
  for (const Threads& threads : {Threads{"ends", "ends", "main"}, Threads{"ends", "main", "main"},
                                 Threads{"stays", "stays", "main"}, Threads{"main", "main", "ends"},
                                 Threads{"main", "ends", "ends"}}) {
    INFO(threads[0], ' ', threads[1], ' ', threads[2]);
    const weft::test::ScratchFolder specialised;
    const auto outcome = weft::test::run(
        {EXIT_SCENARIOS, EXIT_MODULE, threads[0], threads[1], threads[2]},
        {"WEFT_CACHE_DIR=" + built.path().string(), "POCL_CACHE_DIR=" + specialised.path().string(),
         "POCL_WORK_GROUP_SPECIALIZATION=1"});
    CHECK(outcome.status == 0);
    CHECK(outcome.out == "done 7\n");
    CHECK(outcome.err.empty());
  }
}
