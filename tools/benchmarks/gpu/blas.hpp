#pragma once

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

namespace weft::benchmark {

/// cuBLAS on one stream, with its scalars on the host.
class Blas {
 public:
  explicit Blas(cudaStream_t stream) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    handle_.reset(made, cublasDestroy);
    check(cublasSetStream(made, stream));
  }

  void axpy(int n, double a, const double* x, double* y) const {
    check(cublasDaxpy(handle_.get(), n, &a, x, 1, y, 1));
  }
  void scale(int n, double a, double* x) const { check(cublasDscal(handle_.get(), n, &a, x, 1)); }
  /// z_i = x_i y_i
  void multiply_elements(int n, const double* x, const double* y, double* z) const {
    check(cublasDdgmm(handle_.get(), CUBLAS_SIDE_LEFT, n, 1, y, n, x, 1, z, n));
  }
  double dot(int n, const double* x, const double* y) const {
    double result = 0;
    check(cublasDdot(handle_.get(), n, x, 1, y, 1, &result));
    return result;
  }

 private:
  static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
  }

  std::shared_ptr<cublasContext> handle_;
};

}  // namespace weft::benchmark
