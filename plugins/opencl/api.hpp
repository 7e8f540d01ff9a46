#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "common/exit_watch.hpp"
#include "weft/error.hpp"
#include "weft/sdk/vendor_library.hpp"

namespace weft::opencl {

/// The functions of OpenCL 1.2 that the plugin calls, from the ICD loader.
struct Api {
#ifdef _WIN32
  sdk::VendorLibrary library{"OpenCL.dll", "install a graphics driver with OpenCL"};
#else
  sdk::VendorLibrary library{"libOpenCL.so.1",
                             "install an OpenCL loader, such as ocl-icd-libopencl1, and a driver"};
#endif
  WEFT_VENDOR_FUNCTION(library, clBuildProgram);
  WEFT_VENDOR_FUNCTION(library, clCreateBuffer);
  WEFT_VENDOR_FUNCTION(library, clCreateCommandQueue);
  WEFT_VENDOR_FUNCTION(library, clCreateContext);
  WEFT_VENDOR_FUNCTION(library, clCreateKernel);
  WEFT_VENDOR_FUNCTION(library, clCreateProgramWithBinary);
  WEFT_VENDOR_FUNCTION(library, clCreateProgramWithSource);
  WEFT_VENDOR_FUNCTION(library, clCreateSubBuffer);
  WEFT_VENDOR_FUNCTION(library, clEnqueueBarrierWithWaitList);
  WEFT_VENDOR_FUNCTION(library, clEnqueueCopyBuffer);
  WEFT_VENDOR_FUNCTION(library, clEnqueueFillBuffer);
  WEFT_VENDOR_FUNCTION(library, clEnqueueMarkerWithWaitList);
  WEFT_VENDOR_FUNCTION(library, clEnqueueNDRangeKernel);
  WEFT_VENDOR_FUNCTION(library, clEnqueueReadBuffer);
  WEFT_VENDOR_FUNCTION(library, clEnqueueWriteBuffer);
  WEFT_VENDOR_FUNCTION(library, clFinish);
  WEFT_VENDOR_FUNCTION(library, clFlush);
  WEFT_VENDOR_FUNCTION(library, clGetCommandQueueInfo);
  WEFT_VENDOR_FUNCTION(library, clGetDeviceIDs);
  WEFT_VENDOR_FUNCTION(library, clGetDeviceInfo);
  WEFT_VENDOR_FUNCTION(library, clGetEventProfilingInfo);
  WEFT_VENDOR_FUNCTION(library, clGetKernelArgInfo);
  WEFT_VENDOR_FUNCTION(library, clGetKernelInfo);
  WEFT_VENDOR_FUNCTION(library, clGetKernelWorkGroupInfo);
  WEFT_VENDOR_FUNCTION(library, clGetMemObjectInfo);
  WEFT_VENDOR_FUNCTION(library, clGetPlatformIDs);
  WEFT_VENDOR_FUNCTION(library, clGetPlatformInfo);
  WEFT_VENDOR_FUNCTION(library, clGetProgramBuildInfo);
  WEFT_VENDOR_FUNCTION(library, clGetProgramInfo);
  WEFT_VENDOR_FUNCTION(library, clReleaseCommandQueue);
  WEFT_VENDOR_FUNCTION(library, clReleaseContext);
  WEFT_VENDOR_FUNCTION(library, clReleaseEvent);
  WEFT_VENDOR_FUNCTION(library, clReleaseKernel);
  WEFT_VENDOR_FUNCTION(library, clReleaseMemObject);
  WEFT_VENDOR_FUNCTION(library, clReleaseProgram);
  WEFT_VENDOR_FUNCTION(library, clRetainCommandQueue);
  WEFT_VENDOR_FUNCTION(library, clRetainMemObject);
  WEFT_VENDOR_FUNCTION(library, clSetKernelArg);
  WEFT_VENDOR_FUNCTION(library, clWaitForEvents);
};

/// Opens the loader at the first call. Throws Error(unavailable) without one.
const Api& api();

/// Throws unless the status is CL_SUCCESS. `action` completes "cannot ...".
void check(cl_int status, const char* action);

/// Calls a function whose last parameter takes its status.
template <class Function, class... Arguments>
auto create(const char* action, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* object = function(arguments..., &status);
  check(status, action);
  return object;
}

/// Calls one of the clGet...Info functions. T is a number, a handle, a string or a vector.
template <class T, class Function, class... Arguments>
T query(Function function, Arguments... arguments) {
  constexpr const char* action = "query the driver";
  T value{};
  if constexpr (std::is_scalar_v<T>) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
    check(function(arguments..., sizeof(T), static_cast<void*>(&value), nullptr), action);
  } else {
    std::size_t bytes = 0;
    check(function(arguments..., 0, nullptr, &bytes), action);
    value.resize(bytes / sizeof(value[0]));
    if (bytes != 0) check(function(arguments..., bytes, value.data(), nullptr), action);
    if constexpr (std::is_same_v<T, std::string>) value.resize(value.find_last_not_of('\0') + 1);
  }
  return value;
}

inline bool is_exiting() { return gpu::ExitWatch<Api>::is_exiting(); }

/// Drops one reference to an object. The driver keeps the object while queued work uses it.
struct Release {
  void operator()(cl_command_queue queue) const { call(api().clReleaseCommandQueue, queue); }
  void operator()(cl_context context) const { call(api().clReleaseContext, context); }
  void operator()(cl_event event) const { call(api().clReleaseEvent, event); }
  void operator()(cl_kernel kernel) const { call(api().clReleaseKernel, kernel); }
  void operator()(cl_mem memory) const { call(api().clReleaseMemObject, memory); }
  void operator()(cl_program program) const { call(api().clReleaseProgram, program); }

 private:
  template <class Function, class Handle>
  static void call(Function function, Handle handle) {
    if (!is_exiting()) function(handle);
  }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

}  // namespace weft::opencl
