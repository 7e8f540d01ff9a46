#include "driver.hpp"

#include "common/exit_watch.hpp"

namespace weft::hip {
namespace {

// After one of these, work on the device is not to be trusted until the process ends.
bool is_loss(hipError_t result) {
  return result == hipErrorIllegalAddress || result == hipErrorLaunchFailure ||
         result == hipErrorPriorLaunchFailure || result == hipErrorLaunchTimeOut ||
         result == hipErrorAssert || result == hipErrorECCNotCorrectable;
}

}  // namespace

Driver::Driver() {
  hipError_t started = hipInit(0);
  if (started == hipSuccess) started = hipGetDeviceCount(&device_count);
  forgive(started);
  // With no card, or no right to use it, the answer depends on the release.
  if (started == hipErrorNoDevice || started == hipErrorInvalidDevice ||
      (started == hipSuccess && device_count == 0)) {
    throw Error(ErrorCode::unavailable,
                "the HIP runtime sees no AMD GPU (check rocminfo, your access to /dev/kfd, and "
                "HIP_VISIBLE_DEVICES)");
  }
  if (started != hipSuccess) {
    throw Error(ErrorCode::unavailable,
                "the HIP runtime did not start: " + describe(started) + " (check rocminfo)");
  }

  // The file's name may lie, through a link. No struct has been passed yet.
  check(hipRuntimeGetVersion(&version.number), "read the runtime's version");
  if (version.major() != HIP_VERSION_MAJOR) {
    throw Error(ErrorCode::unavailable,
                "the runtime is that of HIP " + version.text() + " (" + version_cure() + ')');
  }
  gpu::ExitWatch<Driver>::start();
}

bool Driver::is_alive() { return !gpu::ExitWatch<Driver>::is_exiting(); }

void Driver::fail(hipError_t result, const std::string& action) const {
  forgive(result);
  if (is_loss(result)) {
    throw Error(ErrorCode::device_failed,
                "the device was lost in earlier work: " + describe(result) +
                    " (restart the program; WEFT_CHECK=1 or rocgdb finds a faulty kernel)");
  }
  if (result == hipErrorOutOfMemory) {
    throw Error(ErrorCode::out_of_memory,
                "cannot " + action + ": out of memory (free some arrays, or make them smaller)");
  }
  throw Error(ErrorCode::device_failed, "cannot " + action + ": " + describe(result));
}

std::string Driver::describe(hipError_t result) const {
  const std::string name = hipGetErrorName(result);
  const std::string words = hipGetErrorString(result);
  return words == name ? name : words + " [" + name + ']';  // ROCm 5.2 has only the names.
}

}  // namespace weft::hip
