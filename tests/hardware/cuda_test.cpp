// Weft beside the real CUDA runtime and driver, on the card that WEFT_BACKEND names or the first.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <random>
#include <thread>

#include "support/support.hpp"
#include "weft/sdk/vendor_library.hpp"
#include "weft/weft.hpp"

#define REQUIRE_CUDA(call) REQUIRE(static_cast<int>(call) == 0)

namespace {

using weft::test::error_of;

constexpr int n = 1000;
constexpr std::size_t bytes = n * sizeof(double);
constexpr auto triple = [](auto i, auto x) { x[i] *= 3.0; };

// These are destroyed after the driver and cuSPARSE have shut down. The exit status tells.
std::optional<weft::Array<double>> array_at_exit;
std::optional<weft::Csr<double>> matrix_at_exit;

struct DriverApi {
  weft::sdk::VendorLibrary library{"libcuda.so.1", "install the NVIDIA driver"};
  WEFT_VENDOR_FUNCTION(library, cuCtxGetCurrent);
  WEFT_VENDOR_FUNCTION(library, cuCtxGetDevice);
  WEFT_VENDOR_FUNCTION(library, cuCtxDestroy);
  WEFT_VENDOR_FUNCTION(library, cuStreamCreate);
  WEFT_VENDOR_FUNCTION(library, cuMemAlloc);
  using Create = CUresult(CUcontext*, unsigned, CUdevice);  // the form that CUDA 12 and 13 share
  Create* create_context = library.require<Create>("cuCtxCreate_v2");

  [[nodiscard]] CUcontext current() const {
    CUcontext context = nullptr;
    CHECK(cuCtxGetCurrent(&context) == CUDA_SUCCESS);
    return context;
  }
};

weft::Device find_card() {
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess) {
    weft::test::skip(std::string("no NVIDIA card: ") + cudaGetErrorString(error));
  }
  const char* chosen = std::getenv("WEFT_BACKEND");
  const weft::Device device = weft::device(chosen != nullptr ? chosen : "cuda");
  if (device.backend() != "cuda") weft::test::skip(device.id() + " is not a cuda device");
  REQUIRE_CUDA(cudaSetDevice(std::stoi(device.id().substr(device.id().find(':') + 1))));
  return device;
}

struct Card {
  weft::Device device = find_card();
  weft::DeviceScope scope{device};
};

std::vector<double> multiples_of(double step, int count = n) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = step * i;
  return values;
}

bool computes() {
  auto x = weft::to_device(multiples_of(1));
  weft::parallel_for(n, triple, x);
  return weft::to_host(x) == multiples_of(3);
}

std::vector<double> download(const void* pointer, cudaStream_t stream) {
  std::vector<double> values(n);
  REQUIRE_CUDA(cudaMemcpyAsync(values.data(), pointer, bytes, cudaMemcpyDeviceToHost, stream));
  REQUIRE_CUDA(cudaStreamSynchronize(stream));
  return values;
}

// Holds a stream up, so that work which is wrongly on another one overtakes it.
void delay(cudaStream_t stream) {
  const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  REQUIRE_CUDA(cudaLaunchHostFunc(stream, sleep, nullptr));
}

constexpr const char* cuda_code = R"(
#include <cuda_fp16.h>
extern "C" __global__ void plain(double* x, int n, double a) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= a;
}
namespace user {
template <class T>
__global__ void scale(T* x, int n, T a) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= __half2float(__float2half(a));
}
})";

constexpr const char* ptx_code = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry scale(.param .u64 x, .param .s32 n, .param .f64 a) {
  .reg .pred %past;
  .reg .b32 %i, %block, %width, %n;
  .reg .b64 %x;
  .reg .f64 %a, %value;
  mov.u32 %i, %tid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mad.lo.s32 %i, %block, %width, %i;
  ld.param.s32 %n, [n];
  setp.ge.s32 %past, %i, %n;
  @%past ret;
  ld.param.u64 %x, [x];
  ld.param.f64 %a, [a];
  mad.wide.s32 %x, %i, 8, %x;
  ld.f64 %value, [%x];
  mul.f64 %value, %value, %a;
  st.f64 [%x], %value;
  ret;
})";

}  // namespace

TEST_CASE_FIXTURE(Card, "a borrowed pointer and stream are used in order and stay the caller's") {
  REQUIRE(computes());  // so that no compilation outlasts the delay
  cudaStream_t created = nullptr;
  REQUIRE_CUDA(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
  void* pinned = nullptr;
  REQUIRE_CUDA(cudaMallocHost(&pinned, bytes));
  std::ranges::copy(multiples_of(1), static_cast<double*>(pinned));

  for (cudaStream_t native : {created, cudaStream_t{}}) {
    for (const bool pooled : {false, true}) {
      void* pointer = nullptr;
      REQUIRE_CUDA(pooled ? cudaMallocAsync(&pointer, bytes, native) : cudaMalloc(&pointer, bytes));
      REQUIRE_CUDA(cudaMemsetAsync(pointer, 0, bytes, native));
      delay(native);
      REQUIRE_CUDA(cudaMemcpyAsync(pointer, pinned, bytes, cudaMemcpyHostToDevice, native));
      {
        const weft::Stream stream = weft::Stream::borrow(device, native);
        auto x = weft::borrow<double>(device, pointer, n);
        CHECK(stream.native_handle() == native);
        CHECK(x.native_handle() == pointer);
        weft::parallel_for(stream, n, triple, x);
      }
      CHECK(download(pointer, native) == multiples_of(3));
      REQUIRE_CUDA(cudaFree(pointer));
    }
  }
  REQUIRE_CUDA(cudaFreeHost(pinned));
  REQUIRE_CUDA(cudaStreamDestroy(created));
}

TEST_CASE_FIXTURE(Card, "the runtime can use Weft's pointer, stream and context") {
  CHECK(device.native_handle() == DriverApi().current());
  const weft::Stream stream;
  auto* const native = static_cast<cudaStream_t>(stream.native_handle());
  unsigned flags = 0;
  REQUIRE_CUDA(cudaStreamGetFlags(native, &flags));
  CHECK(flags == cudaStreamNonBlocking);

  auto x = weft::to_device(stream, multiples_of(1));
  weft::parallel_for(stream, n, triple, x);
  CHECK(download(x.native_handle(), native) == multiples_of(3));
  delay(native);
  REQUIRE_CUDA(cudaMemsetAsync(x.native_handle(), 0, bytes, native));
  CHECK(weft::to_host(x) == multiples_of(0));
}

TEST_CASE_FIXTURE(Card, "host memory and too short an allocation are refused") {
  const auto borrowing = [&](void* pointer, std::int64_t count) {
    return error_of([&] { return weft::borrow<double>(device, pointer, count); });
  };
  std::vector<double> pageable(n);
  CHECK_CONTAINS(borrowing(pageable.data(), n), "not device memory");
  void* pointer = nullptr;
  REQUIRE_CUDA(cudaMallocHost(&pointer, bytes));
  CHECK_CONTAINS(borrowing(pointer, n), "not device memory");
  REQUIRE_CUDA(cudaFreeHost(pointer));
  REQUIRE_CUDA(cudaMalloc(&pointer, bytes));
  CHECK_CONTAINS(borrowing(pointer, 1 << 24), "allocation ends");
  REQUIRE_CUDA(cudaFree(pointer));
}

TEST_CASE_FIXTURE(Card, "existing kernels launch by name, and only with the right arguments") {
  const auto config = weft::launch_config().size(1024).group_size(256);
  const auto exercise = [&](const char* language, const char* code, const char* entry) {
    INFO(std::string(entry));
    const weft::ExternalKernel kernel(device, language, code, entry);
    auto x = weft::to_device(multiples_of(1));
    CHECK_CONTAINS(error_of([&] { weft::launch(config, kernel, x, n); }), "takes 3 arguments");
    CHECK_CONTAINS(error_of([&] { weft::launch(config, kernel, x, n, 2.5F); }), "takes 8 bytes");
    weft::launch(config, kernel, x, n, 2.5);
    CHECK(weft::to_host(x) == multiples_of(2.5));
  };
  exercise("cuda", cuda_code, "plain");
  exercise("cuda", cuda_code, "user::scale<double>");
  exercise("ptx", ptx_code, "scale");

  const auto building = [&](const char* language, const char* code, const char* entry) {
    return error_of([&] { return weft::ExternalKernel(device, language, code, entry); });
  };
  CHECK_CONTAINS(building("cuda", "__global__ void here() {}", "absent"), "absent");
  CHECK_CONTAINS(building("ptx", ptx_code, "absent"), "no kernel named 'absent'");
  CHECK_CONTAINS(building("ptx", ".version 7.0\n.target sm_50\nnonsense;", "scale"), "refused");
}

TEST_CASE_FIXTURE(Card, "a thread without a context is left without one") {
  const DriverApi driver;
  std::thread([&] {
    const weft::DeviceScope here(device);
    CHECK(computes());
    CHECK(driver.current() == nullptr);
  }).join();
}

TEST_CASE_FIXTURE(Card, "the caller's own context stays current, and its objects are refused") {
  const DriverApi driver;
  CUdevice card = 0;
  REQUIRE_CUDA(driver.cuCtxGetDevice(&card));
  CUcontext own = nullptr;
  REQUIRE_CUDA(driver.create_context(&own, 0, card));
  CUstream stream = nullptr;
  REQUIRE_CUDA(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CUdeviceptr pointer = 0;
  REQUIRE_CUDA(driver.cuMemAlloc(&pointer, bytes));

  CHECK(computes());
  CHECK_CONTAINS(error_of([&] { return weft::Stream::borrow(device, stream); }), "another");
  CHECK_CONTAINS(
      error_of([&] { return weft::borrow<double>(device, reinterpret_cast<void*>(pointer), n); }),
      "another context");
  CHECK(driver.current() == own);
  REQUIRE_CUDA(driver.cuCtxDestroy(own));
}

TEST_CASE_FIXTURE(Card, "a write is done with the host data, even behind a busy stream") {
  const weft::Stream stream;
  // One small slot, one large slot and a piece more, and more slots than one stream may queue.
  for (const int count : {1, 8193, 131073, 3'000'001}) {
    std::vector<double> values = multiples_of(1, count);
    delay(static_cast<cudaStream_t>(stream.native_handle()));
    const auto x = weft::to_device(stream, values);
    std::ranges::fill(values, -1.0);
    CHECK((weft::to_host(x) == multiples_of(1, count)));
  }
}

TEST_CASE_FIXTURE(Card, "cuSPARSE ignores y where beta is 0, and repeats exactly") {
  // Runs of empty rows, and rows long enough to be split over thread blocks.
  constexpr int size = 50'000;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> host_x(size + 1);
  for (double& value : host_x) value = uniform(random);
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 5000; row < size - 5000; ++row) {
    for (int k = 0; k < (row % 10'000 == 0 ? size : row % 7); ++k) {
      rows.push_back(row);
      columns.push_back((row + k) % size);
      values.push_back(uniform(random));
    }
  }
  matrix_at_exit = weft::Csr<double>::from_triplets(size, size, rows, columns, values);
  array_at_exit = weft::to_device(host_x);

  for (const int offset : {0, 1}) {  // The second is too odd for cuSPARSE.
    const auto product = [&] {
      auto room = weft::full(size + 1, std::numeric_limits<double>::quiet_NaN());
      auto y = room.slice(offset, offset + size);
      weft::multiply(2.0, *matrix_at_exit, array_at_exit->slice(offset, offset + size), 0.0, y);
      return weft::to_host(y);
    };
    const std::vector<double> result = product();
    std::vector<double> errors = result;
    for (std::size_t k = 0; k < values.size(); ++k) {
      errors[rows[k]] -= 2 * values[k] * host_x[offset + columns[k]];
    }
    CHECK(std::ranges::all_of(errors, [](double error) { return std::abs(error) < 1e-9; }));
    for (int repeat = 0; repeat < 20; ++repeat) CHECK((product() == result));
  }
}

TEST_CASE_FIXTURE(Card, "running out of memory leaves the device usable") {
  std::size_t available = 0;
  std::size_t total = 0;
  REQUIRE_CUDA(cudaMemGetInfo(&available, &total));
  const std::size_t most = total / sizeof(double) * 55 / 100;
  {
    const auto first = weft::zeros<double>(most);
    CHECK_CONTAINS(error_of([&] { return weft::zeros<double>(most); }), "out of memory");
    CHECK(computes());
  }
  // Another stream gets the memory, though its release may still be queued.
  const weft::Stream other;
  auto second = weft::zeros<double>(other, most);
  CHECK(weft::to_host(second.slice(most - n, most)) == multiples_of(0));
}

TEST_CASE_FIXTURE(Card, "the child of a fork gets an error, and the parent goes on") {
  std::optional<weft::Array<double>> x = weft::to_device(multiples_of(1));
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(20);
    const std::string error = error_of([&] { return weft::to_host(*x); });
    x.reset();
    _exit(error.find("fork") != std::string::npos ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(weft::to_host(*x) == multiples_of(1));
  CHECK(computes());
}
