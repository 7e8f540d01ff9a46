// What is particular to HIP: versions, the pool, and working beside the program's own HIP code.

#include <hip/hip_runtime_api.h>

#include <optional>

#include "plugins/common/cards.hpp"
#include "weft/runtime/backends.hpp"

#define REQUIRE_HIP(call) REQUIRE((call) == hipSuccess)

namespace weft::test {
namespace {

int current_device() {
  int ordinal = -1;
  REQUIRE_HIP(hipGetDevice(&ordinal));
  return ordinal;
}

/// The program's own memory and stream, on a device that it keeps current.
struct Own {
  explicit Own(int ordinal) {
    REQUIRE_HIP(hipSetDevice(ordinal));
    REQUIRE_HIP(hipMalloc(&memory, 400));
    REQUIRE_HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  }
  Own(const Own&) = delete;
  Own& operator=(const Own&) = delete;
  ~Own() {
    CHECK(hipStreamDestroy(stream) == hipSuccess);
    CHECK(hipFree(memory) == hipSuccess);
    CHECK(hipSetDevice(0) == hipSuccess);
  }

  void* memory = nullptr;
  hipStream_t stream = nullptr;
};

std::vector<int> fetch(void* memory, hipStream_t stream) {
  std::vector<int> values(100);
  REQUIRE_HIP(hipMemcpyDtoHAsync(values.data(), memory, 400, stream));
  REQUIRE_HIP(hipStreamSynchronize(stream));
  return values;
}

int allocations() { return simulated::live_objects()["device allocation"]; }

std::string why_unavailable(const char* id) {
  return refusal(ErrorCode::unavailable, [&] { works(device(id)); });
}

/// Leaves a freed block, a staging buffer and an event that were last used on the stream.
Event leave_traces(const Stream& stream) {
  to_device(stream, counting(5000));
  return stream.record();
}

/// Needs each of those again, on another stream.
void use_traces(Device card, const Event& event) {
  CHECK(to_host(to_device(card, counting(5000, 1))) == counting(5000, 1));
  CHECK_NOTHROW(event.wait());
  CHECK_NOTHROW(default_stream(card).wait(event));
  CHECK(default_stream(card).record().seconds_since(event) >= 0);
}

Array<int> outlives_main;

}  // namespace

Vendor vendor() { return {"hip", "hipErrorECCNotCorrectable", "hipErrorIllegalAddress"}; }

void check_nothing_leaked(int scratch) {
  // Running out of memory empties the pool.
  for (const std::string ordinal : {"0", "1"}) {
    simulated::inject("out_of_memory " + ordinal);
    error_of([&] { uninitialized<char>(device("hip:" + ordinal), 77'000'000); });
  }
  simulated::inject("");
  auto live = simulated::live_objects();
  CHECK(live["device allocation"] == scratch);
  CHECK(live["stream"] <= 6);  // Each card keeps its default stream, and the two that tests held.
  CHECK(live["event"] == live["pinned allocation"] + scratch);
  CHECK(live["module"] == live["function"]);
  CHECK(live["module"] == counters().kernels_compiled + counters().kernels_loaded);
  CHECK(live["program"] == 0);
}

// Each of the next five needs a process of its own.
TEST_CASE("a runtime of another major version is given no struct" *
          doctest::test_suite("old_driver")) {
  CHECK_CONTAINS(why_unavailable("hip"), "that of HIP 4.5 (this plugin was built for HIP " +
                                             std::to_string(HIP_VERSION_MAJOR));
  CHECK(simulated::violations() == 0);
}

TEST_CASE("a runtime with no card says so" * doctest::test_suite("no_device")) {
  CHECK_CONTAINS(why_unavailable("hip"), "sees no AMD GPU");
  CHECK(hipGetLastError() == hipSuccess);
}

TEST_CASE("cards that hipRTC does not know are refused" * doctest::test_suite("new_card")) {
  CHECK_CONTAINS(why_unavailable("hip"), "cannot compile for gfx9999");
  CHECK_FALSE(backend_status("hip").available);
}

TEST_CASE("one such card leaves the other" * doctest::test_suite("one_new_card")) {
  CHECK_CONTAINS(why_unavailable("hip:1"), "cannot compile for gfx9999");
  CHECK(works(device("hip")));
}

// The simulated runtime aborts if it is called during exit.
TEST_CASE_FIXTURE(Cards, "an array may outlive the runtime" * doctest::test_suite("exit")) {
  outlives_main = to_device(second, counting(10));
  increment(second, outlives_main);
  CHECK(allocations() == 1);
}

TEST_SUITE_BEGIN("pool");

TEST_CASE_FIXTURE(Cards, "a stream gets its own freed memory at once, and another's when done") {
  check_nothing_leaked();
  const Stream mine(first);
  const Stream other(first);
  const long markers = simulated::markers();
  void* freed = zeros<int>(mine, 10'000).native_handle();
  CHECK(zeros<int>(mine, 9'990).native_handle() == freed);
  CHECK(simulated::markers() == markers);
  CHECK(allocations() == 1);
  const auto early = zeros<int>(other, 10'000);
  CHECK(allocations() == 2);
  mine.synchronize();
  CHECK(zeros<int>(other, 10'000).native_handle() == freed);
  CHECK(allocations() == 2);
}

TEST_CASE_FIXTURE(Cards, "the pool gives memory back as soon as it keeps an eighth of the card") {
  check_nothing_leaked();
  const std::int64_t tenth = first.memory_bytes() / 10;
  uninitialized<char>(first, tenth);
  CHECK(allocations() == 1);
  uninitialized<char>(first, tenth / 2);
  CHECK(allocations() == 0);
}

TEST_SUITE_END;

TEST_SUITE_BEGIN("gone_streams");

TEST_CASE_FIXTURE(Cards, "the runtime refuses an event whose stream is gone") {
  hipEvent_t event = nullptr;
  REQUIRE_HIP(hipEventCreateWithFlags(&event, 0));
  REQUIRE_HIP(hipEventRecord(event, Own(0).stream));
  CHECK(hipEventQuery(event) == hipErrorInvalidHandle);
  CHECK(hipEventSynchronize(event) == hipErrorInvalidHandle);
  CHECK(hipStreamWaitEvent(nullptr, event, 0) == hipErrorInvalidHandle);
  CHECK(hipGetLastError() == hipErrorInvalidHandle);
  violations += 3;
  REQUIRE_HIP(hipEventDestroy(event));
}

TEST_CASE_FIXTURE(Cards, "blocks, staging buffers and events outlive a stream of Weft's") {
  const Event event = leave_traces(Stream(first));
  use_traces(first, event);
}

TEST_CASE_FIXTURE(Cards, "they outlive a borrowed stream, even one that an array remembers") {
  std::optional<Event> event;
  Array<int> survivor;
  {
    const Own mine(1);
    const Stream stream = Stream::borrow(second, mine.stream);
    survivor = to_device(stream, counting(10));
    event = leave_traces(stream);
  }
  use_traces(second, *event);
  CHECK(to_host(survivor) == counting(10));
  survivor = {};
  CHECK(to_host(to_device(Stream(second), counting(10))) == counting(10));
}

TEST_CASE_FIXTURE(Cards, "a wait for a borrowed stream finishes no later work, nor another's") {
  const Own mine(0);
  const Own yours(0);
  const Stream stream = Stream::borrow(first, mine.stream);
  const Stream other = Stream::borrow(first, yours.stream);
  void* const of_other = zeros<int>(other, 70'000).native_handle();
  stream.synchronize();
  void* const later = zeros<int>(stream, 70'000).native_handle();
  void* const third = zeros<int>(first, 70'000).native_handle();
  CHECK(later != of_other);
  CHECK(third != of_other);
  CHECK(third != later);

  int arrived = -1;
  REQUIRE_HIP(hipMemsetD8Async(mine.memory, 0, 4, mine.stream));
  REQUIRE_HIP(hipMemcpyDtoHAsync(&arrived, mine.memory, 4, mine.stream));
  const Event event = stream.record();
  other.synchronize();
  event.wait();
  CHECK(arrived == 0);
}

TEST_CASE_FIXTURE(Cards, "a new stream is one that was given up") {
  void* const handle = Stream(first).native_handle();
  const Stream again(first);
  CHECK(again.native_handle() == handle);
  CHECK(Stream(first).native_handle() != handle);
}

TEST_SUITE_END;

TEST_SUITE_BEGIN("interoperation");

TEST_CASE_FIXTURE(Cards, "a card of each width is described") {
  CHECK(first.name() == "Simulated gfx90a");
  CHECK(first.subgroup_width() == 64);
  CHECK(second.name() == "Simulated gfx1030");
  CHECK(second.subgroup_width() == 32);
  CHECK(second.shared_memory_bytes() == 65536);
}

TEST_CASE_FIXTURE(Cards, "the caller's device and last error stay as they were") {
  CHECK(works(second));
  CHECK(current_device() == 0);
  const Own mine(1);
  CHECK(works(first));
  simulated::inject("out_of_memory 0");
  refusal(ErrorCode::out_of_memory, [&] { zeros<int>(first, 123'456); });
  CHECK(current_device() == 1);
  CHECK(hipGetLastError() == hipSuccess);
}

TEST_CASE_FIXTURE(Cards, "HIP code and Weft use each other's memory and streams in place") {
  const Own mine(1);
  std::vector<int> host = counting(100);
  for (const hipStream_t native : {mine.stream, hipStream_t()}) {
    REQUIRE_HIP(hipMemcpyHtoDAsync(mine.memory, host.data(), 400, native));
    const Stream stream = Stream::borrow(second, native);
    auto values = borrow<int>(second, mine.memory, 100);
    increment(stream, values);
    CHECK(fetch(mine.memory, native) == counting(100, 1));
  }
  auto values = to_device(second, host);
  increment(second, values);
  CHECK(fetch(values.native_handle(),
              static_cast<hipStream_t>(default_stream(second).native_handle())) ==
        counting(100, 1));
}

TEST_CASE_FIXTURE(Cards, "the HIP objects that a device cannot use are not borrowed") {
  const Own mine(1);
  int host = 0;
  const auto memory = [](Device card, void* pointer, int count) {
    return refusal(ErrorCode::invalid_argument, [&] { borrow<int>(card, pointer, count); });
  };
  CHECK_CONTAINS(memory(first, &host, 1), "not device memory");
  CHECK_CONTAINS(memory(first, mine.memory, 100), "borrow it on hip:1");
  CHECK_CONTAINS(memory(second, static_cast<int*>(mine.memory) + 1, 100), "after 396 bytes");
  const auto stream = [&](void* handle) {
    return refusal(ErrorCode::invalid_argument, [&] { Stream::borrow(first, handle); });
  };
  CHECK_CONTAINS(stream(mine.stream), "borrow it on hip:1");
  CHECK_CONTAINS(stream(hipStreamPerThread), "hipStreamPerThread");
  CHECK_CONTAINS(stream(&host), "not a live hipStream_t");
  CHECK(hipGetLastError() == hipSuccess);
}

TEST_CASE_FIXTURE(Cards, "an existing HIP kernel runs, and its arguments are checked") {
  constexpr const char* source = R"(
    #include <hip/hip_runtime.h>
    namespace mine {
    template <class T>
    __global__ void __launch_bounds__(128) from_last_lane(T* x, T factor) {
      x[threadIdx.x] = factor * __shfl(x[threadIdx.x], warpSize - 1);
    }
    })";
  for (const Device& card : {first, second}) {
    const ExternalKernel kernel(card, "hip", source, "mine::from_last_lane<int>");
    auto x = to_device(card, counting(64));
    const auto run = [&](int items, auto... factors) {
      launch(launch_config().size(items).group_size(items), kernel, x, factors...);
    };
    run(64, 2);
    CHECK(to_host(x).front() == 2 * (card.subgroup_width() - 1));
    CHECK(to_host(x).back() == 2 * 63);
    CHECK_CONTAINS(error_of([&] { run(256, 2); }), "limit of 128");
    CHECK_CONTAINS(error_of([&] { run(64); }), "takes 2 arguments");
    CHECK_CONTAINS(error_of([&] { run(64, 2.0); }), "takes 4 bytes");
    // 2^32 items in one dimension would wrap to 0.
    refusal(ErrorCode::invalid_argument,
            [&] { launch(launch_config().group_count(1 << 26).group_size(64), kernel, x, 2); });
  }
}

TEST_CASE_FIXTURE(Cards, "an existing HIP kernel that cannot be built says why") {
  const auto build = [&](ErrorCode code, const char* language, const char* text) {
    return refusal(code, [&] { const ExternalKernel kernel(first, language, text, "wanted"); });
  };
  const std::string text =
      build(ErrorCode::compile_failed, "hip", "// One.\n__global__ void wanted() { unknown = 1; }");
  CHECK_CONTAINS(text, "undeclared identifier 'unknown'");
  CHECK_CONTAINS(text, "// One.");
  CHECK_CONTAINS(build(ErrorCode::compile_failed, "hip", "__global__ void other() {}"), "'wanted'");
  CHECK_CONTAINS(build(ErrorCode::unsupported, "ptx", ".version 7.0"), "this device takes hip");
  check_nothing_leaked();
}

TEST_SUITE_END;

}  // namespace weft::test
