#include "api.hpp"

namespace weft::opencl {
namespace {

std::string status_name(cl_int status) {
#define WEFT_NAME(constant) \
  case constant: return #constant
  switch (status) {
    WEFT_NAME(CL_DEVICE_NOT_FOUND);
    WEFT_NAME(CL_DEVICE_NOT_AVAILABLE);
    WEFT_NAME(CL_COMPILER_NOT_AVAILABLE);
    WEFT_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    WEFT_NAME(CL_OUT_OF_RESOURCES);
    WEFT_NAME(CL_OUT_OF_HOST_MEMORY);
    WEFT_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
    WEFT_NAME(CL_MEM_COPY_OVERLAP);
    WEFT_NAME(CL_BUILD_PROGRAM_FAILURE);
    WEFT_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    WEFT_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    WEFT_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    WEFT_NAME(CL_INVALID_VALUE);
    WEFT_NAME(CL_INVALID_DEVICE_TYPE);
    WEFT_NAME(CL_INVALID_PLATFORM);
    WEFT_NAME(CL_INVALID_DEVICE);
    WEFT_NAME(CL_INVALID_CONTEXT);
    WEFT_NAME(CL_INVALID_QUEUE_PROPERTIES);
    WEFT_NAME(CL_INVALID_COMMAND_QUEUE);
    WEFT_NAME(CL_INVALID_MEM_OBJECT);
    WEFT_NAME(CL_INVALID_SAMPLER);
    WEFT_NAME(CL_INVALID_BINARY);
    WEFT_NAME(CL_INVALID_BUILD_OPTIONS);
    WEFT_NAME(CL_INVALID_PROGRAM);
    WEFT_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    WEFT_NAME(CL_INVALID_KERNEL_NAME);
    WEFT_NAME(CL_INVALID_KERNEL_DEFINITION);
    WEFT_NAME(CL_INVALID_KERNEL);
    WEFT_NAME(CL_INVALID_ARG_INDEX);
    WEFT_NAME(CL_INVALID_ARG_VALUE);
    WEFT_NAME(CL_INVALID_ARG_SIZE);
    WEFT_NAME(CL_INVALID_KERNEL_ARGS);
    WEFT_NAME(CL_INVALID_WORK_DIMENSION);
    WEFT_NAME(CL_INVALID_WORK_GROUP_SIZE);
    WEFT_NAME(CL_INVALID_WORK_ITEM_SIZE);
    WEFT_NAME(CL_INVALID_EVENT_WAIT_LIST);
    WEFT_NAME(CL_INVALID_EVENT);
    WEFT_NAME(CL_INVALID_OPERATION);
    WEFT_NAME(CL_INVALID_BUFFER_SIZE);
    WEFT_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    WEFT_NAME(CL_INVALID_PROPERTY);
    default: return "OpenCL error " + std::to_string(status);
  }
#undef WEFT_NAME
}

}  // namespace

const Api& api() {
  static const Api* const functions = new Api;  // Never destroyed: exit may still free arrays.
  return *functions;
}

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  const std::string text = std::string("cannot ") + action + ": " + status_name(status);
  // Drivers commit memory at its first use, so any call may be the one that finds none.
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw Error(ErrorCode::out_of_memory,
                text + " (out of memory: free some arrays, or use a smaller problem)");
  }
  if (status == CL_OUT_OF_RESOURCES) {
    throw Error(ErrorCode::device_failed,
                text + " (the device lacks resources, or an earlier kernel left its bounds)");
  }
  throw Error(ErrorCode::device_failed, text);
}

}  // namespace weft::opencl
