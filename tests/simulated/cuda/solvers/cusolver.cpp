// A stand-in for cuSOLVER's dense LU.

#include <cusolverDn.h>

#include <algorithm>

#include "elimination.hpp"
#include "library.hpp"

using namespace weft::simulated;
using namespace weft::simulated::cuda;

namespace {

constexpr std::size_t getrf_device_bytes = 512;
constexpr std::size_t getrf_host_bytes = 24;

auto& dense_sessions() {
  static auto* const handles = new Handles<cusolverDnHandle_t, SolverSession>("cuSOLVER handle");
  return *handles;
}

cusolverStatus_t enter_dense(const std::function<void()>& body,
                             std::source_location where = std::source_location::current()) {
  return Statuses<cusolverStatus_t>{CUSOLVER_STATUS_INVALID_VALUE, CUSOLVER_STATUS_NOT_SUPPORTED,
                                    CUSOLVER_STATUS_ALLOC_FAILED, CUSOLVER_STATUS_EXECUTION_FAILED}
      .of(enter(body, where));
}

Numbers square_operand(cusolverDnParams_t params, std::int64_t rows, std::int64_t n,
                       cudaDataType type, const void* values, std::int64_t leading_dimension,
                       cudaDataType other_type) {
  require_valid(
      n >= 0 && leading_dimension >= std::max<std::int64_t>(rows, 1) && type == other_type,
      "sizes or types that do not match");
  require(params == nullptr && rows == n && leading_dimension == n, status::not_supported,
          "only packed square matrices and the default algorithm are simulated");
  return {values, n * n, type};
}

void write_info(Access& access, int* info, int value) {
  open_own(access, info, sizeof(int));
  *info = value;
}

}  // namespace

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return enter_dense([&] {
    cusolverDnHandle_t& result = output(handle);
    result = dense_sessions().add({&driver().context_for_creating()});
  });
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  return enter_dense([&] {
    object_of(dense_sessions(), handle).require_idle();
    dense_sessions().remove(handle);
  });
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId) {
  return enter_dense([&] { object_of(dense_sessions(), handle).stream = streamId; });
}

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             int64_t m, int64_t n, cudaDataType dataTypeA,
                                             const void* A, int64_t lda, cudaDataType computeType,
                                             size_t* workspaceInBytesOnDevice,
                                             size_t* workspaceInBytesOnHost) {
  return enter_dense([&] {
    object_of(dense_sessions(), handle);
    square_operand(params, m, n, dataTypeA, A, lda, computeType);
    output(workspaceInBytesOnDevice) = getrf_device_bytes;
    output(workspaceInBytesOnHost) = getrf_host_bytes;
  });
}

cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t handle, cusolverDnParams_t params, int64_t m,
                                  int64_t n, cudaDataType dataTypeA, void* A, int64_t lda,
                                  int64_t* ipiv, cudaDataType computeType, void* bufferOnDevice,
                                  size_t workspaceInBytesOnDevice, void* bufferOnHost,
                                  size_t workspaceInBytesOnHost, int* info) {
  return enter_dense([&] {
    const Numbers matrix = square_operand(params, m, n, dataTypeA, A, lda, computeType);
    require_valid(workspaceInBytesOnDevice >= getrf_device_bytes && bufferOnHost != nullptr &&
                      workspaceInBytesOnHost >= getrf_host_bytes,
                  "a workspace that is too small");
    require_array(ipiv, n, sizeof(int64_t));
    object_of(dense_sessions(), handle)
        .submit({A, ipiv, bufferOnDevice, info}, [=](Access& access) {
          open_own(access, bufferOnDevice, getrf_device_bytes);
          open_own(access, ipiv, n * sizeof(int64_t));
          std::fill_n(static_cast<char*>(bufferOnHost), getrf_host_bytes, 1);
          Elimination elimination{n, matrix.read(access)};
          write_info(access, info, elimination.factor(false));
          matrix.write(access, elimination.values);
          std::ranges::transform(elimination.exchanges, ipiv, [](int64_t row) { return row + 1; });
        });
  });
}

cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  cublasOperation_t trans, int64_t n, int64_t nrhs,
                                  cudaDataType dataTypeA, const void* A, int64_t lda,
                                  const int64_t* ipiv, cudaDataType dataTypeB, void* B, int64_t ldb,
                                  int* info) {
  return enter_dense([&] {
    const Numbers matrix = square_operand(params, n, n, dataTypeA, A, lda, dataTypeB);
    require_valid(ldb >= n && nrhs > 0, "a leading dimension below the rows, or no columns");
    require(trans != CUBLAS_OP_T, status::not_supported, "a plain transpose is not simulated");
    std::vector<Numbers> columns;
    for (int64_t j = 0; j < nrhs; ++j) {
      columns.emplace_back(static_cast<char*>(B) + j * ldb * bytes_of(dataTypeB), n, dataTypeB);
    }
    object_of(dense_sessions(), handle).submit({A, ipiv, B, info}, [=](Access& access) {
      open_own(access, ipiv, n * sizeof(int64_t));
      Elimination elimination{n, matrix.read(access), {ipiv, ipiv + n}};
      for (int64_t& row : elimination.exchanges) --row;
      for (const Numbers& column : columns) {
        const std::vector<Number> b = column.read(access);
        column.write(access,
                     trans == CUBLAS_OP_N ? elimination.solve(b) : elimination.solve_adjoint(b));
      }
      write_info(access, info, 0);
    });
  });
}
