#pragma once

#include "allocator.hpp"
#include "compiler.hpp"
#include "device.hpp"
#include "kernel.hpp"
#include "spmv.hpp"

namespace weft::cuda {

/// CUDA, in the words of gpu::Context.
struct Vendor {
  using Allocator = cuda::Allocator;
  using Compiler = cuda::Compiler;
  using Current = cuda::Current;
  using Device = cuda::Device;
  using Driver = cuda::Driver;
  using Kernel = cuda::Kernel;
  using Spmv = cuda::Spmv;
  using Event = CUevent;
  using Stream = CUstream;

  static CUdeviceptr pointer(std::uint64_t address) { return address; }

  static constexpr CUresult success = CUDA_SUCCESS;
  static constexpr CUresult not_ready = CUDA_ERROR_NOT_READY;
  static constexpr unsigned non_blocking = CU_STREAM_NON_BLOCKING;
  static constexpr unsigned untimed = CU_EVENT_DISABLE_TIMING;
  static constexpr auto not_capturing = CU_STREAM_CAPTURE_STATUS_NONE;

  static constexpr auto allocate_pinned = &Driver::cuMemHostAlloc;
  static constexpr auto free_pinned = &Driver::cuMemFreeHost;
  static constexpr auto upload = &Driver::cuMemcpyHtoDAsync;
  static constexpr auto download = &Driver::cuMemcpyDtoHAsync;
  static constexpr auto copy = &Driver::cuMemcpyDtoDAsync;
  static constexpr auto fill = &Driver::cuMemsetD8Async;
  static constexpr auto create_stream = &Driver::cuStreamCreate;
  static constexpr auto destroy_stream = &Driver::cuStreamDestroy;
  static constexpr auto synchronize_stream = &Driver::cuStreamSynchronize;
  static constexpr auto is_capturing = &Driver::cuStreamIsCapturing;
  static constexpr auto wait_event = &Driver::cuStreamWaitEvent;
  static constexpr auto create_event = &Driver::cuEventCreate;
  static constexpr auto destroy_event = &Driver::cuEventDestroy;
  static constexpr auto record_event = &Driver::cuEventRecord;
  static constexpr auto query_event = &Driver::cuEventQuery;
  static constexpr auto synchronize_event = &Driver::cuEventSynchronize;
  static constexpr auto elapsed_time = &Driver::cuEventElapsedTime;
};

}  // namespace weft::cuda
