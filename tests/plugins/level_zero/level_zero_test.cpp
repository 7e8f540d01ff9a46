#include "level_zero_test.hpp"

namespace weft::test {

TestGpus::~TestGpus() {
  simulated::inject("");
  CHECK(simulated::violations() == expected_violations);
}

OwnCalls::OwnCalls(Device on) : context(static_cast<ze_context_handle_t>(on.native_handle())) {
  const auto array = uninitialized<int>(on, 1);
  ze_memory_allocation_properties_t properties{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  REQUIRE(zeMemGetAllocProperties(context, array.native_handle(), &properties, &device) == 0);
}

void* OwnCalls::allocate(std::size_t bytes) const {
  const ze_device_mem_alloc_desc_t description{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void* memory = nullptr;
  REQUIRE(zeMemAllocDevice(context, &description, bytes, 8, device, &memory) == 0);
  return memory;
}

ze_command_list_handle_t OwnCalls::create_list() const {
  const ze_command_queue_desc_t description{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, 1};
  ze_command_list_handle_t list = nullptr;
  REQUIRE(zeCommandListCreateImmediate(context, device, &description, &list) == 0);
  return list;
}

ze_event_handle_t OwnCalls::create_event() const {
  const ze_event_pool_desc_t of_pool{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                     ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  ze_device_handle_t devices[] = {device};
  ze_event_pool_handle_t pool = nullptr;
  REQUIRE(zeEventPoolCreate(context, &of_pool, 1, devices, &pool) == 0);
  const ze_event_desc_t of_event{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0,
                                 ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_handle_t event = nullptr;
  REQUIRE(zeEventCreate(pool, &of_event, &event) == 0);
  return event;
}

void OwnCalls::finish(ze_command_list_handle_t list) const {
  ze_event_handle_t done = create_event();
  REQUIRE(zeCommandListAppendBarrier(list, done, 0, nullptr) == 0);
  REQUIRE(zeEventHostSynchronize(done, UINT64_MAX) == 0);
}

}  // namespace weft::test
