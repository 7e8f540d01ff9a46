#pragma once

#include "allocator.hpp"
#include "compiler.hpp"
#include "device.hpp"
#include "kernel.hpp"
#include "spmv.hpp"

namespace weft::hip {

/// HIP, in the words of gpu::Context.
struct Vendor {
  using Allocator = hip::Allocator;
  using Compiler = hip::Compiler;
  using Current = hip::Current;
  using Device = hip::Device;
  using Driver = hip::Driver;
  using Kernel = hip::Kernel;
  using Spmv = hip::Spmv;
  using Event = hipEvent_t;
  using Stream = hipStream_t;

  static constexpr auto pointer = pointer_at;

  static constexpr hipError_t success = hipSuccess;
  static constexpr hipError_t not_ready = hipErrorNotReady;
  static constexpr unsigned non_blocking = hipStreamNonBlocking;
  static constexpr unsigned untimed = hipEventDisableTiming;
  static constexpr auto not_capturing = hipStreamCaptureStatusNone;

  static constexpr auto allocate_pinned = &Driver::hipHostMalloc;
  static constexpr auto free_pinned = &Driver::hipHostFree;
  static constexpr auto upload = &Driver::hipMemcpyHtoDAsync;
  static constexpr auto download = &Driver::hipMemcpyDtoHAsync;
  static constexpr auto copy = &Driver::hipMemcpyDtoDAsync;
  static constexpr auto fill = &Driver::hipMemsetD8Async;
  static constexpr auto create_stream = &Driver::hipStreamCreateWithFlags;
  static constexpr auto destroy_stream = &Driver::hipStreamDestroy;
  static constexpr auto synchronize_stream = &Driver::hipStreamSynchronize;
  static constexpr auto is_capturing = &Driver::hipStreamIsCapturing;
  static constexpr auto wait_event = &Driver::hipStreamWaitEvent;
  static constexpr auto create_event = &Driver::hipEventCreateWithFlags;
  static constexpr auto destroy_event = &Driver::hipEventDestroy;
  static constexpr auto record_event = &Driver::hipEventRecord;
  static constexpr auto query_event = &Driver::hipEventQuery;
  static constexpr auto synchronize_event = &Driver::hipEventSynchronize;
  static constexpr auto elapsed_time = &Driver::hipEventElapsedTime;
};

}  // namespace weft::hip
