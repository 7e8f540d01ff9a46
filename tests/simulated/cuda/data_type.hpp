#pragma once

// The value types of the stand-ins for CUDA's libraries. They are spelled out here, and not taken
// from the plugin, so that a wrong name there shows.

#include <library_types.h>

#include <complex>
#include <cstddef>

#include "simulated/cuda/driver.hpp"

namespace weft::simulated::cuda {

/// Calls `visit` with a zero of the type.
template <class Visit>
auto with_type(cudaDataType type, Visit visit) {
  switch (type) {
    case CUDA_R_32F: return visit(float{});
    case CUDA_R_64F: return visit(double{});
    case CUDA_C_32F: return visit(std::complex<float>{});
    case CUDA_C_64F: return visit(std::complex<double>{});
    default: throw Refusal{CUDA_ERROR_NOT_SUPPORTED, "a value type that is not simulated"};
  }
}

inline std::size_t bytes_of(cudaDataType type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

}  // namespace weft::simulated::cuda
