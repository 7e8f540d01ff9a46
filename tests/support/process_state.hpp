#pragma once

// What a library could change in a Linux process.

#include <csignal>
#include <cstdint>

#include "support/support.hpp"

namespace weft::test {

/// The ranges of memory whose file has this in its name.
inline std::int64_t times_mapped(const std::string& name) {
  const std::string maps = read_file("/proc/self/maps");
  std::int64_t count = 0;
  for (auto at = maps.find(name); at != std::string::npos; at = maps.find(name, at + 1)) ++count;
  return count;
}

inline bool is_mapped(const std::string& name) { return times_mapped(name) > 0; }

inline std::int64_t threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

inline std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

/// Runs one case of this program's suite "alone" in a process of its own.
inline Outcome run_alone(const std::string& name,
                         const std::vector<std::string>& environment = {}) {
  return run({std::filesystem::read_symlink("/proc/self/exe"), "--test-suite=alone",
              "--test-case=" + name, "--minimal"},
             environment);
}

inline void check_alone(const std::string& name, const std::vector<std::string>& environment = {}) {
  const Outcome outcome = run_alone(name, environment);
  CHECK_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
}

}  // namespace weft::test
