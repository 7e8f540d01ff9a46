// Devices, memory, events and saved kernels.

#include <optional>

#include "level_zero_test.hpp"
#include "runtime/device_state.hpp"
#include "weft/kernel/print.hpp"
#include "weft/parallel/parallel_for.hpp"

namespace weft::test {
namespace {

// Made before the driver starts, so they go after it.
std::optional<Stream> late_stream;
Array<int> late_values;

}  // namespace

TEST_SUITE("resources") {
  // It comes first, since the clock wraps just after its first reading.
  TEST_CASE_FIXTURE(TestGpus, "elapsed time has a sign, and survives the clock's wrapping") {
    const Stream one(large);
    const Stream other(large);
    const Event first = one.record();
    first.wait();
    CHECK(works(large));
    for (const Event& later : {one.record(), other.record()}) {
      CHECK(later.seconds_since(first) > 0);
      CHECK(later.seconds_since(first) < 600);
      CHECK(first.seconds_since(later) == -later.seconds_since(first));
    }
  }

  TEST_CASE_FIXTURE(TestGpus, "the GPUs of both drivers are described, and the NPU is left out") {
    CHECK(large.subgroup_width() == 16);
    CHECK(without_fp64.subgroup_width() == 8);
    CHECK(of_second_driver.subgroup_width() == 32);
    CHECK(large.fp64());
    CHECK(!without_fp64.fp64());
    CHECK(large.memory_bytes() == std::int64_t{8} << 30);
    CHECK_CONTAINS(refusal(ErrorCode::unavailable, [] { device("level_zero:3"); }),
                   "no device 'level_zero:3'");

    const weft_device_info& info = without_fp64.weft_state().info;
    CHECK(std::vector<int>(info.uuid, info.uuid + 16) == counting(16, 16));
    CHECK(info.priority == WEFT_PRIORITY_NATIVE_GPU);
    // The integrated GPU takes no turn among the ranks.
    CHECK(of_second_driver.weft_state().info.priority < WEFT_PRIORITY_NATIVE_GPU);
  }

  TEST_CASE_FIXTURE(TestGpus, "a kernel reaches the end of an array of 5 GiB") {
    const std::int64_t size = std::int64_t{5} << 28;
    auto array = uninitialized<int>(large, size);
    copy(counting(4), array.slice(size - 4, size));
    parallel_for(4, [](auto i, auto x) { x[x.size() - 1 - i] += 1; }, array);
    std::vector<int> last(4);
    copy(array.slice(size - 4, size), last);
    CHECK(last == counting(4, 1));
  }

  TEST_CASE_FIXTURE(TestGpus, "waiting for an event prints what came before it, and no more") {
    const Stream stream(large);
    const auto say = [&] { parallel_for(stream, 1, [](auto i) { print("item {}", i); }); };
    say();
    const Event event = stream.record();
    parallel_for(stream, 1, [](auto i) { print("another item {}", i); });
    CHECK(simulated::live_objects()["unprinted launch"] == 2);
    event.wait();
    CHECK(simulated::live_objects()["unprinted launch"] == 1);
    // The driver refuses a launch that would lose the lines of the one before.
    say();
    say();
  }

  TEST_CASE_FIXTURE(TestGpus, "a driver that cannot relax its limit on one array has it named") {
    const std::int64_t limit = 1 << 28;
    CHECK(uninitialized<char>(of_second_driver, limit - 1).size() == limit - 1);
    CHECK_CONTAINS(
        refusal(ErrorCode::out_of_memory, [&] { uninitialized<char>(of_second_driver, limit); }),
        "limit of 268435455");
  }

  TEST_CASE_FIXTURE(TestGpus, "an empty slice at the very end of an array is a valid argument") {
    auto array = to_device(large, counting(64));
    parallel_for(
        1, [](auto i, auto none, auto x) { when(i < none.size(), [&] { x[i] = none[i]; }); },
        array.slice(64, 64), array);
    CHECK(to_host(array) == counting(64));
  }

  TEST_CASE_FIXTURE(TestGpus,
                    "freed memory serves its own stream at once, and others when needed") {
    const Stream first(without_fp64);
    const Stream second(without_fp64);
    const auto address_on = [](const Stream& stream, std::int64_t bytes) {
      auto array = uninitialized<int>(stream, bytes / 4);
      increment(stream, array.slice(0, 1));
      return array.native_handle();
    };
    void* const address = address_on(first, 100 << 20);
    CHECK(address_on(first, (100 << 20) - 4000) == address);
    CHECK(address_on(second, 100 << 20) != address);
    CHECK(address_on(second, 1000 << 20) != nullptr);
    // Too little is kept for it to be given back before the driver refuses.
    address_on(first, 100 << 20);
    CHECK(address_on(second, 1000 << 20) != nullptr);
  }

  TEST_CASE_FIXTURE(TestGpus, "the driver gets memory back as soon as an eighth of it is kept") {
    uninitialized<char>(without_fp64, 200 << 20);
    const int before = simulated::live_objects()["allocation"];
    uninitialized<char>(without_fp64, 100 << 20);
    CHECK(simulated::live_objects()["allocation"] == before + 1);
    uninitialized<char>(without_fp64, 50 << 20);
    CHECK(simulated::live_objects()["allocation"] == before);
  }

  TEST_CASE_FIXTURE(TestGpus, "streams, events and copies leave nothing behind") {
    const auto work = [&] {
      const Stream stream(large);
      auto values = to_device(stream, counting(1000));
      for (int k = 0; k < 300; ++k) {
        increment(stream, values);
        default_stream(large).wait(stream.record());
      }
      CHECK(to_host(values) == counting(1000, 300));
      synchronize(large);
    };
    work();
    const auto before = simulated::live_objects();
    work();
    CHECK(simulated::live_objects() == before);
  }

  TEST_CASE_FIXTURE(TestGpus, "a host that runs ahead of the device pins little memory") {
    auto values = uninitialized<int>(large, 10);
    const int before = simulated::live_objects()["host allocation"];
    for (int k = 0; k < 500; ++k) copy(counting(10, k), values);
    CHECK(simulated::live_objects()["host allocation"] <= before + 20);
    CHECK(to_host(values) == counting(10, 499));
  }

  TEST_CASE("a native binary is used again, but not by another device or driver") {
    const ScratchFolder cache;
    const auto compiles = [&](const std::string& device, const std::string& version) {
      const Outcome outcome =
          run({WEFT_PROGRAM, "conformance", "--only", "borrowed_memory", "--device", device},
              {"WEFT_LOG=info", "WEFT_CACHE_DIR=" + cache.path().string(),
               "WEFT_SIMULATED_DRIVER_VERSION=" + version});
      CHECK(outcome.status == 0);
      CHECK(outcome.err.find("warning") == std::string::npos);
      return outcome.err.find("compiled for") != std::string::npos;
    };
    CHECK(compiles("level_zero:0", "1"));
    CHECK(!compiles("level_zero:0", "1"));
    CHECK(compiles("level_zero:1", "1"));
    CHECK(compiles("level_zero:0", "2"));
  }

  TEST_CASE("the dumped source is SPIR-V in hexadecimal") {
    const Outcome outcome =
        run({WEFT_PROGRAM, "conformance", "--only", "borrowed_memory"}, {"WEFT_DUMP=source"});
    CHECK_CONTAINS(outcome.err, " on level_zero:0\n0302230700000100");
    CHECK(outcome.err.ends_with("38000100\n"));  // OpFunctionEnd
  }

  // The test driver aborts if it is called during exit.
  TEST_CASE_FIXTURE(TestGpus, "a stream and an array with queued work may live until the exit") {
    const Stream& stream = late_stream.emplace(large);
    late_values = to_device(stream, counting(10));
    CHECK(to_host(late_values) == counting(10));
    increment(stream, late_values);
  }
}

}  // namespace weft::test
