#include "device.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "weft/backend/backend.hpp"
#include "weft/sdk/export.hpp"

namespace weft::level_zero {
namespace {

struct Driver {
  ze_driver_handle_t handle;
  std::uint32_t version;
  bool has_in_order_lists;
  bool relaxes_limits;  ///< Whether an allocation may be larger than maxMemAllocSize.
};

void require(bool holds, const std::string& fault) {
  if (!holds) throw Error(ErrorCode::unavailable, fault);
}

Driver examine_driver(ze_driver_handle_t handle) {
  const std::uint32_t level = query(api().zeDriverGetApiVersion, handle, ZE_API_VERSION_1_0);
  require(level >= ZE_API_VERSION_1_2,
          "a driver is older than Level Zero 1.2 (update Intel's GPU driver)");
  const auto properties = query(api().zeDriverGetProperties, handle,
                                ze_driver_properties_t{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES});
  Driver driver{handle, properties.driverVersion, level >= version_with_in_order_lists};
  for (const auto& extension : enumerate(ze_driver_extension_properties_t{},
                                         api().zeDriverGetExtensionProperties, handle)) {
    driver.relaxes_limits |=
        std::strcmp(extension.name, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME) == 0;
  }
  return driver;
}

// Every Intel GPU has 16, at which an item gets twice the registers that it has at 32.
std::uint32_t choose_subgroup_width(const ze_device_compute_properties_t& compute) {
  const std::span sizes(compute.subGroupSizes, compute.numSubGroupSizes);
  for (const std::uint32_t width : {16, 32, 8}) {
    if (std::ranges::count(sizes, width) > 0) return width;
  }
  return 1;
}

void describe_groups(ze_device_handle_t device, weft_device_info& info) {
  const auto compute =
      query(api().zeDeviceGetComputeProperties, device,
            ze_device_compute_properties_t{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES});
  info.shared_memory_bytes = compute.maxSharedLocalMemory;
  info.subgroup_width = choose_subgroup_width(compute);
  info.max_group_size = compute.maxTotalGroupSize;
  const std::uint32_t extents[] = {compute.maxGroupSizeX, compute.maxGroupSizeY,
                                   compute.maxGroupSizeZ};
  const std::uint32_t counts[] = {compute.maxGroupCountX, compute.maxGroupCountY,
                                  compute.maxGroupCountZ};
  for (int k = 0; k < 3; ++k) {
    info.max_group_extent[k] = extents[k];
    info.max_group_count[k] = std::min<std::uint32_t>(counts[k], INT32_MAX);
  }
}

void describe_memory(const Driver& driver, Device& device) {
  const auto memories =
      enumerate(ze_device_memory_properties_t{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
                api().zeDeviceGetMemoryProperties, device.handle);
  const std::uint64_t limit = device.properties.maxMemAllocSize;
  device.info.memory_bytes = memories.empty() ? limit : memories.front().totalSize;
  // Level Zero 1.4 wants a size that is less than the limit.
  device.info.max_allocation_bytes = driver.relaxes_limits ? device.info.memory_bytes : limit - 1;
}

std::uint32_t find_queue_group(const Device& device) {
  constexpr ze_command_queue_group_property_flags_t wanted =
      ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  const auto groups = enumerate(
      ze_command_queue_group_properties_t{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
      api().zeDeviceGetCommandQueueGroupProperties, device.handle);
  const auto found = std::ranges::find_if(
      groups, [](const auto& group) { return (group.flags & wanted) == wanted; });
  require(found != groups.end(), std::string(device.info.name) + " has no queue for kernels");
  return static_cast<std::uint32_t>(found - groups.begin());
}

void describe_compiler(const Driver& driver, Device& device) {
  const auto module =
      query(api().zeDeviceGetModuleProperties, device.handle,
            ze_device_module_properties_t{ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES});
  weft_device_info& info = device.info;
  require(module.spirvVersionSupported != 0, std::string(info.name) + " does not take SPIR-V");
  // Only SPIR-V 1.1 can ask for a size of sub-group.
  if (module.spirvVersionSupported < ZE_MAKE_VERSION(1, 1)) info.subgroup_width = 1;
  if ((module.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0) info.flags |= WEFT_DEVICE_FP64;
  if ((module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) != 0) info.flags |= WEFT_DEVICE_ATOMIC64;
  info.flags |= WEFT_DEVICE_POINTER_HANDLES;

  // Otherwise offsets into an array have 32 bits, and a kernel cannot know how large one will be.
  device.build_flags = "-ze-opt-greater-than-4GB-buffer-required";
  if ((module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) != 0) {
    device.build_flags += " -ze-fp32-correctly-rounded-divide-sqrt";
  }
  device.identity = std::string(info.name) + '\n';
  for (const std::uint32_t number : {device.properties.vendorId, device.properties.deviceId,
                                     driver.version, info.subgroup_width}) {
    device.identity += std::to_string(number) + ' ';
  }
  for (const int byte : module.nativeKernelSupported.id)
    device.identity += std::to_string(byte) + '.';
}

Device examine_device(const Driver& driver, ze_device_handle_t handle) {
  // With this tag, timerResolution is a frequency rather than a rounded period.
  Device device{driver.handle, handle,
                query(api().zeDeviceGetProperties, handle,
                      ze_device_properties_t{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2})};
  const ze_device_properties_t& properties = device.properties;
  weft_device_info& info = device.info;
  info = {sizeof(weft_device_info), WEFT_KIND_GPU, WEFT_PRIORITY_NATIVE_GPU};
  if ((properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0) {
    info.priority = WEFT_PRIORITY_NATIVE_INTEGRATED_GPU;
  }
  backend::set_name(info, properties.name);
  require(properties.type == ZE_DEVICE_TYPE_GPU, std::string(info.name) + " is not a GPU");
  info.compute_units = std::max(properties.numSlices * properties.numSubslicesPerSlice, 1U);
  static_assert(sizeof(info.uuid) == sizeof(properties.uuid.id));
  std::ranges::copy(properties.uuid.id, info.uuid);
  describe_groups(handle, info);
  describe_memory(driver, device);
  describe_compiler(driver, device);
  device.queue_group = find_queue_group(device);
  device.has_in_order_lists = driver.has_in_order_lists;
  return device;
}

// Probing takes the first, which should be a card rather than the processor's own GPU.
void add_in_order(std::vector<Device>& devices, const Device& added) {
  const auto is_lower = [&](const Device& device) {
    return device.info.priority < added.info.priority;
  };
  devices.insert(std::ranges::find_if(devices, is_lower), added);
}

// A process must not use both ways of starting, and other libraries take the new one where they
// can. It finds no driver that is older than itself.
std::vector<ze_driver_handle_t> start_drivers() {
  WantedDrivers wanted;
  const auto start = [&](std::uint32_t* count, ze_driver_handle_t* drivers) {
    return api().zeInitDrivers(count, drivers, &wanted);
  };
  std::uint32_t count = 0;
  if (api().zeInitDrivers != nullptr && start(&count, nullptr) == ZE_RESULT_SUCCESS && count > 0) {
    return enumerate(ze_driver_handle_t{}, start);
  }
  // After a failure here, any other call may crash the loader.
  const ze_result_t result = api().zeInit(ZE_INIT_FLAG_GPU_ONLY);
  require(result != ZE_RESULT_ERROR_UNINITIALIZED,
          "no Level Zero driver found a GPU (install Intel's GPU driver, such as libze-intel-gpu1, "
          "and check that you may use the card)");
  check(result, "start Level Zero");
  return enumerate(ze_driver_handle_t{}, api().zeDriverGet);
}

}  // namespace

std::vector<Device> find_devices() {
  std::vector<Device> devices;
  std::string faults;
  // One broken driver or device must not hide the others.
  const auto attempt = [&](auto work) {
    try {
      work();
    } catch (const Error& error) {
      sdk::log(WEFT_LOG_INFO, std::string("level_zero: left out: ") + error.what());
      if (faults.find(error.what()) == std::string::npos) (faults += "; ") += error.what();
    }
  };
  for (auto* const handle : start_drivers()) {
    attempt([&] {
      const Driver driver = examine_driver(handle);
      for (auto* const device : enumerate(ze_device_handle_t{}, api().zeDeviceGet, handle)) {
        attempt([&] { add_in_order(devices, examine_device(driver, device)); });
      }
    });
  }
  require(!devices.empty(), "no usable Level Zero GPU" + faults);
  return devices;
}

}  // namespace weft::level_zero
