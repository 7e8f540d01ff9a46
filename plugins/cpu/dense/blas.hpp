#pragma once

// The plugin's own copy of OpenBLAS, which works on the calling thread and starts no other.

#include <array>
#include <atomic>
#include <cstddef>

#include "dense/private_libraries.hpp"

namespace weft::cpu {

class Blas {
 public:
  // The Fortran interface. The lengths of the strings follow the other arguments.
  using Gemv = void(const char* operation, const int* rows, const int* cols, const void* alpha,
                    const void* a, const int* lda, const void* x, const int* x_step,
                    const void* beta, void* y, const int* y_step, std::size_t);
  using Gemm = void(const char* operation_a, const char* operation_x, const int* m, const int* n,
                    const int* k, const void* alpha, const void* a, const int* lda, const void* x,
                    const int* ldx, const void* beta, void* y, const int* ldy, std::size_t,
                    std::size_t);

  /// Loads the library that WEFT_BLAS names, or else the system's. Throws Error(unavailable) where
  /// there is none, or one that cannot serve several threads at once.
  Blas();

  /// Calls a routine. It waits while as many threads are in the library as that has buffers for.
  template <class Routine, class... Args>
  void call(Routine* routine, Args... args) {
    reserve_buffer();
    routine(args...);
    ++free_buffers_;
  }

  /// By the value types of the ABI.
  std::array<Gemv*, 4> gemv{};
  std::array<Gemm*, 4> gemm{};

 private:
  void reserve_buffer();

  PrivateLibraries libraries_;
  std::atomic<int> free_buffers_ = 0;
};

/// The process's Blas, which the first of these loads. An exit waits for them to end, since it
/// takes the library's memory away.
class BlasInUse {
 public:
  /// Throws Error(unavailable) where WEFT_BLAS names a library that will not do.
  BlasInUse();
  BlasInUse(const BlasInUse&) = delete;
  BlasInUse& operator=(const BlasInUse&) = delete;
  ~BlasInUse();

  /// Null where there is none, or the process is exiting.
  [[nodiscard]] Blas* get() const { return blas_; }

 private:
  Blas* blas_;
};

}  // namespace weft::cpu
