#pragma once

// The plugin's own copy of OpenBLAS, which works on the calling thread and starts no other.

#include <array>
#include <atomic>
#include <cstddef>
#include <string_view>
#include <utility>

#include "isolation/private_libraries.hpp"
#include "weft/backend/value_types.hpp"

namespace weft::cpu {

/// That start the names of routines, by the value types of the ABI.
inline constexpr std::string_view type_letters = "sdcz";

/// For one value type, in the Fortran interface. The lengths of the strings follow the other
/// arguments.
struct BlasRoutines {
  void (*gemv)(WEFT_GEMV_PARAMETERS, std::size_t);
  void (*gemm)(WEFT_GEMM_PARAMETERS, std::size_t, std::size_t);
  void (*trsm)(WEFT_TRSM_PARAMETERS, std::size_t, std::size_t, std::size_t, std::size_t);
  void (*trsv)(const char* triangle, const char* op, const char* diagonal, const int* n,
               const void* a, const int* lda, void* x, const int* step, std::size_t, std::size_t,
               std::size_t);
  void (*getrf)(const int* m, const int* n, void* a, const int* lda, int* pivots, int* info);
  void (*getrs)(const char* op, const int* n, const int* columns, const void* a, const int* lda,
                const int* pivots, void* b, const int* ldb, int* info, std::size_t);
  void (*laswp)(const int* n, void* a, const int* lda, const int* first, const int* last,
                const int* pivots, const int* step);
  void (*potrf)(const char* triangle, const int* n, void* a, const int* lda, int* info,
                std::size_t);
};

class Blas {
 public:
  /// Loads the library that WEFT_BLAS names, or else the system's. Throws Error(unavailable) where
  /// there is none, or one that cannot serve several threads at once.
  Blas();

  /// Calls a routine, adding the lengths of its strings, which are all single letters. It waits
  /// while as many threads are in the library as that has buffers for.
  template <class T, class... Parameters, class... Args>
  void call(void (*BlasRoutines::*routine)(Parameters...), Args... args) {
    reserve_buffer();
    [&]<std::size_t... string>(std::index_sequence<string...>) {
      (routines_[backend::ValueTraits<T>::number].*routine)(args..., one_letter<string>...);
    }(std::make_index_sequence<sizeof...(Parameters) - sizeof...(Args)>());
    ++free_buffers_;
  }

  /// Where other libraries go that are to use this one.
  [[nodiscard]] const PrivateLibraries& libraries() const { return libraries_; }

 private:
  template <std::size_t>
  static constexpr std::size_t one_letter = 1;

  void reserve_buffer();

  PrivateLibraries libraries_;
  std::array<BlasRoutines, 4> routines_{};  ///< By the value types of the ABI.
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

  /// Null where there is none, where the process is exiting, and in the child of a fork that came
  /// while it was in use.
  [[nodiscard]] Blas* get() const { return blas_; }

  /// Whether an exit will wait no longer, so that long work must stop.
  static bool must_stop();

 private:
  Blas* blas_;
};

}  // namespace weft::cpu
