#pragma once

#include <level_zero/ze_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/exit_watch.hpp"
#include "weft/error.hpp"
#include "weft/sdk/vendor_library.hpp"

namespace weft::level_zero {

// What the plugin uses of later versions, which the headers may not have.
inline constexpr std::uint32_t version_with_in_order_lists = ZE_MAKE_VERSION(1, 7);
inline constexpr ze_command_queue_flags_t in_order_flag = ZE_BIT(1);

/// `ze_init_driver_type_desc_t`, for the drivers of GPUs.
struct WantedDrivers {
  std::uint32_t stype = 0x00020021;
  const void* next = nullptr;
  std::uint32_t flags = ZE_BIT(0);
};
using InitDrivers = ze_result_t ZE_APICALL(std::uint32_t*, ze_driver_handle_t*, WantedDrivers*);

/// The functions that the plugin calls, from the loader. All but the last are in Level Zero 1.2.
struct Api {
#ifdef _WIN32
  sdk::VendorLibrary library{"ze_loader.dll", "install Intel's graphics driver"};
#else
  sdk::VendorLibrary library{"libze_loader.so.1",
                             "install the Level Zero loader, libze1, and Intel's GPU driver"};
#endif
  WEFT_VENDOR_FUNCTION(library, zeCommandListAppendBarrier);
  WEFT_VENDOR_FUNCTION(library, zeCommandListAppendLaunchKernel);
  WEFT_VENDOR_FUNCTION(library, zeCommandListAppendMemoryCopy);
  WEFT_VENDOR_FUNCTION(library, zeCommandListAppendMemoryFill);
  WEFT_VENDOR_FUNCTION(library, zeCommandListAppendWaitOnEvents);
  WEFT_VENDOR_FUNCTION(library, zeCommandListAppendWriteGlobalTimestamp);
  WEFT_VENDOR_FUNCTION(library, zeCommandListCreateImmediate);
  WEFT_VENDOR_FUNCTION(library, zeCommandListDestroy);
  WEFT_VENDOR_FUNCTION(library, zeContextCreateEx);
  WEFT_VENDOR_FUNCTION(library, zeContextDestroy);
  WEFT_VENDOR_FUNCTION(library, zeContextMakeMemoryResident);
  WEFT_VENDOR_FUNCTION(library, zeDeviceGet);
  WEFT_VENDOR_FUNCTION(library, zeDeviceGetCommandQueueGroupProperties);
  WEFT_VENDOR_FUNCTION(library, zeDeviceGetComputeProperties);
  WEFT_VENDOR_FUNCTION(library, zeDeviceGetMemoryProperties);
  WEFT_VENDOR_FUNCTION(library, zeDeviceGetModuleProperties);
  WEFT_VENDOR_FUNCTION(library, zeDeviceGetProperties);
  WEFT_VENDOR_FUNCTION(library, zeDriverGet);
  WEFT_VENDOR_FUNCTION(library, zeDriverGetApiVersion);
  WEFT_VENDOR_FUNCTION(library, zeDriverGetExtensionProperties);
  WEFT_VENDOR_FUNCTION(library, zeDriverGetProperties);
  WEFT_VENDOR_FUNCTION(library, zeEventCreate);
  WEFT_VENDOR_FUNCTION(library, zeEventDestroy);
  WEFT_VENDOR_FUNCTION(library, zeEventHostReset);
  WEFT_VENDOR_FUNCTION(library, zeEventHostSynchronize);
  WEFT_VENDOR_FUNCTION(library, zeEventPoolCreate);
  WEFT_VENDOR_FUNCTION(library, zeEventPoolDestroy);
  WEFT_VENDOR_FUNCTION(library, zeEventQueryStatus);
  WEFT_VENDOR_FUNCTION(library, zeInit);
  WEFT_VENDOR_FUNCTION(library, zeKernelCreate);
  WEFT_VENDOR_FUNCTION(library, zeKernelDestroy);
  WEFT_VENDOR_FUNCTION(library, zeKernelGetProperties);
  WEFT_VENDOR_FUNCTION(library, zeKernelSetArgumentValue);
  WEFT_VENDOR_FUNCTION(library, zeKernelSetGroupSize);
  WEFT_VENDOR_FUNCTION(library, zeMemAllocDevice);
  WEFT_VENDOR_FUNCTION(library, zeMemAllocHost);
  WEFT_VENDOR_FUNCTION(library, zeMemFree);
  WEFT_VENDOR_FUNCTION(library, zeMemGetAddressRange);
  WEFT_VENDOR_FUNCTION(library, zeMemGetAllocProperties);
  WEFT_VENDOR_FUNCTION(library, zeModuleBuildLogDestroy);
  WEFT_VENDOR_FUNCTION(library, zeModuleBuildLogGetString);
  WEFT_VENDOR_FUNCTION(library, zeModuleCreate);
  WEFT_VENDOR_FUNCTION(library, zeModuleDestroy);
  WEFT_VENDOR_FUNCTION(library, zeModuleGetNativeBinary);
  InitDrivers* zeInitDrivers = library.find<InitDrivers>("zeInitDrivers");
};

/// Opens the loader at the first call. Throws Error(unavailable) without one.
const Api& api();

/// Throws unless the result is ZE_RESULT_SUCCESS. `action` completes "cannot ...".
void check(ze_result_t result, std::string_view action);

inline bool is_exiting() { return gpu::ExitWatch<Api>::is_exiting(); }

/// The driver does not wait for queued work that uses an object, so its owner must.
struct Destroy {
  void operator()(ze_command_list_handle_t list) const { call(api().zeCommandListDestroy, list); }
  void operator()(ze_context_handle_t context) const { call(api().zeContextDestroy, context); }
  void operator()(ze_event_handle_t event) const { call(api().zeEventDestroy, event); }
  void operator()(ze_event_pool_handle_t pool) const { call(api().zeEventPoolDestroy, pool); }
  void operator()(ze_kernel_handle_t kernel) const { call(api().zeKernelDestroy, kernel); }
  void operator()(ze_module_handle_t module) const { call(api().zeModuleDestroy, module); }
  void operator()(ze_module_build_log_handle_t log) const {
    call(api().zeModuleBuildLogDestroy, log);
  }

 private:
  template <class Handle>
  static void call(auto function, Handle handle) {
    if (!is_exiting()) function(handle);
  }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

/// Calls a function whose last parameter takes a new object.
template <class Handle>
Owned<Handle> create(std::string_view action, auto function, auto... arguments) {
  Handle handle = nullptr;
  check(function(arguments..., &handle), action);
  return Owned<Handle>(handle);
}

struct FreeMemory {
  ze_context_handle_t context;
  void operator()(void* memory) const {
    if (!is_exiting()) api().zeMemFree(context, memory);
  }
};
using Memory = std::unique_ptr<void, FreeMemory>;

/// Memory of the host that devices can reach.
Memory allocate_on_host(ze_context_handle_t context, std::size_t bytes);

/// Fills a struct, of which `blank` gives the type tag.
template <class T>
T query(auto function, auto handle, T blank) {
  check(function(handle, &blank), "query the driver");
  return blank;
}

/// Asks first how many there are, and then for that many.
template <class T>
std::vector<T> enumerate(const T& blank, auto function, auto... handle) {
  std::uint32_t count = 0;
  check(function(handle..., &count, nullptr), "query the driver");
  std::vector<T> all(count, blank);
  if (count != 0) check(function(handle..., &count, all.data()), "query the driver");
  all.resize(count);
  return all;
}

}  // namespace weft::level_zero
