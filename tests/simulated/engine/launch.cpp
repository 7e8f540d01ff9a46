#include "simulated/engine/launch.hpp"

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "simulated/engine/allocation.hpp"
#include "simulated/engine/control.hpp"
#include "simulated/engine/scheduler.hpp"

namespace weft::simulated {
namespace {

constexpr std::array trapped_signals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

/// While it lives, a fault on this thread stops the kernel and not the process. It is set for each
/// kernel, since test frameworks set and reset handlers of their own.
class SignalTrap {
 public:
  explicit SignalTrap(Access& access) {
    access_ = &access;
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;  // the handler may leave by a jump
    for (const int number : trapped_signals) sigaction(number, &action, &previous_[number]);
  }
  SignalTrap(const SignalTrap&) = delete;
  SignalTrap& operator=(const SignalTrap&) = delete;
  ~SignalTrap() {
    for (const int number : trapped_signals) sigaction(number, &previous_[number], nullptr);
    access_ = nullptr;
  }

 private:
  static void handle(int number, siginfo_t* info, void* /*context*/) {
    if (access_ == nullptr) {  // Another thread's fault, which repeats under its own handler.
      sigaction(number, &previous_[number], nullptr);
    } else if (number == SIGFPE || number == SIGILL) {
      stop_kernel(Cause::trap, "an integer division by zero, or a trap");
    } else if (!access_->open_for_kernel(info->si_addr)) {  // a pointer that lay in memory
      stop_kernel(Cause::illegal_address, "an access outside the device's allocations");
    }
  }

  static inline thread_local Access* access_ = nullptr;
  static inline struct sigaction previous_[NSIG];
};

}  // namespace

void submit_launch(Queue& queue, const Kernel& kernel, const Geometry& geometry,
                   void* const* arguments) {
  count_launch();
  std::vector<std::vector<char>> values;
  std::vector<const void*> pointers;
  for (unsigned i = 0; i < kernel.parameter_count; ++i) {
    const auto* bytes = static_cast<const char*>(arguments[i]);
    values.emplace_back(bytes, bytes + kernel.parameters[i].bytes);
    if (kernel.parameters[i].is_pointer) {
      std::memcpy(static_cast<void*>(&pointers.emplace_back()), bytes, sizeof(void*));
    }
  }
  submit_using(queue, pointers, [=, &kernel](Access& access) mutable {
    std::vector<void*> addresses;
    addresses.reserve(values.size());
    for (std::vector<char>& value : values) addresses.push_back(value.data());
    for (const void* pointer : pointers) access.open_for_kernel(pointer);
    const SignalTrap trap(access);
    run_groups(kernel, geometry, addresses.data());
    std::fflush(stdout);
  });
}

}  // namespace weft::simulated
