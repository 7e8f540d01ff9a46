// A stand-in for cuDSS, for small matrices. Like the real library it keeps an error in INFO until
// that is reset, replaces a small pivot and counts it, and refuses the settings that do not go
// together. It also refuses the defaults that Weft must not leave: results that need not repeat,
// and refinement.

#include <cudss.h>

#include <cstring>
#include <map>
#include <optional>

#include "elimination.hpp"
#include "library.hpp"

using namespace weft::simulated;
using namespace weft::simulated::cuda;

namespace {

constexpr std::int64_t most_rows = 500;

/// Starts with the defaults of version 1.0.
struct Config {
  std::map<cudssConfigParam_t, int> settings{{CUDSS_CONFIG_IR_N_STEPS, -1},
                                             {CUDSS_CONFIG_DETERMINISTIC_MODE, 0},
                                             {CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_AUTO},
                                             {CUDSS_CONFIG_PIVOT_TYPE, CUDSS_PIVOT_AUTO},
                                             {CUDSS_CONFIG_USE_SUPERPANELS, 1},
                                             {CUDSS_CONFIG_SOLVE_MODE, CUDSS_SOLVE_MODE_NORMAL},
                                             {CUDSS_CONFIG_HOST_NTHREADS, -1}};
};

struct Described {
  Numbers values;
  std::optional<CsrArrays> pattern;  ///< None for a vector.
  cudssMatrixType_t type = CUDSS_MTYPE_GENERAL;

  [[nodiscard]] bool is_definite() const {
    return type == CUDSS_MTYPE_SPD || type == CUDSS_MTYPE_HPD;
  }
  [[nodiscard]] bool is_indefinite() const {
    return type == CUDSS_MTYPE_SYMMETRIC || type == CUDSS_MTYPE_HERMITIAN;
  }
  [[nodiscard]] bool is_complex() const {
    return values.type() == CUDA_C_32F || values.type() == CUDA_C_64F;
  }
};

struct Results {
  int info = 0;
  std::int64_t negative = 0;
  Elimination factors;
};

struct Data {
  cudssHandle_t handle;
  std::optional<CsrArrays> analysed;
  bool factored = false;
  std::shared_ptr<Results> results = std::make_shared<Results>();
};

struct DirectLibrary {
  Handles<cudssHandle_t, SolverSession> sessions{"cuDSS handle"};
  Handles<cudssConfig_t, Config> configs{"cuDSS configuration"};
  Handles<cudssData_t, Data> data{"cuDSS data"};
  Handles<cudssMatrix_t, Described> matrices{"cuDSS matrix"};
};

DirectLibrary& direct() {
  static auto* const instance = new DirectLibrary;
  return *instance;
}

cudssStatus_t enter_direct(const std::function<void()>& body,
                           std::source_location where = std::source_location::current()) {
  return Statuses<cudssStatus_t>{CUDSS_STATUS_INVALID_VALUE, CUDSS_STATUS_NOT_SUPPORTED,
                                 CUDSS_STATUS_ALLOC_FAILED, CUDSS_STATUS_EXECUTION_FAILED}
      .of(enter(body, where));
}

Data& data_of(cudssHandle_t handle, cudssData_t data) {
  Data& found = object_of(direct().data, data);
  require_valid(found.handle == handle, "data of another handle");
  return found;
}

// Waits for the handle's work.
Results& results_of(cudssHandle_t handle, cudssData_t data) {
  require_valid(data_of(handle, data).analysed.has_value(), "there has been no analysis");
  driver().synchronize_stream(object_of(direct().sessions, handle).stream);
  return *data_of(handle, data).results;
}

void factor_densely(Access& access, const CsrArrays& pattern, const Described& matrix,
                    Results& results) {
  pattern.open_pattern(access);
  const std::vector<Number> values = matrix.values.read(access);
  Elimination& dense = results.factors = {pattern.rows};
  dense.values.resize(pattern.rows * pattern.rows);
  for (std::int64_t row = 0, k = 0; row < pattern.rows; ++row) {
    for (; k < pattern.index(pattern.row_offsets, row + 1); ++k) {
      const std::int64_t column = pattern.index(pattern.columns, k);
      if (matrix.type != CUDSS_MTYPE_GENERAL) {
        if (column > row) continue;
        dense.at(column, row) =
            matrix.type == CUDSS_MTYPE_SYMMETRIC ? values.at(k) : std::conj(values.at(k));
      }
      dense.at(row, column) = values.at(k);
    }
  }
  if (matrix.is_indefinite()) results.negative = dense.negative_eigenvalues();
  const bool is_single = matrix.values.type() == CUDA_R_32F || matrix.values.type() == CUDA_C_32F;
  const double least_pivot = is_single ? 1e-5 : 1e-13;
  const int bad_pivot = dense.factor(matrix.is_definite(), matrix.is_definite() ? 0 : least_pivot);
  if (matrix.is_definite() && results.info == 0) results.info = bad_pivot;
}

void require_fitting(const Config& config, const Described& matrix) {
  const auto& settings = config.settings;
  require(settings.at(CUDSS_CONFIG_IR_N_STEPS) == 0 &&
              settings.at(CUDSS_CONFIG_DETERMINISTIC_MODE) == 1,
          status::not_supported, "only deterministic solves without refinement are simulated");
  const int pivots = settings.at(CUDSS_CONFIG_PIVOT_TYPE);
  require(pivots != CUDSS_PIVOT_BUNCH_KAUFMAN || matrix.is_indefinite(), status::not_supported,
          "Bunch-Kaufman pivots for another type of matrix");
  require(!matrix.is_indefinite() || settings.at(CUDSS_CONFIG_USE_SUPERPANELS) == 0,
          status::not_supported, "Bunch-Kaufman pivots with deterministic mode and superpanels");
  const int mode = settings.at(CUDSS_CONFIG_SOLVE_MODE);
  require(mode != CUDSS_SOLVE_MODE_CONJUGATE_TRANSPOSE || matrix.is_complex(),
          status::not_supported, "a conjugate transpose of real values");
  require(mode == CUDSS_SOLVE_MODE_NORMAL ||
              (matrix.type == CUDSS_MTYPE_GENERAL &&
               (mode != CUDSS_SOLVE_MODE_TRANSPOSE || !matrix.is_complex())),
          status::not_supported, "only the adjoint of a general matrix is simulated");
}

}  // namespace

cudssStatus_t cudssCreate(cudssHandle_t* handle) {
  return enter_direct([&] {
    cudssHandle_t& result = output(handle);
    result = direct().sessions.add({&driver().context_for_creating()});
  });
}

cudssStatus_t cudssDestroy(cudssHandle_t handle) {
  return enter_direct([&] {
    for (const auto& entry : direct().data) {
      require_valid(entry.second.handle != handle, "a handle was destroyed before its data");
    }
    require_valid(direct().sessions.remove(handle), "not a handle");
  });
}

cudssStatus_t cudssSetStream(cudssHandle_t handle, cudaStream_t stream) {
  return enter_direct([&] { object_of(direct().sessions, handle).stream = stream; });
}

cudssStatus_t cudssSetJitCacheDir(cudssHandle_t handle, const char* /*cacheDir*/) {
  return enter_direct([&] { object_of(direct().sessions, handle); });
}

cudssStatus_t cudssSetThreadingLayer(cudssHandle_t /*handle*/, const char* /*thrLibFileName*/) {
  return CUDSS_STATUS_NOT_SUPPORTED;
}

cudssStatus_t cudssConfigCreate(cudssConfig_t* config) {
  return enter_direct([&] { output(config) = direct().configs.add({}); });
}

cudssStatus_t cudssConfigSet(cudssConfig_t config, cudssConfigParam_t param, const void* value,
                             size_t sizeInBytes) {
  return enter_direct([&] {
    auto& settings = object_of(direct().configs, config).settings;
    require(settings.contains(param), status::not_supported, "a setting not simulated");
    require_valid(value != nullptr && sizeInBytes == sizeof(int), "a value of the wrong size");
    settings[param] = *static_cast<const int*>(value);
  });
}

cudssStatus_t cudssConfigDestroy(cudssConfig_t config) {
  return enter_direct([&] { require_valid(direct().configs.remove(config), "no configuration"); });
}

cudssStatus_t cudssDataCreate(cudssHandle_t handle, cudssData_t* data) {
  return enter_direct([&] {
    object_of(direct().sessions, handle);
    output(data) = direct().data.add({handle});
  });
}

cudssStatus_t cudssDataSet(cudssHandle_t handle, cudssData_t data, cudssDataParam_t param,
                           const void* value, size_t sizeInBytes) {
  return enter_direct([&] {
    require(param == CUDSS_DATA_INFO, status::not_supported, "an input that is not simulated");
    require_valid(value != nullptr && sizeInBytes == sizeof(int), "a value of the wrong size");
    results_of(handle, data).info = *static_cast<const int*>(value);
  });
}

cudssStatus_t cudssDataGet(cudssHandle_t handle, cudssData_t data, cudssDataParam_t param,
                           void* value, size_t sizeInBytes, size_t* sizeWritten) {
  return enter_direct([&] {
    const Results& results = results_of(handle, data);
    const Data& state = data_of(handle, data);
    const CsrArrays pattern = state.analysed.value_or(CsrArrays{});
    const auto give = [&](const std::vector<std::int64_t>& numbers, std::size_t bytes) {
      require_valid(value != nullptr && sizeInBytes == numbers.size() * bytes,
                    "a result of the wrong size");
      auto* next = static_cast<char*>(value);
      for (const std::int64_t number : numbers) {
        const auto narrow = static_cast<std::int32_t>(number);
        std::memcpy(next, bytes == 4 ? static_cast<const void*>(&narrow) : &number, bytes);
        next += bytes;
      }
      output(sizeWritten) = sizeInBytes;
    };
    const std::int64_t n = pattern.rows;
    if (param == CUDSS_DATA_INFO) return give({results.info}, sizeof(int));
    if (param == CUDSS_DATA_LU_NNZ) return give({n * n}, 8);
    if (param == CUDSS_DATA_FLOPS) return give({2 * n * n * n / 3}, 8);
    require_valid(state.factored, "there has been no factorisation");
    if (param == CUDSS_DATA_INERTIA)
      return give({n - results.negative, results.negative}, pattern.index_bytes);
    require(param == CUDSS_DATA_NPIVOTS, status::not_supported, "a result that is not simulated");
    give({results.factors.perturbed}, pattern.index_bytes);
  });
}

cudssStatus_t cudssDataDestroy(cudssHandle_t handle, cudssData_t data) {
  return enter_direct([&] {
    data_of(handle, data);
    object_of(direct().sessions, handle).require_idle();
    direct().data.remove(data);
  });
}

cudssStatus_t cudssMatrixCreateCsr(cudssMatrix_t* matrix, int64_t nrows, int64_t ncols, int64_t nnz,
                                   const void* rowStart, const void* rowEnd, const void* colIndices,
                                   const void* values, cudaDataType_t offsetType,
                                   cudaDataType_t indexType, cudaDataType_t valueType,
                                   cudssMatrixType_t mtype, cudssMatrixViewType_t mview,
                                   cudssIndexBase_t indexBase) {
  return enter_direct([&] {
    const bool is_complex = valueType == CUDA_C_32F || valueType == CUDA_C_64F;
    const bool is_hermitian = mtype == CUDSS_MTYPE_HPD || mtype == CUDSS_MTYPE_HERMITIAN;
    require_valid(is_complex ? mtype != CUDSS_MTYPE_SPD : !is_hermitian,
                  "a type of matrix for other values");
    require(mtype == CUDSS_MTYPE_GENERAL || mview == CUDSS_MVIEW_LOWER, status::not_supported,
            "only general matrices and lower triangles are simulated");
    require(rowEnd == nullptr && offsetType == indexType && indexBase == CUDSS_BASE_ZERO &&
                (indexType == CUDA_R_32I || indexType == CUDA_R_64I),
            status::not_supported, "indices must be from 0, and all of 32 or all of 64 bits");
    require_valid(nrows == ncols, "a matrix that is not square");
    const std::size_t index_bytes = indexType == CUDA_R_64I ? 8 : 4;
    require_array(rowStart, nrows + 1, index_bytes);
    require_array(colIndices, nnz, index_bytes);
    output(matrix) = direct().matrices.add(
        {Numbers(values, nnz, valueType),
         CsrArrays{nrows, ncols, nnz, rowStart, colIndices, values, index_bytes}, mtype});
  });
}

cudssStatus_t cudssMatrixCreateDn(cudssMatrix_t* matrix, int64_t nrows, int64_t ncols, int64_t ld,
                                  const void* values, cudaDataType_t valueType,
                                  cudssLayout_t layout) {
  return enter_direct([&] {
    require(ncols == 1 && layout == CUDSS_LAYOUT_COL_MAJOR, status::not_supported,
            "only one column is simulated");
    require_valid(ld >= nrows, "a leading dimension below the rows");
    output(matrix) = direct().matrices.add({Numbers(values, nrows, valueType)});
  });
}

cudssStatus_t cudssMatrixDestroy(cudssMatrix_t matrix) {
  return enter_direct([&] { require_valid(direct().matrices.remove(matrix), "not a matrix"); });
}

cudssStatus_t cudssExecute(cudssHandle_t handle, int phase, cudssConfig_t config, cudssData_t data,
                           cudssMatrix_t inputMatrix, cudssMatrix_t solution, cudssMatrix_t rhs) {
  return enter_direct([&] {
    SolverSession& session = object_of(direct().sessions, handle);
    Data& state = data_of(handle, data);
    const Described& matrix = object_of(direct().matrices, inputMatrix);
    const Numbers x = object_of(direct().matrices, solution).values;
    const Numbers b = object_of(direct().matrices, rhs).values;
    require_valid(matrix.pattern.has_value(), "a matrix that is not sparse");
    const CsrArrays pattern = matrix.pattern.value_or(CsrArrays{});
    for (const Numbers& vector : {x, b}) {
      require_valid(vector.count() == pattern.rows && vector.type() == matrix.values.type(),
                    "sizes or types that do not match");
    }
    const Config& given = object_of(direct().configs, config);
    require_fitting(given, matrix);
    const bool is_adjoint = given.settings.at(CUDSS_CONFIG_SOLVE_MODE) != CUDSS_SOLVE_MODE_NORMAL;

    if (phase == CUDSS_PHASE_SOLVE) {
      require_valid(state.factored, "a solve before the factorisation");
      return session.submit({b.data(), x.data()}, [=, results = state.results](Access& access) {
        Elimination& factors = results->factors;
        x.write(access,
                is_adjoint ? factors.solve_adjoint(b.read(access)) : factors.solve(b.read(access)));
      });
    }
    driver().context_for_creating();  // The other phases allocate.
    const std::vector arrays{pattern.row_offsets, pattern.columns, pattern.values};
    if (phase == CUDSS_PHASE_ANALYSIS) {
      if (pattern.rows > most_rows) throw Refusal{status::not_supported, {}};
      session.submit(arrays, [=](Access& access) { pattern.open_pattern(access); });
      state.analysed = pattern;
      state.factored = false;
      return;
    }
    require(phase == CUDSS_PHASE_FACTORIZATION, status::not_supported, "a phase not simulated");
    require_valid(state.analysed && state.analysed->columns == pattern.columns,
                  "a factorisation before the analysis of its matrix");
    session.submit(arrays, [=, results = state.results](Access& access) {
      factor_densely(access, pattern, matrix, *results);
    });
    state.factored = true;
  });
}
