// Memory, streams, events and launches. The engine has their rules; here is where HIP's differ.

#include <climits>

#include "simulated/engine/allocation.hpp"
#include "simulated/hip/runtime.hpp"

using namespace weft::simulated;
using namespace weft::simulated::hip;

namespace {

#if HIP_VERSION_MAJOR < 7
using HostSource = void*;
#else
using HostSource = const void*;
#endif

const Allocation* live_allocation(const void* address) {
  const Allocation* found = find_allocation(address);
  return found != nullptr && !found->freed && found->block.holds(address, 1) ? found : nullptr;
}

// ROCm 6 and 7 keep a raw pointer to the stream in the event, and follow it in three calls.
hipEvent_t with_live_stream(hipEvent_t event) {
  const auto found = runtime().recorded_on.find(event);
  require(found == runtime().recorded_on.end() || found->second == nullptr ||
              runtime().streams.find(found->second) != nullptr,
          hipErrorInvalidHandle, "the stream on which the event was recorded has been destroyed");
  return event;
}

}  // namespace

hipError_t hipMalloc(void** ptr, size_t size) {
  return enter([&] {
    void*& result = output(ptr);
    result = size == 0 ? nullptr : runtime().allocate_on(runtime().context_for_creating(), size);
  });
}

// Unlike NVIDIA, AMD promises that this waits for the device.
hipError_t hipFree(void* ptr) {
  return enter([&] {
    const Allocation* allocation = live_allocation(ptr);
    if (allocation && allocation->device) allocation->device->submitted.reach();
    if (ptr != nullptr) runtime().free_at(ptr, false);
  });
}

hipError_t hipHostMalloc(void** ptr, size_t size, unsigned flags) {
  return enter([&] {
    void*& result = output(ptr);
    require_valid(size > 0 && flags == hipHostMallocDefault, "no bytes, or flags not simulated");
    runtime().context_for_creating();
    result = allocate_pinned(size).block.data();
  });
}

hipError_t hipHostFree(void* ptr) {
  return enter([&] { runtime().free_at(ptr, true); });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* ptr) {
  return enter([&] {
    hipPointerAttribute_t& result = output(attributes) = {};
    const Allocation* allocation = live_allocation(ptr);
#if HIP_VERSION_MAJOR == 5
    if (allocation == nullptr) throw Refusal{hipErrorInvalidValue};
    hipMemoryType& type = result.memoryType;
#else
    if (allocation == nullptr) return;  // as hipMemoryTypeUnregistered
    hipMemoryType& type = result.type;
#endif
    type = allocation->device != nullptr ? hipMemoryTypeDevice : hipMemoryTypeHost;
    result.device = allocation->device != nullptr ? allocation->device->index : 0;
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* pbase, size_t* psize, hipDeviceptr_t dptr) {
  return enter([&] {
    const Allocation* allocation = live_allocation(dptr);
    if (allocation == nullptr) throw Refusal{hipErrorNotFound};
    output(pbase) = allocation->block.data();
    output(psize) = allocation->block.bytes();
  });
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, HostSource src, size_t sizeBytes,
                              hipStream_t stream) {
  return enter([&] { runtime().upload(dst, src, sizeBytes, stream); });
}

hipError_t hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream) {
  return enter([&] { runtime().download(dst, src, sizeBytes, stream); });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t sizeBytes,
                              hipStream_t stream) {
  return enter([&] { runtime().copy(dst, nullptr, src, nullptr, sizeBytes, stream); });
}

hipError_t hipMemcpyPeerAsync(void* dst, int dstDeviceId, const void* src, int srcDevice,
                              size_t sizeBytes, hipStream_t stream) {
  return enter([&] {
    runtime().copy(dst, &card_at(dstDeviceId), src, &card_at(srcDevice), sizeBytes, stream);
  });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t dest, unsigned char value, size_t count,
                            hipStream_t stream) {
  return enter([&] { runtime().fill(dest, value, count, stream); });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return enter([&] { output(stream) = runtime().create_stream(flags); });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return enter([&] { runtime().destroy_stream(stream); });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return enter([&] { runtime().synchronize_stream(stream); });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* pCaptureStatus) {
  return enter([&] {
    output(pCaptureStatus) =
        runtime().is_capturing(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return enter([&] { runtime().wait_event(stream, with_live_stream(event), flags); });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  int owner = -1;
  static_cast<void>(enter([&] {
    if (stream != nullptr && runtime().streams.find(stream) == nullptr) return;
    owner = runtime().owner_of(stream).device.index;
  }));
  return owner;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return enter([&] { output(event) = runtime().create_event(flags); });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return enter([&] {
    runtime().recorded_on.erase(event);
    runtime().destroy_event(event);
  });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return enter([&] {
    runtime().record_event(event, stream);
    runtime().recorded_on[event] = stream;
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return enter([&] { runtime().query_event(with_live_stream(event)); });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return enter([&] { runtime().synchronize_event(with_live_stream(event)); });
}

hipError_t hipEventElapsedTime(float* ms, hipEvent_t start, hipEvent_t stop) {
  return enter([&] { output(ms) = runtime().elapsed_milliseconds(start, stop); });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return enter([&] {
    require_valid(image != nullptr, "no image");
    Context& card = runtime().context_for_creating();
    const std::optional<Image> content = unwrap(static_cast<const char*>(image));
    if (!content) throw Refusal{hipErrorInvalidImage};
    require(content->architecture == card.architecture, hipErrorNoBinaryForGpu,
            "code for another architecture");
    output(module) = AnyHandle{runtime().modules.add({&card, *content})};
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return enter([&] { runtime().unload_module(module); });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* kname) {
  return enter([&] { output(function) = runtime().find_function(module, kname); });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attrib, hipFunction_t hfunc) {
  return enter([&] {
    require_valid(attrib == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "an attribute not simulated");
    output(value) = runtime().own_function(hfunc).max_threads;
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, hipStream_t stream,
                                 void** kernelParams, void** extra) {
  return enter([&] {
    const Extent grid = {gridDimX, gridDimY, gridDimZ};
    const Extent block = {blockDimX, blockDimY, blockDimZ};
    require(within(block, largest_block) && within(grid, largest_grid) &&
                within(grid, {UINT_MAX / block.x, UINT_MAX / block.y, UINT_MAX / block.z}),
            hipErrorInvalidConfiguration, "a dimension is out of range, or has 2^32 items or more");
    runtime().launch(f, grid, block, sharedMemBytes, stream, kernelParams, extra);
  });
}
