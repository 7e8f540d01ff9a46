// Copies, lambdas and launches. The two sides work on the same arrays.

#include <cuda.h>

#include <chrono>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "bench.hpp"
#include "peers.hpp"
#include "weft/sdk/vendor_library.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

constexpr int cube_side = 320;
constexpr int large = cube_side * cube_side * cube_side;  // 262 MB an array: far beyond any cache
constexpr int small = 1000;
constexpr double parity = 0.97;
constexpr double factor = 0.375;

constexpr auto axpy = [](auto i, auto a, auto x, auto y) { y[i] += a * x[i]; };
constexpr auto element_product = [](auto i, auto x, auto y) { return x[i] * y[i]; };
constexpr auto laplacian = [](auto k, auto j, auto i, auto side, auto in, auto out) {
  auto plane = side * side;
  auto at = (k + 1) * plane + (j + 1) * side + (i + 1);
  out[at] = 6.0 * in[at] - in[at - 1] - in[at + 1] - in[at - side] - in[at + side] -
            in[at - plane] - in[at + plane];
};

/// Two random vectors, on the host and on the device.
struct Operands {
  explicit Operands(int size) : n(size), host_x(random_values(n, 1)), host_y(random_values(n, 2)) {}

  /// Whether each side, starting from the first y, turns it into `expected`.
  bool both_give(const std::vector<double>& expected, const Work& weft, const Work& peer) {
    const auto gives = [&](const Work& work) {
      weft::copy(first_y, y);
      work();
      return agree(to_host(y), expected, 1e-12);
    };
    return gives(weft) && gives(peer);
  }

  [[nodiscard]] std::vector<double> axpy_on_host() const {
    std::vector<double> result = host_y;
    for (int i = 0; i < n; ++i) result[i] += factor * host_x[i];
    return result;
  }

  int n;
  std::vector<double> host_x;
  std::vector<double> host_y;
  Array<double> x = to_device(host_x);
  Array<double> first_y = to_device(host_y);
  Array<double> y = first_y.clone();
  double* native_x = static_cast<double*>(x.native_handle());
  double* native_y = static_cast<double*>(y.native_handle());
};

/// A case that writes y and moves at least `vectors` arrays.
void measure(Bench& bench, Operands& v, const std::string& name, const std::string& peer_name,
             int vectors, const std::vector<double>& expected, const Work& weft, const Work& peer) {
  const Comparison times = bench.compare_on_device(weft, peer);
  bench.report.add(name, peer_name, times, parity, v.both_give(expected, weft, peer));
  bench.note_bandwidth(name, 8.0 * vectors * v.n, times);
}

void measure_copy(Bench& bench, Operands& v) {
  measure(
      bench, v, "copy", "cudaMemcpyAsync", 2, v.host_x, [&] { weft::copy(v.x, v.y); },
      [&] {
        require(cudaMemcpyAsync(v.native_y, v.native_x, sizeof(double) * v.n,
                                cudaMemcpyDeviceToDevice, bench.native));
      });
}

void measure_axpy(Bench& bench, Operands& v) {
  const Work weft = [&] { parallel_for(v.n, axpy, factor, v.x, v.y); };
  measure(bench, v, "axpy", "CUDA", 3, v.axpy_on_host(), weft,
          [&] { require(peers::axpy(bench.native, v.n, factor, v.native_x, v.native_y)); });
  measure(bench, v, "axpy", "cuBLAS", 3, v.axpy_on_host(), weft,
          [&] { bench.blas.axpy(v.n, factor, v.native_x, v.native_y); });
}

void measure_stencil(Bench& bench, Operands& v) {
  constexpr int inner = cube_side - 2;
  std::vector<double> expected = v.host_y;
  for (int point = 0; point < inner * inner * inner; ++point) {
    const int at =
        ((point / (inner * inner) + 1) * cube_side + point / inner % inner + 1) * cube_side +
        point % inner + 1;
    expected[at] = 6 * v.host_x[at];
    for (const int step : {1, cube_side, cube_side * cube_side}) {
      expected[at] -= v.host_x[at - step] + v.host_x[at + step];
    }
  }
  measure(
      bench, v, "7-point stencil 320^3", "CUDA", 2, expected,
      [&] { parallel_for({inner, inner, inner}, laplacian, cube_side, v.x, v.y); },
      [&] { require(peers::stencil(bench.native, cube_side, v.native_x, v.native_y)); });
}

// Both sides bring the result to the host: CUB writes it straight to pinned memory.
void measure_dot(Bench& bench, Operands& v, const std::string& name) {
  weft::copy(v.first_y, v.y);
  void* pinned = nullptr;
  require(cudaMallocHost(&pinned, sizeof(double)));
  const std::shared_ptr<double> theirs(static_cast<double*>(pinned), cudaFreeHost);
  std::size_t bytes = 0;
  const auto cub_dot = [&](void* workspace) {
    require(peers::dot(bench.native, workspace, bytes, v.n, v.native_x, v.native_y, theirs.get()));
  };
  cub_dot(nullptr);
  const auto workspace = peer_copy(std::vector<char>(bytes + 1));

  long double expected = 0;
  for (int i = 0; i < v.n; ++i) expected += static_cast<long double>(v.host_x[i]) * v.host_y[i];
  const double tolerance = 1e-12 * std::sqrt(v.n);  // The terms cancel down to about that root.
  const auto compare_with = [&](const char* peer_name, const Work& peer) {
    double ours = *theirs = std::numeric_limits<double>::quiet_NaN();
    const Comparison times = bench.compare_on_device(
        [&] { ours = parallel_reduce(v.n, plus, 0.0, element_product, v.x, v.y); }, peer);
    bench.report.add(
        name, peer_name, times, parity,
        std::abs(ours - expected) < tolerance && std::abs(*theirs - expected) < tolerance);
    if (v.n == large) bench.note_bandwidth(name, 16.0 * v.n, times);
  };
  compare_with("CUB", [&] {
    cub_dot(workspace.get());
    require(cudaStreamSynchronize(bench.native));
  });
  compare_with("cuBLAS", [&] { *theirs = bench.blas.dot(v.n, v.native_x, v.native_y); });
}

// The host's time alone, over too few launches to fill the driver's queue.
void measure_launch(Bench& bench, Operands& v) {
  const sdk::VendorLibrary driver("libcuda.so.1", "install the NVIDIA driver");
  auto* const launch_kernel = driver.require<decltype(cuLaunchKernel)>("cuLaunchKernel");
  CUfunction function = nullptr;
  require(peers::axpy_function(&function));

  const auto weft = [&] { parallel_for(v.n, axpy, factor, v.x, v.y); };
  const auto peer = [&] {
    double a = factor;
    auto x = reinterpret_cast<CUdeviceptr>(v.native_x);
    auto y = reinterpret_cast<CUdeviceptr>(v.native_y);
    void* arguments[] = {&v.n, &a, &x, &y};
    if (launch_kernel(function, (v.n + 255) / 256, 1, 1, 256, 1, 1, 0, bench.native, arguments,
                      nullptr) != CUDA_SUCCESS) {
      throw std::runtime_error("cuLaunchKernel failed");
    }
  };
  const auto turn = [&](auto work) {
    constexpr int calls = 200;
    bench.stream.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  const Comparison times = compare_turns([&] { return turn(weft); }, [&] { return turn(peer); });

  const double one_microsecond_more = times.peer_seconds / (times.peer_seconds + 1e-6);
  bench.report.add("cached launch, on the host", "cuLaunchKernel", times, one_microsecond_more,
                   v.both_give(v.axpy_on_host(), weft, peer));
  bench.notes.push_back(
      "cached launch: " +
      std::to_string(std::lround(1e9 * (times.weft_seconds - times.peer_seconds))) +
      " ns more than cuLaunchKernel");
}

}  // namespace

void run_dense_cases(Bench& bench) {
  Operands long_vectors(large);
  measure_copy(bench, long_vectors);
  measure_axpy(bench, long_vectors);
  measure_stencil(bench, long_vectors);
  measure_dot(bench, long_vectors, "dot");

  Operands short_vectors(small);
  measure_dot(bench, short_vectors, "dot of 1000");
  measure_launch(bench, short_vectors);
}

}  // namespace weft::benchmark
