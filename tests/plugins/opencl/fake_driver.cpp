// An OpenCL driver for the real ICD loader, with the platforms and devices that one hopes not to
// meet. It runs nothing. With FAKE_OPENCL_UNUSABLE set, it has only devices that Weft cannot use.
// With FAKE_OPENCL_CARDS set, it has the cards of the simulated drivers, and others.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <numeric>
#include <string_view>
#include <tuple>

#define FAKE_EXPORT extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's names for a driver's objects.
struct _cl_platform_id {
  const cl_icd_dispatch* dispatch;
  const char* name;
  cl_int listing;  ///< What clGetDeviceIDs returns.
};

struct _cl_device_id {
  const cl_icd_dispatch* dispatch;
  const char* name;
  cl_device_type type;
  const char* version;
  const char* extensions;
  cl_uint address_bits;
  cl_bool compiler;
  cl_uint vendor = 0;
  cl_device_pci_bus_info_khr place{};
};

struct _cl_program {
  const cl_icd_dispatch* dispatch;
};

struct _cl_context {
  const cl_icd_dispatch* dispatch;
};
// NOLINTEND(bugprone-reserved-identifier)

namespace {

cl_icd_dispatch table{};

_cl_context context{&table};
_cl_program program{&table};

_cl_platform_id platforms[] = {{&table, "Broken", CL_OUT_OF_HOST_MEMORY},
                               {&table, "Empty", CL_DEVICE_NOT_FOUND},
                               {&table, "Mixed", CL_SUCCESS}};

_cl_device_id devices[] = {
    {&table, "Old GPU", CL_DEVICE_TYPE_GPU, "OpenCL 1.1 fake", "", 64, CL_TRUE},
    {&table, "FPGA", CL_DEVICE_TYPE_ACCELERATOR, "OpenCL 1.2 fake", "", 64, CL_FALSE},
    {&table, "Big CPU", CL_DEVICE_TYPE_CPU, "OpenCL 3.0 fake",
     "cl_khr_fp64 cl_khr_int64_base_atomics", 64, CL_TRUE},
    {&table, "Small GPU", CL_DEVICE_TYPE_GPU, "OpenCL 1.2 fake", "cl_khr_fp64_not", 32, CL_TRUE}};

constexpr _cl_device_id card(const char* name, cl_uint vendor, const char* extensions,
                             cl_device_pci_bus_info_khr place) {
  return {&table, name, CL_DEVICE_TYPE_GPU, "OpenCL 3.0 fake", extensions, 64, CL_TRUE,
          vendor, place};
}

constexpr cl_uint amd = 0x1002;
constexpr cl_uint intel = 0x8086;
constexpr cl_uint nvidia = 0x10de;

// Each one's UUID is that of the simulated card whose architecture is the number of its bus.
// Intel's count up from that number, as those of the Level Zero test driver do.
_cl_device_id cards[] = {
    card("NVIDIA", nvidia, "cl_khr_device_uuid cl_khr_pci_bus_info", {0, 90, 0, 0}),
    card("AMD by topology", amd, "cl_amd_device_attribute_query", {0, 0xc1, 0, 0}),
    card("AMD by bus", amd, "cl_khr_device_uuid cl_khr_pci_bus_info", {1, 0xc1, 0, 0}),
    card("Another AMD", amd, "cl_khr_pci_bus_info", {0, 0xc2, 0, 0}),
    card("One partition", amd, "cl_khr_pci_bus_info", {0, 0xc3, 0, 0}),
    card("Another partition", amd, "cl_khr_pci_bus_info", {0, 0xc3, 0, 1}),
    card("Nameless", nvidia, "", {0, 80, 0, 0}),
    card("Intel", intel, "cl_khr_device_uuid cl_khr_pci_bus_info", {0, 16, 0, 0}),
    card("Another Intel", intel, "cl_khr_device_uuid cl_khr_pci_bus_info", {0, 17, 0, 0})};

struct Answer {
  std::size_t room;
  void* place;
  std::size_t* size;

  cl_int bytes(const void* value, std::size_t count) const {
    if (place != nullptr && room < count) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, value, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int operator()(const char* text) const { return bytes(text, std::strlen(text) + 1); }
  template <class T>
  cl_int operator()(T value) const {
    return bytes(&value, sizeof(value));
  }
};

template <class Object>
cl_int list(Object* objects, cl_uint count, cl_uint room, Object** handles, cl_uint* found) {
  for (cl_uint k = 0; k < std::min(room, count); ++k) handles[k] = &objects[k];
  if (found != nullptr) *found = count;
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* place,
                     std::size_t* size) {
  const Answer answer{room, place, size};
  if (name == CL_PLATFORM_NAME) return answer(platform->name);
  return answer(name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 fake");
}

cl_int device_ids(cl_platform_id platform, cl_device_type /*type*/, cl_uint room, cl_device_id* ids,
                  cl_uint* found) {
  if (platform->listing != CL_SUCCESS) return platform->listing;
  if (std::getenv("FAKE_OPENCL_CARDS") != nullptr) {
    return list(cards, std::size(cards), room, ids, found);
  }
  return list(devices, std::getenv("FAKE_OPENCL_UNUSABLE") != nullptr ? 2 : 4, room, ids, found);
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* place,
                   std::size_t* size) {
  const Answer answer{room, place, size};
  switch (name) {
    case CL_DEVICE_NAME: return answer(device->name);
    case CL_DEVICE_TYPE: return answer(device->type);
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION: return answer(device->version);
    case CL_DEVICE_EXTENSIONS: return answer(device->extensions);
    case CL_DEVICE_ADDRESS_BITS: return answer(device->address_bits);
    case CL_DEVICE_COMPILER_AVAILABLE: return answer(device->compiler);
    case CL_DEVICE_VENDOR_ID: return answer(device->vendor);
    case CL_DEVICE_PCI_BUS_INFO_KHR: return answer(device->place);
    case CL_DEVICE_TOPOLOGY_AMD:
      return answer(
          cl_device_topology_amd{.pcie = {.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD,
                                          .bus = static_cast<cl_char>(device->place.pci_bus)}});
    case CL_DEVICE_UUID_KHR: {
      std::array<char, CL_UUID_SIZE_KHR> uuid{"simulated"};
      uuid.back() = static_cast<char>(device->place.pci_bus);
      if (device->vendor == intel) std::iota(uuid.begin(), uuid.end(), uuid.back());
      return answer(uuid);
    }
    case CL_DEVICE_HOST_UNIFIED_MEMORY:  // The others refuse the question.
      return device == &cards[0] || device == &cards[8] ? answer(cl_bool{device == &cards[0]})
                                                        : CL_INVALID_VALUE;
    case CL_DEVICE_PROFILE: return answer("FULL_PROFILE");
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: return answer(cl_bool{CL_TRUE});
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(cl_ulong{4'000'000});
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(cl_ulong{1'000'000});
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(cl_ulong{32'768});
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(cl_uint{6});
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer(cl_uint{1024});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(std::size_t{256});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(std::array<std::size_t, 3>{256, 128, 64});
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return answer(cl_device_fp_config{
          device->type == CL_DEVICE_TYPE_CPU ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0U});
    default: return CL_INVALID_VALUE;
  }
}

// For the functions whose last parameter takes the status.
template <cl_int status, class Result, class... Arguments>
Result fail(Arguments... arguments) {
  *std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)) = status;
  return nullptr;
}

cl_int platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* found) {
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = device_ids;
  table.clGetDeviceInfo = device_info;
  table.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) {
    if (status != nullptr) *status = CL_SUCCESS;
    return &context;
  };
  table.clReleaseContext = [](cl_context) { return cl_int{CL_SUCCESS}; };
  table.clCreateBuffer = fail<CL_MEM_OBJECT_ALLOCATION_FAILURE>;
  table.clCreateCommandQueue = fail<CL_INVALID_QUEUE_PROPERTIES>;
  table.clCreateProgramWithSource = [](auto, auto, const char** texts, auto, cl_int* status) {
    const bool is_made = std::string_view(texts[0]).ends_with("large");
    *status = is_made ? CL_SUCCESS : -9999;
    return is_made ? &program : nullptr;
  };
  // As NVIDIA's driver may: the status is no failure to build, and the log has the reason.
  table.clBuildProgram = [](auto...) { return cl_int{CL_OUT_OF_RESOURCES}; };
  table.clGetProgramBuildInfo = [](auto, auto, auto, std::size_t bytes, void* place,
                                   std::size_t* size) {
    return Answer{bytes, place, size}("the kernel uses too much shared data");
  };
  table.clReleaseProgram = [](cl_program) { return cl_int{CL_SUCCESS}; };
  return list(platforms, std::size(platforms), room, ids, found);
}

}  // namespace

FAKE_EXPORT void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
