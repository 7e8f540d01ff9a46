// A A from nothing, against cuSPARSE. Both sides take their memory from a pool.

#include "library_product.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

/// The generic SpGEMM of cuSPARSE, by its default algorithm, which is the fastest.
class LibrarySquare {
 public:
  explicit LibrarySquare(cudaStream_t stream) {
    require_success(cusparseCreate(&handle_));
    require_success(cusparseSetStream(handle_, stream));
  }
  LibrarySquare(const LibrarySquare&) = delete;
  LibrarySquare& operator=(const LibrarySquare&) = delete;
  ~LibrarySquare() { cusparseDestroy(handle_); }

  struct Arrays {
    Array<std::int32_t> offsets;
    Array<std::int32_t> columns;
    Array<double> values;
  };

  Arrays square(Arrays& a) const {
    const std::int64_t n = a.offsets.size() - 1;
    Arrays c{uninitialized<std::int32_t>(n + 1), {}, {}};
    const auto operand = describe(a);
    const auto result = describe(c);
    cusparseSpGEMMDescr_t made = nullptr;
    require_success(cusparseSpGEMM_createDescr(&made));
    const std::shared_ptr<cusparseSpGEMMDescr> plan(made, cusparseSpGEMM_destroyDescr);
    const double one = 1;
    const double zero = 0;
    const auto call = [&](auto function, auto... last) {
      require_success(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE,
                               CUSPARSE_OPERATION_NON_TRANSPOSE, &one, operand.get(), operand.get(),
                               &zero, result.get(), CUDA_R_64F, CUSPARSE_SPGEMM_DEFAULT, plan.get(),
                               last...));
    };
    const auto phase = [&](auto function) {
      std::size_t bytes = 0;
      call(function, &bytes, nullptr);
      auto workspace = uninitialized<std::uint8_t>(static_cast<std::int64_t>(bytes) + 1);
      call(function, &bytes, workspace.native_handle());
      return workspace;
    };
    const auto estimates = phase(cusparseSpGEMM_workEstimation);
    const auto products = phase(cusparseSpGEMM_compute);
    std::int64_t side = 0;
    std::int64_t entries = 0;
    require_success(cusparseSpMatGetSize(result.get(), &side, &side, &entries));
    c.columns = uninitialized<std::int32_t>(entries);
    c.values = uninitialized<double>(entries);
    require_success(cusparseCsrSetPointers(result.get(), c.offsets.native_handle(),
                                           c.columns.native_handle(), c.values.native_handle()));
    call(cusparseSpGEMM_copy);
    return c;
  }

 private:
  static std::shared_ptr<cusparseSpMatDescr> describe(Arrays& matrix) {
    const std::int64_t n = matrix.offsets.size() - 1;
    const bool filled = !matrix.values.empty();
    cusparseSpMatDescr_t made = nullptr;
    require_success(
        cusparseCreateCsr(&made, n, n, matrix.values.size(), matrix.offsets.native_handle(),
                          filled ? matrix.columns.native_handle() : nullptr,
                          filled ? matrix.values.native_handle() : nullptr, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return {made, cusparseDestroySpMat};
  }

  cusparseHandle_t handle_ = nullptr;
};

void measure_square(Bench& bench, const std::string& name, const HostCsr<>& host) {
  const std::vector<double> x = random_values(host.cols, 2);
  const std::vector<double> expected = host.times(host.times(x));
  const Csr<double> matrix = host.on_device();
  LibrarySquare::Arrays arrays{to_device(host.offsets), to_device(host.columns),
                               to_device(host.values)};
  const LibrarySquare library(bench.native);
  Csr<double> ours;
  LibrarySquare::Arrays theirs;
  const Comparison times = bench.compare_long_calls(
      [&] {
        ours = {};
        ours = multiply(matrix, matrix);
      },
      [&] {
        theirs = {};
        theirs = library.square(arrays);
      });
  const HostCsr<> their_copy{host.cols, to_host(theirs.offsets), to_host(theirs.columns),
                             to_host(theirs.values)};
  bench.report.add("A A, " + name, "cuSPARSE", times, 1.0,
                   ours.nnz() == theirs.values.size() &&
                       agree(host_copy(ours).times(x), expected, 1e-12) &&
                       agree(their_copy.times(x), expected, 1e-12));
}

}  // namespace

void run_spgemm_cases(Bench& bench) {
  measure_square(bench, "7-point 120^3", stencil_matrix(120, 7));
  measure_square(bench, "27-point 50^3", stencil_matrix(50, 27));
  measure_square(bench, "irregular band", band_matrix(100'000, 1'000));
  measure_square(bench, "R-MAT 14", rmat_matrix(14));
}

}  // namespace weft::benchmark
