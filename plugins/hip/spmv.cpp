// rocSPARSE's analysed ("adaptive") and transposed products add atomically, so their results do not
// repeat. The plain product with no analysis does, and with beta 0 it never reads y.

#include "spmv.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>

#include "common/handles.hpp"
#include "rocsparse.hpp"
#include "weft/backend/value_types.hpp"
#include "weft/sdk/export.hpp"

// It copies no value, so it holds for every version of them.
struct weft_spmv_plan {
  std::uint16_t value_type;
  rocsparse_int rows, cols, entries;
  std::uint64_t row_offsets, columns, values;
};

namespace weft::hip {
namespace {

void check_sparse(rocsparse_status status, const char* action) {
  if (status == rocsparse_status_success) return;
  const bool no_memory = status == rocsparse_status_memory_error;
  throw Error(no_memory ? ErrorCode::out_of_memory : ErrorCode::device_failed,
              std::string("rocSPARSE cannot ") + action + ": " +
                  (no_memory ? "out of memory" : "status " + std::to_string(status)) +
                  " (WEFT_SPARSE=generic does without it)");
}

bool suits_rocsparse(const weft_csr& matrix) {
  // Its loops step past the last row and entry in the type of the indices.
  constexpr std::int64_t limit = std::numeric_limits<rocsparse_int>::max() - (1 << 24);
  return matrix.index_bytes == sizeof(rocsparse_int) && backend::is_value_type(matrix.value_type) &&
         std::max({matrix.rows, matrix.cols, matrix.entries}) <= limit;
}

// Converts to a pointer to whichever type a parameter has.
struct AnyPointer {
  std::uint64_t address;

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }
};

AnyPointer on_host(const void* value) { return {reinterpret_cast<std::uint64_t>(value)}; }

}  // namespace

struct Spmv::Session {
  explicit Session(const Driver& driver) {
    // ROCm 6 and 7 give the library one name. That of the other would bring its own runtime.
    auto* const theirs = api.library.find<decltype(::hipSetDevice)>("hipSetDevice");
    if (theirs != nullptr && theirs != driver.hipSetDevice) {
      throw Error(ErrorCode::unavailable, "this rocSPARSE belongs to another HIP runtime");
    }
    check_sparse(api.rocsparse_create_mat_descr(&general), "describe a matrix");
    const rocsparse_status status = api.rocsparse_create_handle(&handle);
    if (status != rocsparse_status_success) api.rocsparse_destroy_mat_descr(general);
    check_sparse(status, "start");
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (!Driver::is_alive()) return;
    api.rocsparse_destroy_handle(handle);
    api.rocsparse_destroy_mat_descr(general);
  }

  // On a card that it has no code for, rocSPARSE reports success and leaves y as it was.
  void require_working(const Driver& driver) const {
    struct Trial {
      rocsparse_int row_offsets[2] = {0, 1};
      rocsparse_int column = 0;
      float value = 2, x = 3, y = -1;
    } trial;
    void* memory = nullptr;
    driver.check(driver.hipMalloc(&memory, sizeof(trial)), "try rocSPARSE");
    const auto release = [&](void* block) { driver.forgive(driver.hipFree(block)); };
    const std::unique_ptr<void, decltype(release)> owner(memory, release);
    const auto at = [&](std::size_t offset) {
      return AnyPointer{reinterpret_cast<std::uint64_t>(memory) + offset};
    };
    const float alpha = 1;
    const float beta = 0;
    // A new handle works on the null stream.
    driver.check(driver.hipMemcpyHtoDAsync(memory, &trial, sizeof(trial), nullptr),
                 "try rocSPARSE");
    const rocsparse_status status = api.rocsparse_scsrmv(
        handle, rocsparse_operation_none, 1, 1, 1, &alpha, general, at(offsetof(Trial, value)),
        at(offsetof(Trial, row_offsets)), at(offsetof(Trial, column)), nullptr,
        at(offsetof(Trial, x)), &beta, at(offsetof(Trial, y)));
    driver.check(driver.hipMemcpyDtoHAsync(&trial, memory, sizeof(trial), nullptr),
                 "try rocSPARSE");
    driver.check(driver.hipStreamSynchronize(nullptr), "try rocSPARSE");
    if (status == rocsparse_status_success && trial.y == trial.value * trial.x) return;
    driver.forgive(hipErrorNoBinaryForGpu);  // Its failed launch is the thread's last error.
    throw Error(ErrorCode::unavailable, "this rocSPARSE has no code for the card");
  }

  Rocsparse api;
  rocsparse_mat_descr general = nullptr;
  rocsparse_handle handle = nullptr;
};

Spmv::Spmv(const Device& device, Allocator& /*allocator*/) : device_(device) {}

Spmv::~Spmv() {
  const Current current(device_, std::nothrow);
  session_.reset();
}

weft_spmv_plan* Spmv::create_plan(const weft_csr& matrix) {
  if (!suits_rocsparse(matrix)) return nullptr;
  std::call_once(tried_, [&] {
    try {
      auto session = std::make_unique<Session>(device_.driver);
      session->require_working(device_.driver);
      session_ = std::move(session);
    } catch (const Error& error) {
      sdk::log(WEFT_LOG_INFO, std::string("hip: using the generic SpMV: ") + error.what());
    }
  });
  if (!session_) return nullptr;
  return new weft_spmv_plan{matrix.value_type,
                            static_cast<rocsparse_int>(matrix.rows),
                            static_cast<rocsparse_int>(matrix.cols),
                            static_cast<rocsparse_int>(matrix.entries),
                            gpu::address_of(matrix.row_offsets),
                            gpu::address_of(matrix.columns),
                            gpu::address_of(matrix.values)};
}

void Spmv::destroy_plan(hipStream_t /*stream*/, weft_spmv_plan* plan) noexcept { delete plan; }

bool Spmv::multiply(hipStream_t stream, const weft_spmv_plan& plan, const weft_spmv& product) {
  if (product.operation != WEFT_PLAIN) return false;
  const Rocsparse& api = session_->api;
  const auto run = [&](auto csrmv) {
    return csrmv(session_->handle, rocsparse_operation_none, plan.rows, plan.cols, plan.entries,
                 on_host(product.alpha), session_->general, AnyPointer{plan.values},
                 AnyPointer{plan.row_offsets}, AnyPointer{plan.columns}, nullptr,
                 AnyPointer{gpu::address_of(product.x)}, on_host(product.beta),
                 AnyPointer{gpu::address_of(product.y)});
  };

  const std::lock_guard lock(mutex_);
  check_sparse(api.rocsparse_set_stream(session_->handle, stream), "use the stream");
  const rocsparse_status status =
      backend::visit_value_type(plan.value_type, [&](auto value) { return run(api.csrmv(value)); });
  // It gives these two before it launches anything.
  if (status == rocsparse_status_not_implemented || status == rocsparse_status_arch_mismatch) {
    return false;
  }
  if (status != rocsparse_status_success) {  // If the device was lost, only the runtime can say so.
    device_.driver.check(device_.driver.hipStreamSynchronize(stream), "multiply");
  }
  check_sparse(status, "multiply");
  return true;
}

}  // namespace weft::hip
