#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>
#include <vector>

namespace weft::test {

/// Whether a test may fork while other threads allocate. If not, it says so.
inline bool can_fork_beside_threads() {
#ifdef __SANITIZE_ADDRESS__
  MESSAGE("the forks are skipped: a child may find the sanitizer's own allocator locked");
  return false;
#else
  return true;
#endif
}

/// `compute` must give the same in three busy threads, and in children that are forked meanwhile.
void check_in_threads_and_forks(const auto& compute) {
  const int children = can_fork_beside_threads() ? 10 : 0;
  const auto expected = compute();
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (int k = 0; k < 3; ++k) {
    threads.emplace_back([&](const std::stop_token& stop) {
      do {
        wrong += compute() == expected ? 0 : 1;
      } while (!stop.stop_requested());
    });
  }
  for (int k = 0; k < children; ++k) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(compute() == expected ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  threads.clear();
  CHECK(wrong == 0);
}

}  // namespace weft::test
