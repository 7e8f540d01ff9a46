#pragma once

// What each MPI says about the memory of GPUs. None of this is in the standard.

#include <mpi.h>
#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "weft/runtime/device.hpp"

namespace weft::mpi {

/// Whether an array's native handle is an address. OpenCL's is not.
inline bool has_pointers(Device device) {
  const std::string& backend = device.backend();
  return backend == "cuda" || backend == "hip" || backend == "level_zero";
}

/// Only an MPI that looks at the running system is believed. Before version 5, Open MPI only tells
/// how it was built.
inline bool is_gpu_aware(Device device) {
  [[maybe_unused]] const std::string& backend = device.backend();
  int answer = 0;
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
  if (backend == "cuda") answer = MPIX_Query_cuda_support();
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
  if (backend == "hip") answer = MPIX_Query_rocm_support();
#endif
#endif
  // MPICH, and those that are made from it. Each knows only some of the kinds.
#ifdef MPIX_GPU_SUPPORT_CUDA
  if (backend == "cuda") MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &answer);
#endif
#ifdef MPIX_GPU_SUPPORT_HIP
  if (backend == "hip") MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &answer);
#endif
#ifdef MPIX_GPU_SUPPORT_ZE
  if (backend == "level_zero") MPIX_GPU_query_support(MPIX_GPU_SUPPORT_ZE, &answer);
#endif
  return answer != 0;
}

}  // namespace weft::mpi
