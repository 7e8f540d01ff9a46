#pragma once

#include <atomic>
#include <cstdlib>

namespace weft::gpu {

/// Tells whether the process is so far into its exit that a vendor's library may have destroyed its
/// globals, which most do not notice themselves. `Library` is any type that stands for it.
template <class Library>
class ExitWatch {
 public:
  /// Call it once the library has made its globals: exit handlers run newest first.
  static void start() {
    [[maybe_unused]] static const bool is_started = [] {
      renew();
      return true;
    }();
  }

  /// For a library that may have made more globals since. Each call registers a handler.
  static void renew() {
    std::atexit([] { is_exiting_ = true; });
  }

  static bool is_exiting() { return is_exiting_; }

 private:
  static inline std::atomic<bool> is_exiting_ = false;
};

}  // namespace weft::gpu
