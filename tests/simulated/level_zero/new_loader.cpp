// A loader with zeInitDrivers, in front of a real one that may be older. It acts as if the program
// had called that, after which zeDriverGet is not to be used.

#include <dlfcn.h>
#include <level_zero/ze_api.h>

#include <cstdint>

#include "simulated/engine/control.hpp"

struct Description {
  std::uint32_t stype;
  const void* next;
  std::uint32_t flags;
};

ze_result_t init_drivers(std::uint32_t* count, ze_driver_handle_t* drivers,
                         Description* description) __asm__("zeInitDrivers");

[[gnu::visibility("default")]] ze_result_t init_drivers(std::uint32_t* count,
                                                        ze_driver_handle_t* drivers,
                                                        Description* description) {
  if (description->stype != 0x00020021 || description->flags != 1) {
    return ZE_RESULT_ERROR_INVALID_ENUMERATION;
  }
  if (const ze_result_t result = zeInit(ZE_INIT_FLAG_GPU_ONLY)) return result;
  return reinterpret_cast<decltype(&zeDriverGet)>(dlsym(RTLD_NEXT, "zeDriverGet"))(count, drivers);
}

ze_result_t zeDriverGet(std::uint32_t* /*pCount*/, ze_driver_handle_t* /*phDrivers*/) {
  weft::simulated::report_violation("zeDriverGet is called in a process that uses zeInitDrivers");
  return ZE_RESULT_ERROR_UNINITIALIZED;
}
