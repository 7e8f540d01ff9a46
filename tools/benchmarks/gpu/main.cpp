// weft_benchmark_gpu [DEVICE [CASES...]]: Weft against hand-written CUDA, CUB, cuBLAS and cuSPARSE
// on one card.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <string_view>

#include "bench.hpp"

namespace weft::benchmark {
namespace {

struct Cases {
  std::string_view name;
  void (*run)(Bench& bench);
};

std::vector<Cases> cases_named(std::span<char*> names) {
  std::vector<Cases> all{{"dense", run_dense_cases},   {"algorithms", run_algorithm_cases},
                         {"spmv", run_sparse_cases},   {"iteration", run_iteration_case},
                         {"spgemm", run_spgemm_cases}, {"solve", run_solve_cases},
                         {"direct", run_direct_cases}};
  if (names.empty()) return all;
  std::vector<Cases> wanted;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(all, name, &Cases::name);
    if (found == all.end()) {
      std::string text = "no cases are called " + std::string(name) + "; there are:";
      for (const Cases& cases : all) text.append(" ").append(cases.name);
      throw std::invalid_argument(text);
    }
    wanted.push_back(*found);
  }
  return wanted;
}

}  // namespace
}  // namespace weft::benchmark

int main(int argc, char** argv) try {
  using namespace weft::benchmark;
  const auto wanted = cases_named(std::span(argv, argc).subspan(std::min(argc, 2)));
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess) {
    std::printf("skipped: no NVIDIA card: %s\n", cudaGetErrorString(error));
    return 77;
  }
  const weft::Device device = weft::device(argc > 1 ? argv[1] : "cuda");
  if (device.backend() != "cuda") {
    std::printf("skipped: the peers run on a cuda device, and not on %s\n", device.id().c_str());
    return 77;
  }
  const weft::DeviceScope scope(device);
  require(cudaSetDevice(std::stoi(device.id().substr(device.id().find(':') + 1))));
  std::printf("%s (%s), double precision\n\n", device.name().c_str(), device.id().c_str());

  Bench bench;
  for (const Cases& cases : wanted) cases.run(bench);
  std::puts("");
  for (const std::string& note : bench.notes) std::puts(note.c_str());
  return bench.report.exit_status();
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft_benchmark_gpu: %s\n", error.what());
  return 1;
}
