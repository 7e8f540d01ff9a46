#include "driver.hpp"

#include "toolkit.hpp"
#include "weft/error.hpp"

// Quotes a function's name after the header's macros have given it its version.
#define WEFT_CUDA_SYMBOL(name) WEFT_DETAIL_QUOTE(name)

namespace weft::cuda {
namespace {

// After one of these the driver refuses all work on the device until the process ends.
bool is_sticky(CUresult result) {
  // Older headers lack these: a contained error, a leak of tensor memory, an ended client of MPS.
  for (const int newer : {226, 721, 810}) {
    if (static_cast<int>(result) == newer) return true;
  }
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE: return true;
    default: return false;
  }
}

std::string why_not_started(const Driver& driver, CUresult result) {
  switch (result) {
    case CUDA_ERROR_STUB_LIBRARY:
      return "libcuda is the CUDA Toolkit's stub, not a driver (install the NVIDIA driver, and "
             "keep the stubs folder off the library path)";
    case CUDA_ERROR_NO_DEVICE:
      return "the NVIDIA driver sees no device (check nvidia-smi and CUDA_VISIBLE_DEVICES)";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return "the NVIDIA driver's library and its kernel module have different versions (restart "
             "the machine after updating the driver)";
    default:
      return "the NVIDIA driver did not start: " + driver.describe(result) + " (check nvidia-smi)";
  }
}

}  // namespace

Driver::Driver()
    : library(on_windows ? "nvcuda.dll" : "libcuda.so.1", "install the NVIDIA driver") {
  if (const CUresult started = cuInit(0); started != CUDA_SUCCESS) {
    throw Error(ErrorCode::unavailable, why_not_started(*this, started));
  }
  check(cuDeviceGetCount(&device_count), "count the devices");
  if (device_count == 0) {
    throw Error(ErrorCode::unavailable, why_not_started(*this, CUDA_ERROR_NO_DEVICE));
  }
  check(cuDriverGetVersion(&version), "read the driver's version");

  using ElapsedTime = decltype(::cuEventElapsedTime);
  cuEventElapsedTime = library.find<ElapsedTime>(WEFT_CUDA_SYMBOL(cuEventElapsedTime));
  if (cuEventElapsedTime == nullptr) {
    cuEventElapsedTime = library.require<ElapsedTime>("cuEventElapsedTime");
  }
}

void Driver::fail(CUresult result, const std::string& action) const {
  if (is_sticky(result)) {
    throw Error(ErrorCode::device_failed,
                "the device was lost in earlier work: " + describe(result) +
                    " (restart the program; WEFT_CHECK=1 or compute-sanitizer finds a faulty "
                    "kernel)");
  }
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw Error(ErrorCode::out_of_memory,
                "cannot " + action + ": out of memory (free some arrays, or make them smaller)");
  }
  throw Error(ErrorCode::device_failed, "cannot " + action + ": " + describe(result));
}

std::string Driver::describe(CUresult result) const {
  const char* name = nullptr;
  const char* words = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      cuGetErrorString(result, &words) != CUDA_SUCCESS) {
    return "CUDA error " + std::to_string(static_cast<int>(result));
  }
  return std::string(words) + " [" + name + ']';
}

int Driver::attribute(CUdevice device, CUdevice_attribute which) const {
  int value = 0;
  check(cuDeviceGetAttribute(&value, which, device), "describe the device");
  return value;
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

}  // namespace weft::cuda
