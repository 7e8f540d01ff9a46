// A stand-in for cuSPARSE's CSR product, since the real library cannot run on a simulated driver.

#include <cusparse.h>

#include "simulated/cuda/data_type.hpp"
#include "simulated/cuda/driver.hpp"
#include "simulated/engine/allocation.hpp"
#include "simulated/engine/sparse.hpp"

using namespace weft::simulated;
using namespace weft::simulated::cuda;

namespace {

struct Session {
  Context* context;
  CUstream stream = nullptr;
};

struct DenseVector {
  std::int64_t size;
  void* values;
  cudaDataType type;
};

struct CsrMatrix : CsrArrays {
  cudaDataType type;
  // The workspace that preprocessing filled, and a stamp that it left there.
  void* prepared = nullptr;
  std::uintptr_t stamp = 0;
  Point last_product;

  [[nodiscard]] std::size_t workspace_bytes() const { return 64 + entries / 8; }
};

struct SparseLibrary {
  Handles<cusparseHandle_t, Session> sessions{"cuSPARSE handle"};
  Handles<cusparseConstSpMatDescr_t, CsrMatrix> matrices{"cuSPARSE matrix"};
  Handles<cusparseConstDnVecDescr_t, DenseVector> vectors{"cuSPARSE vector"};
};

SparseLibrary& sparse() {
  static auto* const instance = new SparseLibrary;
  return *instance;
}

cusparseStatus_t enter_sparse(const std::function<void()>& body,
                              std::source_location where = std::source_location::current()) {
  switch (enter(body, where)) {
    case CUDA_SUCCESS: return CUSPARSE_STATUS_SUCCESS;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE: return CUSPARSE_STATUS_INVALID_VALUE;
    case CUDA_ERROR_NOT_SUPPORTED: return CUSPARSE_STATUS_NOT_SUPPORTED;
    case CUDA_ERROR_OUT_OF_MEMORY: return CUSPARSE_STATUS_ALLOC_FAILED;
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_INVALID_CONTEXT: return CUSPARSE_STATUS_NOT_INITIALIZED;
    default: return CUSPARSE_STATUS_EXECUTION_FAILED;
  }
}

/// The checked operands that the three functions of a product share.
struct Product {
  Product(cusparseHandle_t handle, cusparseOperation_t operation, const void* alpha,
          cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t from, const void* beta,
          cusparseDnVecDescr_t to, cudaDataType type, cusparseSpMVAlg_t algorithm)
      : session(object_of(sparse().sessions, handle)),
        a(object_of(sparse().matrices, matrix)),
        x(object_of(sparse().vectors, from)),
        y(object_of(sparse().vectors, to)) {
    require(session.context == &driver().healthy(current_context()), CUDA_ERROR_INVALID_CONTEXT,
            "the handle was made in another context");
    require(operation == CUSPARSE_OPERATION_NON_TRANSPOSE && a.type == type && x.type == type &&
                y.type == type,
            CUDA_ERROR_NOT_SUPPORTED, "only plain products of one value type are simulated");
    require(algorithm == CUSPARSE_SPMV_ALG_DEFAULT || algorithm == CUSPARSE_SPMV_CSR_ALG1 ||
                algorithm == CUSPARSE_SPMV_CSR_ALG2,
            CUDA_ERROR_NOT_SUPPORTED, "not an algorithm for CSR");
    require_valid(x.size == a.cols && y.size == a.rows, "sizes that do not match");
    require_on_host(alpha, beta);
  }

  void submit(void* workspace, const Queue::Work& work) const {
    require_valid(workspace != nullptr, "no workspace");
    require_array(workspace, 1, 16);
    Queue& queue = driver().queue_of(session.stream);
    require_valid(workspace != a.prepared || a.last_product.covered_by(queue.end()),
                  "two streams may use one workspace at the same time");
    submit_using(queue, {a.row_offsets, a.columns, a.values, x.values, y.values, workspace},
                 [matrix = a, workspace, work](Access& access) {
                   open_own(access, workspace, matrix.workspace_bytes());
                   matrix.open_pattern(access);
                   work(access);
                 });
    a.last_product = queue.end();
  }

  const Session& session;
  CsrMatrix& a;
  const DenseVector& x;
  const DenseVector& y;
};

}  // namespace

const char* cusparseGetErrorString(cusparseStatus_t status) {
  switch (status) {
    case CUSPARSE_STATUS_SUCCESS: return "success";
    case CUSPARSE_STATUS_NOT_INITIALIZED: return "not initialised";
    case CUSPARSE_STATUS_ALLOC_FAILED: return "out of memory";
    case CUSPARSE_STATUS_INVALID_VALUE: return "invalid value";
    case CUSPARSE_STATUS_NOT_SUPPORTED: return "not supported";
    default: return "execution failed";
  }
}

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return enter_sparse([&] {
    cusparseHandle_t& result = output(handle);
    result = sparse().sessions.add({&driver().context_for_creating()});
  });
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  return enter_sparse([&] { require_valid(sparse().sessions.remove(handle), "not a handle"); });
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t streamId) {
  return enter_sparse([&] { object_of(sparse().sessions, handle).stream = streamId; });
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                   int64_t nnz, void* csrRowOffsets, void* csrColInd,
                                   void* csrValues, cusparseIndexType_t csrRowOffsetsType,
                                   cusparseIndexType_t csrColIndType, cusparseIndexBase_t idxBase,
                                   cudaDataType valueType) {
  return enter_sparse([&] {
    cusparseSpMatDescr_t& result = output(spMatDescr);
    const bool wide = csrColIndType == CUSPARSE_INDEX_64I;
    require(csrRowOffsetsType == csrColIndType && (wide || csrColIndType == CUSPARSE_INDEX_32I) &&
                idxBase == CUSPARSE_INDEX_BASE_ZERO,
            CUDA_ERROR_NOT_SUPPORTED, "indices must be from 0, and all of 32 or all of 64 bits");
    require_valid(cols >= 0 && (wide || std::max({rows, cols, nnz}) <= INT32_MAX),
                  "a size that the index type cannot hold");
    const std::size_t index_bytes = wide ? 8 : 4;
    require_array(csrRowOffsets, rows, index_bytes);
    require_array(csrColInd, nnz, index_bytes);
    require_array(csrValues, nnz, bytes_of(valueType));
    result = const_cast<cusparseSpMatDescr_t>(sparse().matrices.add(
        {{rows, cols, nnz, csrRowOffsets, csrColInd, csrValues, index_bytes}, valueType}));
  });
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t spMatDescr) {
  return enter_sparse([&] { require_valid(sparse().matrices.remove(spMatDescr), "not a matrix"); });
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* dnVecDescr, int64_t size, void* values,
                                     cudaDataType valueType) {
  return enter_sparse([&] {
    cusparseDnVecDescr_t& result = output(dnVecDescr);
    require_array(values, size, bytes_of(valueType));
    result = const_cast<cusparseDnVecDescr_t>(sparse().vectors.add({size, values, valueType}));
  });
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t dnVecDescr) {
  return enter_sparse([&] { require_valid(sparse().vectors.remove(dnVecDescr), "not a vector"); });
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t handle, cusparseOperation_t opA,
                                         const void* alpha, cusparseConstSpMatDescr_t matA,
                                         cusparseConstDnVecDescr_t vecX, const void* beta,
                                         cusparseDnVecDescr_t vecY, cudaDataType computeType,
                                         cusparseSpMVAlg_t alg, size_t* bufferSize) {
  return enter_sparse([&] {
    const Product product(handle, opA, alpha, matA, vecX, beta, vecY, computeType, alg);
    output(bufferSize) = product.a.workspace_bytes();
  });
}

extern "C" cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t handle,
                                                    cusparseOperation_t opA, const void* alpha,
                                                    cusparseConstSpMatDescr_t matA,
                                                    cusparseConstDnVecDescr_t vecX,
                                                    const void* beta, cusparseDnVecDescr_t vecY,
                                                    cudaDataType computeType, cusparseSpMVAlg_t alg,
                                                    void* externalBuffer) {
  return enter_sparse([&] {
    const Product product(handle, opA, alpha, matA, vecX, beta, vecY, computeType, alg);
    const std::uintptr_t stamp = new_handle();
    product.submit(externalBuffer,
                   [=](Access&) { *static_cast<std::uintptr_t*>(externalBuffer) = stamp; });
    product.a.prepared = externalBuffer;
    product.a.stamp = stamp;
  });
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t opA, const void* alpha,
                              cusparseConstSpMatDescr_t matA, cusparseConstDnVecDescr_t vecX,
                              const void* beta, cusparseDnVecDescr_t vecY, cudaDataType computeType,
                              cusparseSpMVAlg_t alg, void* externalBuffer) {
  return enter_sparse([&] {
    const Product product(handle, opA, alpha, matA, vecX, beta, vecY, computeType, alg);
    with_type(computeType, [&]<class T>(T) {
      product.submit(externalBuffer,
                     [externalBuffer, a = product.a, x = static_cast<const T*>(product.x.values),
                      y = static_cast<T*>(product.y.values), scale = *static_cast<const T*>(alpha),
                      keep = *static_cast<const T*>(beta)](Access& access) {
                       auto& stamp = *static_cast<std::uintptr_t*>(externalBuffer);
                       if (externalBuffer != a.prepared) {
                         stamp = 0;
                       } else if (stamp != a.stamp) {
                         throw Failure(Cause::illegal_address,
                                       "a workspace changed after preprocessing");
                       }
                       a.multiply(access, scale, x, keep, y);
                     });
    });
  });
}
