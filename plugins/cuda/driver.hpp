#pragma once

#include <cuda.h>

#include <cstddef>
#include <string>

#include "weft/sdk/vendor_library.hpp"

namespace weft::cuda {

/// Every function of the NVIDIA driver that the plugin calls.
struct Driver {
  /// Opens the driver and starts it. Throws Error(unavailable) with the reason.
  Driver();

  /// Throws the Error that a result stands for. `action` completes "cannot ...".
  void check(CUresult result, const char* action) const {
    if (result != CUDA_SUCCESS) fail(result, action);
  }
  [[noreturn]] void fail(CUresult result, const std::string& action) const;

  /// The driver's own words for a result, and its name.
  [[nodiscard]] std::string describe(CUresult result) const;

  [[nodiscard]] int attribute(CUdevice device, CUdevice_attribute which) const;

  /// For a failure that the plugin deals with. Unlike HIP, the driver keeps no note of it.
  void forgive(CUresult /*result*/) const {}

  sdk::VendorLibrary library;

  WEFT_VENDOR_FUNCTION(library, cuInit);
  WEFT_VENDOR_FUNCTION(library, cuDriverGetVersion);
  WEFT_VENDOR_FUNCTION(library, cuGetErrorName);
  WEFT_VENDOR_FUNCTION(library, cuGetErrorString);

  WEFT_VENDOR_FUNCTION(library, cuDeviceGetCount);
  WEFT_VENDOR_FUNCTION(library, cuDeviceGet);
  WEFT_VENDOR_FUNCTION(library, cuDeviceGetName);
  WEFT_VENDOR_FUNCTION(library, cuDeviceGetUuid);
  WEFT_VENDOR_FUNCTION(library, cuDeviceTotalMem);
  WEFT_VENDOR_FUNCTION(library, cuDeviceGetAttribute);
  WEFT_VENDOR_FUNCTION(library, cuDeviceCanAccessPeer);

  WEFT_VENDOR_FUNCTION(library, cuDevicePrimaryCtxRetain);
  WEFT_VENDOR_FUNCTION(library, cuDevicePrimaryCtxRelease);
  WEFT_VENDOR_FUNCTION(library, cuCtxGetCurrent);
  WEFT_VENDOR_FUNCTION(library, cuCtxPushCurrent);
  WEFT_VENDOR_FUNCTION(library, cuCtxPopCurrent);
  WEFT_VENDOR_FUNCTION(library, cuCtxSynchronize);

  WEFT_VENDOR_FUNCTION(library, cuMemPoolCreate);
  WEFT_VENDOR_FUNCTION(library, cuMemPoolDestroy);
  WEFT_VENDOR_FUNCTION(library, cuMemPoolSetAttribute);  // the release threshold
  WEFT_VENDOR_FUNCTION(library, cuMemPoolSetAccess);
  WEFT_VENDOR_FUNCTION(library, cuMemPoolTrimTo);
  WEFT_VENDOR_FUNCTION(library, cuMemAllocFromPoolAsync);
  WEFT_VENDOR_FUNCTION(library, cuMemFreeAsync);
  WEFT_VENDOR_FUNCTION(library, cuMemAlloc);  // without pools, and for exportable memory
  WEFT_VENDOR_FUNCTION(library, cuMemFree);
  WEFT_VENDOR_FUNCTION(library, cuMemHostAlloc);
  WEFT_VENDOR_FUNCTION(library, cuMemFreeHost);
  // MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL, CONTEXT, RANGE_START_ADDR and RANGE_SIZE
  WEFT_VENDOR_FUNCTION(library, cuPointerGetAttributes);

  WEFT_VENDOR_FUNCTION(library, cuMemcpyHtoDAsync);
  WEFT_VENDOR_FUNCTION(library, cuMemcpyDtoHAsync);
  WEFT_VENDOR_FUNCTION(library, cuMemcpyDtoDAsync);
  WEFT_VENDOR_FUNCTION(library, cuMemcpyPeerAsync);
  WEFT_VENDOR_FUNCTION(library, cuMemsetD8Async);

  WEFT_VENDOR_FUNCTION(library, cuStreamCreate);
  WEFT_VENDOR_FUNCTION(library, cuStreamDestroy);
  WEFT_VENDOR_FUNCTION(library, cuStreamSynchronize);
  WEFT_VENDOR_FUNCTION(library, cuStreamIsCapturing);
  WEFT_VENDOR_FUNCTION(library, cuStreamWaitEvent);
  WEFT_VENDOR_FUNCTION(library, cuStreamGetCtx);

  WEFT_VENDOR_FUNCTION(library, cuEventCreate);
  WEFT_VENDOR_FUNCTION(library, cuEventDestroy);
  WEFT_VENDOR_FUNCTION(library, cuEventRecord);
  WEFT_VENDOR_FUNCTION(library, cuEventQuery);
  WEFT_VENDOR_FUNCTION(library, cuEventSynchronize);
  // cuEventElapsedTime_v2, or the first version of it in a driver older than 12.8.
  decltype(&::cuEventElapsedTime) cuEventElapsedTime = nullptr;

  WEFT_VENDOR_FUNCTION(library, cuModuleLoadDataEx);  // with CU_JIT_ERROR_LOG_BUFFER and its size
  WEFT_VENDOR_FUNCTION(library, cuModuleUnload);
  WEFT_VENDOR_FUNCTION(library, cuModuleGetFunction);
  WEFT_VENDOR_FUNCTION(library, cuFuncGetAttribute);  // MAX_THREADS_PER_BLOCK
  WEFT_VENDOR_FUNCTION(library, cuLaunchKernel);      // with kernelParams, never `extra`

  WEFT_VENDOR_FUNCTION(library, cuGraphCreate);
  WEFT_VENDOR_FUNCTION(library, cuGraphDestroy);
  WEFT_VENDOR_FUNCTION(library, cuGraphInstantiateWithFlags);
  WEFT_VENDOR_FUNCTION(library, cuGraphExecDestroy);  // leaves queued launches to finish
  WEFT_VENDOR_FUNCTION(library, cuGraphLaunch);
  // Null before 12.0.
  decltype(&::cuGraphAddKernelNode) cuGraphAddKernelNode =
      library.find<decltype(::cuGraphAddKernelNode)>("cuGraphAddKernelNode_v2");

  // Null before 12.4, whose headers do not declare it either.
  using GetParameterInfo = CUresult CUDAAPI(CUfunction, std::size_t, std::size_t*, std::size_t*);
  GetParameterInfo* cuFuncGetParamInfo = library.find<GetParameterInfo>("cuFuncGetParamInfo");

  /// The newest CUDA that the driver supports, as 1000 major + 10 minor.
  int version = 0;
  int device_count = 0;
};

/// "13.0" for 13000.
std::string version_text(int version);

}  // namespace weft::cuda
