// Sparse LU, Cholesky and LDL by cuDSS.

#include "direct/factors.hpp"

#ifdef WEFT_WITH_CUDSS

#include <cudss.h>

#include <array>
#include <bit>
#include <memory>
#include <type_traits>

#include "data_type.hpp"
#include "direct/site.hpp"
#include "toolkit.hpp"

namespace weft::cuda {
namespace {

constexpr const char* threading_layer =
    on_windows ? "cudss_mtlayer_vcomp14064_1.dll" : "libcudss_mtlayer_gomp.so.1";

// It stays loaded: cuDSS would unload it with each handle, under OpenMP's threads.
bool open_threading_layer() {
  try {
    toolkit().open({threading_layer});
    return true;
  } catch (const Error& error) {
    sdk::log(WEFT_LOG_INFO, std::string("cuda: cuDSS orders on one thread: ") + error.what());
    return false;
  }
}

struct Cudss {
  sdk::VendorLibrary library = toolkit().open({on_windows ? "cudss64_1.dll" : "libcudss.so.1"});
  int threads = static_cast<int>(sdk::thread_count());
  bool has_threading_layer = threads > 1 && open_threading_layer();

  WEFT_VENDOR_FUNCTION(library, cudssCreate);
  WEFT_VENDOR_FUNCTION(library, cudssDestroy);
  WEFT_VENDOR_FUNCTION(library, cudssSetStream);
  WEFT_VENDOR_FUNCTION(library, cudssSetJitCacheDir);
  WEFT_VENDOR_FUNCTION(library, cudssSetThreadingLayer);
  WEFT_VENDOR_FUNCTION(library, cudssConfigCreate);
  WEFT_VENDOR_FUNCTION(library, cudssConfigSet);
  WEFT_VENDOR_FUNCTION(library, cudssConfigDestroy);
  WEFT_VENDOR_FUNCTION(library, cudssDataCreate);
  WEFT_VENDOR_FUNCTION(library, cudssDataSet);  // INFO
  WEFT_VENDOR_FUNCTION(library, cudssDataGet);  // INFO, NPIVOTS, INERTIA, LU_NNZ and FLOPS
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
  SparseFactors(const Site& site, const weft_csr& matrix, std::uint32_t kind)
      : weft_factors(matrix.rows, matrix.value_type),
        site_(site),
        matrix_(matrix),
        kind_(kind),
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
    const double operations = number >= 1 ? number : static_cast<double>(bits);
    return {.size = sizeof(weft_analysis),
            .entries = static_cast<double>(result<std::int64_t>(CUDSS_DATA_LU_NNZ)),
            .operations = operations,
            .seconds = operations / operations_per_second};
  }

  std::optional<weft_factor_report> factor_with_shortcuts(std::uint32_t allowed) override {
    try {
      set(CUDSS_CONFIG_SOLVE_MODE, CUDSS_SOLVE_MODE_NORMAL);
      int info = 0;  // An earlier failure would stay there.
      check(api().cudssDataSet(handle_, data_, CUDSS_DATA_INFO, &info, sizeof info), "factor");
      execute(CUDSS_PHASE_FACTORIZATION, "factor");
      info = result<int>(CUDSS_DATA_INFO);
      weft_factor_report report{.size = sizeof(weft_factor_report)};
      if (kind_ == WEFT_CHOLESKY && info > 0) {
        report.outcome = WEFT_NOT_DEFINITE;
        return report;
      }
      if (info != 0) throw CudssRefusal("cuDSS reports error " + std::to_string(info));

      // It looks for pivots only within a supernode, and replaces those that are still too small.
      // That happens to sound matrices as well as to singular ones.
      const auto [replaced] = counts<1>(CUDSS_DATA_NPIVOTS);
      if (replaced != 0) report.shortcuts = WEFT_STATIC_PIVOTS;
      if ((report.shortcuts & ~allowed) != 0) {
        throw CudssRefusal("cuDSS perturbed " + std::to_string(replaced) + " of the pivots");
      }
      if (kind_ == WEFT_LDLH) {
        const auto [positive, negative] = counts<2>(CUDSS_DATA_INERTIA);
        report.has_inertia = positive + negative == rows ? 1 : 0;
        report.negative_eigenvalues = negative;
      }
      return report;
    } catch (const CudssRefusal& refusal) {
      log_declined(refusal.what());
      return {};
    }
  }

  // Its results repeat only for one column at a time.
  bool solve_columns(std::uint32_t operation, const weft_dense& x, const weft_dense& b) override
      try {
    const cudssSolveMode_t adjoint =
        is_real() ? CUDSS_SOLVE_MODE_TRANSPOSE : CUDSS_SOLVE_MODE_CONJUGATE_TRANSPOSE;
    set(CUDSS_CONFIG_SOLVE_MODE, operation == WEFT_PLAIN ? CUDSS_SOLVE_MODE_NORMAL : adjoint);
    for (std::int64_t j = 0; j < b.cols; ++j) {
      site_.copy(b_.address(), gpu::address_of(backend::column_address(b, j)), vector_bytes_);
      execute(CUDSS_PHASE_SOLVE, "solve");
      site_.copy(gpu::address_of(backend::column_address(x, j)), x_.address(), vector_bytes_);
    }
    return true;
  } catch (const CudssRefusal& refusal) {
    log_declined(refusal.what());
    return false;
  }

 private:
  static const Cudss& api() { return Optional<Cudss>::require(); }

  [[nodiscard]] bool is_real() const {
    return backend::visit_value_type(
        value_type, []<class T>(T /*value*/) { return std::is_floating_point_v<T>; });
  }

  void start() {
    check(api().cudssCreate(&handle_), "start");
    gpu::ExitWatch<Cudss>::start();
    check(api().cudssSetStream(handle_, site_.stream), "use the stream");
    check(api().cudssConfigCreate(&config_), "start");
    // These two only save time, so it may refuse them.
    if (const std::string folder = sdk::cache_folder(); !folder.empty()) {
      api().cudssSetJitCacheDir(handle_, (folder + "/cudss").c_str());
    }
    if (api().has_threading_layer &&
        api().cudssSetThreadingLayer(handle_, threading_layer) == CUDSS_STATUS_SUCCESS) {
      set(CUDSS_CONFIG_HOST_NTHREADS, api().threads);
    }
    set(CUDSS_CONFIG_IR_N_STEPS, 0);  // Refinement would read values that may have changed.
    set(CUDSS_CONFIG_DETERMINISTIC_MODE, 1);
    // A matching is of the values at the analysis, and a definite matrix needs none.
    set(CUDSS_CONFIG_MATCHING_ALG,
        kind_ == WEFT_CHOLESKY ? CUDSS_MATCHING_ALG_NONE : CUDSS_MATCHING_ALG_AUTO);
    if (kind_ == WEFT_LDLH || kind_ == WEFT_LDLT) {
      set(CUDSS_CONFIG_PIVOT_TYPE, CUDSS_PIVOT_BUNCH_KAUFMAN);
      set(CUDSS_CONFIG_USE_SUPERPANELS, 0);  // With them, these pivots cannot be deterministic.
    }
    check(api().cudssDataCreate(handle_, &data_), "start");
  }

  template <class T>
  void set(cudssConfigParam_t which, T value) const {
    check(api().cudssConfigSet(config_, which, &value, sizeof value), "take a setting");
  }

  [[nodiscard]] cudssMatrixType_t matrix_type() const {
    if (kind_ == WEFT_LU) return CUDSS_MTYPE_GENERAL;
    if (kind_ == WEFT_CHOLESKY) return is_real() ? CUDSS_MTYPE_SPD : CUDSS_MTYPE_HPD;
    return is_real() || kind_ == WEFT_LDLT ? CUDSS_MTYPE_SYMMETRIC : CUDSS_MTYPE_HERMITIAN;
  }

  void describe() {
    const auto pointer = [](weft_address array) {
      return reinterpret_cast<const void*>(gpu::address_of(array));
    };
    const std::int64_t n = matrix_.rows;
    const cudaDataType index = matrix_.index_bytes == 8 ? CUDA_R_64I : CUDA_R_32I;
    const cudaDataType value = data_type(matrix_.value_type);
    check(api().cudssMatrixCreateCsr(
              &a_, n, n, matrix_.entries, pointer(matrix_.row_offsets), nullptr,
              pointer(matrix_.columns), pointer(matrix_.values), index, index, value, matrix_type(),
              kind_ == WEFT_LU ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_LOWER, CUDSS_BASE_ZERO),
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

  // They come in the type of the matrix's indices.
  template <std::size_t N>
  [[nodiscard]] std::array<std::int64_t, N> counts(cudssDataParam_t which) const {
    if (matrix_.index_bytes == 8) return result<std::array<std::int64_t, N>>(which);
    std::array<std::int64_t, N> wide{};
    std::ranges::copy(result<std::array<std::int32_t, N>>(which), wide.begin());
    return wide;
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
  const std::uint32_t kind_;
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
  if (kind > WEFT_LDLT || !backend::is_value_type(matrix.value_type)) return {};
  if (Optional<Cudss>::get() == nullptr) return {};
  try {
    auto factors = std::make_unique<SparseFactors>(site, matrix, kind);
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
