#include "level_zero_test.hpp"

namespace weft::test {

TEST_SUITE("interoperation") {
  TEST_CASE_FIXTURE(TestGpus, "Weft's work keeps its place among a program's own commands") {
    const OwnCalls own(large);
    auto* const memory = static_cast<int*>(own.allocate(16));
    ze_command_list_handle_t list = own.create_list();
    auto values = borrow<int>(large, memory, 4);
    Array<int> survivor;
    {
      const char zero = 0;
      const Stream stream = Stream::borrow(large, list);
      survivor = to_device(stream, counting(5));
      increment(stream, values);  // The first use adds an order of its own.
      REQUIRE(zeCommandListAppendMemoryFill(list, memory, &zero, 1, 16, nullptr, 0, nullptr) == 0);
      increment(stream, values.slice(0, 1));
      REQUIRE(zeCommandListAppendMemoryCopy(list, memory + 2, memory, 8, nullptr, 0, nullptr) == 0);
    }
    REQUIRE(zeCommandListDestroy(list) == 0);
    CHECK(to_host(values) == std::vector{1, 0, 1, 0});
    CHECK(to_host(survivor) == counting(5));
    values = {};
    CHECK(zeMemFree(own.context, memory) == 0);
  }

  TEST_CASE_FIXTURE(TestGpus, "a program may work on Weft's array and stream") {
    const Stream stream(large);
    auto values = to_device(stream, counting(4));
    auto* const list = static_cast<ze_command_list_handle_t>(stream.native_handle());
    auto* const memory = static_cast<int*>(values.native_handle());
    increment(stream, values);
    REQUIRE(zeCommandListAppendMemoryCopy(list, memory, memory + 2, 8, nullptr, 0, nullptr) == 0);
    increment(stream, values);
    CHECK(to_host(values) == std::vector{4, 5, 4, 5});
  }

  TEST_CASE_FIXTURE(TestGpus, "what a kernel could not use is not borrowed") {
    const auto reason = [&](void* pointer, int count) {
      return refusal(ErrorCode::invalid_argument, [&] { borrow<int>(large, pointer, count); });
    };
    int on_host = 0;
    CHECK_CONTAINS(reason(&on_host, 1), "not memory that this device's driver allocated");
    const OwnCalls other(without_fp64);
    CHECK_CONTAINS(reason(other.allocate(4), 1), "memory of another device");
    const OwnCalls own(large);
    CHECK_CONTAINS(reason(static_cast<int*>(own.allocate(16)) + 1, 4), "ends after 12 bytes");
    CHECK_CONTAINS(refusal(ErrorCode::invalid_argument, [&] { Stream::borrow(large, nullptr); }),
                   "immediate command list");
  }
}

TEST_CASE_FIXTURE(TestGpus, "on a list that runs in order, a launch needs no barrier" *
                                doctest::test_suite("in_order")) {
  const Stream stream(large);
  auto values = to_device(stream, counting(3));
  const long markers = simulated::markers();
  for (int k = 0; k < 10; ++k) increment(stream, values);
  CHECK(simulated::markers() == markers);
  CHECK(to_host(values) == counting(3, 10));
}

}  // namespace weft::test
