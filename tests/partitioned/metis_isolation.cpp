// What a program still has of its own after Partition::metis.

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "solvers/problems.hpp"
#include "support/eventually.hpp"

namespace weft::test {
namespace {

std::atomic<int> signals_handled = 0;

void count_signal(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (info->si_pid == getpid()) ++signals_handled;
}

struct WithMetis {
  WithMetis() {
    if (!Partition::has_metis()) skip("Weft was built without METIS");
    struct sigaction action{};
    action.sa_sigaction = count_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaddset(&action.sa_mask, SIGUSR1);
    for (const int signal : {SIGTERM, SIGABRT}) sigaction(signal, &action, nullptr);
  }

  /// The rows of rank 0.
  static std::vector<std::int64_t> partition() {
    std::vector<std::int64_t> owned;
    run_in_process(2, [&](const Communicator& ranks) {
      const auto parts =
          Partition::metis(ranks, ranks.rank() == 0 ? poisson2d<double>(150) : Csr<double>());
      for (std::int64_t k = 0; ranks.rank() == 0 && k < parts.owned_size(); ++k) {
        owned.push_back(parts.global_index(k));
      }
    });
    return owned;
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithMetis, "the handlers keep their flags and masks") {
  partition();
  for (const int signal : {SIGTERM, SIGABRT}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    CHECK((action.sa_sigaction == count_signal));
    CHECK((action.sa_flags & (SA_SIGINFO | SA_RESTART | SA_RESETHAND | SA_NODEFER)) ==
          (SA_SIGINFO | SA_RESTART));
    CHECK(sigismember(&action.sa_mask, SIGUSR1) == 1);
  }
}

TEST_CASE_FIXTURE(WithMetis, "rand() goes on where it was") {
  std::srand(99);
  std::rand();
  const int second = std::rand();
  std::srand(99);
  std::rand();
  partition();
  CHECK(std::rand() == second);
}

TEST_CASE_FIXTURE(WithMetis, "every SIGTERM reaches the program's handler, on any thread") {
  const auto undisturbed = partition();
  int sent = 0;
  std::jthread sender([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // By turns to the process, and to a thread that METIS knows nothing of.
      if (++sent % 2 == 0) {
        kill(getpid(), SIGTERM);
      } else {
        raise(SIGTERM);
      }
      if (!eventually([&] { return signals_handled == sent; })) return;
    }
  });
  CHECK(partition() == undisturbed);
  sender = {};
  CHECK(signals_handled == sent);
}

TEST_CASE_FIXTURE(WithMetis, "two threads at once get the partition that one gets alone") {
  std::vector<std::int64_t> other;
  std::jthread thread([&] { other = partition(); });
  const auto own = partition();
  thread.join();
  CHECK(own == partition());
  CHECK(other == own);
}

}  // namespace weft::test
