// Sparse LU and Cholesky by cuDSS.

#include "direct/factors.hpp"

#ifdef WEFT_WITH_CUDSS

#include <cudss.h>

#include <bit>
#include <memory>
#include <type_traits>

#include "data_type.hpp"
#include "direct/site.hpp"
#include "toolkit.hpp"

namespace weft::cuda {
namespace {

struct Cudss {
  sdk::VendorLibrary library = toolkit().open({on_windows ? "cudss64_1.dll" : "libcudss.so.1"});

  WEFT_VENDOR_FUNCTION(library, cudssCreate);
  WEFT_VENDOR_FUNCTION(library, cudssDestroy);
  WEFT_VENDOR_FUNCTION(library, cudssSetStream);
  WEFT_VENDOR_FUNCTION(library, cudssConfigCreate);
  WEFT_VENDOR_FUNCTION(library, cudssConfigSet);  // IR_N_STEPS
  WEFT_VENDOR_FUNCTION(library, cudssConfigDestroy);
  WEFT_VENDOR_FUNCTION(library, cudssDataCreate);
  WEFT_VENDOR_FUNCTION(library, cudssDataSet);  // INFO
  WEFT_VENDOR_FUNCTION(library, cudssDataGet);  // INFO, NPIVOTS, LU_NNZ and FLOPS
  WEFT_VENDOR_FUNCTION(library, cudssDataDestroy);
  WEFT_VENDOR_FUNCTION(library, cudssMatrixCreateCsr);
  WEFT_VENDOR_FUNCTION(library, cudssMatrixCreateDn);
  WEFT_VENDOR_FUNCTION(library, cudssMatrixDestroy);
  WEFT_VENDOR_FUNCTION(library, cudssExecute);
};

/// A failure that says nothing against the device, so that the host may still factor.
struct CudssRefusal : Error {
  explicit CudssRefusal(const std::string& text) : Error(ErrorCode::device_failed, text) {}
};

class SparseFactors final : public weft_factors {
 public:
  SparseFactors(const Site& site, const weft_csr& matrix, bool definite)
      : site_(site),
        matrix_(matrix),
        definite_(definite),
        vector_bytes_(matrix.rows * backend::value_bytes(matrix.value_type)),
        b_(site_, vector_bytes_),
        x_(site_, vector_bytes_) {}

  ~SparseFactors() override {
    const Cudss* api = Optional<Cudss>::get();
    if (api == nullptr) return;
    site_.device.driver.cuStreamSynchronize(site_.stream);
    if (data_ != nullptr) api->cudssDataDestroy(handle_, data_);
    for (cudssMatrix_t described : {a_, rhs_, solution_}) {
      if (described != nullptr) api->cudssMatrixDestroy(described);
    }
    if (config_ != nullptr) api->cudssConfigDestroy(config_);
    if (handle_ != nullptr) api->cudssDestroy(handle_);
  }

  weft_analysis analyze() {
    start();
    describe();
    execute(CUDSS_PHASE_ANALYSIS, "analyse the matrix");
    const int info = result<int>(CUDSS_DATA_INFO);
    if (info != 0) throw CudssRefusal("cuDSS's analysis reports error " + std::to_string(info));

    // This is documented as a double, and reported to come as an integer. Any count below 4e18
    // reads as a double below 1.
    const auto bits = result<std::int64_t>(CUDSS_DATA_FLOPS);
    const auto number = std::bit_cast<double>(bits);
    return {.size = sizeof(weft_analysis),
            .entries = static_cast<double>(result<std::int64_t>(CUDSS_DATA_LU_NNZ)),
            .operations = number >= 1 ? number : static_cast<double>(bits)};
  }

  std::optional<std::uint32_t> factor() override {
    try {
      int info = 0;  // An earlier failure would stay there.
      check(api().cudssDataSet(handle_, data_, CUDSS_DATA_INFO, &info, sizeof info), "factor");
      execute(CUDSS_PHASE_FACTORIZATION, "factor");
      info = result<int>(CUDSS_DATA_INFO);
      if (definite_ && info > 0) return WEFT_NOT_DEFINITE;
      if (info != 0) throw CudssRefusal("cuDSS reports error " + std::to_string(info));

      // It looks for pivots only within a supernode, and replaces those that are still too small.
      // That happens to sound matrices as well as to singular ones.
      const std::int64_t replaced = matrix_.index_bytes == 8
                                        ? result<std::int64_t>(CUDSS_DATA_NPIVOTS)
                                        : result<std::int32_t>(CUDSS_DATA_NPIVOTS);
      if (replaced == 0) return WEFT_FACTORED;
      log_declined("cuDSS perturbed " + std::to_string(replaced) + " of the pivots");
    } catch (const CudssRefusal& refusal) {
      log_declined(refusal.what());
    }
    return {};
  }

  void solve(weft_address x, weft_address b) override {
    site_.copy(b_.address(), gpu::address_of(b), vector_bytes_);
    execute(CUDSS_PHASE_SOLVE, "solve");
    site_.copy(gpu::address_of(x), x_.address(), vector_bytes_);
  }

 private:
  static const Cudss& api() { return Optional<Cudss>::require(); }

  void start() {
    check(api().cudssCreate(&handle_), "start");
    gpu::ExitWatch<Cudss>::start();
    check(api().cudssSetStream(handle_, site_.stream), "use the stream");
    check(api().cudssConfigCreate(&config_), "start");
    const int no_steps = 0;  // Refinement would read values that may have changed.
    check(api().cudssConfigSet(config_, CUDSS_CONFIG_IR_N_STEPS, &no_steps, sizeof no_steps),
          "start");
    check(api().cudssDataCreate(handle_, &data_), "start");
  }

  void describe() {
    const auto pointer = [](weft_address array) {
      return reinterpret_cast<const void*>(gpu::address_of(array));
    };
    const std::int64_t n = matrix_.rows;
    const cudaDataType index = matrix_.index_bytes == 8 ? CUDA_R_64I : CUDA_R_32I;
    const cudaDataType value = data_type(matrix_.value_type);
    const bool real = backend::visit_value_type(
        matrix_.value_type, []<class T>(T /*value*/) { return std::is_floating_point_v<T>; });
    const cudssMatrixType_t positive = real ? CUDSS_MTYPE_SPD : CUDSS_MTYPE_HPD;
    check(api().cudssMatrixCreateCsr(
              &a_, n, n, matrix_.entries, pointer(matrix_.row_offsets), nullptr,
              pointer(matrix_.columns), pointer(matrix_.values), index, index, value,
              definite_ ? positive : CUDSS_MTYPE_GENERAL,
              definite_ ? CUDSS_MVIEW_LOWER : CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO),
          "describe the matrix");
    check(api().cudssMatrixCreateDn(&rhs_, n, 1, n, b_.as(), value, CUDSS_LAYOUT_COL_MAJOR),
          "describe a vector");
    check(api().cudssMatrixCreateDn(&solution_, n, 1, n, x_.as(), value, CUDSS_LAYOUT_COL_MAJOR),
          "describe a vector");
  }

  void execute(cudssPhase_t phase, const char* action) const {
    check(api().cudssExecute(handle_, phase, config_, data_, a_, solution_, rhs_), action);
  }

  // Waits for the work that the result depends on.
  template <class T>
  [[nodiscard]] T result(cudssDataParam_t which) const {
    T value{};
    std::size_t written = 0;
    check(api().cudssDataGet(handle_, data_, which, &value, sizeof value, &written),
          "give a result");
    return value;
  }

  void check(cudssStatus_t status, const char* action) const {
    if (status == CUDSS_STATUS_SUCCESS) return;
    site_.synchronize(action);
    const std::string start = std::string("cuDSS cannot ") + action;
    if (status == CUDSS_STATUS_ALLOC_FAILED) {
      throw Error(ErrorCode::out_of_memory, start + ": out of memory (use an iterative method)");
    }
    throw CudssRefusal(start + ": status " + std::to_string(status) +
                       " (CUDSS_LOG_LEVEL=1 shows why)");
  }

  const Site site_;
  const weft_csr matrix_;
  const bool definite_;
  const std::size_t vector_bytes_;
  // Every phase is given the same two vectors.
  const Workspace b_;
  const Workspace x_;
  cudssHandle_t handle_ = nullptr;
  cudssConfig_t config_ = nullptr;
  cudssData_t data_ = nullptr;
  cudssMatrix_t a_ = nullptr;
  cudssMatrix_t rhs_ = nullptr;
  cudssMatrix_t solution_ = nullptr;
};

}  // namespace

weft_analysis analyze_by_cudss(const Site& site, const weft_csr& matrix, std::uint32_t kind) {
  if (kind > WEFT_CHOLESKY || !backend::is_value_type(matrix.value_type)) return {};
  if (Optional<Cudss>::get() == nullptr) return {};
  try {
    auto factors = std::make_unique<SparseFactors>(site, matrix, kind == WEFT_CHOLESKY);
    weft_analysis analysis = factors->analyze();
    analysis.factors = factors.release();
    return analysis;
  } catch (const CudssRefusal& refusal) {
    log_declined(refusal.what());
    return {};
  }
}

}  // namespace weft::cuda

#else

weft_analysis weft::cuda::analyze_by_cudss(const Site& /*site*/, const weft_csr& /*matrix*/,
                                           std::uint32_t /*kind*/) {
  return {};
}

#endif
