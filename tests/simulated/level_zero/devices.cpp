// Drivers, devices and contexts.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "driver.hpp"

namespace weft::simulated::level_zero {
namespace {

constexpr std::uint64_t gibibyte = 1 << 30;
constexpr std::uint64_t ticks_per_second = 12'000'000;
constexpr std::uint32_t clock_bits = 36;

std::vector<Card>& cards() {
  constexpr auto gpu = ZE_DEVICE_TYPE_GPU;
  constexpr ze_device_module_flags_t fp64 = ZE_DEVICE_MODULE_FLAG_FP64;
  constexpr ze_device_module_flags_t atomic64 = ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  static auto* const all = new std::vector<Card>{
      {"Test GPU", 0, 0, gpu, fp64 | atomic64, {16, 32}, 8 * gibibyte, 4 * gibibyte},
      {"Test GPU without fp64", 1, 0, gpu, atomic64, {8}, gibibyte, gibibyte / 4},
      {"Test GPU, integrated", 2, 1, gpu, fp64, {32}, gibibyte, gibibyte / 4},
      {"Test NPU", 3, 1, ZE_DEVICE_TYPE_VPU, 0, {}, gibibyte, gibibyte}};
  return *all;
}

constexpr char driver_tokens[2] = {};

int number_of(ze_driver_handle_t driver) {
  return static_cast<int>(reinterpret_cast<const char*>(driver) - driver_tokens);
}

auto& contexts() {
  static auto* const all = new Objects<ze_context_handle_t, Context>("context");
  return *all;
}

// The two steps of every listing: the count, and then at most that many.
template <class T>
void list_out(std::size_t total, std::uint32_t* count, T* out, auto fill) {
  if (*count == 0 || out == nullptr) {
    *count = static_cast<std::uint32_t>(total);
    return;
  }
  *count = std::min(*count, static_cast<std::uint32_t>(total));
  for (std::uint32_t k = 0; k < *count; ++k) fill(out[k], k);
}

std::atomic<bool> has_exited = false;

ze_result_t start(ze_init_flags_t /*flags*/) {
  std::atexit([] { has_exited = true; });
  return strikes(Fault::no_device) ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

// The driver of the integrated GPU comes first, so that a plugin has to sort.
void list_drivers(std::uint32_t* count, ze_driver_handle_t* drivers) {
  list_out(2, count, drivers, [](ze_driver_handle_t& driver, std::uint32_t k) {
    driver = reinterpret_cast<ze_driver_handle_t>(const_cast<char*>(driver_tokens + 1 - k));
  });
}

void api_version(ze_driver_handle_t /*driver*/, ze_api_version_t* version) {
  *version = static_cast<ze_api_version_t>(api_level());
}

void describe_driver(ze_driver_handle_t /*driver*/, ze_driver_properties_t* properties) {
  require_tag(properties, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  const char* const version = std::getenv("WEFT_SIMULATED_DRIVER_VERSION");
  properties->driverVersion = version != nullptr ? std::stoi(version) : 1;
}

void list_extensions(ze_driver_handle_t driver, std::uint32_t* count,
                     ze_driver_extension_properties_t* extensions) {
  list_out(number_of(driver) == 0 ? 1 : 0, count, extensions, [](auto& extension, std::uint32_t) {
    extension = {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                 ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_1_0};
  });
}

void list_devices(ze_driver_handle_t driver, std::uint32_t* count, ze_device_handle_t* devices) {
  list_out(2, count, devices, [&](ze_device_handle_t& device, std::uint32_t k) {
    device = reinterpret_cast<ze_device_handle_t>(&cards()[2 * number_of(driver) + k]);
  });
}

void describe_device(ze_device_handle_t device, ze_device_properties_t* properties) {
  const bool gives_frequency = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  if (!gives_frequency) require_tag(properties, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  const Card& card = card_of(device);
  *properties = {
      .stype = properties->stype,
      .type = card.type,
      .vendorId = 0x8086,
      .deviceId = static_cast<std::uint32_t>(card.number),
      .flags = card.driver == 1 ? unsigned{ZE_DEVICE_PROPERTY_FLAG_INTEGRATED} : 0,
      .maxMemAllocSize = card.max_allocation_bytes,
      .numSubslicesPerSlice = 4,
      .numSlices = 2,
      .timerResolution = gives_frequency ? ticks_per_second : 1'000'000'000 / ticks_per_second,
      .timestampValidBits = clock_bits};
  for (int k = 0; k < ZE_MAX_DEVICE_UUID_SIZE; ++k) {
    properties->uuid.id[k] = static_cast<std::uint8_t>(16 * card.number + k);
  }
  std::strncpy(properties->name, card.name, sizeof(properties->name) - 1);
}

void describe_groups(ze_device_handle_t device, ze_device_compute_properties_t* properties) {
  require_tag(properties, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  const auto& sizes = card_of(device).subgroup_sizes;
  *properties = {properties->stype,
                 nullptr,
                 most_items,
                 most_items,
                 most_items,
                 most_items,
                 UINT32_MAX,
                 UINT32_MAX,
                 UINT32_MAX,
                 most_shared_bytes,
                 static_cast<std::uint32_t>(sizes.size())};
  std::ranges::copy(sizes, properties->subGroupSizes);
}

void describe_compiler(ze_device_handle_t device, ze_device_module_properties_t* properties) {
  require_tag(properties, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  *properties = {.stype = properties->stype,
                 .spirvVersionSupported = ZE_MAKE_VERSION(1, 2),
                 .flags = card_of(device).flags,
                 .fp32flags = ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
                              ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT,
                 .maxArgumentsSize = 2048};
}

void list_memories(ze_device_handle_t device, std::uint32_t* count,
                   ze_device_memory_properties_t* memories) {
  list_out(1, count, memories, [&](auto& memory, std::uint32_t) {
    require_tag(&memory, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
    memory.totalSize = card_of(device).memory_bytes;
  });
}

// The first group only copies, so that a plugin has to look.
void list_queue_groups(ze_device_handle_t /*device*/, std::uint32_t* count,
                       ze_command_queue_group_properties_t* groups) {
  list_out(2, count, groups, [](auto& group, std::uint32_t k) {
    require_tag(&group, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
    group = {group.stype, nullptr, ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY, 1, 1};
    if (k == compute_queue_group) group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  });
}

void create_context(ze_driver_handle_t driver, const ze_context_desc_t* description,
                    std::uint32_t count, ze_device_handle_t* devices,
                    ze_context_handle_t* context) {
  require(count == 1, "a context spans other cards than the one that is used");
  require_tag(description, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  if (strikes(Fault::out_of_memory)) throw Refusal{ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY};
  *context = contexts().add({number_of(driver), &card_of(devices[0])});
}

void destroy_context(ze_context_handle_t context) { contexts().destroy(context); }

}  // namespace

void require_not_exited() {
  if (!has_exited) return;
  report_violation("the driver was called during exit");
  std::abort();
}

void require(bool holds, const std::string& rule, ze_result_t result) {
  if (holds) return;
  report_violation(rule);
  throw Refusal{result};
}

void Card::require_alive() const {
  if (is_lost) throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST};
}

void Card::require_room() const {
  require_alive();
  if (strikes(Fault::out_of_memory, number)) throw Refusal{ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY};
}

Card& card_of(ze_device_handle_t device) {
  const auto found = std::ranges::find(cards(), static_cast<void*>(device),
                                       [](Card& card) -> void* { return &card; });
  require(found != cards().end(), "no such device", ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  return *found;
}

std::uint32_t api_level() {
  if (strikes(Fault::new_card)) return ZE_MAKE_VERSION(1, 13);
  return strikes(Fault::old_driver) ? ZE_API_VERSION_1_1 : ZE_API_VERSION_1_3;
}

bool relaxes_limits(const Card& card) { return card.driver == 0; }

// It wraps just after the first reading, and the bits that are not valid hold noise.
std::uint64_t read_clock() {
  using Ticks = std::chrono::duration<std::uint64_t, std::ratio<1, ticks_per_second>>;
  const auto now = std::chrono::steady_clock::now();
  static const auto first = now;
  const std::uint64_t ticks = std::chrono::floor<Ticks>(now - first).count() - 1;
  return ticks % (std::uint64_t{1} << clock_bits) | ticks << clock_bits;
}

std::shared_ptr<Context> context_of(ze_context_handle_t handle) { return contexts()[handle]; }

void make_resident(ze_context_handle_t context, ze_device_handle_t device, void* pointer,
                   std::size_t bytes) {
  resolve(*context_of(context), card_of(device), pointer, bytes);
  card_of(device).require_room();
}

extern "C" {

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, ze_global_dditable_t* pDdiTable) {
  pDdiTable->pfnInit = entry<start>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t, ze_driver_dditable_t* pDdiTable) {
  pDdiTable->pfnGet = entry<list_drivers>;
  pDdiTable->pfnGetApiVersion = entry<api_version>;
  pDdiTable->pfnGetProperties = entry<describe_driver>;
  pDdiTable->pfnGetExtensionProperties = entry<list_extensions>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, ze_device_dditable_t* pDdiTable) {
  pDdiTable->pfnGet = entry<list_devices>;
  pDdiTable->pfnGetProperties = entry<describe_device>;
  pDdiTable->pfnGetComputeProperties = entry<describe_groups>;
  pDdiTable->pfnGetModuleProperties = entry<describe_compiler>;
  pDdiTable->pfnGetMemoryProperties = entry<list_memories>;
  pDdiTable->pfnGetCommandQueueGroupProperties = entry<list_queue_groups>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t, ze_context_dditable_t* pDdiTable) {
  pDdiTable->pfnCreateEx = entry<create_context>;
  pDdiTable->pfnDestroy = entry<destroy_context>;
  pDdiTable->pfnMakeMemoryResident = entry<make_resident>;
  return ZE_RESULT_SUCCESS;
}
}

}  // namespace weft::simulated::level_zero
