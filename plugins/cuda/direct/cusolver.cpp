// Dense LU by cuSOLVER.

#include "direct/factors.hpp"

#ifdef WEFT_WITH_CUSOLVER

#include <cusolverDn.h>

#include <memory>
#include <vector>

#include "data_type.hpp"
#include "direct/site.hpp"
#include "toolkit.hpp"

namespace weft::cuda {
namespace {

struct Cusolver {
  // Its number is one less than the toolkit's.
  sdk::VendorLibrary library =
      toolkit().open({on_windows ? "cusolver64_12.dll" : "libcusolver.so.12",
                      on_windows ? "cusolver64_11.dll" : "libcusolver.so.11"});

  WEFT_VENDOR_FUNCTION(library, cusolverDnCreate);
  WEFT_VENDOR_FUNCTION(library, cusolverDnDestroy);
  WEFT_VENDOR_FUNCTION(library, cusolverDnSetStream);
  // Always with null parameters, which mean the default algorithm.
  WEFT_VENDOR_FUNCTION(library, cusolverDnXgetrf_bufferSize);
  WEFT_VENDOR_FUNCTION(library, cusolverDnXgetrf);
  WEFT_VENDOR_FUNCTION(library, cusolverDnXgetrs);
};

class DenseFactors final : public weft_factors {
 public:
  DenseFactors(const Site& site, const weft_dense& matrix)
      : weft_factors(matrix.rows, matrix.value_type),
        site_(site),
        matrix_(matrix),
        n_(matrix.rows),
        type_(data_type(matrix.value_type)),
        value_bytes_(backend::value_bytes(matrix.value_type)) {}

  ~DenseFactors() override {
    const Cusolver* api = Optional<Cusolver>::get();
    if (api == nullptr || handle_ == nullptr) return;
    site_.device.driver.cuStreamSynchronize(site_.stream);
    api->cusolverDnDestroy(handle_);
  }

  /// False where the library cannot start, as under a driver that is too old for it.
  bool start(const Cusolver& api) {
    cusolverDnHandle_t handle = nullptr;
    const cusolverStatus_t status = api.cusolverDnCreate(&handle);
    if (status != CUSOLVER_STATUS_SUCCESS && status != CUSOLVER_STATUS_ALLOC_FAILED) {
      log_declined(failure_text(status, "start"));
      return false;
    }
    check(status, "start");
    handle_ = handle;
    gpu::ExitWatch<Cusolver>::start();
    check(api.cusolverDnSetStream(handle_, site_.stream), "use the stream");
    return true;
  }

  std::optional<weft_factor_report> factor_with_shortcuts(std::uint32_t /*allowed*/) override {
    const Cusolver& api = Optional<Cusolver>::require();
    if (!arrays_) arrays_ = std::make_unique<Arrays>(site_, n_, column_bytes());
    copy_columns(arrays_->lu.address(), n_, matrix_);

    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check(api.cusolverDnXgetrf_bufferSize(handle_, nullptr, n_, n_, type_, arrays_->lu.as(), n_,
                                          type_, &device_bytes, &host_bytes),
          "size a workspace");
    const Workspace on_device(site_, device_bytes);
    std::vector<char> on_host(host_bytes);
    check(api.cusolverDnXgetrf(handle_, nullptr, n_, n_, type_, arrays_->lu.as(), n_,
                               arrays_->pivots.as<std::int64_t>(), type_, on_device.as(),
                               device_bytes, on_host.data(), host_bytes, arrays_->info.as<int>()),
          "factor a matrix");

    int first_zero_pivot = 0;
    const Driver& driver = site_.device.driver;
    const CUresult read = driver.cuMemcpyDtoHAsync(&first_zero_pivot, arrays_->info.address(),
                                                   sizeof(int), site_.stream);
    site_.synchronize("factor a matrix");
    driver.check(read, "factor a matrix");
    return weft_factor_report{.size = sizeof(weft_factor_report),
                              .outcome = first_zero_pivot == 0 ? WEFT_FACTORED : WEFT_SINGULAR};
  }

  bool solve_columns(std::uint32_t operation, const weft_dense& x, const weft_dense& b) override {
    const Cusolver& api = Optional<Cusolver>::require();
    copy_columns(gpu::address_of(x.values), x.leading_dimension, b);
    check(api.cusolverDnXgetrs(handle_, nullptr,
                               operation == WEFT_PLAIN ? CUBLAS_OP_N : CUBLAS_OP_C, n_, x.cols,
                               type_, arrays_->lu.as(), n_, arrays_->pivots.as<std::int64_t>(),
                               type_, reinterpret_cast<void*>(gpu::address_of(x.values)),
                               x.leading_dimension, arrays_->info.as<int>()),
          "solve");
    return true;
  }

 private:
  struct Arrays {
    Arrays(const Site& site, std::int64_t n, std::size_t column_bytes)
        : lu(site, n * column_bytes),
          pivots(site, n * sizeof(std::int64_t)),
          info(site, sizeof(int)) {}

    Workspace lu, pivots, info;
  };

  [[nodiscard]] std::size_t column_bytes() const { return n_ * value_bytes_; }

  void copy_columns(CUdeviceptr to, std::int64_t leading_dimension, const weft_dense& from) const {
    if (leading_dimension == n_ && from.leading_dimension == n_) {
      return site_.copy(to, gpu::address_of(from.values), from.cols * column_bytes());
    }
    for (std::int64_t j = 0; j < from.cols; ++j) {
      site_.copy(to + j * leading_dimension * value_bytes_,
                 gpu::address_of(backend::column_address(from, j)), column_bytes());
    }
  }

  static std::string failure_text(cusolverStatus_t status, const char* action) {
    const bool no_memory = status == CUSOLVER_STATUS_ALLOC_FAILED;
    return std::string("cuSOLVER cannot ") + action + ": " +
           (no_memory ? "out of memory" : "status " + std::to_string(status));
  }

  void check(cusolverStatus_t status, const char* action) const {
    if (status == CUSOLVER_STATUS_SUCCESS) return;
    site_.synchronize(action);
    throw Error(status == CUSOLVER_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory
                                                       : ErrorCode::device_failed,
                failure_text(status, action));
  }

  const Site site_;
  const weft_dense matrix_;
  const std::int64_t n_;
  const cudaDataType type_;
  const std::size_t value_bytes_;
  cusolverDnHandle_t handle_ = nullptr;
  std::unique_ptr<Arrays> arrays_;
};

}  // namespace

weft_analysis analyze_by_cusolver(const Site& site, const weft_dense& matrix, std::uint32_t kind) {
  if (kind != WEFT_LU || !backend::is_value_type(matrix.value_type)) return {};
  const Cusolver* api = Optional<Cusolver>::get();
  if (api == nullptr) return {};
  auto factors = std::make_unique<DenseFactors>(site, matrix);
  if (!factors->start(*api)) return {};
  const auto n = static_cast<double>(matrix.rows);
  const double operations = 2 * n * n * n / 3;
  return {.size = sizeof(weft_analysis),
          .factors = factors.release(),
          .entries = n * n,
          .operations = operations,
          .seconds = operations / operations_per_second};
}

}  // namespace weft::cuda

#else

weft_analysis weft::cuda::analyze_by_cusolver(const Site& /*site*/, const weft_dense& /*matrix*/,
                                              std::uint32_t /*kind*/) {
  return {};
}

#endif
