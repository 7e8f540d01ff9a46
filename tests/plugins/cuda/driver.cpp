#include "plugins/common/cards.hpp"
#include "simulated/strictness/raw_cuda.hpp"

namespace weft::test {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  REQUIRE_OK(cuCtxGetCurrent(&context));
  return context;
}

constexpr const char* scale_source = R"(
  namespace mine {
  template <class T>
  __global__ void __launch_bounds__(128) scale(T* x, int n, T a) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= a;
  }
  })";

}  // namespace

Vendor vendor() { return {"cuda", "CUDA_ERROR_ECC_UNCORRECTABLE", "CUDA_ERROR_ILLEGAL_ADDRESS"}; }

void check_nothing_leaked(int scratch) {
  auto live = simulated::live_objects();
  CHECK(live["device allocation"] == scratch);
  CHECK(live["context reference"] == live["stream"]);
  CHECK(live["context reference"] <= 2);
  CHECK(live["pool"] <= std::min(1, live["context reference"]));
  CHECK(live["event"] == live["pinned allocation"]);
  CHECK(live["module"] == live["function"]);
  CHECK(live["module"] == counters().kernels_compiled + counters().kernels_loaded);
  CHECK(live["program"] == 0);
  CHECK(live["cuSPARSE matrix"] + live["cuSPARSE vector"] == 0);
}

// These two need a process in which the driver has not been used.
TEST_CASE("a driver that is too old is named with both versions" *
          doctest::test_suite("old_driver")) {
  const std::string text = refusal(ErrorCode::unavailable, [] { device("cuda"); });
  CHECK_CONTAINS(text, "CUDA 11.4");
  CHECK_CONTAINS(text, "NVRTC " + std::to_string(CUDA_VERSION / 1000) + '.');
  CHECK(simulated::live_objects().empty());
  CHECK(works(device("cpu")));
}

TEST_CASE("a driver with no device says so" * doctest::test_suite("no_device")) {
  CHECK_CONTAINS(refusal(ErrorCode::unavailable, [] { device("cuda"); }), "no device");
  CHECK(simulated::live_objects().empty());
  CHECK(works(device("cpu")));
}

TEST_SUITE_BEGIN("interoperation");

TEST_CASE_FIXTURE(Cards, "two devices are described") {
  CHECK(first.name() == "Simulated sm_80");
  CHECK(second.name() == "Simulated sm_90");
  CHECK(first.subgroup_width() == 32);
  CHECK(first.native_handle() != second.native_handle());
}

TEST_CASE_FIXTURE(Cards,
                  "a transfer on a stream under capture is refused, and spoils no later one") {
  const CurrentDevice mine(0);
  CUstream captured = nullptr;
  REQUIRE_OK(cuStreamCreate(&captured, CU_STREAM_NON_BLOCKING));
  {
    const Stream stream = Stream::borrow(first, captured);
    REQUIRE_OK(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_CONTAINS(refusal(ErrorCode::invalid_argument, [&] { to_device(stream, counting(4)); }),
                   "being captured");
    REQUIRE_OK(cuStreamEndCapture(captured, nullptr));
    for (int k = 0; k < 40; ++k) CHECK(to_host(to_device(stream, counting(4))) == counting(4));
  }
  REQUIRE_OK(cuStreamDestroy(captured));
}

TEST_CASE_FIXTURE(Cards, "the caller's context stays as it was, also after an error") {
  CHECK(works(first));
  CHECK(current_context() == nullptr);
  CHECK(works(second));
  const CurrentDevice mine(1);
  for (const Device& card : {first, second}) {
    CHECK(works(card));
    CHECK(current_context() == mine.context);
  }
  simulated::inject("out_of_memory 0");
  refusal(ErrorCode::out_of_memory, [&] { works(first); });
  CHECK(current_context() == mine.context);
}

TEST_CASE_FIXTURE(Cards, "a borrowed pointer and stream are used in place, and stay the caller's") {
  CHECK(works(first));
  const CurrentDevice mine;
  const CUdeviceptr memory = new_memory(400);
  const std::vector<int> host = counting(100);
  for (const CUstream native : {new_stream(), CUstream()}) {
    REQUIRE_OK(cuMemcpyHtoDAsync(memory, host.data(), 400, native));
    {
      const Stream stream = Stream::borrow(first, native);
      auto values = borrow<int>(first, reinterpret_cast<void*>(memory), 100);
      CHECK(stream.native_handle() == native);
      increment(stream, values);
      CHECK(download(memory, 100, native) == counting(100, 1));
    }
    if (native != nullptr) CHECK(cuStreamDestroy(native) == CUDA_SUCCESS);
  }
  CHECK(cuMemFree(memory) == CUDA_SUCCESS);
}

TEST_CASE_FIXTURE(Cards, "arrays that are borrowed from overlapping pointers are seen to overlap") {
  auto whole = to_device(first, counting(100));
  auto* const start = static_cast<int*>(whole.native_handle());
  auto from_49 = borrow<int>(first, start + 49, 50);
  CHECK_CONTAINS(error_of([&] { copy(whole.slice(0, 50), from_49); }), "overlap");
  auto from_50 = borrow<int>(first, start + 50, 50);
  copy(whole.slice(0, 50), from_50);
  CHECK(to_host(whole).back() == 49);
}

TEST_CASE_FIXTURE(Cards, "another library can have dropped arrays' memory, but for an eighth") {
  const std::int64_t tenth = first.memory_bytes() / 10;
  CHECK(works(first));
  const CurrentDevice mine;
  const auto can_take = [&](int tenths) {
    CUdeviceptr memory = 0;
    return cuMemAlloc(&memory, tenths * tenth) == CUDA_SUCCESS && cuMemFree(memory) == CUDA_SUCCESS;
  };
  uninitialized<char>(first, 6 * tenth);
  CHECK(can_take(9));
  {
    const auto one = uninitialized<char>(first, tenth);
    const auto other = uninitialized<char>(first, tenth);
  }
  CHECK(can_take(9));

  for (int repeat = 0; repeat < 2; ++repeat) uninitialized<char>(first, tenth + 4096);
  synchronize(first);
  CHECK(can_take(8));
  CHECK(!can_take(9));
}

TEST_CASE_FIXTURE(Cards, "what a device cannot use is not borrowed") {
  CHECK(works(first));
  CHECK(works(second));
  const CurrentDevice mine(1);
  const CUdeviceptr memory = new_memory(400);
  const CUstream stream = new_stream();
  void* pointer = reinterpret_cast<void*>(memory);
  int host = 0;
  const auto invalid = [](auto work) { return refusal(ErrorCode::invalid_argument, work); };
  CHECK_CONTAINS(invalid([&] { borrow<int>(first, &host, 1); }), "not device memory");
  CHECK_CONTAINS(invalid([&] { borrow<int>(first, pointer, 100); }), "cuda:1");
  CHECK_CONTAINS(invalid([&] { borrow<int>(second, pointer, 101); }), "400 bytes");
  CHECK_CONTAINS(invalid([&] { Stream::borrow(first, stream); }), "another device");
  REQUIRE_OK(cuStreamDestroy(stream));
  REQUIRE_OK(cuMemFree(memory));
}

TEST_CASE_FIXTURE(Cards, "Weft's own pointer, stream and context work with the driver") {
  auto values = to_device(first, counting(100));
  const CurrentDevice mine;
  CHECK(first.native_handle() == mine.context);
  const auto stream = static_cast<CUstream>(default_stream(first).native_handle());
  const auto memory = reinterpret_cast<CUdeviceptr>(values.native_handle());
  increment(first, values);
  CHECK(download(memory, 100, stream) == counting(100, 1));
  REQUIRE_OK(cuMemsetD8Async(memory, 0, 400, stream));
  CHECK(to_host(values) == std::vector(100, 0));
}

TEST_CASE_FIXTURE(Cards, "an existing kernel is launched by name, within its own bounds") {
  for (const Device& card : {first, second}) {
    const ExternalKernel scale(card, "cuda", scale_source, "mine::scale<double>");
    auto x = to_device(card, std::vector<double>{1, 2, 3});
    launch(launch_config().size(128).group_size(128), scale, x, 2, 2.5);
    CHECK(to_host(x) == std::vector<double>{2.5, 5, 3});

    const auto misuse = [&](int group_size, auto... scalars) {
      return refusal(ErrorCode::invalid_argument, [&] {
        launch(launch_config().size(256).group_size(group_size), scale, x, scalars...);
      });
    };
    CHECK_CONTAINS(misuse(256, 2, 2.5), "128");
    CHECK_CONTAINS(misuse(128, 2), "mine::scale<double>");
    CHECK_CONTAINS(misuse(128, 2, 2.5F), "mine::scale<double>");
  }
}

TEST_CASE_FIXTURE(Cards, "an existing kernel that cannot be built says why") {
  const auto build = [&](const char* language, const char* code, const char* entry) {
    return [=, this] { const ExternalKernel kernel(first, language, code, entry); };
  };
  const std::string text = refusal(
      ErrorCode::compile_failed,
      build("cuda", "// The first line.\n__global__ void broken() { undeclared = 1; }", "broken"));
  CHECK_CONTAINS(text, "\"undeclared\" is undefined");
  CHECK_CONTAINS(text, "// The first line.");
  CHECK_CONTAINS(refusal(ErrorCode::compile_failed, build("cuda", scale_source, "misspelt")),
                 "misspelt");
  CHECK_CONTAINS(error_of(build("ptx", ".version 7.0\n.target sm_80\n", "entry")),
                 "not supported by the simulated driver");
  check_nothing_leaked();
}

TEST_SUITE_END;

}  // namespace weft::test
