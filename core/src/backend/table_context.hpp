#pragma once

#include <memory>
#include <string>

#include "weft/backend/backend.hpp"

namespace weft::backend {

/// Counts the forks between the first process and this one.
int fork_generation();

/// One thread's calls on any device.
struct ThreadCalls {
  std::int64_t accepted = 0;  ///< How many there were, without those that a plugin declined.
  void (*before_each)() = nullptr;
};
ThreadCalls& calls_of_this_thread();

/// Throws the plugin's last error where `status` is one. Returns false where the call declined.
bool check_status(const weft_plugin& table, weft_status status, const std::string& prefix);

/// Opens a device through a plugin's table, which outlives the result. The driver was started in
/// `generation`; -1 stands for a device that works in any.
std::unique_ptr<Context> open_table_context(const weft_plugin& table, std::uint32_t device,
                                            std::string prefix, int generation);

}  // namespace weft::backend
