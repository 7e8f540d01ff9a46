#include "spmv.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "common/exit_watch.hpp"
#include "cusparse.hpp"
#include "data_type.hpp"
#include "weft/error.hpp"
#include "weft/sdk/export.hpp"

// It points into the matrix and copies no value, so it holds for every version of them.
struct weft_spmv_plan {
  cusparseSpMatDescr_t matrix = nullptr;
  cudaDataType type{};
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool prepared = false;
  CUdeviceptr workspace = 0;  // After the preprocessing it is this matrix's alone.
};

namespace weft::cuda {
namespace {

// The one whose results repeat exactly, and that only without a transpose.
constexpr cusparseSpMVAlg_t repeatable_algorithm = CUSPARSE_SPMV_CSR_ALG2;

bool cusparse_may_be_gone() { return gpu::ExitWatch<Cusparse>::is_exiting(); }

// Some releases of cuSPARSE 12 fault on arrays with less, which loses the device.
bool is_aligned(weft_address address) { return gpu::address_of(address) % 16 == 0; }

void* as_pointer(CUdeviceptr pointer) { return reinterpret_cast<void*>(pointer); }

bool suits_cusparse(const weft_csr& matrix) {
  // It rounds sizes up to whole tiles in the type of the indices.
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max() - (1 << 20);
  const bool fits =
      matrix.index_bytes == 8 || std::max(matrix.rows + matrix.entries, matrix.cols) <= limit;
  return fits && backend::is_value_type(matrix.value_type) && is_aligned(matrix.row_offsets) &&
         is_aligned(matrix.columns) && is_aligned(matrix.values);
}

auto describe_vector(const Cusparse& api, weft_address address, std::int64_t size,
                     cudaDataType type) {
  cusparseDnVecDescr_t vector = nullptr;
  api.check(api.cusparseCreateDnVec(&vector, size, as_pointer(gpu::address_of(address)), type),
            "describe a vector");
  return std::unique_ptr<cusparseDnVecDescr, decltype(api.cusparseDestroyDnVec)>(
      vector, api.cusparseDestroyDnVec);
}

}  // namespace

struct Spmv::Session {
  Session() {
    api.check(api.cusparseCreate(&handle), "start");
    gpu::ExitWatch<Cusparse>::renew();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (!cusparse_may_be_gone()) api.cusparseDestroy(handle);
  }

  Cusparse api;
  cusparseHandle_t handle = nullptr;
};

Spmv::Spmv(const Device& device, Allocator& allocator) : device_(device), allocator_(allocator) {}

Spmv::~Spmv() {
  const Current current(device_, std::nothrow);
  session_.reset();
}

weft_spmv_plan* Spmv::create_plan(const weft_csr& matrix) {
  if (!suits_cusparse(matrix)) return nullptr;
  const std::lock_guard lock(mutex_);
  if (!tried_) {
    tried_ = true;
    try {
      session_ = std::make_unique<Session>();
    } catch (const Error& error) {
      sdk::log(WEFT_LOG_INFO, std::string("cuda: using the generic SpMV: ") + error.what());
    }
  }
  if (!session_ || cusparse_may_be_gone()) return nullptr;

  auto plan = std::make_unique<weft_spmv_plan>(weft_spmv_plan{
      .type = data_type(matrix.value_type), .rows = matrix.rows, .cols = matrix.cols});
  const auto index = matrix.index_bytes == 8 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  const Cusparse& api = session_->api;
  api.check(api.cusparseCreateCsr(&plan->matrix, matrix.rows, matrix.cols, matrix.entries,
                                  as_pointer(gpu::address_of(matrix.row_offsets)),
                                  as_pointer(gpu::address_of(matrix.columns)),
                                  as_pointer(gpu::address_of(matrix.values)), index, index,
                                  CUSPARSE_INDEX_BASE_ZERO, plan->type),
            "describe a matrix");
  return plan.release();
}

void Spmv::destroy_plan(CUstream stream, weft_spmv_plan* plan) noexcept {
  if (!cusparse_may_be_gone()) session_->api.cusparseDestroySpMat(plan->matrix);
  if (plan->workspace != 0) allocator_.free(stream, plan->workspace);
  delete plan;
}

bool Spmv::multiply(CUstream stream, weft_spmv_plan& plan, const weft_spmv& product) {
  if (product.operation != WEFT_PLAIN || !is_aligned(product.x) || !is_aligned(product.y) ||
      cusparse_may_be_gone()) {
    return false;
  }
  const Cusparse& api = session_->api;
  const auto x = describe_vector(api, product.x, plan.cols, plan.type);
  const auto y = describe_vector(api, product.y, plan.rows, plan.type);
  // The three steps of a product differ only in their last argument.
  const auto step = [&](auto function, auto last) {
    return function(session_->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, product.alpha, plan.matrix,
                    x.get(), product.beta, y.get(), plan.type, repeatable_algorithm, last);
  };
  const auto check = [&](cusparseStatus_t status, const char* action) {
    if (status == CUSPARSE_STATUS_SUCCESS) return;
    // If the device was lost, only the driver can say so.
    device_.driver.check(device_.driver.cuStreamSynchronize(stream), action);
    api.check(status, action);
  };

  const std::lock_guard lock(mutex_);
  check(api.cusparseSetStream(session_->handle, stream), "use the stream");
  if (!plan.prepared) {
    std::size_t bytes = 0;
    cusparseStatus_t status = step(api.cusparseSpMV_bufferSize, &bytes);
    if (status == CUSPARSE_STATUS_NOT_SUPPORTED) return false;
    check(status, "size a workspace");
    if (plan.workspace == 0) {
      plan.workspace = allocator_.allocate(stream, std::max<std::size_t>(bytes, 16));
    }
    if (api.cusparseSpMV_preprocess != nullptr) {  // It only saves time.
      status = step(api.cusparseSpMV_preprocess, as_pointer(plan.workspace));
      if (status != CUSPARSE_STATUS_NOT_SUPPORTED) check(status, "analyse a matrix");
    }
    plan.prepared = true;
  }
  check(step(api.cusparseSpMV, as_pointer(plan.workspace)), "multiply");
  return true;
}

}  // namespace weft::cuda
