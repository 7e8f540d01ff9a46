#pragma once

// Kernels are found one by one as a program reaches them, and a GPU's compiler takes a tenth of a
// second for each. To compile them side by side, a second thread runs ahead: it does the same work
// on a small input and on an *understudy*, which has the GPU's description but runs each kernel's
// native form on the host. Other threads compile what it meets. Only the kernel cache keeps
// anything of that.

#include <functional>

#include "runtime/kernel_cache.hpp"

namespace weft::detail {

/// Starts `script` once this thread has to compile a kernel for the device, with the understudy as
/// the default device. Its errors are dropped. The destructor waits for its kernels. While one
/// lives, further ones of the thread do nothing.
class Rehearsal {
 public:
  Rehearsal(Device device, std::function<void()> script);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  /// Hands a kernel that the script has met to the compiling threads.
  static void compile_ahead(KernelSource source);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace weft::detail
