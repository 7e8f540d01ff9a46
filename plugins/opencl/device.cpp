#include "device.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "common/pci_identity.hpp"
#include "weft/backend/backend.hpp"
#include "weft/sdk/export.hpp"

namespace weft::opencl {
namespace {

template <class T>
T property(cl_device_id device, cl_device_info name) {
  return query<T>(api().clGetDeviceInfo, device, name);
}

std::string property(cl_platform_id platform, cl_platform_info name) {
  return query<std::string>(api().clGetPlatformInfo, platform, name);
}

bool has_extension(cl_device_id device, const std::string& name) {
  const std::string all = ' ' + property<std::string>(device, CL_DEVICE_EXTENSIONS) + ' ';
  return all.find(' ' + name + ' ') != std::string::npos;
}

void require_usable(cl_device_id device, const std::string& name) {
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw Error(ErrorCode::unavailable, name + ' ' + fault);
  };
  const auto version = property<std::string>(device, CL_DEVICE_VERSION);
  require(!version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1"),
          "is older than OpenCL 1.2");
  require(property<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0, "is not available");
  require(property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0, "has no compiler");
  require(property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0, "is big-endian");
  require(property<std::string>(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
              has_extension(device, "cles_khr_int64"),
          "has no 64-bit integers");
}

std::uint32_t saturated(std::uint64_t number) {
  // The IR holds the geometry of a launch in i32.
  constexpr std::uint64_t most = std::numeric_limits<std::int32_t>::max();
  return static_cast<std::uint32_t>(std::min(number, most));
}

constexpr cl_uint amd = 0x1002;

void describe_limits(cl_device_id device, weft_device_info& info) {
  info.memory_bytes = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.shared_memory_bytes = property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.compute_units = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.subgroup_width = 1;
  info.max_group_size = saturated(property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  // OpenCL limits the items along a dimension to the device's size_t, and not the groups. AMD's
  // driver takes only 32 bits.
  const bool is_narrow = property<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) < 64 ||
                         property<cl_uint>(device, CL_DEVICE_VENDOR_ID) == amd;
  const std::uint64_t most_items = is_narrow ? std::numeric_limits<std::uint32_t>::max()
                                             : std::numeric_limits<std::size_t>::max();
  auto extents = property<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  extents.resize(3, 1);
  for (std::size_t k = 0; k < 3; ++k) {
    info.max_group_extent[k] = saturated(std::max<std::size_t>(extents[k], 1));
    info.max_group_count[k] = saturated(most_items / info.max_group_extent[k]);
  }
}

// As the native plugin of the same card does: NVIDIA's and Intel's by UUID, AMD's by PCI address.
void identify(cl_device_id device, weft_device_info& info) {
  // A driver that cannot answer only leaves the card unknown.
  const auto ask = [&](const char* extension, cl_device_info name, auto& answer) {
    return has_extension(device, extension) &&
           api().clGetDeviceInfo(device, name, sizeof(answer), &answer, nullptr) == CL_SUCCESS;
  };
  if (info.kind == WEFT_KIND_GPU && property<cl_uint>(device, CL_DEVICE_VENDOR_ID) == amd) {
    cl_device_pci_bus_info_khr place{};
    if (ask("cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR, place)) {
      return gpu::identify_by_pci(info, place.pci_domain, place.pci_bus, place.pci_device);
    }
    cl_device_topology_amd topology{};  // It does not tell the domain.
    if (ask("cl_amd_device_attribute_query", CL_DEVICE_TOPOLOGY_AMD, topology) &&
        topology.raw.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
      return gpu::identify_by_pci(info, 0, static_cast<cl_uchar>(topology.pcie.bus),
                                  static_cast<cl_uchar>(topology.pcie.device));
    }
  }
  if (!ask("cl_khr_device_uuid", CL_DEVICE_UUID_KHR, info.uuid)) std::ranges::fill(info.uuid, 0);
}

std::int32_t priority_of(cl_device_id device, std::uint32_t kind) {
  if (kind != WEFT_KIND_GPU) return WEFT_PRIORITY_PORTABLE_CPU;
  // OpenCL 2.0 deprecated the question, so a driver that refuses it is not at fault.
  cl_bool is_integrated = CL_FALSE;
  api().clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(is_integrated),
                        &is_integrated, nullptr);
  return is_integrated != CL_FALSE ? WEFT_PRIORITY_PORTABLE_INTEGRATED_GPU
                                   : WEFT_PRIORITY_PORTABLE_GPU;
}

weft_device_info describe(cl_device_id device, const std::string& name) {
  weft_device_info info{.size = sizeof(weft_device_info)};
  backend::set_name(info, name);
  // A simulator claims every type at once, and must not be preferred as a GPU.
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  info.kind = (type & CL_DEVICE_TYPE_CPU) != 0   ? WEFT_KIND_CPU
              : (type & CL_DEVICE_TYPE_GPU) != 0 ? WEFT_KIND_GPU
                                                 : WEFT_KIND_ACCELERATOR;
  info.priority = priority_of(device, info.kind);
  if (has_extension(device, "cl_khr_fp64")) info.flags |= WEFT_DEVICE_FP64;
  if (has_extension(device, "cl_khr_int64_base_atomics")) info.flags |= WEFT_DEVICE_ATOMIC64;
  identify(device, info);
  describe_limits(device, info);
  return info;
}

Device examine(cl_platform_id platform, cl_device_id id) {
  const auto name = property<std::string>(id, CL_DEVICE_NAME);
  require_usable(id, name);
  Device device{platform, id, describe(id, name)};
  device.identity = property(platform, CL_PLATFORM_NAME) + '\n' +
                    property(platform, CL_PLATFORM_VERSION) + '\n' + name + '\n' +
                    property<std::string>(id, CL_DEVICE_VERSION) + '\n' +
                    property<std::string>(id, CL_DRIVER_VERSION);
  // Some drivers count their warnings on stderr.
  device.build_options = "-w";
  if ((property<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    device.build_options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  device.sub_buffer_alignment =
      std::max(property<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U);
  return device;
}

// Asks first how many there are, and then for that many. The status `none` means 0.
template <class Handle, class Function, class... Arguments>
std::vector<Handle> list(const char* action, cl_int none, Function function,
                         Arguments... arguments) {
  cl_uint count = 0;
  const cl_int status = function(arguments..., 0, nullptr, &count);
  if (status == none) return {};
  check(status, action);
  std::vector<Handle> handles(count);
  if (count != 0) check(function(arguments..., count, handles.data(), nullptr), action);
  return handles;
}

class Survey {
 public:
  void add_platform(cl_platform_id platform) {
    std::string name = "a platform";
    attempt(name, [&] {
      name = property(platform, CL_PLATFORM_NAME);
      const auto ids = list<cl_device_id>("list its devices", CL_DEVICE_NOT_FOUND,
                                          api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL);
      if (ids.empty()) throw Error(ErrorCode::unavailable, "it has no device");
      std::vector<Device> found;
      for (cl_device_id id : ids) attempt(name, [&] { found.push_back(examine(platform, id)); });
      gpu::forget_repeated_identities(found, &Device::info);
      for (const Device& device : found) add(device);
    });
  }

  std::vector<Device> finish() {
    if (devices_.empty()) throw Error(ErrorCode::unavailable, "no usable OpenCL device" + faults_);
    return devices_;
  }

 private:
  // The GPUs keep the loader's order, and so do the rest. Users store these numbers.
  void add(const Device& device) {
    const auto is_gpu = [](const Device& one) { return one.info.kind == WEFT_KIND_GPU; };
    devices_.insert(is_gpu(device) ? std::ranges::find_if_not(devices_, is_gpu) : devices_.end(),
                    device);
  }

  // One broken platform or device must not hide the others.
  template <class Work>
  void attempt(const std::string& platform, Work work) {
    try {
      work();
    } catch (const Error& error) {
      const std::string fault = platform + ": " + error.what();
      sdk::log(WEFT_LOG_INFO, "opencl: leaving out " + fault);
      faults_ += "; " + fault;
    }
  }

  std::vector<Device> devices_;
  std::string faults_;
};

}  // namespace

std::vector<Device> find_devices() {
  const auto platforms = list<cl_platform_id>("list the OpenCL platforms",
                                              CL_PLATFORM_NOT_FOUND_KHR, api().clGetPlatformIDs);
  if (platforms.empty()) {
    throw Error(ErrorCode::unavailable,
                "no OpenCL platform (install the OpenCL driver of your GPU, or pocl-opencl-icd)");
  }
  Survey survey;
  for (cl_platform_id platform : platforms) survey.add_platform(platform);
  return survey.finish();
}

}  // namespace weft::opencl
