#include "api.hpp"

#include <charconv>
#include <string>

namespace weft::level_zero {
namespace {

std::string result_name(ze_result_t result) {
#define WEFT_NAME(name) \
  case ZE_RESULT_ERROR_##name: return "ZE_RESULT_ERROR_" #name
  switch (result) {
    WEFT_NAME(DEVICE_LOST);
    WEFT_NAME(OUT_OF_HOST_MEMORY);
    WEFT_NAME(OUT_OF_DEVICE_MEMORY);
    WEFT_NAME(MODULE_BUILD_FAILURE);
    WEFT_NAME(MODULE_LINK_FAILURE);
    WEFT_NAME(DEVICE_REQUIRES_RESET);
    WEFT_NAME(INSUFFICIENT_PERMISSIONS);
    WEFT_NAME(DEPENDENCY_UNAVAILABLE);
    WEFT_NAME(UNINITIALIZED);
    WEFT_NAME(UNSUPPORTED_VERSION);
    WEFT_NAME(UNSUPPORTED_FEATURE);
    WEFT_NAME(UNSUPPORTED_SIZE);
    WEFT_NAME(INVALID_ARGUMENT);
    WEFT_NAME(INVALID_NULL_HANDLE);
    WEFT_NAME(INVALID_NULL_POINTER);
    WEFT_NAME(INVALID_SIZE);
    WEFT_NAME(INVALID_NATIVE_BINARY);
    WEFT_NAME(INVALID_KERNEL_NAME);
    WEFT_NAME(INVALID_GROUP_SIZE_DIMENSION);
    WEFT_NAME(INVALID_KERNEL_ARGUMENT_SIZE);
    WEFT_NAME(INVALID_MODULE_UNLINKED);
    WEFT_NAME(HANDLE_OBJECT_IN_USE);
    WEFT_NAME(UNKNOWN);
    default: break;
  }
#undef WEFT_NAME
  char digits[8];
  char* const end = std::to_chars(digits, std::end(digits), static_cast<unsigned>(result), 16).ptr;
  return "Level Zero error 0x" + std::string(digits, end);
}

}  // namespace

const Api& api() {
  static const Api* const functions = new Api;  // Never destroyed: exit may still free arrays.
  return *functions;
}

void check(ze_result_t result, std::string_view action) {
  if (result == ZE_RESULT_SUCCESS) return;
  std::string text = "cannot " + std::string(action) + ": " + result_name(result);
  if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY) {
    throw Error(ErrorCode::out_of_memory,
                text + " (out of memory: free some arrays, or use a smaller problem)");
  }
  if (result == ZE_RESULT_ERROR_DEVICE_LOST || result == ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET) {
    text +=
        " (the device is lost, as when a kernel leaves its bounds or runs past the driver's time "
        "limit: restart the program, with WEFT_CHECK=1 to look for the cause)";
  }
  throw Error(ErrorCode::device_failed, text);
}

Memory allocate_on_host(ze_context_handle_t context, std::size_t bytes) {
  const ze_host_mem_alloc_desc_t description{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* memory = nullptr;
  check(api().zeMemAllocHost(context, &description, bytes, 64, &memory),
        "allocate host memory for the device");
  return {memory, {context}};
}

}  // namespace weft::level_zero
