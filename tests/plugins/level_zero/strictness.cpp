// The test driver really refuses what the plugin must not do.

#include "level_zero_test.hpp"

namespace weft::test {

TEST_SUITE("strictness") {
  TEST_CASE_FIXTURE(TestGpus, "the validation layer stands before the driver") {
    const OwnCalls own(large);
    void* memory = nullptr;
    CHECK(zeMemAllocDevice(own.context, nullptr, 4, 4, own.device, &memory) ==
          ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  }

  TEST_CASE_FIXTURE(TestGpus, "commands that no barrier parts run in the worst order") {
    const OwnCalls own(large);
    auto values = to_device(large, counting(1, 7));
    synchronize(large);
    ze_command_list_handle_t list = own.create_list();
    const char bytes[] = {0, -1};
    for (const char& byte : bytes) {
      zeCommandListAppendMemoryFill(list, values.native_handle(), &byte, 1, 4, nullptr, 0, nullptr);
    }
    own.finish(list);
    CHECK(to_host(values) == std::vector{0});
  }

  TEST_CASE_FIXTURE(TestGpus, "the driver neither copies nor fills any part of 4 GiB") {
    const auto array = uninitialized<char>(large, std::int64_t{4} << 30);
    const OwnCalls own(large);
    void* const big = array.native_handle();
    void* const small = own.allocate(4);
    ze_command_list_handle_t list = own.create_list();
    CHECK(zeCommandListAppendMemoryCopy(list, big, small, 4, nullptr, 0, nullptr) != 0);
    CHECK(zeCommandListAppendMemoryCopy(list, small, big, 4, nullptr, 0, nullptr) != 0);
    CHECK(zeCommandListAppendMemoryFill(list, big, "", 1, 4, nullptr, 0, nullptr) != 0);
    expected_violations += 3;
  }

  TEST_CASE_FIXTURE(TestGpus, "each broken rule is refused and counted") {
    const auto check_refused = [&](ze_result_t result) {
      CHECK(result != ZE_RESULT_SUCCESS);
      CHECK(simulated::violations() == ++expected_violations);
    };
    const OwnCalls own(large);
    ze_device_compute_properties_t untagged{};
    check_refused(zeDeviceGetComputeProperties(own.device, &untagged));

    auto* const memory = static_cast<char*>(own.allocate(8));
    ze_command_list_handle_t list = own.create_list();
    ze_event_handle_t event = own.create_event();
    const auto copy_in = [&](const void* from, std::size_t bytes) {
      return zeCommandListAppendMemoryCopy(list, memory, from, bytes, event, 0, nullptr);
    };
    check_refused(zeEventHostSynchronize(event, UINT64_MAX));
    check_refused(copy_in("host", 4));
    check_refused(copy_in(memory + 6, 4));
    REQUIRE(copy_in(memory + 4, 4) == ZE_RESULT_SUCCESS);
    CHECK(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
    check_refused(zeMemFree(own.context, memory));
    check_refused(zeEventHostReset(event));
    check_refused(zeEventDestroy(event));
    check_refused(zeCommandListDestroy(list));

    REQUIRE(zeEventHostSynchronize(event, UINT64_MAX) == ZE_RESULT_SUCCESS);
    check_refused(copy_in(memory + 4, 4));
    CHECK(zeMemFree(own.context, memory) == ZE_RESULT_SUCCESS);
    CHECK(zeCommandListDestroy(list) == ZE_RESULT_SUCCESS);
    check_refused(zeCommandListDestroy(list));
  }
}

}  // namespace weft::test
