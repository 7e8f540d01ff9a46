#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "blas.hpp"
#include "paired.hpp"
#include "values.hpp"
#include "weft/runtime/stream.hpp"

namespace weft::benchmark {

using Work = std::function<void()>;

/// Throws unless a call of the CUDA runtime succeeded.
void require(cudaError_t error);

/// Takes turns between two functions, each of which runs a turn and gives the seconds of one call.
Comparison compare_turns(const std::function<double()>& weft, const std::function<double()>& peer);

/// A copy in the peer's own memory.
template <class T>
std::shared_ptr<T> peer_copy(const std::vector<T>& values) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, values.size() * sizeof(T)));
  std::shared_ptr<T> copy(static_cast<T*>(memory), cudaFree);
  require(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  require(cudaDeviceSynchronize());  // Weft's streams do not wait for the null stream.
  return copy;
}

/// What the cases share. Both sides work on one stream: the default device's default one.
struct Bench {
  /// Times the two with the device's events.
  [[nodiscard]] Comparison compare_on_device(const Work& weft, const Work& peer) const;

  /// For work of milliseconds or more, in which the host takes part: a turn is one call, by the
  /// clock. Calls of a second get fewer rounds.
  [[nodiscard]] Comparison compare_long_calls(const Work& weft, const Work& peer) const;

  /// Adds a line for the end of the report: the fewest bytes that a call moves, over its time.
  void note_bandwidth(const std::string& name, double bytes, const Comparison& times);

  Stream stream = default_stream();
  cudaStream_t native = static_cast<cudaStream_t>(stream.native_handle());
  Blas blas{native};
  Report report;
  std::vector<std::string> notes;
};

void run_dense_cases(Bench& bench);
void run_sparse_cases(Bench& bench);
void run_algorithm_cases(Bench& bench);
void run_spgemm_cases(Bench& bench);
void run_iteration_case(Bench& bench);
void run_solve_cases(Bench& bench);
void run_direct_cases(Bench& bench);

}  // namespace weft::benchmark
