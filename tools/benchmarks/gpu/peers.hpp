#pragma once

// What a CUDA programmer would write by hand. Each function queues its work on `stream`.

#include <cuda_runtime_api.h>

#include <cstddef>

namespace weft::benchmark::peers {

/// y += a x
cudaError_t axpy(cudaStream_t stream, int n, double a, const double* x, double* y);

/// The kernel of `axpy`, for the driver API. Its parameters are n, a, x and y.
cudaError_t axpy_function(cudaFunction_t* function);

/// *result = x·y, by CUB. With no workspace it only sets `workspace_bytes`.
cudaError_t dot(cudaStream_t stream, void* workspace, std::size_t& workspace_bytes, int n,
                const double* x, const double* y, double* result);

/// CUB's inclusive sums, and its radix sort. Their workspace is as that of `dot`.
cudaError_t scan(cudaStream_t stream, void* workspace, std::size_t& workspace_bytes, int n,
                 const double* from, double* to);
cudaError_t sort(cudaStream_t stream, void* workspace, std::size_t& workspace_bytes, int n,
                 const double* from, double* to);

/// The 7-point Laplacian at the inner points of a cube.
cudaError_t stencil(cudaStream_t stream, int side, const double* in, double* out);

}  // namespace weft::benchmark::peers
