#pragma once

#include <hip/hip_runtime_api.h>

#include <string>

#include "rocm.hpp"

namespace weft::hip {

/// Every function of the HIP runtime that the plugin calls.
struct Driver {
  /// Opens the runtime and starts it. Throws Error(unavailable) with the reason.
  Driver();

  /// Throws the Error that a result stands for. `action` completes "cannot ...".
  void check(hipError_t result, const char* action) const {
    if (result != hipSuccess) fail(result, action);
  }
  [[noreturn]] void fail(hipError_t result, const std::string& action) const;

  /// For a failure that the plugin deals with. From ROCm 7 on, the program's own hipGetLastError
  /// would find it later.
  void forgive(hipError_t result) const {
    if (result != hipSuccess) static_cast<void>(hipGetLastError());
  }

  /// The runtime's own words for a result, and its name.
  [[nodiscard]] std::string describe(hipError_t result) const;

  /// False once the process is exiting. The runtime does not notice that its globals are gone.
  static bool is_alive();

  sdk::VendorLibrary library = open_runtime();

  WEFT_VENDOR_FUNCTION(library, hipInit);
  WEFT_VENDOR_FUNCTION(library, hipRuntimeGetVersion);
  WEFT_VENDOR_FUNCTION(library, hipGetErrorName);
  WEFT_VENDOR_FUNCTION(library, hipGetErrorString);
  WEFT_VENDOR_FUNCTION(library, hipGetLastError);

  WEFT_VENDOR_FUNCTION(library, hipGetDeviceCount);
  WEFT_VENDOR_FUNCTION(library, hipGetDeviceProperties);  // hipGetDevicePropertiesR0600 from 6 on
  WEFT_VENDOR_FUNCTION(library, hipGetDevice);
  WEFT_VENDOR_FUNCTION(library, hipSetDevice);

  WEFT_VENDOR_FUNCTION(library, hipMalloc);
  WEFT_VENDOR_FUNCTION(library, hipFree);  // waits for all of the device's streams
  WEFT_VENDOR_FUNCTION(library, hipHostMalloc);
  WEFT_VENDOR_FUNCTION(library, hipHostFree);
  WEFT_VENDOR_FUNCTION(library, hipPointerGetAttributes);
  WEFT_VENDOR_FUNCTION(library, hipMemGetAddressRange);

  WEFT_VENDOR_FUNCTION(library, hipMemcpyHtoDAsync);
  WEFT_VENDOR_FUNCTION(library, hipMemcpyDtoHAsync);
  WEFT_VENDOR_FUNCTION(library, hipMemcpyDtoDAsync);
  WEFT_VENDOR_FUNCTION(library, hipMemcpyPeerAsync);  // needs no hipDeviceEnablePeerAccess
  WEFT_VENDOR_FUNCTION(library, hipMemsetD8Async);

  WEFT_VENDOR_FUNCTION(library, hipStreamCreateWithFlags);
  WEFT_VENDOR_FUNCTION(library, hipStreamDestroy);
  WEFT_VENDOR_FUNCTION(library, hipStreamSynchronize);
  WEFT_VENDOR_FUNCTION(library, hipStreamIsCapturing);
  WEFT_VENDOR_FUNCTION(library, hipStreamWaitEvent);
  WEFT_VENDOR_FUNCTION(library, hipGetStreamDeviceId);  // -1 for what is no stream

  WEFT_VENDOR_FUNCTION(library, hipEventCreateWithFlags);
  WEFT_VENDOR_FUNCTION(library, hipEventDestroy);
  WEFT_VENDOR_FUNCTION(library, hipEventRecord);
  WEFT_VENDOR_FUNCTION(library, hipEventQuery);
  WEFT_VENDOR_FUNCTION(library, hipEventSynchronize);
  WEFT_VENDOR_FUNCTION(library, hipEventElapsedTime);

  WEFT_VENDOR_FUNCTION(library, hipModuleLoadData);
  WEFT_VENDOR_FUNCTION(library, hipModuleUnload);
  WEFT_VENDOR_FUNCTION(library, hipModuleGetFunction);
  WEFT_VENDOR_FUNCTION(library, hipFuncGetAttribute);    // MAX_THREADS_PER_BLOCK
  WEFT_VENDOR_FUNCTION(library, hipModuleLaunchKernel);  // with kernelParams, never `extra`

  Version version;
  int device_count = 0;
};

}  // namespace weft::hip
