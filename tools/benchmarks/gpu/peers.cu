#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "peers.hpp"

namespace weft::benchmark::peers {
namespace {

__global__ void axpy_kernel(int n, double a, const double* __restrict__ x, double* __restrict__ y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

__global__ void stencil_kernel(int side, const double* __restrict__ in, double* __restrict__ out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
  const int j = blockIdx.y * blockDim.y + threadIdx.y + 1;
  const int k = blockIdx.z + 1;
  if (i >= side - 1 || j >= side - 1) return;
  const int plane = side * side;
  const int at = k * plane + j * side + i;
  out[at] = 6 * in[at] - in[at - 1] - in[at + 1] - in[at - side] - in[at + side] - in[at - plane] -
            in[at + plane];
}

struct Product {
  const double* x;
  const double* y;
  __host__ __device__ double operator()(int i) const { return x[i] * y[i]; }
};

struct Sum {
  __host__ __device__ double operator()(double a, double b) const { return a + b; }
};

unsigned blocks_for(int items, unsigned block) { return (items + block - 1) / block; }

}  // namespace

cudaError_t axpy(cudaStream_t stream, int n, double a, const double* x, double* y) {
  axpy_kernel<<<blocks_for(n, 256), 256, 0, stream>>>(n, a, x, y);
  return cudaGetLastError();
}

cudaError_t axpy_function(cudaFunction_t* function) {
  return cudaGetFuncBySymbol(function, reinterpret_cast<const void*>(axpy_kernel));
}

cudaError_t dot(cudaStream_t stream, void* workspace, std::size_t& workspace_bytes, int n,
                const double* x, const double* y, double* result) {
  return cub::DeviceReduce::TransformReduce(workspace, workspace_bytes,
                                            thrust::counting_iterator<int>(0), result, n, Sum{},
                                            Product{x, y}, 0.0, stream);
}

cudaError_t scan(cudaStream_t stream, void* workspace, std::size_t& workspace_bytes, int n,
                 const double* from, double* to) {
  return cub::DeviceScan::InclusiveSum(workspace, workspace_bytes, from, to, n, stream);
}

cudaError_t sort(cudaStream_t stream, void* workspace, std::size_t& workspace_bytes, int n,
                 const double* from, double* to) {
  return cub::DeviceRadixSort::SortKeys(workspace, workspace_bytes, from, to, n, 0, 64, stream);
}

cudaError_t stencil(cudaStream_t stream, int side, const double* in, double* out) {
  const dim3 block(64, 4);
  const dim3 grid(blocks_for(side - 2, block.x), blocks_for(side - 2, block.y), side - 2);
  stencil_kernel<<<grid, block, 0, stream>>>(side, in, out);
  return cudaGetLastError();
}

}  // namespace weft::benchmark::peers
