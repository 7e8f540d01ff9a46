#pragma once

#include <library_types.h>

#include <complex>
#include <cstdint>

#include "weft/backend/value_types.hpp"

namespace weft::cuda {

template <class T>
cudaDataType data_type_of(T) = delete;
constexpr cudaDataType data_type_of(float) { return CUDA_R_32F; }
constexpr cudaDataType data_type_of(double) { return CUDA_R_64F; }
constexpr cudaDataType data_type_of(std::complex<float>) { return CUDA_C_32F; }
constexpr cudaDataType data_type_of(std::complex<double>) { return CUDA_C_64F; }

/// The name that CUDA's libraries have for a number that `backend::is_value_type` accepts.
constexpr cudaDataType data_type(std::uint16_t value_type) {
  return backend::visit_value_type(value_type, [](auto value) { return data_type_of(value); });
}

}  // namespace weft::cuda
